"""Whether risks mean what they say: logistic recalibration of the outcome on the log-odds of the risk."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit

from covdash.evaluation.held_out import HeldOut, Whole
from covdash.evaluation.intervals import Estimate
from covdash.evaluation.logistic import fit_logistic
from covdash.evaluation.resampling import Resamples, deviations
from covdash.evaluation.tally import Numbers, Tally, midpoints, numbered, summed, tally

NEAREST = 1e-8
"""How near to 0 or 1 a risk may be where its logarithm is needed."""
MOST_RISKS = 200_000
"""More distinct risks than this are fitted in as many equal bins of log-odds."""
MOST_BINS = 160
UNBOUNDED = (-np.inf, np.inf)


def log_odds(risk: Numbers) -> Numbers:
    return logit(np.clip(risk, NEAREST, 1 - NEAREST))


@dataclass(frozen=True, eq=False)
class Counts:
    """Events and non-events at each of some rising log-odds, in one sample or in many."""

    log_odds: Numbers
    events: Numbers
    others: Numbers

    def resampled(self, held: HeldOut, group: Whole, resamples: Resamples) -> Self:
        events, others = resamples.by_outcome(held, group)
        return replace(self, events=events, others=others)

    def overlap(self) -> NDArray[np.bool_]:
        """Whether a slope is finite: no threshold parts events from non-events, either way round."""

        def some_below(low: Numbers, high: Numbers) -> NDArray[np.bool_]:
            last = len(high) - 1 - (high[::-1] > 0).argmax(axis=0)
            return low.any(axis=0) & high.any(axis=0) & ((low > 0).argmax(axis=0) < last)

        return some_below(self.events, self.others) & some_below(self.others, self.events)

    def line(self, start: Numbers | None = None) -> Numbers:
        """The intercept and slope, fitted together."""
        design = np.column_stack([np.ones_like(self.log_odds), self.log_odds])
        start = np.zeros(2) if start is None else start
        return fit_logistic(
            design, self.events, self.events + self.others, start=start, possible=self.overlap()
        )

    def shift(self, start: Numbers | None = None) -> Numbers:
        """The intercept with the slope held at 1."""
        return fit_logistic(
            np.ones((len(self.log_odds), 1)),
            self.events,
            self.events + self.others,
            start=np.zeros(1) if start is None else start,
            possible=np.asarray(self.events.any(axis=0) & self.others.any(axis=0)),
            offset=self.log_odds,
        )


def merged(counted: Tally, *, widths: int | None, quantiles: int = 0) -> tuple[Counts, Whole]:
    """The tally in bins that end at equal widths of log-odds and at quantiles, and each score's bin."""
    x, totals = log_odds(counted.scores), counted.totals
    keys = x if widths is None else np.floor(widths * (x - x[0]) / (x[-1] - x[0] + 1e-9))
    group = numbered(keys + np.floor(quantiles * midpoints(totals)) if quantiles else keys)
    events, others = summed(group, counted.events), summed(group, counted.others)
    return Counts(summed(group, x * totals) / (events + others), events, others), group


def _finest(counted: Tally) -> Counts:
    return merged(counted, widths=MOST_RISKS if len(counted.scores) > MOST_RISKS else None)[0]


def recalibration(*, event: ArrayLike, risk: ArrayLike) -> tuple[float, float]:
    """The intercept and slope of the joint fit, without a penalty; NaN where there is no finite estimate."""
    intercept, slope = _finest(tally(event=event, risk=risk)).line()
    return float(intercept), float(slope)


def binned_for_resampling(held: HeldOut, resamples: Resamples) -> tuple[Counts, Counts]:
    """At most MOST_BINS bins, as observed and in every resample: enough for a spread or a smooth curve."""
    bins = (None, 0) if len(held.tally.scores) <= MOST_BINS else (MOST_BINS * 4 // 5, MOST_BINS // 5)
    observed, group = merged(held.tally, widths=bins[0], quantiles=bins[1])
    return observed, observed.resampled(held, group, resamples)


def calibration_estimates(held: HeldOut, drawn: Counts | None) -> dict[str, Estimate]:
    finest = _finest(held.tally)
    line, shift = finest.line(), finest.shift()
    values = [line[1], shift[0], line[0]]
    moves = [None] * 3
    if drawn is not None:
        lines, shifts = drawn.line(np.nan_to_num(line)), drawn.shift(np.nan_to_num(shift))
        moves = list(deviations(np.stack([lines[1], shifts[0], lines[0]])))
    cause = (
        "every risk is the same" if len(finest.log_odds) == 1 else "the risks part the outcomes completely"
    )
    names = ("calibration_slope", "calibration_intercept", "calibration_joint_intercept")
    return {
        name: Estimate(float(value), move, f"Not estimable: {cause}." if np.isnan(value) else "", UNBOUNDED)
        for name, value, move in zip(names, values, moves, strict=True)
    }
