"""A file's measurements as one series for each name, whether its rows are wide or long."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from covdash.cohort.catalogue import recognise, stated_unit
from covdash.cohort.cells import identifiers, typed, unit_of, unreadable
from covdash.cohort.levels import levels
from covdash.cohort.plan import ColumnPlan, Plan
from covdash.cohort.source import Table
from covdash.cohort.units import spelled
from covdash.cohort.words import name_words
from covdash.errors import InputError
from covdash.trajectory.roster import Positions, differing, first_filled, picked
from covdash.trajectory.timing import Timing

MAX_NAMES = 20_000
UNIT_NAMES = (
    "unit",
    "units",
    "uom",
    "valueuom",
    "value unit",
    "result unit",
    "result units",
    "unit of measure",
)


@dataclass(frozen=True, eq=False)
class Measured:
    name: str
    lines: Positions
    """The positions in the main table of the cells that are filled."""
    cells: pd.Series
    """Those cells: numbers, or a category."""
    unit: str = ""
    """As the file gives it."""
    missing_codes: tuple[float, ...] = ()
    wide: bool = True

    @property
    def worded(self) -> bool:
        return isinstance(self.cells.dtype, pd.CategoricalDtype)

    def first(self, timing: Timing) -> Positions:
        return first_filled(self.cells, timing.roster.stay[self.lines], len(timing.roster))

    def per_stay(self, timing: Timing) -> pd.Series:
        return picked(self.cells, self.first(timing)).rename(self.name)

    def changes(self, timing: Timing) -> bool:
        stay = timing.roster.stay[self.lines]
        return bool(len(stay) and differing(self.cells, stay, self.first(timing)).any())

    def over_time(self, timing: Timing) -> pd.DataFrame:
        """`stay`, `hour` and `value`, for the cells that fall within a stay."""
        usable = timing.usable[self.lines]
        at = self.lines[usable]
        return pd.DataFrame(
            {"stay": timing.roster.stay[at], "hour": timing.hour[at], "value": self.cells.array[usable]}
        )


def _filled(name: str, lines: Positions, cells: pd.Series, timing: Timing, **rest: Any) -> Measured:
    keep = cells.notna().to_numpy() & (timing.roster.stay[lines] >= 0)
    return Measured(name, lines[keep], cells[keep], **rest)


def wide_column(timing: Timing, column: ColumnPlan) -> Measured:
    table = timing.roster.source.table
    unit = unit_of(table, column.name) if column.kind == "numeric" else ""
    return _filled(
        column.name,
        np.arange(len(table.frame)),
        typed(table, column),
        timing,
        unit=unit or stated_unit(column.name),
        missing_codes=column.missing_codes,
    )


def unit_column(table: Table, plan: Plan) -> str | None:
    """In long rows, the column with each value's unit."""
    named = (name for name in table.columns if name_words(name) in UNIT_NAMES)
    return next(named, None) if plan.named("variable") else None


def long_rows(timing: Timing) -> list[Measured]:
    """Each name in the variable column. A name that comes in two units is two measurements, never one."""
    table, plan = timing.roster.source.table, timing.roster.plan
    name_column, value_column = plan.named("variable"), plan.named("value")
    if name_column is None and value_column is None:
        return []
    if name_column is None or value_column is None:
        raise InputError("Long rows need two columns: what was measured, and its value. Choose both.")
    value = plan.column(value_column).model_copy(update={"kind": "numeric"})
    numbers, not_numbers = typed(table, value), unreadable(table, value)
    names = typed(table, plan.column(name_column))
    if (count := len(names.cat.categories)) > MAX_NAMES:
        raise InputError(
            f"“{name_column}” has {count:,} different names, and the limit is {MAX_NAMES:,}. "
            "Choose the column that names the test, or filter the rows."
        )
    unit_name = unit_column(table, plan)
    units = identifiers(table, unit_name) if unit_name else pd.Series("", table.frame.index, "category")
    found = []
    for name, lines in names.groupby(names, observed=True).indices.items():
        if not_numbers[lines].sum() > numbers.iloc[lines].count():
            words = levels(table.frame[value_column].iloc[lines].cat.remove_unused_categories())
            found.append(_filled(name, lines, words, timing, wide=False))
            continue
        given = units.iloc[lines].cat.remove_unused_categories()
        spellings = {spelled(unit): unit for unit in given.cat.categories}
        parts = [(next(iter(spellings.values()), ""), lines)]
        if len(spellings) > 1:
            each = given.map(spelled, na_action="ignore").astype("str").fillna("")
            parts = [(spellings.get(key, ""), lines[at]) for key, at in each.groupby(each).indices.items()]
        for unit, at in parts:
            full = f"{name} ({unit})" if unit and len(parts) > 1 else name
            codes, unit = value.missing_codes, unit or stated_unit(name)
            found.append(
                _filled(full, at, numbers.iloc[at], timing, unit=unit, missing_codes=codes, wide=False)
            )
    return found


def is_static(measured: Measured, timing: Timing) -> bool:
    """Whether a value may be used from the first landmark on, for the whole stay.

    One value to a stay is not enough: a test that is done once, on day five, was not known on day one.
    """
    if measured.changes(timing):
        return False
    stay, hour = timing.roster.stay, timing.hour[measured.lines]
    if np.isnan(hour).all():
        return True
    if measured.wide:  # It may be repeated on each line, as an age is.
        filled = np.bincount(stay[measured.lines], minlength=len(timing.roster))
        size = np.bincount(stay[stay >= 0], minlength=len(timing.roster))
        several = (filled > 0) & (size > 1)
        if several.any() and filled[several].sum() >= 0.9 * size[several].sum():
            return True
    first_known = pd.Series(hour).groupby(stay[measured.lines]).min()
    usual = 2 * len(first_known) >= len(timing.roster)
    return usual and recognise(measured.name) is None and not (first_known > 24).any()


def long_values(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Each measure's `stay`, `hour` and `value` in one table."""
    sizes = [len(table) for table in tables.values()]
    names = pd.Categorical.from_codes(np.repeat(np.arange(len(tables)), sizes), list(tables))
    return pd.concat(tables.values(), ignore_index=True).assign(measure=names)
