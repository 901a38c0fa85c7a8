"""A date of death as an outcome: a real date is the event, and a blank or a placeholder is not."""

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from covdash.cohort.cells import kind_of
from covdash.cohort.columns import distinct, is_text, recoded
from covdash.cohort.dates import from_numbers
from covdash.cohort.instants import dates_in
from covdash.cohort.levels import AS_ANSWER
from covdash.cohort.quantities import numerals_in
from covdash.cohort.source import Table
from covdash.cohort.words import BLANK_QUANTITIES, level_key

HAS_DATE = "a date"
NO_DATE = "no date"
UNDATED = "date not known"
"""It may be a death or a patient who was lost, so it is a question."""
NOT_FOLLOWED_UP = "not followed up"
_UNKNOWN_WORDS = r"\?+|unk.*|.*missing|not .*|no data|pending|tbc|nk|nr"
_PLACEHOLDER = r"(?:9{2,4}|0{2,4})\D(?:99|00?)\D(?:9{2,4}|0{2,4})(?: .*)?|9{4,8}|0{4,8}"
_EARLIEST = np.datetime64("1900-01-02")
_LATEST = np.datetime64("2300-01-01")
"""Databases write 1899-12-30, 1900-01-01 or 9999-12-31 for no date. De-identified dates may pass 2200."""


def holds_dates(table: Table, name: str) -> bool:
    """Whether the column is of dates, or has some among a few other values such as 0 and 1."""
    if kind_of(table, name) == "date":
        return True
    cells = table.frame[name]
    if not is_text(cells) or not cells.cat.categories[:200].str.contains(r"\d[-/. ]\w+[-/. ]\d").any():
        return False
    is_date = dates_in(table, name).readable
    return bool(is_date.any() and (~is_date).sum() <= 12)


def classify_dates(table: Table, name: str) -> pd.Series:
    """Returns HAS_DATE or NO_DATE for each cell. Any other text stays as it is.

    Where the column also has 0 or "No" for survivors, a blank is not known.
    """
    cells = table.frame[name]
    if not is_text(cells):
        if is_datetime64_any_dtype(cells):
            dates = cells.dt.tz_localize(None).to_numpy()
        else:
            dates = from_numbers(cells.to_numpy(np.float64))
        return recoded(_is_real(dates).astype(np.int8), pd.Index([NO_DATE, HAS_DATE]), cells)
    codes, texts = distinct(cells)
    parsed = dates_in(table, name)
    serials = from_numbers(numerals_in(table, name).values("point"))
    is_placeholder = np.asarray(texts.str.fullmatch(_PLACEHOLDER))
    is_real = (
        _is_real(parsed.day_first) | _is_real(parsed.month_first) | _is_real(serials)
    ) & ~is_placeholder
    has_explicit_no = any(AS_ANSWER.get(key, key) == "no" for key in map(level_key, texts[~parsed.readable]))
    blank = None if has_explicit_no else NO_DATE
    labels = np.array(texts, dtype=object)
    lowercase_texts = texts.str.lower()
    is_blank = lowercase_texts.isin(BLANK_QUANTITIES)
    labels[is_blank] = blank
    labels[is_blank & lowercase_texts.str.fullmatch(_UNKNOWN_WORDS)] = UNDATED
    labels[texts == NOT_FOLLOWED_UP] = None
    labels[parsed.readable | is_placeholder] = NO_DATE
    labels[is_real] = HAS_DATE
    return recoded(np.where(codes < 0, len(texts), codes), pd.Index([*labels, blank], dtype="str"), cells)


def _is_real(dates: np.ndarray) -> np.ndarray:
    return (dates >= _EARLIEST) & (dates <= _LATEST) & (dates != np.datetime64("2099-12-31"))
