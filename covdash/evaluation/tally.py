"""Predictions sorted once: how many events and non-events have each distinct score."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Tally:
    scores: Numbers
    """Distinct, from the lowest to the highest."""
    events: Numbers
    others: Numbers
    rank: NDArray[np.integer]
    """Each prediction's position in `scores`."""

    @property
    def totals(self) -> Numbers:
        return self.events + self.others


def summed(group: NDArray[np.integer], values: Numbers | None, groups: int = 0) -> Numbers:
    """The sum of the values in each group; without values, the count."""
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def tally(*, event: ArrayLike, risk: ArrayLike, weight: Numbers | None = None) -> Tally:
    scores, rank = np.unique(np.asarray(risk, dtype=np.float64), return_inverse=True)
    both = summed(2 * rank + np.asarray(event, dtype=bool), weight, 2 * len(scores))
    return Tally(scores, both[1::2], both[::2], rank.astype(np.int32))


def ratio(top: ArrayLike, bottom: ArrayLike) -> Numbers:
    """NaN where there is nothing to divide by."""
    top, bottom = np.broadcast_arrays(top, bottom)
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom != 0)


def at_or_above(counts: Numbers) -> Numbers:
    return np.cumsum(counts[::-1], axis=0)[::-1]


def midpoints(counts: Numbers) -> Numbers:
    """The share of the total that lies below each entry, counting half of the entry itself."""
    return (np.cumsum(counts) - counts / 2) / (counts.sum() or 1)


def numbered(keys: NDArray[np.generic]) -> NDArray[np.int32]:
    """0, 1, 2, ... for successive runs of equal keys."""
    return np.cumsum(np.diff(keys, prepend=keys[:1]) != 0, dtype=np.int32)
