"""The rules that turn figures into judgements. They are conventions, stated once, and no standard."""

from typing import Any, Literal

import pandas as pd
from scipy.special import logit

from covdash.evaluation.tables import Evaluation, of

CLOSE = (0.8, 1.25)
"""A calibration slope, or observed over expected, that is near enough to 1."""
PRECISE = (2 / 3, 1.5)
"""An interval that reaches beyond this leaves serious miscalibration open."""
TEN_LOOKS = 2.81 / 1.96
"""Bonferroni's widening of an interval that is one of ten."""
USEFUL_AUROC = 0.7
SLIGHT_LEAD = 0.01
"""In AUROC. A large cohort can be sure of a lead that is too small to matter."""
FEWEST_TO_JUDGE = 10
ENOUGH_EVENTS = 100
"""Below this, validation figures are commonly held to be too imprecise to rely on."""

Calibration = Literal["unknown", "off", "uncertain", "good"]


def clearly_off(ratio: Any) -> bool:
    """Not close to 1, with an interval that excludes it."""
    return bool(
        (ratio.estimate < CLOSE[0] and ratio.high < 1) or (ratio.estimate > CLOSE[1] and ratio.low > 1)
    )


def _points(evaluation: Evaluation, model: str) -> pd.DataFrame:
    """The calibration groups and curve, with the point of each interval that is `nearest` the prediction."""
    points = of(evaluation.calibration, model).dropna(subset=["low", "high"])
    points = points.astype(dict.fromkeys(("predicted", "observed", "low", "high"), float))
    return points.assign(nearest=points["predicted"].clip(points["low"], points["high"]))


def _far(one: pd.Series, other: pd.Series, least: pd.Series | float) -> pd.Series:
    odds = logit(one.to_numpy().clip(1e-9, 1 - 1e-9)) - logit(other.to_numpy().clip(1e-9, 1 - 1e-9))
    return ((one - other).abs() > least) & (abs(odds) > 0.4)


def stray_places(evaluation: Evaluation, model: str) -> pd.DataFrame:
    """Where the whole interval is far from the prediction, which a slope of 1 can hide.

    The curve counts as well as the groups, because the last group pools the highest risks.
    """
    points = _points(evaluation, model)
    least = points["kind"].map({"binned": 0.01, "smooth": 0.05}).astype(float)
    widening = (TEN_LOOKS - 1) * (points["nearest"] - points["observed"]).abs()
    return points[_far(points["nearest"], points["predicted"], least.clip(lower=widening))]


def doubtful_places(evaluation: Evaluation, model: str) -> pd.DataFrame:
    """Where the estimate is far from the prediction and its interval excludes it, if only just."""
    points = _points(evaluation, model)
    excluded = points["nearest"] != points["predicted"]
    return points[
        (points["kind"] == "smooth") & excluded & _far(points["observed"], points["predicted"], 0.1)
    ]


def calibration_state(evaluation: Evaluation, model: str) -> Calibration:
    ratios = [evaluation.metric(model, name) for name in ("calibration_slope", "observed_expected")]
    if any(map(clearly_off, ratios)):
        return "off"
    if any(pd.isna(ratio.low) for ratio in ratios):
        return "unknown"
    if len(stray_places(evaluation, model)):
        return "off"
    if len(doubtful_places(evaluation, model)):
        return "uncertain"
    return (
        "good"
        if all(PRECISE[0] <= ratio.low and ratio.high <= PRECISE[1] for ratio in ratios)
        else "uncertain"
    )


def useful_thresholds(evaluation: Evaluation, model: str) -> tuple[float, float] | None:
    """The longest run of thresholds at which the model clearly beats treating all and treating none."""
    curve = of(evaluation.decision, model)
    better = curve["clearly_better"].astype(bool)
    runs = curve["threshold"][better].groupby((~better).cumsum()).agg(["min", "max", "size"])
    # One or two thresholds among a hundred can stand out by chance.
    if runs.empty or runs["size"].max() < 3:
        return None
    low, high, _ = runs.loc[runs["size"].idxmax()]
    return float(low), float(high)
