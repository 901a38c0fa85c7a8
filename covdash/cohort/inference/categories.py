"""Numeric codes that stand for categories, such as 1 to 6 for the type of admission."""

import numpy as np
import pandas as pd

from covdash.cohort.inference import names
from covdash.cohort.inference.strength import Strength
from covdash.cohort.words import named

MAX_CODE_COUNT = 30
_NOMINAL_NAME = (
    r"\w*type|categor\w+|cat|code|group|grp|race|ethnic\w*|marital|religion|occupation|insurance|payer|source"
    r"|origin|country|nationality|language|state|province|specialty|service|department|diagnosis|aetiology"
    r"|etiology|histology|location|arm|treatment|regimen|variant|mode|tipo|raza"
)
_ORDINAL_NAME = (
    r"\w*score|count|number|num|n|no|grade|stage|scale|level|quintile|decile|quartile|years?|days?"
)
_NON_MONOTONIC_P_VALUE = 1e-4


def is_coded(cells: pd.Series) -> bool:
    """Whether a numeric column holds 3 to MAX_CODE_COUNT distinct whole numbers that repeat."""
    levels = cells.iloc[:10_000].dropna().unique()
    if not 3 <= len(levels) <= MAX_CODE_COUNT:
        return False
    levels = cells.dropna().unique()
    return len(levels) <= min(MAX_CODE_COUNT, cells.count() / 3) and bool((levels % 1 == 0).all())


def is_category_name(name: str) -> bool:
    return named(name, _NOMINAL_NAME) and not _is_quantity_name(name)


def is_non_monotonic(name: str, strength: Strength) -> bool:
    """Whether the risk rises and falls over a column's codes, far beyond chance.

    The test is Pearson's chi-square against the better of the two isotonic fits.
    """
    counts = strength.value_counts
    sizes = counts.sum(axis=1)
    if len(sizes) < 3 or _is_quantity_name(name):
        return False
    rates, prevalence = counts[:, 1] / sizes, counts[:, 1].sum() / sizes.sum()
    steps = np.diff(rates)
    if (steps >= 0).all() or (steps <= 0).all():
        return False
    from scipy.optimize import isotonic_regression
    from scipy.special import chdtrc

    statistics = []
    for increasing in (True, False):
        fitted = isotonic_regression(rates, weights=sizes, increasing=increasing).x
        variance = np.maximum(fitted * (1 - fitted), prevalence * (1 - prevalence) / 2)
        statistics.append((sizes * (rates - fitted) ** 2 / variance).sum())
    return bool(chdtrc(len(sizes) - 2, min(statistics)) < _NON_MONOTONIC_P_VALUE)


def _is_quantity_name(name: str) -> bool:
    return named(name, _ORDINAL_NAME) or names.is_baseline_measurement(name)
