"""The names of the measures, and their figures as a journal prints them."""

from typing import Any

import numpy as np

from covdash.cohort.describe_words import NONE, share_text
from covdash.evaluation.metrics import CALIBRATION, ERRORS
from covdash.evaluation.tables import Evaluation
from covdash.modelling.family import registry

NAMES = {
    "auroc": "AUROC",
    "auroc_delong": "AUROC, DeLong's interval",
    "auprc": "AUPRC",
    "auroc_worst": "AUROC, worst level",
    "auprc_worst": "AUPRC, worst level",
    "brier": "Brier score",
    "scaled_brier": "Scaled Brier score",
    "log_loss": "Log loss",
    "observed_expected": "Observed / expected",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "calibration_joint_intercept": "Intercept, fitted with the slope",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    **{
        f"{how}_{what.lower()}": f"{how.capitalize()} {what}"
        for how in ("macro", "weighted")
        for what in ("precision", "recall", "F1")
    },
}
IDEAL = {
    "calibration_slope": 1,
    "observed_expected": 1,
    "calibration_intercept": 0,
    "calibration_joint_intercept": 0,
}
METHODS = {"delong": "DeLong", "bootstrap": "Bootstrap by person", "wilcoxon": "Wilcoxon over splits"}
NOT_ESTIMABLE = "not estimable"


def metric_name(metric: str, evaluation: Evaluation) -> str:
    if not evaluation.several_levels:
        return NAMES[metric]
    if metric in ("auroc", "auprc"):
        return f"Macro {NAMES[metric]}"
    return NAMES[metric] + ", worst level" * (metric in ERRORS or metric in CALIBRATION)


def event_name(evaluation: Evaluation) -> str:
    """To follow "risk of"."""
    return f"“{evaluation.outcome.levels[-1]}”" if evaluation.several_levels else evaluation.outcome.label


def figure(value: float, metric: str = "auroc", more: int = 0) -> str:
    if np.isnan(value):
        return NONE
    digits = more + (2 if metric in IDEAL else 4 if metric == "brier" else 3)
    return f"{value:z.{digits}f}".replace("-", "−")


def with_interval(row: Any, metric: str | None = None, *, spelt: bool = False, more: int = 0) -> str:
    """ "0.863 (0.851 to 0.875)", for anything with `estimate`, `low` and `high`."""
    estimate, low, high = (
        figure(value, metric or row.metric, more) for value in (row.estimate, row.low, row.high)
    )
    if np.isnan(row.estimate):
        return NOT_ESTIMABLE
    if np.isnan(row.low):
        return estimate
    return f"{estimate} ({'95% interval ' * spelt}{low} to {high})"


def share_with_interval(share: float, low: float, high: float) -> str:
    if np.isnan(share):
        return NOT_ESTIMABLE
    return share_text(share) + ("" if np.isnan(low) else f" ({share_text(low)} to {share_text(high)})")


def threshold_text(threshold: float, *, points: bool = False) -> str:
    if np.isnan(threshold):
        return NONE
    return f"{threshold:g}" if points else f"{100 * threshold:.3g}%"


def called(model: str, article: str = "the") -> str:
    """A model in a sentence: "the logistic model", but "NEWS2" and users' own names as they are."""
    return f"{article} {model} model" if model in registry() else model
