"""Stays and their measurements, typed and timed in hours since admission."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from covdash.checks import Check, warning
from covdash.cohort.schema import Measure

MAX_STAY_DAYS = 730
"""Longer than this is taken for a mistyped date."""
TICKS_PER_HOUR = 3_600_000_000
TICKS_PER_DAY = 24 * TICKS_PER_HOUR


def ticks(hours: ArrayLike) -> NDArray[np.int64]:
    """Whole microseconds, so that a value exactly a day old is never on the wrong side by a rounding error.

    The moment of admission belongs to the first day, which like every day is open at its start.
    """
    return np.maximum(np.rint(np.asarray(hours, dtype=float) * TICKS_PER_HOUR), 1).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Stays:
    """Built by `stays_of`. A stay is named by its position in `ids`."""

    ids: pd.Index
    static: pd.DataFrame
    """What is known at admission: one row for each stay."""
    values: pd.DataFrame
    """`stay`, `hour`, `measure` (a category) and `value`, sorted by measure, stay and hour."""
    end: NDArray[np.float64]
    """The hour at which each stay ended; NaN where it is open."""
    implausible: pd.DataFrame
    """The values that were set aside as outside their plausible range, with the columns of `values`."""
    admitted: pd.Series | None = None
    """When each stay began, where the file has clock times or dates."""
    checks: tuple[Check, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def latest(self) -> NDArray[np.float64]:
        """The hour of each stay's latest value; NaN where it has none."""
        latest = np.full(len(self), -np.inf)
        np.maximum.at(latest, self.values["stay"].to_numpy(), self.values["hour"].to_numpy())
        return np.where(latest < 0, np.nan, latest)

    @cached_property
    def series(self) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
        """Where each measure's values for each stay begin, then every time (in ticks) and every value."""
        measure = self.values["measure"].cat
        key = measure.codes.to_numpy(np.int64) * len(self) + self.values["stay"].to_numpy()
        bounds = np.zeros(len(measure.categories) * len(self) + 1, np.int64)
        np.cumsum(np.bincount(key, minlength=len(bounds) - 1), out=bounds[1:])
        return bounds, ticks(self.values["hour"]), self.values["value"].to_numpy(float, copy=True)

    def take(self, positions: ArrayLike) -> Self:
        """These stays only, each once, in this order."""
        chosen = np.asarray(positions, dtype=np.int64)
        renumbered = np.full(len(self), -1)
        renumbered[chosen] = np.arange(len(chosen))

        def kept(values: pd.DataFrame) -> pd.DataFrame:
            stay = renumbered[values["stay"].to_numpy()]
            return _sorted(values[stay >= 0].assign(stay=stay[stay >= 0]))

        return replace(
            self,
            ids=self.ids[chosen],
            static=self.static.iloc[chosen].reset_index(drop=True),
            values=kept(self.values),
            end=self.end[chosen],
            admitted=None if self.admitted is None else self.admitted.iloc[chosen].reset_index(drop=True),
            implausible=kept(self.implausible),
        )


def _sorted(values: pd.DataFrame) -> pd.DataFrame:
    """Values with the same time keep their order: the later line of the file is the later value."""
    stay, hour = values["stay"].to_numpy(), values["hour"].to_numpy()
    key = values["measure"].cat.codes.to_numpy(np.int64) * (stay.max(initial=0) + 1) + stay
    order = np.argsort(key, kind="stable")
    if ((np.diff(hour[order]) < 0) & (np.diff(key[order]) == 0)).any():
        order = np.lexsort((hour, key))
    return values.iloc[order].reset_index(drop=True)


def is_implausible(values: ArrayLike, measure: Measure) -> NDArray[np.bool_]:
    low, high = measure.plausible or (-np.inf, np.inf)
    numbers = np.asarray(values, dtype=float)
    return (numbers < low) | (numbers > high) | np.isinf(numbers)


def stays_of(
    ids: Sequence[str] | pd.Index,
    static: pd.DataFrame,
    values: pd.DataFrame,
    measures: Sequence[Measure],
    *,
    end: NDArray[np.float64] | None = None,
) -> Stays:
    """Stays from long values (`stay`, `hour`, `measure`, `value`) in the measures' own units.

    Blanks, codes for missing, other measures and values from before admission are dropped. Implausible
    values are set aside and counted.
    """
    names = pd.Index([measure.name for measure in measures], dtype="str")
    given = values["measure"].astype("category").cat
    code = np.append(names.get_indexer(given.categories), -1)[given.codes.to_numpy()]
    hour, value = values["hour"].to_numpy(float), values["value"].to_numpy(float)
    usable = (code >= 0) & (hour >= 0) & ~np.isnan(value)
    table = _sorted(
        pd.DataFrame(
            {
                "stay": values["stay"].to_numpy(np.int64)[usable],
                "hour": hour[usable],
                "measure": pd.Categorical.from_codes(code[usable], names),
                "value": value[usable],
            }
        )
    )
    value = table["value"].to_numpy()
    bounds = np.searchsorted(table["measure"].cat.codes.to_numpy(), np.arange(len(measures) + 1))
    coded, wrong = np.zeros((2, len(table)), bool)
    for measure, start, stop in zip(measures, bounds[:-1], bounds[1:], strict=True):
        if measure.missing_codes:
            coded[start:stop] = np.isin(value[start:stop], measure.missing_codes)
        wrong[start:stop] = is_implausible(value[start:stop], measure) & ~coded[start:stop]
    implausible = table[wrong].reset_index(drop=True)
    return Stays(
        ids=pd.Index(ids, dtype="str"),
        static=static.reset_index(drop=True),
        values=table[~coded & ~wrong].reset_index(drop=True),
        end=np.full(len(ids), np.nan) if end is None else end,
        implausible=implausible,
        checks=_implausible_check(implausible, measures),
    )


def _implausible_check(implausible: pd.DataFrame, measures: Sequence[Measure]) -> tuple[Check, ...]:
    if implausible.empty:
        return ()
    counts = implausible["measure"].value_counts()
    found = [measure for measure in measures if counts[measure.name]]
    listed = "; ".join(
        f"{counts[measure.name]:,} of “{measure.name}”"
        + (f" outside {measure.plausible[0]:g} to {measure.plausible[1]:g} {measure.unit}".rstrip()
           if measure.plausible else "")
        for measure in found
    )  # fmt: skip
    check = warning(
        "implausible-values",
        tuple(measure.name for measure in found),
        f"Implausible values were treated as missing: {listed}.",
        "If they are real, check the unit and the plausible range.",
    )
    return (check,)
