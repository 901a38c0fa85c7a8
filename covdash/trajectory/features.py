"""The one function from stays to a model's inputs: for training, for a batch and at the bedside."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.schema import FeatureSet, Measure, Timeline, Variable, Windowing
from covdash.cohort.words import capitalised, in_sentence
from covdash.errors import InputError
from covdash.trajectory.splines import COEFFICIENTS, FEWEST_DAYS, spline_coefficients
from covdash.trajectory.stays import Stays
from covdash.trajectory.windows import window_days, window_statistics

MAX_CELLS = 400_000_000
"""Patient-days times features: 3.2 GB."""

_SUMMARY = ("last", "first", "min", "max", "median", "count")
STATISTICS: dict[FeatureSet, tuple[str, ...]] = {
    "admission": ("admission",),
    "last": ("last",),
    "summary": _SUMMARY,
    "spline": ("last", *(f"spline{k + 1}" for k in range(COEFFICIENTS))),
    "shape": (*_SUMMARY, "slope", "change", "sd", "arc", "curvature", "since"),
}
FEATURE_SETS: dict[FeatureSet, str] = {
    "admission": "Admission only",
    "last": "Latest values",
    "summary": "Summaries",
    "spline": "Splines",
    "shape": "Summaries and shape",
}
_WORDING = {
    "admission": ("{Name} on the first day", "{unit}"),
    "last": ("Latest {name}", "{unit}"),
    "first": ("Earliest {name}, {window}", "{unit}"),
    "min": ("Lowest {daily}{name}, {window}", "{unit}"),
    "max": ("Highest {daily}{name}, {window}", "{unit}"),
    "median": ("Median {daily}{name}, {window}", "{unit}"),
    "count": ("{Times} {name} was measured, {window}", ""),
    "slope": ("Trend in {name}, {window}", "{unit} a day"),
    "change": ("Latest change in {name}", "{unit}"),
    "sd": ("Variability of {name}, {window}", "{unit}"),
    "arc": ("Arc length of {name}, {window}", ""),
    "curvature": ("Curvature of {name}, {window}", ""),
    "since": ("Days since {name} was measured", "days"),
    **{
        f"spline{k + 1}": (f"Smoothed {{name}}, part {k + 1} of {COEFFICIENTS} of the {{window}}", "{unit}")
        for k in range(COEFFICIENTS)
    },
}


def _statistics(measure: Measure, windowing: Windowing) -> tuple[str, ...]:
    """Words have no minimum or slope."""
    return STATISTICS[windowing.features][: 1 if measure.levels else None]


def _variable(measure: Measure, statistic: str, windowing: Windowing) -> Variable:
    label, unit = _WORDING[statistic]
    # The lowest of each day's highest values is not the lowest value, so its label says what it is.
    direct = {"min": "lowest", "max": "highest"}.get(statistic) == measure.rule
    daily = {"lowest": "daily low of ", "highest": "daily high of ", "total": "daily ", "mean": "daily mean "}
    return Variable(
        name=f"{measure.name}__{statistic}",
        label=label.format(
            name=in_sentence(measure.label),
            Name=capitalised(measure.label),
            window="last 24 hours" if windowing.window_days == 1 else f"last {windowing.window_days} days",
            daily=daily.get(measure.rule, "") if windowing.daily and not direct else "",
            Times="Days" if windowing.daily else "Times",
        ),
        kind="categorical" if measure.levels else "numeric",
        unit=unit.format(unit=measure.unit).strip() if measure.unit or "{" not in unit else "",
        levels=measure.levels,
        measure=measure.name,
        statistic=statistic,
    )


def feature_variables(timeline: Timeline) -> tuple[Variable, ...]:
    """The window features, in the order of their columns."""
    return tuple(
        _variable(measure, statistic, timeline.windowing)
        for measure in sorted(timeline.measures, key=lambda measure: bool(measure.levels))
        for statistic in _statistics(measure, timeline.windowing)
    )


def _computed(
    stays: Stays, at: pd.DataFrame, measures: list[Measure], windowing: Windowing, count: int
) -> NDArray[np.float64]:
    days = windowing.window_days
    if windowing.features == "admission":
        at, days = at.assign(hour=np.minimum(at["hour"], 24)), 1
    if windowing.features != "spline" or count == 1:
        return window_statistics(stays, at, measures, days=days, daily=windowing.daily, count=count)
    out = np.empty((len(measures), count, len(at)))
    out[:, :1] = window_statistics(stays, at, measures, days=days, daily=windowing.daily, count=1)
    step = max(1, 500_000 // max(len(at), 1))
    for start in range(0, len(measures), step):
        windows = window_days(stays, at, measures[start : start + step], days)
        fitted = spline_coefficients(windows.reshape(-1, days))
        out[start : start + step, 1:] = fitted.reshape(len(windows), len(at), COEFFICIENTS).swapaxes(1, 2)
    return out


def require_window(features: FeatureSet, days: int) -> None:
    if features == "spline" and days < FEWEST_DAYS:
        raise InputError(
            f"Splines need a window of at least {FEWEST_DAYS} days, not {days}. "
            "Lengthen the window, or use another feature set."
        )


def features_at(stays: Stays, at: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
    """For each `stay` (a position) and `hour` in `at`, the static columns and what was known at that hour."""
    windowing, statistics = timeline.windowing, STATISTICS[timeline.windowing.features]
    require_window(windowing.features, windowing.window_days)
    if len(at) * len(timeline.measures) * len(statistics) > MAX_CELLS:
        raise InputError(
            f"{len(at):,} patient-days with {len(timeline.measures):,} measurements each are over "
            f"the limit of {MAX_CELLS:,} values. Leave out some measurements, or use latest values only."
        )
    numbers = [measure for measure in timeline.measures if not measure.levels]
    names = [f"{measure.name}__{statistic}" for measure in numbers for statistic in statistics]
    computed = _computed(stays, at, numbers, windowing, len(statistics))
    parts = [
        stays.static.iloc[at["stay"].to_numpy()].reset_index(drop=True),
        pd.DataFrame(computed.reshape(len(names), len(at)).T, columns=names, copy=False),
    ]
    for measure in timeline.measures:
        if measure.levels:
            codes = np.nan_to_num(_computed(stays, at, [measure], windowing, 1)[0, 0], nan=-1).astype(int)
            words = pd.Categorical.from_codes(codes, measure.levels)
            parts.append(pd.DataFrame({f"{measure.name}__{statistics[0]}": words}))
    return pd.concat(parts, axis=1)
