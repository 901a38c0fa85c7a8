"""How well scores rank events above non-events. Counts run along the first axis, from the lowest score up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from covdash.evaluation.held_out import HeldOut, Whole
from covdash.evaluation.intervals import Estimate, one_sided, undefined
from covdash.evaluation.resampling import Resamples, deviations, resample
from covdash.evaluation.tally import Numbers, Tally, at_or_above, midpoints, numbered, ratio, tally

MOST_STEPS = 800
QUANTILES = 200
SPECIFICITIES = (0.8, 0.9, 0.95, 0.99)


def area_under_roc(events: Numbers, others: Numbers) -> Numbers:
    """Ties count half."""
    beaten = np.cumsum(others, axis=0) - others / 2
    return np.minimum(ratio((events * beaten).sum(axis=0), events.sum(axis=0) * others.sum(axis=0)), 1)


def average_precision(events: Numbers, others: Numbers) -> Numbers:
    """The area under the precision-recall curve by steps: straight lines between its points would flatter."""
    precision = at_or_above(events) / np.maximum(at_or_above(events + others), 1e-300)
    return np.minimum(ratio((events * precision).sum(axis=0), events.sum(axis=0)), 1)


def auroc(*, event: ArrayLike, risk: ArrayLike) -> float:
    counted = tally(event=event, risk=risk)
    return float(area_under_roc(counted.events, counted.others))


def bootstrap_auroc(
    *,
    event: ArrayLike,
    risk: ArrayLike,
    patient: ArrayLike | None = None,
    seed: int = 0,
    replicates: int = 2000,
) -> Numbers:
    """The AUROC of each resample of patients. Without `patient`, each row is one."""
    level = np.asarray(event, dtype=np.int8)
    row = np.arange(len(level))
    person = row if patient is None else pd.factorize(np.asarray(patient))[0]
    held = HeldOut(row, person, np.zeros_like(row), level, np.asarray(risk, dtype=np.float64), worst=1)
    drawn = ranked(held, resample(person, seed=seed, replicates=replicates))
    area = area_under_roc(held.tally.events, held.tally.others)
    return area + deviations(area_under_roc(drawn.events, drawn.others))


def steps(counted: Tally) -> tuple[Whole, bool]:
    """Each score's step on the curves, and whether the steps lose nothing.

    A run of scores without an event is one step. If that leaves too many, steps end at quantiles of the
    events and of the non-events.
    """
    has_event = counted.events > 0
    exact = numbered(2 * np.cumsum(has_event, dtype=np.int32) - has_event)
    if exact[-1] < MOST_STEPS:
        return exact, True
    quantiles = (np.floor(QUANTILES * midpoints(side)) for side in (counted.events, counted.others))
    return numbered(np.add(*quantiles)), False


@dataclass(frozen=True, eq=False)
class Ranked:
    """A tally, and the events and non-events on each of its steps in every resample."""

    tally: Tally
    step: Whole
    exact: bool
    events: Numbers
    others: Numbers

    def curve(self) -> pd.DataFrame:
        """Points that lie exactly on the ROC and precision-recall curves, from the highest threshold down."""
        first = np.flatnonzero(np.diff(self.step, prepend=-1))
        found, alarms = (
            np.cumsum(np.add.reduceat(side, first)[::-1]) for side in (self.tally.events, self.tally.others)
        )
        precision = found / (found + alarms)
        return pd.DataFrame(
            {
                "threshold": np.r_[np.nan, self.tally.scores[first][::-1]],
                "sensitivity": np.r_[0, found / found[-1]],
                "specificity": np.r_[1, 1 - alarms / alarms[-1]],
                "precision": np.r_[precision[0], precision],
                "prevalence": precision[-1],
            }
        )

    def operating_points(self, fewest: int, targets: Sequence[float] = SPECIFICITIES) -> pd.DataFrame:
        """The best sensitivity that a real threshold gives with at least each of these specificities."""
        found, alarms = _rates(self.tally.events), _rates(self.tally.others)
        drawn = _rates(self.events), _rates(self.others)
        lines = []
        for target in targets:
            allowed = np.searchsorted(alarms, 1 - target + 1e-12) - 1
            best = int(np.searchsorted(found, found[allowed]))
            moves = deviations(_sensitivity_at(*drawn, 1 - target, between=not self.exact))
            lines.append(
                {
                    "target": target,
                    "threshold": self.tally.scores[-best] if best else np.nan,
                    "specificity": 1 - alarms[best],
                    **Estimate(found[best], moves).interval(fewest)._asdict(),
                }
            )
        return pd.DataFrame(lines).rename(columns={"estimate": "sensitivity"})


def ranked(held: HeldOut, resamples: Resamples) -> Ranked:
    step, exact = steps(held.tally)
    return Ranked(held.tally, step, exact, *resamples.by_outcome(held, step))


def rank_estimates(held: HeldOut, drawn: Ranked | None) -> dict[str, Estimate]:
    """The values come from every distinct score; only their spread comes from the steps."""
    statistics = {"auroc": area_under_roc, "auprc": average_precision}
    if reason := one_sided(held):
        return dict.fromkeys(statistics, undefined(reason))
    return {
        name: Estimate(
            float(statistic(held.tally.events, held.tally.others)),
            None if drawn is None else deviations(statistic(drawn.events, drawn.others)),
        )
        for name, statistic in statistics.items()
    }


def _rates(counts: Numbers) -> Numbers:
    """The share flagged as the threshold falls, starting from none."""
    flagged = np.concatenate([np.zeros_like(counts[:1]), np.cumsum(counts[::-1], axis=0)])
    return flagged * ratio(1, flagged[-1])


def _sensitivity_at(found: Numbers, alarms: Numbers, allowed: float, *, between: bool) -> Numbers:
    """`between` reads between merged steps, where the thresholds that were merged lie."""
    last = (alarms < allowed + 1e-12).sum(axis=0, keepdims=True) - 1
    y0, y1, x0, x1 = (np.take_along_axis(side, last + by, 0)[0] for side in (found, alarms) for by in (0, 1))
    value = y0 + (y1 - y0) * ratio(allowed - x0, x1 - x0) if between else y0
    return np.where(np.isnan(x0), np.nan, value)
