"""A column as levels, with the spellings of one level merged."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from covdash.cohort.columns import as_text, distinct, recoded, tally
from covdash.cohort.limits import MAX_LEVELS
from covdash.cohort.words import BLANK_WORDS, folded, level_key

RARE = "Other (rare)"
"""The level that stands for all the rare values of a column with many."""
MANY_LEVELS = 30
FEW_ROWS = 5

AS_ANSWER = {"1": "yes", "0": "no"}


def levels(
    cells: pd.Series, missing_codes: Sequence[float] = (), keep_words: bool = False, known: Sequence[str] = ()
) -> pd.Series:
    """Each level takes its most frequent spelling.

    `keep_words` is for names of tests, where `Na` is sodium. `known` has levels that other rows have shown.
    """
    codes, texts = distinct(cells)
    counts = tally(codes, texts)
    absent = set() if keep_words else {*BLANK_WORDS, *map(as_text, missing_codes)}
    if len(texts) > 50 * MAX_LEVELS:
        return recoded(codes, texts.where((counts > 0) & ~texts.str.lower().isin(absent)), cells)
    written = texts.tolist()
    keys = [folded(text) if keep_words else level_key(text) for text in written]
    if "+" in keys or "-" in known:
        absent.discard("-")
    found = set(keys) - absent
    # With known levels, how often each spelling occurs must not decide which of them a cell is.
    if not known and found & {"yes", "no"} and found <= {"yes", "no", "1", "0"}:
        keys = [AS_ANSWER.get(key, key) for key in keys]
    spelling: dict[str, str] = {}
    for place in sorted(np.flatnonzero(counts), key=lambda place: (-counts[place], written[place])):
        if keys[place] not in absent:
            spelling.setdefault(keys[place], _tidy(written[place]))
    merged = recoded(codes, pd.Index([spelling.get(key) for key in keys], dtype="str"), cells)
    return merged.cat.reorder_categories(sorted(merged.cat.categories, key=natural_order))


def pooled(cells: pd.Series) -> pd.Series:
    """With many levels, a value that few patients have says nothing about risk, and could identify them."""
    if len(cells.cat.categories) <= MANY_LEVELS:
        return cells
    codes, texts = distinct(cells)
    common = tally(codes, texts) >= FEW_ROWS
    merged = recoded(codes, texts.where(common, RARE), cells)
    return merged.cat.reorder_categories(sorted(merged.cat.categories, key=natural_order))


def natural_order(text: str) -> tuple[bool, list[str | int], str]:
    """`<50` comes before `50-59`, and `ward 2` before `ward 10`."""
    parts = re.split(r"([0-9]{1,18})", text.casefold().lstrip("<>≤≥= "))
    numbered: list[str | int] = [int(part) if place % 2 else part for place, part in enumerate(parts)]
    return text == RARE, numbered, text


def _tidy(text: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", " ".join(text.split()))
