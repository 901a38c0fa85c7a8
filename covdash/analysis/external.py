"""A saved model on patients it has never seen: how it does there, as it stands."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from covdash.analysis.cards import card_metric
from covdash.analysis.drivers import DRIVER_COLUMNS
from covdash.analysis.external_differences import difference_checks, differences
from covdash.analysis.recalibration import (
    Recalibrated,
    cross_validated,
)
from covdash.analysis.run import Analysis, Protocol
from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_words import NONE
from covdash.cohort.words import counted, quoted
from covdash.errors import InputError
from covdash.evaluation.predictions import Predictions, level_column
from covdash.evaluation.printed import LEADING
from covdash.evaluation.results import evaluate
from covdash.evaluation.tolerances import calibration_state
from covdash.evaluation.verdict import verdict
from covdash.evaluation.words import called, figure, metric_name, with_interval
from covdash.modelling.model import RiskModel
from covdash.values import Progress, silent

BESIDE = (*LEADING, "calibration_intercept", "scaled_brier", "auroc_worst", "macro_f1")
DOUBTS = {
    "external-outcome": "the outcome may not be the model's",
    "external-other-scale": "some units or codings may not match",
    "external-absent": "some inputs were not recorded",
}
OVERLAP = (
    "This assumes that none of these patients was in the training cohort: a model file holds no patients, so "
    "covdash cannot tell."
)


@dataclass(frozen=True, eq=False)
class External:
    model: RiskModel
    analysis: Analysis
    """Of the model as it was saved. Nothing in it was learned from this cohort."""
    differences: pd.DataFrame


def validate_external(
    model: RiskModel, cohort: Cohort, seed: int = 0, progress: Progress = silent
) -> External:
    """`cohort` comes from `load_external` or `external_cohort`, which read it as the model needs."""
    if absent := [v.name for v in model.variables if v.name not in cohort.frame]:
        raise InputError(
            f"The cohort lacks {quoted(absent)}. Read it with load_external, and map its columns."
        )
    if len(cohort.outcome.levels) != len(model.outcome.levels) or cohort.timeline != model.timeline:
        raise InputError("The cohort's outcome or windows are not the model's. Read it with load_external.")
    progress(0, "Scoring the patients")
    chances, synthetic = model.probabilities(cohort.frame), cohort.synthetic or model.synthetic
    rows = {"row": np.arange(cohort.rows), "patient": cohort.person, "model": model.name}
    table = pd.DataFrame(rows).assign(split=np.int32(0), repeat=0, outcome=cohort.y, risk=chances[:, -1])
    if chances.shape[1] > 2:
        table[[level_column(level) for level in range(chances.shape[1])]] = chances
    predictions = Predictions(
        table.astype({"model": "category"}),
        cohort.outcome,
        synthetic=synthetic,
        scheme="external",
        labels=("All rows",),
        candidates={model.name: ()},
        row_name="patient-day" if cohort.timeline else "row",
    )
    progress(0.5, "Working out intervals")
    compared = differences(model, cohort)
    analysis = Analysis(
        cohort=cohort,
        protocol=Protocol(recipes=(), seed=seed),
        predictions=predictions,
        evaluation=evaluate(predictions, seed=seed),
        models={},
        drivers=pd.DataFrame(columns=DRIVER_COLUMNS),
        fits=pd.DataFrame(),
        checks=(*difference_checks(model, cohort, compared), *cohort.checks),
    )
    return External(model, analysis, compared)


def is_training_cohort(external: External) -> bool:
    return any(check.code == "external-same-cohort" for check in external.analysis.checks)


def external_sentence(external: External) -> str:
    model, cohort, evaluation = external.model, external.analysis.cohort, external.analysis.evaluation
    if is_training_cohort(external):
        return (
            f"{cohort.name} is the cohort that {called(model.name)} learned from, so this is no "
            "external validation."
        )
    area, ratio = (evaluation.metric(model.name, name) for name in ("auroc", "observed_expected"))
    own = card_metric(model, "auroc")
    before = f", against {own.estimate:.3f} in its own validation" if own else ""
    calibration = {
        "good": "Its risks match what happened",
        "off": "Its risks do not match what happened",
    }.get(calibration_state(evaluation, model.name), "Whether its risks match what happened is uncertain")
    found = evaluation.metric(model.name, "calibration_slope").estimate
    slope = "" if np.isnan(found) else f", with a calibration slope of {found:.2f} (1 is ideal)"
    expected = external.analysis.predictions.table["risk"].sum()
    return (
        f"On {counted(cohort.patients, 'patient')} of {cohort.name}, {called(model.name)} has "
        f"{'a macro' if evaluation.several_levels else 'an'} AUROC of "
        f"{with_interval(area, spelt=True)}{before}. "
        f"{calibration}: it expected {expected:,.0f} events, and there were {ratio.events:,}{slope}."
    )


def external_verdict(external: External) -> str:
    if is_training_cohort(external):
        return "No judgement can rest on the patients that a model learned from."
    warned = {check.code for check in external.analysis.checks if check.status == "warning"}
    doubts = "; ".join(words for code, words in DOUBTS.items() if code in warned)
    judgement = verdict(external.analysis.evaluation, external.model.name, external.analysis.cohort)
    return f"This is provisional: {doubts}. " * bool(doubts) + f"{judgement} {OVERLAP}"


def beside_training(external: External) -> pd.DataFrame:
    """Each measure here and, as `training`, in the model's own validation."""
    own = {metric.metric: metric.estimate for metric in external.model.card.metrics}
    metrics = external.analysis.evaluation.metrics
    return metrics.assign(training=metrics["metric"].map(own).astype(float))


def printed_beside(external: External) -> pd.DataFrame:
    evaluation = external.analysis.evaluation
    table = beside_training(external).set_index("metric", drop=False)
    lines = [
        (
            metric_name(x.metric, evaluation),
            with_interval(x),
            NONE if np.isnan(x.training) else figure(x.training, x.metric),
        )
        for x in table.loc[[name for name in BESIDE if name in table.index]].itertuples()
    ]
    return pd.DataFrame(lines, columns=["Measure", "Here (95% CI)", "Its own validation"])


def recalibrate(external: External, progress: Progress = silent) -> Recalibrated:
    """Logistic recalibration, cross-validated by person in five folds."""
    progress(0, "Recalibrating")
    return cross_validated(external.analysis)
