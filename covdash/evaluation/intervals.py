"""95% intervals from resamples, and the reason wherever there is none."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from covdash.evaluation.held_out import HeldOut
from covdash.evaluation.resampling import deviations
from covdash.evaluation.tally import Numbers, ratio

Z = 1.959963984540054
TAIL = 0.025
FEWEST_FOR_INTERVAL = 5
"""People on the rarer side of the outcome. With fewer, resamples say little about other patients."""
EXACT = "The same in every resample, so the {} limit is an exact binomial one."


class Interval(NamedTuple):
    estimate: float
    low: float = np.nan
    high: float = np.nan
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A statistic, and how far it moved in each resample."""

    value: float
    moves: Numbers | None = None
    reason: str = ""
    bounds: tuple[float, float] = (0.0, 1.0)

    def interval(self, fewest: int) -> Interval:
        """The percentile interval, given the people on the rarer side of the outcome."""
        if np.isnan(self.value) or self.moves is None:
            return Interval(self.value, reason=self.reason)
        if fewest < FEWEST_FOR_INTERVAL:
            return Interval(self.value, reason="Too few events or non-events for an interval.")
        usable = self.moves[np.isfinite(self.moves)]
        lost = len(self.moves) - len(usable)
        reason = f"Not estimable in {lost:,} of {len(self.moves):,} resamples." if lost else ""
        if lost > TAIL * len(self.moves):
            return Interval(self.value, reason=f"No interval. {reason}")
        low, high = np.clip(self.value + np.quantile(usable, [TAIL, 1 - TAIL]), *self.bounds)
        if self.bounds == (0, 1) and low > 1 - 1e-9:
            # A perfect sample is perfect in every resample, which is no proof of perfection.
            low, reason = TAIL ** (1 / fewest), EXACT.format("lower")
        if self.bounds == (0, 1) and high < 1e-9:
            high, reason = 1 - TAIL ** (1 / fewest), EXACT.format("upper")
        return Interval(self.value, float(low), float(high), reason)


def undefined(reason: str) -> Estimate:
    return Estimate(np.nan, reason=reason)


def one_sided(held: HeldOut) -> str:
    """Why events cannot be compared with non-events, if they cannot."""
    if not held.rows:
        return "Not estimable: no patients."
    if not held.people_with:
        return "Not estimable: no events."
    return "" if held.people_without else "Not estimable: every row is an event."


def bands(estimate: Numbers, statistic: Numbers) -> tuple[Numbers, Numbers]:
    """Pointwise percentile limits along a curve; NaN where too many resamples give no value."""
    moves = np.sort(deviations(statistic), axis=-1)
    usable = np.isfinite(moves).sum(axis=-1)
    enough = usable >= (1 - TAIL) * moves.shape[-1]
    low, high = (
        np.take_along_axis(moves, np.rint(share * (usable - 1)).astype(int)[..., None], -1)[..., 0]
        for share in (TAIL, 1 - TAIL)
    )
    return np.where(enough, estimate + low, np.nan), np.where(enough, estimate + high, np.nan)


def wilson(share: Numbers, size: Numbers) -> tuple[Numbers, Numbers]:
    pull = ratio(Z**2, size)
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)


def proportion(
    hits: Numbers, total: Numbers, resampled: Numbers, people_per_row: float
) -> tuple[Numbers, Numbers, Numbers]:
    """A share with Wilson's limits, which stay open at 0% and 100% where percentile limits collapse.

    Where people have several rows, the size is the effective one that the `resampled` shares imply; where
    those do not vary, a person's rows count as one.
    """
    share, size = np.clip(ratio(hits, total), 0, 1), total * people_per_row
    if people_per_row < 1:
        moves = deviations(resampled)
        variance = ratio(np.nansum(moves**2, axis=-1), np.isfinite(moves).sum(axis=-1))
        varies = (variance > 1e-14) & (share > 0) & (share < 1)
        size = np.where(varies, np.minimum(ratio(share * (1 - share), variance), total), size)
    return share, *wilson(share, size)
