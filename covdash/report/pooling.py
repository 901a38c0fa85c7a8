"""Joining groups until none has a count that is too small to publish.

A blanked cell can be worked out from totals, percentages, odds ratios or a chart. A cell that was joined to
others before any of those were computed cannot. In these tables a line is a group, and a column an outcome.
"""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

SMALLEST = 10
HIDDEN = "hidden"
_SLACK = 1e-6  # counts from repeated splits are sums of fractions


def small(counts: ArrayLike, smallest: int) -> NDArray[np.bool_]:
    """Zero is not small: it describes no one."""
    counts = np.abs(np.asarray(counts, dtype=float))
    return (counts > _SLACK) & (counts < smallest - _SLACK) & (smallest > 1)


def cross(group: NDArray, groups: int, outcome: NDArray, outcomes: int) -> NDArray[np.int64]:
    cells = group.astype(np.int64) * outcomes + outcome
    return np.bincount(cells, minlength=groups * outcomes).reshape(groups, outcomes)


def pool_neighbours(cells: NDArray, smallest: int) -> NDArray[np.int64]:
    """For groups in an order: the first line of each run that is published as one. No run is empty."""
    starts, end = [], 0
    for line in range(len(cells)):
        run = cells[end : line + 1].sum(axis=0)
        if run.sum() > _SLACK and not small(run, smallest).any():
            starts.append(end)
            end = line + 1
    while len(starts) > 1 and small(cells[starts[-1] :].sum(axis=0), smallest).any():
        starts.pop()
    return np.array(starts or [0])


def pool_rare(cells: NDArray, smallest: int) -> NDArray[np.bool_]:
    """For groups in no order: which are published as one. It takes in the least that will cover them."""
    pooled = np.asarray(small(cells, smallest).any(axis=1))
    while (short := small(cells[pooled].sum(axis=0), smallest)).any():
        cover = np.where(pooled, 0, cells[:, short].sum(axis=1))
        if not cover.any():
            return np.ones(len(cells), bool)
        pooled[np.where(cover > 0, cover, np.inf).argmin()] = True
    return pooled


def without(text: str, counts: Iterable[int]) -> str:
    """A sentence with these counts taken out, where they stand before a word or at its end."""
    written = "|".join(form for count in counts for form in (f"{count:,}", str(count)))
    return re.sub(rf"(?<![\w.,])(?:{written})(?= [a-z]|\.$)", f"[{HIDDEN}]", text) if written else text
