"""The bootstrap by person, written once for every statistic.

Each statistic is a function of a few totals (events by score, squared error, ...), and a resample only
changes how many times each person counts. So one sparse product gives those totals for all resamples.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from covdash.errors import InputError
from covdash.evaluation.held_out import HeldOut, Whole
from covdash.evaluation.tally import Numbers

MOST_PEOPLE = 10_000
GROUPS = 2_000
"""More than MOST_PEOPLE are dealt at random into this many groups, as independent as the people are."""
TURNS = 4
"""How many of a row's repeated predictions take turns in the resamples."""
DRAWS_AT_ONCE = 100_000
RESAMPLES_AT_ONCE = 128
"""Both keep the working arrays in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Resamples:
    unit: Whole
    """For each patient number, its line in `counts`."""
    counts: NDArray[np.uint8]
    """How many times each person, or group of people, is in each resample."""
    grouped: bool

    @property
    def replicates(self) -> int:
        return self.counts.shape[1]

    def totals(self, held: HeldOut, cell: Whole, cells: int, value: Numbers | None = None) -> Numbers:
        """The count, or the sum of `value`, in each cell: cells x turns x (1 + resamples in a turn).

        A turn holds one prediction of each row, so repeats cannot narrow an interval. Its first entry is the
        sample itself, from which `deviations` measures.
        """
        turns = math.gcd(TURNS, self.replicates) if held.repeated else 1
        size = self.replicates // turns
        out = np.empty((cells, turns, 1 + size))
        for turn in range(turns):
            once = held.one_each(turn, turns)
            sums = self._by_unit(
                cell[once], cells, held.patient[once], None if value is None else value[once]
            )
            out[:, turn, 0] = sums.sum(axis=1, dtype=np.float64)
            counts = self.counts[:, turn * size : (turn + 1) * size]
            for at in range(0, size, RESAMPLES_AT_ONCE):
                block = slice(at, at + RESAMPLES_AT_ONCE)
                out[:, turn, 1:][:, block] = sums @ counts[:, block].astype(np.float32)
        return out

    def by_outcome(self, held: HeldOut, group: Whole, groups: int = 0) -> tuple[Numbers, Numbers]:
        """Events and non-events in each group, where `group` numbers the scores of `held.tally` in order."""
        both = self.totals(held, 2 * group[held.tally.rank] + held.event, 2 * (groups or int(group[-1]) + 1))
        return both[1::2], both[::2]

    def total(self, held: HeldOut, value: Numbers | None = None) -> Numbers:
        return self.totals(held, np.zeros(len(held.row), np.int8), 1, value)[0]

    def _by_unit(self, cell: Whole, cells: int, patient: Whole, value: Numbers | None) -> csr_array:
        units, unit = len(self.counts), self.unit[patient]
        if cells * units <= len(cell):
            sums = np.bincount(cell.astype(np.int64) * units + unit, value, cells * units)
            return csr_array(sums.reshape(cells, units).astype(np.float32))
        data = np.ones(len(cell), np.float32) if value is None else value.astype(np.float32)
        return csr_array((data, (cell, unit)), shape=(cells, units))


def resample(patient: Whole, *, seed: int = 0, replicates: int = 1000) -> Resamples:
    """Draws with replacement from these patients. All models share the draws, which pairs them."""
    if replicates < 100:
        raise InputError(f"An interval needs at least 100 resamples, not {replicates}. Ask for more.")
    rng = np.random.default_rng(seed)
    present = np.bincount(patient) > 0
    people = int(present.sum())
    units = GROUPS if people > MOST_PEOPLE else people
    unit = np.zeros(len(present), np.int32)
    unit[present] = rng.permutation(people) % units if units < people else np.arange(people)
    counts = np.empty((units, replicates), np.uint8)
    step = max(1, DRAWS_AT_ONCE // max(units, 1))
    for start in range(0, replicates if units else 0, step):
        size = min(step, replicates - start)
        drawn = rng.integers(units, size=(size, units)) + units * np.arange(size)[:, None]
        counts[:, start : start + size] = np.bincount(drawn.ravel(), None, size * units).reshape(size, -1).T
    return Resamples(unit, counts, grouped=units < people)


def deviations(statistic: Numbers) -> Numbers:
    """How far each resample's value lies from its sample's, for a statistic of `Resamples.totals`."""
    return (statistic[..., 1:] - statistic[..., :1]).reshape(*statistic.shape[:-2], -1)
