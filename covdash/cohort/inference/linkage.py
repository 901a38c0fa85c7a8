"""Record numbers that link one patient's rows, found from the data whatever they are named."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cells import kind_of
from covdash.cohort.columns import is_text
from covdash.cohort.inference import names
from covdash.cohort.source import Table

_MAX_ROW_COUNT = 50_000
_MIN_PAIR_COUNT = 10
_MAX_PAIR_COUNT = 2_000
_MAX_COMPARED_COLUMNS = 30
_MIN_AGREEMENT = 0.9
_MAX_AGE_DIFFERENCE = 12
"""Years between a patient's consecutive rows, which may be the waves of a long study."""


@dataclass(frozen=True, eq=False)
class _Attribute:
    """A column on which one patient's rows may agree."""

    name: str
    values: NDArray[np.float64]
    tolerance: float
    is_personal: bool


def find_linking_columns(table: Table) -> list[str]:
    """Returns the columns of codes whose repeats share a patient's sex and age, far beyond chance."""
    return table.once(("linking columns", table.digest), lambda: _find_linking_columns(table))


def _find_linking_columns(table: Table) -> list[str]:
    frame = table.frame.iloc[:_MAX_ROW_COUNT]
    candidates = [name for name in table.columns if _is_code_column(table, frame[name])]
    if not candidates:
        return []
    personal_names = [name for name in frame if names.is_age_name(name) or names.is_sex_name(name)]
    compared_names = dict.fromkeys((*personal_names, *table.columns[:_MAX_COMPARED_COLUMNS]))
    attributes = [
        attribute
        for name in compared_names
        if (attribute := _read_attribute(table, frame[name], name in personal_names))
    ]
    return [
        name for name in candidates if _links_rows(frame[name], [a for a in attributes if a.name != name])
    ]


def _read_attribute(table: Table, cells: pd.Series, is_personal: bool) -> _Attribute | None:
    """Returns None for a column on which most pairs of patients agree by chance."""
    name = str(cells.name)
    codes = pd.factorize(cells)[0]
    counts = np.bincount(codes[codes >= 0])
    if not len(counts) or ((counts / counts.sum()) ** 2).sum() > 0.7:
        return None
    if names.is_age_name(name) and kind_of(table, name) == "numeric":
        ages = pd.to_numeric(cells.astype("str").str.replace(",", "."), errors="coerce")
        return _Attribute(name, ages.to_numpy(np.float64), tolerance=_MAX_AGE_DIFFERENCE, is_personal=True)
    return _Attribute(name, np.where(codes < 0, np.nan, codes), tolerance=0, is_personal=is_personal)


def _is_code_column(table: Table, cells: pd.Series) -> bool:
    """Text with digits, or whole numbers, with one value for every twenty rows or fewer."""
    name = str(cells.name)
    values = cells.dropna().unique()
    if not max(20, len(cells) / 20) <= len(values) < cells.count() or cells.count() < 0.9 * len(cells):
        return False
    if kind_of(table, name) == "date" or names.is_baseline_measurement(name):
        return False
    if is_text(cells):
        return bool(pd.Index(values.astype("str")).str.fullmatch(r"[\w/-]*\d[\w/-]*").all())
    return bool((values % 1 == 0).all() and values.min() >= 0)


def _links_rows(cells: pd.Series, attributes: list[_Attribute]) -> bool:
    codes = pd.factorize(cells)[0]
    order = np.argsort(codes, kind="stable")
    is_pair = (codes[order][1:] == codes[order][:-1]) & (codes[order][1:] >= 0)
    first_rows = order[:-1][is_pair][:_MAX_PAIR_COUNT]
    second_rows = order[1:][is_pair][:_MAX_PAIR_COUNT]
    agreements, personal_agreements = [], []
    for attribute in attributes:
        differences = np.abs(attribute.values[first_rows] - attribute.values[second_rows])
        differences = differences[~np.isnan(differences)]
        if len(differences) >= _MIN_PAIR_COUNT:
            agreements.append((differences <= attribute.tolerance).mean() >= _MIN_AGREEMENT)
            if attribute.is_personal:
                personal_agreements.append(agreements[-1])
    if len(personal_agreements) >= 2 or not all(personal_agreements):
        return all(personal_agreements)
    # With no recognised age and sex, the codes must outnumber any age, and a third of the columns must agree.
    return bool(sum(agreements) >= max(2, len(agreements) / 3) and codes.max() >= max(120, len(cells) / 8))
