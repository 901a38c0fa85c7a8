"""A column as numbers: which decimal mark it uses, and in what unit."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_datetime64_any_dtype

from covdash.cohort.columns import distinct, is_text
from covdash.cohort.limits import LARGEST
from covdash.cohort.numerals import Numerals, parse_numerals
from covdash.cohort.plan import ColumnPlan
from covdash.cohort.source import Table
from covdash.cohort.words import level_key, lines, quoted, unit_key
from covdash.errors import AmbiguousInput

TABLE_MARKS = "decimal marks"
"""In `Table.parsed` once the other columns have been asked."""


def numerals_in(table: Table, name: str) -> Numerals:
    return table.once(("numerals", name), lambda: parse_numerals(table.frame[name].cat.categories))


def quantities(table: Table, column: ColumnPlan) -> pd.Series:
    cells = table.frame[column.name]
    if is_text(cells):
        values = np.append(_distinct_values(table, column), np.nan)[cells.cat.codes.to_numpy()]
    elif is_datetime64_any_dtype(cells):
        values = np.full(len(cells), np.nan)
    else:
        values = _widened(cells.to_numpy()) if cells.dtype == np.float32 else cells.to_numpy(np.float64)
    absent = (values > LARGEST) | (values < -LARGEST)
    if column.missing_codes:
        absent |= np.isin(values, column.missing_codes)
    values = np.where(absent, np.nan, values) if absent.any() else values
    for conversion in column.conversions:
        is_converted = (values >= conversion.limits[0]) & (values <= conversion.limits[1])
        if is_converted.any():
            values = np.where(
                is_converted, np.round(values * conversion.factor + conversion.offset, 9), values
            )
    if (
        column.plausible
        and (is_outside := (values < column.plausible[0]) | (values > column.plausible[1])).any()
    ):
        values = np.where(is_outside, np.nan, values)
    return pd.Series(values, index=cells.index, name=column.name, copy=False)


def _widened(narrow: NDArray[np.float32]) -> NDArray[np.float64]:
    """38.6 stored in four bytes is the 38.6 of a CSV file, not 38.599998."""
    wide = narrow.astype(np.float64)
    with np.errstate(all="ignore"):
        scale = 10 ** np.maximum(6 - np.floor(np.log10(np.abs(wide))), 0)
        rounded = np.round(wide * scale) / scale
    return np.where(rounded.astype(np.float32) == narrow, rounded, wide)


def _distinct_values(table: Table, column: ColumnPlan) -> NDArray[np.float64]:
    numerals = numerals_in(table, column.name)
    values = numerals.values(_decimal_mark(table, column) if numerals.ambiguous.any() else "point")
    if not numerals.readable.all() and np.isin(values[numerals.readable], (0, 1)).all():
        texts = table.frame[column.name].cat.categories
        # A lone "N" beside a laboratory's name more likely means "not done" than 0.
        if len(texts) <= 20 and (numerals.readable.any() or list(texts.str.lower()) != ["n"]):
            answers = [{"yes": 1.0, "no": 0.0}.get(level_key(text), np.nan) for text in texts]
            values = np.where(numerals.readable, values, answers)
    return _in_one_unit(table, column.name, values)


def _decimal_mark(table: Table, column: ColumnPlan) -> str:
    numerals = numerals_in(table, column.name)
    if len(numerals.marks) == 1:
        return min(numerals.marks)
    if column.decimal:
        return column.decimal
    codes, texts = distinct(table.frame[column.name])
    if not numerals.marks:
        elsewhere = table.once(TABLE_MARKS, lambda: _marks(table))
        if len(elsewhere) == 1:
            return min(elsewhere)
        usual = not table.semicolons and "comma" not in elsewhere
        if usual and not texts[numerals.ambiguous].str.contains(",").any():
            return "point"
    example = int(numerals.ambiguous.argmax())
    point, comma = (f"{value[example]:.10g}" for value in (numerals.point, numerals.comma))
    where = table.frame.index[codes == example]
    raise AmbiguousInput(
        f"In “{column.name}”, is “{texts[example]}” ({lines(where)}) the number {point} or {comma}? "
        "Say whether the decimal mark is a point or a comma.",
        column.name,
        "decimal",
        {"point": f"{point}: the decimal mark is a point", "comma": f"{comma}: the decimal mark is a comma"},
    )


def _marks(table: Table) -> frozenset[str]:
    """The decimal marks of the columns that are mostly numbers."""
    parsed = [numerals_in(table, name) for name in table.columns if is_text(table.frame[name])]
    return frozenset().union(*(one.marks for one in parsed if 2 * one.readable.sum() > (~one.blank).sum()))


def _in_one_unit(table: Table, name: str, values: NDArray[np.float64]) -> NDArray[np.float64]:
    numerals = numerals_in(table, name)
    units = {unit_key(unit): unit for unit in set(numerals.units) if unit}
    if len(units) < 2:
        return values
    if set(units) == {"c", "f"}:
        return np.where(numerals.units == "°F", (values - 32) / 1.8, values)
    codes = table.frame[name].cat.codes.to_numpy()
    where = min((np.append(numerals.units == unit, False)[codes] for unit in units.values()), key=np.sum)
    raise AmbiguousInput(
        f"“{name}” mixes the units {quoted(sorted(units.values()))}: see {lines(table.frame.index[where])}. "
        "Convert it to one unit in the file, or leave the column out.",
        name,
        "exclude",
        {name: "Leave this column out"},
    )
