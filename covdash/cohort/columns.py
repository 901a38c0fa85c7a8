"""The three forms that a column is held in: numbers, dates, or text stored once per distinct value."""

import datetime
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api import types

from covdash.cohort.words import BLANK_QUANTITIES, NUMBER, PERSON, VISIT, named

MOSTLY_MIDNIGHT = 0.55
"""Readings every twelve hours put half of all times at midnight."""
PRESSURES = ("systolic", "diastolic")
_PRESSURE = r"^(\d{2,3}) ?/ ?(\d{1,3})(?: ?mm ?[Hh]g)?$"
_INVISIBLE = " \t\r\n\u00a0\u202f\u3000\u200b\ufeff"


def is_text(cells: pd.Series) -> bool:
    return isinstance(cells.dtype, pd.CategoricalDtype)


def as_text(value: object) -> str:
    """One cell as a clean CSV would hold it."""
    if isinstance(value, float | np.floating):
        return str(int(value)) if float(value).is_integer() else str(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def arrow_text(cells: pd.Series | pd.Index) -> pd.api.extensions.ExtensionArray:
    """Whole numbers or categories as text, with no Python object for each."""
    return pd.array(pa.array(cells).cast(pa.large_string()), dtype="str")


def distinct(cells: pd.Series) -> tuple[NDArray[np.integer], pd.Index]:
    """Each cell's position among the column's distinct texts, with -1 for a blank."""
    if is_text(cells):
        return cells.cat.codes.to_numpy(), cells.cat.categories
    codes, values = pd.factorize(cells)
    if types.is_integer_dtype(values):
        return codes, pd.Index(arrow_text(values))
    return codes, pd.Index([as_text(value) for value in values], dtype="str")


def recoded(codes: NDArray[np.integer], texts: pd.Index, like: pd.Series) -> pd.Series:
    """The text column whose cells are `texts[codes]`. Equal texts merge, and missing ones are blanks."""
    merged, categories = pd.factorize(texts)
    if len(categories) < len(texts):
        codes = np.append(merged, -1).astype(codes.dtype)[codes]
    values = pd.Categorical.from_codes(codes, categories=categories.astype("str"), validate=False)
    return pd.Series(values, index=like.index, name=like.name)


def used(cells: pd.Series) -> NDArray[np.int64]:
    """How many cells of a text column hold each of its categories."""
    return tally(*distinct(cells))


def tally(codes: NDArray[np.integer], texts: pd.Index) -> NDArray[np.int64]:
    """How many cells hold each text. Counting widens the codes to eight bytes, so a block goes at a time."""
    counts, block = np.zeros(len(texts) + 1, np.int64), max(1 << 16, len(texts))
    for start in range(0, len(codes), block):
        counts += np.bincount(np.add(codes[start : start + block], 1, dtype=np.intp), minlength=len(counts))
    return counts[1:]


def held(cells: pd.Series) -> pd.Series:
    """Any column in one of the three forms. Text is trimmed, and only its blanks become missing."""
    if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.kind == "M":
        cells = pa.array(cells).to_pandas(date_as_object=False).set_axis(cells.index)
    if types.is_object_dtype(cells):
        cells = _from_objects(cells)
    if types.is_datetime64_any_dtype(cells):
        return cells.dt.as_unit("us")
    if types.is_timedelta64_dtype(cells):
        return cells / pd.Timedelta(hours=1)
    if types.is_any_real_numeric_dtype(cells):
        if isinstance(cells.dtype, np.dtype):
            return cells
        # Long identifiers lose their last digits as floats, so those stay whole, as text.
        if not (types.is_integer_dtype(cells) and cells.abs().gt(2**53).any()):
            return cells.astype("float64")
    codes, values = (
        (cells.cat.codes.to_numpy(), cells.cat.categories) if is_text(cells) else cells.factorize()
    )
    if not isinstance(values.dtype, pd.StringDtype):
        values = pd.Index([as_text(value) for value in values], dtype="str")
    texts = values.astype("str").str.strip(_INVISIBLE)
    return recoded(codes, texts.where((tally(codes, texts) > 0) & (texts != "")), cells)


def _from_objects(cells: pd.Series) -> pd.Series:
    kinds = set(map(type, cells.dropna()))
    if kinds and all(issubclass(kind, float | Decimal | np.floating) or kind is int for kind in kinds):
        numbers = cells.astype("float64")
        if int not in kinds or not numbers.abs().gt(2**53).any():
            return numbers
    if kinds == {str}:
        return cells.astype("str")
    texts = cells.map(_among_text, na_action="ignore").astype("str")
    if not any(issubclass(kind, datetime.datetime) for kind in kinds):
        return texts
    # A workbook gives a midnight as a date. Among clock times it is one of them.
    dated = cells.notna() & cells.map(lambda cell: isinstance(cell, datetime.date))
    bare = dated & (texts.str.len() == len("2020-01-01"))
    return texts if bare.sum() > MOSTLY_MIDNIGHT * dated.sum() else texts.mask(bare, texts + " 00:00:00")


def _among_text(value: object) -> str:
    """A true number 1.234 gains a 0, so that it can never be taken for a thousand and more."""
    text = as_text(value)
    return f"{text}0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text


def unique_names(given: Iterable[object]) -> list[str]:
    """A nameless column is named for its place, and a second `Age` becomes `Age (2)`."""
    cleaned = [" ".join(as_text(name).strip(_INVISIBLE).split()) if pd.notna(name) else "" for name in given]
    taken, names = set(cleaned), dict[str, None]()
    for place, name in enumerate(cleaned, 1):
        stem = name if name and not re.fullmatch(r"Unnamed: \d+", name) else f"Column {place}"
        chosen, copy = stem, 1
        while chosen in names or (chosen != name and chosen in taken):
            copy += 1
            chosen = f"{stem} ({copy})"
        names[chosen] = None
    return list(names)


def split_pressure(name: str, cells: pd.Series) -> Sequence[tuple[str, pd.Series]]:
    """A column of readings such as `120/80` as two columns. Any other column comes back alone."""
    if not is_text(cells) or not any("/" in text for text in cells.cat.categories[:20]):
        return [(name, cells)]
    if named(name, rf"id|mrn|pid|({NUMBER})$|^({PERSON}|{VISIT})$"):  # case 104 of 2021 may be "104/21"
        return [(name, cells)]
    codes, texts = distinct(cells)
    filled = ~texts.str.lower().isin(BLANK_QUANTITIES)
    if not filled.any() or texts[filled].str.match(_PRESSURE).mean() < 0.8:
        return [(name, cells)]
    parts = texts.str.extract(_PRESSURE)
    upper, lower = parts[0].astype(float), parts[1].astype(float)
    if upper.median() < 40 or not (upper - lower).median() > 0:
        return [(name, cells)]
    return [
        (f"{name} {part}", held(recoded(codes, pd.Index(parts[i].fillna(pd.Series(texts))), cells)))
        for i, part in enumerate(PRESSURES)
    ]
