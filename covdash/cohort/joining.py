"""Looking values up in a further table: a neighbourhood's income, a day's temperature."""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.checks import Check
from covdash.cohort.cells import identifiers, kind_of, typed
from covdash.cohort.columns import distinct, recoded, unique_names, used
from covdash.cohort.plan import ColumnPlan, DateOrder, Join
from covdash.cohort.source import ORIGIN, Table
from covdash.cohort.words import counted, folded, lines, quoted
from covdash.errors import InputError


def propose_join(tables: tuple[Table, ...], other: Table, order: DateOrder | None = None) -> Join:
    """The column that has the same name on both sides, or else the one pair whose words or dates match."""
    keys = [name for name in other.columns if other.frame[name].dropna().is_unique and name != ORIGIN]
    for name in (*keys, *other.columns):
        for table in tables:
            if (found := table.find(name)) and name != ORIGIN:
                return Join(key=found, other=name)
    pairs = [
        Join(key=key, other=name)
        for name in keys
        for table in tables
        for key in table.columns
        if kind_of(table, key) == kind_of(other, name) != "numeric"
        and _keys(table, key, order).dropna().isin(_keys(other, name, order).dropna()).mean() > 0.5
    ]
    if len(pairs) != 1:
        raise InputError(
            f"It is not clear which column of {other.name} matches which of {tables[0].name}. "
            "Choose the two, or give them the same name."
        )
    return pairs[0]


def join(table: Table, other: Table, by: Join, order: DateOrder | None = None) -> tuple[Table, Check]:
    """The table with the other's columns beside its own. No row is ever added or lost."""
    key, other_key = table.require(by.key), other.require(by.other)
    keys, found = _keys(table, key, order), _keys(other, other_key, order)
    added = other.frame.drop(columns=[other_key, ORIGIN], errors="ignore")
    single = (found.notna() & ~added.assign(**{other_key: found}).duplicated()).to_numpy()
    found, added = found[single], added[single]
    if (twice := found.duplicated(keep=False)).any():
        raise InputError(
            f"In {other.name}, “{other_key}” has the same key on rows that differ: "
            f"{quoted(other.frame[other_key][found.index[twice]].unique())} on {lines(found.index[twice])}. "
            "Keep one row for each key."
        )
    places = pd.Index(found.astype("str")).get_indexer(keys.cat.categories)
    rows = np.append(places, -1)[keys.cat.codes.to_numpy()]
    if not (rows >= 0).any():
        raise InputError(
            f"No value of “{key}” is among those of “{other_key}” in {other.name}. Check the two columns: "
            "the "
            f"first has {quoted(keys.cat.categories, 3)}, and the second {quoted(found, 3)}."
        )
    names = unique_names([*table.columns, *added.columns])[len(table.columns) :]
    looked_up = added.reset_index(drop=True).reindex(rows).set_axis(table.frame.index).set_axis(names, axis=1)
    joined = replace(
        table,
        frame=pd.concat([table.frame, looked_up], axis=1),
        digest=hashlib.sha256((table.digest + other.digest + by.digest()).encode()).hexdigest(),
        semicolons=table.semicolons or other.semicolons,
        labels=other.labels | table.labels,
        nominal_columns=table.nominal_columns
        | {name for name, own in zip(names, added.columns, strict=True) if own in other.nominal_columns},
        parsed={entry: done for entry, done in table.parsed.items() if isinstance(entry, tuple)},
    )
    return joined, _unmatched(table, key, other, (rows < 0) & keys.notna().to_numpy(), int(keys.isna().sum()))


def _keys(table: Table, name: str, order: DateOrder | None) -> pd.Series:
    """Dates match by the day, and text whatever its letter case."""
    if kind_of(table, name) == "date":
        cells = typed(table, ColumnPlan(name=name, role="left_out", kind="date", date_order=order))
        return recoded(*distinct(cells.dt.normalize()), cells)
    cells = identifiers(table, name)
    codes, texts = distinct(cells)
    return recoded(codes, texts.map(folded), cells)


def _unmatched(table: Table, key: str, other: Table, absent: NDArray[np.bool_], blank: int) -> Check:
    cells = identifiers(table.take(absent), key)
    counts = pd.Series(used(cells), cells.cat.categories).sort_values(ascending=False, kind="stable")
    keys = counts.index[counts > 0]
    evidence = f"Every value of “{key}” was found in {other.name}."
    if len(keys):
        evidence = (
            f"{other.name} has no row for {counted(len(keys), 'value')} of “{key}”, on "
            f"{counted(int(absent.sum()), 'row')}: {quoted(keys, 50)}."
        )
    return Check(
        code="unmatched-keys",
        status="warning" if len(keys) else "passed",
        columns=(key,),
        evidence=evidence + (f" The key is blank on {counted(blank, 'row')}." if blank else ""),
        remedy="Their joined values count as missing. Check the spelling on both sides." if len(keys) else "",
    )
