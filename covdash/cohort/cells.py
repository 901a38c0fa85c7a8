"""A column's cells as numbers, dates or levels. Each distinct text is parsed once, however many rows hold it.

Where a cell has two readings, the column's other cells decide; then the user's answer; then the table's other
columns. If none does, covdash asks.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_datetime64_any_dtype

from covdash.checks import Check, warning
from covdash.cohort.columns import distinct, is_text, recoded, used
from covdash.cohort.dates import from_numbers
from covdash.cohort.instants import dates_in, instants
from covdash.cohort.levels import levels
from covdash.cohort.numerals import Numerals
from covdash.cohort.plan import ColumnPlan
from covdash.cohort.quantities import numerals_in, quantities
from covdash.cohort.schema import Kind
from covdash.cohort.source import Table
from covdash.cohort.words import BLANK_QUANTITIES, BLANK_WORDS, counted, lines, named, quoted

DATE_NAME = r"\w*date|\w*time|timestamp|dt|dob|dod|onset|admitted|admission|discharged?|datum|fecha|day"
MOSTLY = 0.8
"""The share of a column's filled cells that must be numbers, or dates, for the column to be so."""
REAL_DATES = (np.datetime64("1800-01-01"), np.datetime64("2200-01-01"))
"""Databases write 9999-12-31, 0001-01-01 or 1753-01-01 for no date."""
_ENOUGH = 10_000
"""Distinct texts, to tell what kind a column of millions is."""


def typed(table: Table, column: ColumnPlan) -> pd.Series:
    """float64, category or datetime64, with the table's index. A cell that cannot be read is missing."""
    if column.role in ("id", "person"):
        return identifiers(table, column.name)
    if column.kind == "categorical" or column.role == "variable":
        return levels(table.frame[column.name], column.missing_codes, keep_words=column.role == "variable")
    if column.kind != "date":
        return quantities(table, column)
    dates = instants(table, column)
    return dates.where(dates.between(*REAL_DATES)) if column.role == "predictor" else dates


def read_column(table: Table, column: ColumnPlan) -> pd.Series:
    """Returns the typed cells, under whichever spelling the table has for the column's name."""
    return typed(table, column.called(table.require(column.name)))


def identifiers(table: Table, name: str) -> pd.Series:
    """Exact text, so that `007` is not `7`. A whole number is the same however a file stores it."""
    cells = table.frame[name]
    codes, texts = distinct(cells)
    if is_text(cells):
        texts = texts.str.replace(r"^(\d+)\.0$", r"\1", regex=True)
        texts = texts.where(~texts.str.lower().isin(BLANK_WORDS))
    return recoded(codes, texts, cells)


def kind_of(table: Table, name: str) -> Kind:
    return table.once(("kind", name), lambda: _kind(table, name))


def _kind(table: Table, name: str) -> Kind:
    cells = table.frame[name]
    if is_datetime64_any_dtype(cells):
        return "date"
    if not is_text(cells):
        return "date" if _serial_dates(name, cells) else "numeric"
    if (texts := len(cells.cat.categories)) > 4 * _ENOUGH:
        return _kind(Table.of(pd.DataFrame({name: cells.cat.categories[:: texts // _ENOUGH]})), name)
    counts, numerals = used(cells), numerals_in(table, name)
    filled = counts[~numerals.blank].sum()
    if not filled:
        return "categorical" if (cells.cat.categories.str.lower() == "none").any() else "numeric"
    numbers = counts[numerals.readable].sum()
    if numbers < filled and (dated := counts[dates_in(table, name).readable].sum()):
        serials = ~np.isnat(from_numbers(numerals.values("point")))
        if dated + counts[serials].sum() >= MOSTLY * filled:
            return "date"
    exact = int(np.count_nonzero(numerals.readable & ~numerals.bounded))
    others = int(np.count_nonzero(~numerals.blank)) - exact - int(numerals.bounded.any())
    if _has_lettered_levels(cells.cat.categories, numerals):
        return "categorical"
    # Many numbers beside a limit or a frequent remark are a measurement. A few beside bands are levels.
    if (numbers >= MOSTLY * filled and exact > others) or exact >= max(10, 5 * others):
        if cells.cat.categories.str.fullmatch(r"0\d{2,}").any() and not numerals.marks:
            return "categorical"
        return "date" if _serial_dates(name, pd.Series(numerals.values("point"))) else "numeric"
    return "categorical"


def _has_lettered_levels(texts: pd.Index, numerals: Numerals) -> bool:
    """Whether a short scale subdivides some of its numbers with letters, as stages 3a and 3b do."""
    is_lettered = np.asarray(texts.str.fullmatch(r"(?i)\d ?[a-e]\d?"))
    values = numerals.values("point")[numerals.readable & ~is_lettered]
    return bool(is_lettered.any() and ((values % 1 == 0) & (values >= 0) & (values < 10)).all())


def _serial_dates(name: str, numbers: pd.Series) -> bool:
    """Only the name tells Excel's day numbers from other numbers."""
    if not named(name, DATE_NAME) or named(name, "id|no|number|minutes?|mins?|seconds?|secs?|cost|count"):
        return False
    values = numbers.dropna().to_numpy(np.float64)[:10_000]
    return bool(len(values) and (~np.isnat(from_numbers(values))).mean() >= 0.95)


def unit_of(table: Table, name: str) -> str:
    """The unit that the cells carry, or else a row of units. Mixed temperatures are read in Celsius."""
    stated = table.units.get(name, "")
    if not is_text(table.frame[name]):
        return stated
    numerals = numerals_in(table, name)
    return min(set(numerals.units[numerals.readable]) - {""}, default=stated)


def unreadable(table: Table, column: ColumnPlan) -> NDArray[np.bool_]:
    """The cells that hold something, but not the number or date that the column should."""
    cells = table.frame[column.name]
    if column.kind == "categorical" or column.role in ("id", "person", "variable"):
        return np.zeros(len(cells), dtype=bool)
    if not is_text(cells):
        lost = typed(table, column.strip_value_rules()).isna() & cells.notna()
        return lost.to_numpy()
    if column.kind == "numeric" and numerals_in(table, column.name).readable.all():
        return np.zeros(len(cells), dtype=bool)
    codes, texts = distinct(cells)
    filled = np.append(~texts.str.lower().isin(BLANK_QUANTITIES), False)[codes]
    return filled & typed(table, column.strip_value_rules()).isna().to_numpy()


def cell_checks(table: Table, column: ColumnPlan) -> list[Check]:
    return lost_checks(column, table.frame[column.name][unreadable(table, column)])


def misfit(column: ColumnPlan, lost: pd.Series) -> str:
    """`lost` has the unreadable cells, as they were written."""
    return (
        f"“{column.name}” should hold {'dates' if column.kind == 'date' else 'numbers'}, but has "
        f"{quoted(lost.unique(), 3)} on {lines(lost.index)}."
    )


def lost_checks(column: ColumnPlan, lost: pd.Series) -> list[Check]:
    if lost.empty:
        return []
    what = "a date" if column.kind == "date" else "a number"
    return [
        warning(
            "unreadable-cells",
            [column.name],
            f"In “{column.name}”, {counted(len(lost), 'cell')} could not be read as {what} and "
            f"counted as missing: {quoted(lost.unique(), 3)} on {lines(lost.index)}.",
            "Correct them in the file if they hold a value.",
        )
    ]
