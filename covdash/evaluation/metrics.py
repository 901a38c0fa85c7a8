"""Every single-number measure of one model, with or without resamples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.evaluation.calibration import NEAREST, Counts, binned_for_resampling, calibration_estimates
from covdash.evaluation.delong import delong_interval
from covdash.evaluation.held_out import HeldOut
from covdash.evaluation.intervals import Estimate, Interval, one_sided, undefined
from covdash.evaluation.levels import AVERAGES, Levels, judge_levels
from covdash.evaluation.ranking import Ranked, rank_estimates, ranked
from covdash.evaluation.resampling import Resamples, deviations
from covdash.evaluation.tally import Numbers, ratio

ERRORS = {
    "brier": (0.0, 1.0),
    "scaled_brier": (-np.inf, 1.0),
    "log_loss": (0.0, np.inf),
    "observed_expected": (0.0, np.inf),
}
CALIBRATION = ("calibration_slope", "calibration_intercept", "calibration_joint_intercept")
NEEDS_LEVELS = "Needs a probability for each level."
POINTS_REASON = "A points score ranks patients but gives no risk."


def _errors(
    rows: Numbers, events: Numbers, expected: Numbers, squared: Numbers, loss: Numbers
) -> dict[str, Numbers]:
    return {
        "brier": ratio(squared, rows),
        "scaled_brier": 1 - ratio(squared * rows, events * (rows - events)),
        "log_loss": ratio(loss, rows),
        "observed_expected": ratio(events, expected),
    }


def error_estimates(held: HeldOut, resamples: Resamples | None) -> dict[str, Estimate]:
    if held.points or not held.rows:
        return dict.fromkeys(ERRORS, undefined(POINTS_REASON if held.points else one_sided(held)))
    miss = np.abs(held.event - held.risk)
    parts: tuple[NDArray[Any], ...] = (held.event, held.risk, miss**2, -np.log(np.maximum(1 - miss, NEAREST)))
    values = _errors(
        np.asarray(held.rows),
        *(np.asarray(held.rows * np.average(part, weights=held.weight)) for part in parts),
    )
    if held.people_without == 0:
        values["scaled_brier"] = np.asarray(np.nan)
    drawn = {} if resamples is None else _errors(*(resamples.total(held, part) for part in (None, *parts)))
    reasons = {"scaled_brier": one_sided(held), "observed_expected": "Not estimable: every risk is 0."}
    return {
        name: undefined(reasons[name])
        if np.isnan(value)
        else Estimate(float(value), deviations(drawn[name]) if drawn else None, bounds=ERRORS[name])
        for name, value in values.items()
    }


@dataclass(eq=False)
class Judged:
    """One model on one set of rows. Each part is worked out when first wanted, and once."""

    held: HeldOut
    resamples: Resamples | None = None

    @cached_property
    def ranked(self) -> Ranked | None:
        return None if self.resamples is None or one_sided(self.held) else ranked(self.held, self.resamples)

    @cached_property
    def binned(self) -> tuple[Counts, Counts] | None:
        return None if self.resamples is None else binned_for_resampling(self.held, self.resamples)

    @cached_property
    def levels(self) -> Levels | None:
        return (
            None
            if self.held.chances is None or not self.held.rows
            else judge_levels(self.held, self.resamples)
        )

    @cached_property
    def discrimination(self) -> dict[str, Estimate]:
        found = rank_estimates(self.held, self.ranked)
        if self.held.worst == 1:
            return found
        absent = undefined(one_sided(self.held) or NEEDS_LEVELS)
        averages = self.levels.averages if self.levels else dict.fromkeys((*found, *AVERAGES), absent)
        return averages | {f"{name}_worst": estimate for name, estimate in found.items()}

    @cached_property
    def errors(self) -> dict[str, Estimate]:
        return error_estimates(self.held, self.resamples)

    @cached_property
    def calibration(self) -> dict[str, Estimate]:
        if reason := (POINTS_REASON if self.held.points else one_sided(self.held)):
            return dict.fromkeys(CALIBRATION, undefined(reason))
        return calibration_estimates(self.held, self.binned[1] if self.binned else None)

    @property
    def estimates(self) -> dict[str, Estimate]:
        return self.discrimination | self.errors | self.calibration

    def fewest(self, metric: str) -> int:
        """The people on whom precision depends: for an average over levels, the rarest level's."""
        if self.levels and metric in self.levels.averages:
            return min(level.held.fewest for level in self.levels.each if level.held.people_with)
        return self.held.fewest

    def table(self) -> pd.DataFrame:
        found = {name: estimate.interval(self.fewest(name)) for name, estimate in self.estimates.items()}
        if self.held.independent and self.held.worst == 1:
            found["auroc_delong"] = delong_interval(self.held)
        return metric_rows(found, self.held)


def metric_rows(intervals: dict[str, Interval], held: HeldOut) -> pd.DataFrame:
    return pd.DataFrame(
        [{"metric": name, **interval._asdict(), **held.counts} for name, interval in intervals.items()]
    )
