"""Row filters: "adults only", "episodes up to September"."""

import operator
import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cells import typed
from covdash.cohort.dates import parse_dates
from covdash.cohort.numerals import parse_numerals
from covdash.cohort.plan import ColumnPlan, RowFilter
from covdash.cohort.schema import Kind
from covdash.cohort.source import Table
from covdash.cohort.words import BLANK_WORDS, level_key, quoted
from covdash.errors import InputError

COMPARISONS = {
    "=": "is",
    "!=": "is not",
    "<": "is under",
    "<=": "is at most",
    ">": "is over",
    ">=": "is at least",
}
DATE_COMPARISONS = COMPARISONS | {
    "<": "is before",
    "<=": "is on or before",
    ">": "is after",
    ">=": "is on or after",
}
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def parse_filter(text: str) -> RowFilter:
    """`age>=18`, `ward=A,B`, `ward!=Z`. Double quotes keep a name or a value whole: `"> 65"=1`."""
    match = re.fullmatch(r'\s*(?:"([^"]+)"|([^<>=!"]+?))\s*(<=|>=|!=|==?|<|>)\s*(.+)', text)
    values = re.findall(r'\s*(?:"([^"]*)"|([^,]+))', match[4]) if match else []
    if not match or not values:
        raise InputError(f"“{text}” is not a row filter. Write one such as age>=18, ward=A,B or ward!=Z.")
    return RowFilter.model_validate(
        {
            "column": match[1] or match[2],
            "comparison": match[3].replace("==", "="),
            "values": [whole or bare.strip() for whole, bare in values],
        }
    )


def in_words(where: RowFilter, kind: Kind) -> str:
    verb = (DATE_COMPARISONS if kind == "date" else COMPARISONS)[where.comparison]
    return f"“{where.column}” {verb} {' or '.join(value or 'blank' for value in where.values)}"


def passes(table: Table, where: RowFilter, column: ColumnPlan) -> NDArray[np.bool_]:
    """A missing cell is under or over nothing. It equals only the empty value."""
    cells = typed(table, column)
    ordered = where.comparison in _OPERATORS
    given = [value for value in where.values if ordered or level_key(value) not in BLANK_WORDS]
    if ordered and (len(given) != 1 or cells.dtype == "category"):
        raise InputError(
            f"A filter with {where.comparison} needs a column of numbers or dates, and one value. "
            f"For “{where.column}”, list the values to keep with = or to drop with !=."
        )
    if cells.dtype == "category":
        keys = set(map(level_key, given))
        wanted = pd.Index([level for level in cells.cat.categories if level_key(level) in keys])
    else:
        wanted = _typed_values(given, column)
    if isinstance(wanted, pd.DatetimeIndex) and wanted.is_normalized:
        cells = cells.dt.normalize()
    if ordered:
        return _OPERATORS[where.comparison](cells, wanted[0]).to_numpy()
    among = cells.isin(wanted) | (cells.isna() & (len(given) < len(where.values)))
    return (among if where.comparison == "=" else ~among).to_numpy()


def _typed_values(given: list[str], column: ColumnPlan) -> pd.Index:
    texts = pd.Index(given, dtype="str")
    if column.kind == "date":
        dates = parse_dates(texts)
        values = pd.Index(dates.day_first).where(~dates.ambiguous)
        values = values.where(~dates.needs("month-first"), dates.month_first)
    else:
        values = pd.Index(parse_numerals(texts).point)
    if values.isna().any():
        example = "a date such as 2020-03-15" if column.kind == "date" else "a number such as 18 or 7.5"
        raise InputError(
            f"The filter on “{column.name}” needs {example}, not {quoted(texts[values.isna()])}."
        )
    return values
