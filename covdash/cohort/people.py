"""Who each row is, so that no one is ever on both sides of a split."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_integer_dtype

from covdash.checks import Check, Status, warning
from covdash.cohort.cells import identifiers
from covdash.cohort.cohort import distinct
from covdash.cohort.columns import arrow_text
from covdash.cohort.plan import Plan
from covdash.cohort.source import Table
from covdash.cohort.words import counted, lines

_LOOKED_THROUGH = 200_000
"""Up to this many rows, copies are looked for even where each has an identifier of its own."""


def people(table: Table, plan: Plan, frame: pd.DataFrame) -> tuple[pd.Series, NDArray[np.int64], list[Check]]:
    """Each row's identifier, its person numbered from 0, and what was found. `frame` has the predictors."""
    names = [name for name in (plan.named("id"), plan.named("person")) if name]
    line = table.frame.index.to_series()
    keys = [_key(table, table.require(name)) for name in names]
    ids = pd.Series(arrow_text(keys[0] if keys else line))
    person = _linked(list(map(_numbered, keys))) if keys else _copies(frame)
    checks = [check for key in keys if not is_integer_dtype(key) for check in case_checks(key)]
    if keys and (copies := _numbered_copies(frame, person)) is not None:
        person = copies
        checks.append(
            warning(
                "repeated-patients",
                names,
                f"Most rows are copies of others in all but “{names[0]}”. Identical rows were taken "
                "for one patient.",
                "Remove the copies, or choose the column that identifies the patient.",
            )
        )
    else:
        checks.append(_repeats_check(tuple(names), person))
    if (blank := ids.isna().to_numpy()).any():
        ids[blank] = ("line " + pd.Series(arrow_text(line[blank]))).array
        checks.append(
            warning(
                "missing-ids",
                [names[0]],
                f"“{names[0]}” is blank on {lines(line[blank])}. Each counts as a patient of its own.",
                "Fill them in if some of these rows belong to one patient.",
            )
        )
    return ids, person, checks


def _key(table: Table, name: str) -> pd.Series:
    """Whole numbers are compared as numbers, which is far quicker for millions of them."""
    cells = table.frame[name]
    return cells if is_integer_dtype(cells) else identifiers(table, name)


def caseless(key: pd.Series) -> NDArray[np.int64]:
    """A number for each identifier, the same for `p17` and `P17`, and -1 for a blank."""
    texts = key.cat.categories
    lowered = texts.str.lower()
    codes = key.cat.codes.to_numpy(np.int64)
    if lowered.equals(texts) or texts.str.upper().equals(texts):
        return codes
    return np.append(pd.factorize(lowered)[0], -1)[codes]


def case_checks(key: pd.Series) -> list[Check]:
    codes = key.cat.codes.to_numpy()
    merged = distinct(codes + np.int64(1)) - distinct(caseless(key) + 1)
    check = warning(
        "ids-differ-in-case",
        [key.name],
        f"“{key.name}” has {counted(merged, 'identifier')} differing from another only in "
        "capital letters. They count as one patient.",
        "Spell each identifier one way, or the rows of one stay are read as two stays.",
    )
    return [check] if merged else []


def _numbered(key: pd.Series) -> NDArray[np.int64]:
    """From 0 in order of appearance. Each blank has a number of its own."""
    values = key.to_numpy() if is_integer_dtype(key) else caseless(key)
    if not is_integer_dtype(key):
        values = np.where(values < 0, -1 - np.arange(len(values)), values)
    if (values[1:] > values[:-1]).all():
        return np.arange(len(values))
    return pd.factorize(values)[0].astype(np.int64)


def _linked(keys: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    """Rows that share either an id or a person are one person."""
    if len(keys) == 1:
        return keys[0]
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    stay, person = keys
    size = stay.max() + person.max() + 2
    links = coo_array((np.ones(len(stay), dtype=bool), (stay, person + stay.max() + 1)), shape=(size, size))
    return pd.factorize(connected_components(links, directed=False)[1][stay])[0].astype(np.int64)


def _copies(frame: pd.DataFrame) -> NDArray[np.int64]:
    """Without an identifier, identical rows are one patient if there are far too many to agree by chance."""
    alone = np.arange(len(frame))
    if len(frame) > 1_000_000 or frame.empty:
        return alone
    person = pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0].astype(np.int64)
    different = frame.iloc[np.unique(person, return_index=True)[1]]
    if len(different) == 1 or len(different) > 0.98 * len(frame):
        return alone
    # The chance that two patients agree on each column. The exponent allows for correlated columns.
    agree = [(different[name].value_counts(normalize=True, dropna=False) ** 2).sum() for name in different]
    by_chance = len(different) ** 2 / 2 * np.exp(0.75 * np.log(agree).sum())
    # With few columns, such as age alone, every combination occurs, and repeats only as often as chance says.
    pair_count = (np.bincount(person) * (np.bincount(person) - 1) / 2).sum()
    exceeds_chance = pair_count > 3 * by_chance * (len(frame) / len(different)) ** 2
    return person if exceeds_chance and by_chance < 0.1 * (len(frame) - len(different)) else alone


def _numbered_copies(frame: pd.DataFrame, person: NDArray[np.int64]) -> NDArray[np.int64] | None:
    """A row number is no patient's identifier if most rows are copies. Half-empty rows prove nothing."""
    if len(frame) > _LOOKED_THROUGH or person.max(initial=-1) + 1 < len(frame):
        return None
    copies = _copies(frame)
    copied = np.bincount(copies)[copies] > 1
    if copied.mean() <= 0.5:
        return None
    return copies if (copied & (frame.notna().mean(axis=1) > 0.5)).mean() > 0.5 else None


def _repeats_check(names: tuple[str, ...], person: NDArray[np.int64]) -> Check:
    counts = np.bincount(person)
    repeated, remedy = int(np.count_nonzero(counts > 1)), ""
    if repeated and names:
        evidence = f"{counted(repeated, 'patient')} had several rows, which stay together in every split."
        if 2 * repeated > len(counts):
            remedy = "If the rows are measurements over time, choose the time and end columns instead."
    elif repeated:
        evidence = (
            f"There is no patient identifier. Identical rows were taken for one patient {repeated:,} times."
        )
        remedy = "Remove the copies, or add a column that identifies the patient."
    elif names:
        evidence = "Each patient has one row."
    else:
        evidence = "There is no patient identifier, so each row counts as a patient of its own."
    status: Status = "warning" if remedy else "passed" if names else "not_applicable"
    return Check(code="repeated-patients", status=status, columns=names, evidence=evidence, remedy=remedy)
