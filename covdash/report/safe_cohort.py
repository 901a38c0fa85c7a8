"""The cohort's flow, Table 1 and checks, in the form in which they may leave the dashboard."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from covdash.checks import Check
from covdash.cohort.cohort import Cohort
from covdash.cohort.describe import TableOne, table_one
from covdash.cohort.describe_odds import as_levels
from covdash.cohort.describe_people import People, people_of
from covdash.cohort.describe_words import by_difference, printed
from covdash.cohort.overview import flow_table
from covdash.cohort.schema import Variable
from covdash.cohort.words import quoted
from covdash.errors import InputError
from covdash.report.pooling import HIDDEN, cross, pool_rare, small, without

MOST_NAMED = 5
FEW_VALUES = 3
"""With so few different values, a mean and a standard deviation give away how many have each."""
WHOLE_CHECKS = frozenset(
    {
        "outcome-coding",
        "known-later",
        "doubtful-predictors",
        "likely-missing-codes",
        "recent-unknown-outcomes",
        "death-without-time",
        "few-events",
        "sample-size",
        "idle-filter",
        "trained-on-a-sample",
    }
)
"""These quote only settings and totals. Others may quote cells, identifiers, lines or small counts."""
CHECK_WORDS = {
    "unknown-outcomes": "Rows with no known outcome were left out, as the cohort flow shows.",
    "missing-values": "Some values are missing, as Table 1 shows.",
    "unreadable-cells": "Some cells could not be read, and count as missing.",
    "missing-codes": "Codes for “not measured” were treated as missing.",
    "labelled-missing": "Values labelled as not known were treated as missing.",
    "unit-converted": "Some values were converted from another unit.",
    "records-merged": "The rows of each REDCap record were joined, with the "
    "first value recorded at baseline.",
    "implausible-values": "Implausible values were treated as missing.",
    "lines-outside-stays": "Measurements that fall in no stay were left out, as the cohort flow shows.",
    "repeated-patients": "A person's rows were kept together in every split and resample.",
    "dates-among-times": "A column mixes dates and clock times.",
    "survivor-without-end": "Survivors with no end time count as open stays.",
    "ids-differ-in-case": "Identifiers that differ only in letter case were taken to be one patient's.",
    "not-unicode": "The file is not Unicode, and its encoding was detected.",
    "rows-outside-split": "Some rows are on neither side of a split.",
}


def require_reportable(cohort: Cohort, smallest: int) -> None:
    """Every figure is built on the totals of the outcome, so they cannot be hidden."""
    people = people_of(cohort)
    for names, group in ((cohort.outcome.levels, cohort.y), (people.groups, people.group)):
        few = small(np.bincount(group, minlength=len(names)), smallest)
        if few.any():
            raise InputError(
                f"Fewer than {smallest} patients have the outcome {quoted(np.array(names)[few])}, and every "
                "figure would give that count away. Join that level to another, or choose to show small "
                "counts (--smallest 1) for a file that stays with those who may see the data."
            )


def safe_flow(cohort: Cohort, smallest: int) -> pd.DataFrame:
    """A small step is hidden, and so is the total that it was taken from."""
    flow = flow_table(cohort)
    count, unit, step = flow["Count"].to_numpy(np.int64), flow["Of"].to_numpy(), flow["Step"].astype("str")
    hidden = small(count, smallest)
    for line in np.flatnonzero(unit == "deaths"):  # those among the stays of the line above
        hidden[line] |= hidden[line - 1] or small(count[line - 1] - count[line], smallest)
    shown = [HIDDEN if hide else f"{number:,}" for number, hide in zip(count, hidden, strict=True)]
    for first in np.flatnonzero(step.str.match("Read from|Stays in the file")):
        parts = (unit == unit[first]) & (np.arange(len(flow)) > first)
        known = count[parts & ~hidden].sum()
        if hidden[parts].any() or small(count[first] - known, smallest):
            shown[first] = f"over {known:,}" if known else HIDDEN
    return flow.assign(Count=shown)


def safe_table_one(cohort: Cohort, smallest: int, most: int | None = None) -> tuple[TableOne, pd.DataFrame]:
    """Table 1 of a cohort whose rare levels were joined first, and its text. Only the text may be shown.

    The text has the `most` variables that differ most between the outcomes.
    """
    people = people_of(cohort)
    columns, variables, totals_only = {}, [], set()
    for variable in people.variables:
        columns[variable.name], variable, by_outcome = _publishable(people, variable, smallest)
        variables.append(variable)
        totals_only |= set() if by_outcome else {variable.name}
    joined = replace(
        cohort,
        frame=pd.DataFrame(columns),
        variables=tuple(variables),
        y=people.group.astype(np.int8),
        outcome=cohort.outcome.model_copy(update={"levels": people.groups}),
        person=np.arange(len(people.group)),
        days=None,
    )
    described = replace(table_one(joined), note=without(people.note, range(1, smallest)))
    tables, odds = (dict(iter(part.groupby("variable"))) for part in (described.table, described.odds))
    parts, wanted = [], set(by_difference(described)["variable"][:most])
    for line, name in described.tests["variable"][described.tests["variable"].isin(wanted)].items():
        own = replace(described, table=tables[name], tests=described.tests.iloc[[line]], odds=odds[name])
        parts.append(_lines(own, smallest, name in totals_only))
    return described, pd.concat(parts, ignore_index=True)


def _publishable(people: People, variable: Variable, smallest: int) -> tuple[pd.Series, Variable, bool]:
    """The column with its rare levels joined, and whether it may be shown by outcome."""
    values, width = people.frame[variable.name], len(people.groups)
    levels = as_levels(values, variable)
    if levels is None and 1 < values.nunique() <= FEW_VALUES:
        levels = values.astype("category").cat.rename_categories(lambda value: str(value).removesuffix(".0"))
    if levels is None:
        known = np.bincount(people.group[values.notna().to_numpy()], minlength=width)
        return values, variable, not small(known, smallest).any()
    names = np.array([*map(str, levels.cat.categories), "not recorded"], dtype=object)
    codes = levels.cat.codes.to_numpy(np.int64) % len(names)
    cells = cross(codes, len(names), people.group, width)
    pooled, present = pool_rare(cells, smallest), cells.any(axis=1)
    if not pooled.any():
        return values, variable, True
    by_outcome = bool((present & ~pooled)[:-1].any())
    if not by_outcome:
        pooled = pool_rare(cells.sum(axis=1, keepdims=True), smallest)
    together = list(names[pooled & present])
    names[pooled] = " or ".join(together) if len(together) <= MOST_NAMED else "(rarer values together)"
    order = list(dict.fromkeys(names if pooled[-1] else names[:-1]))
    recoded = pd.Categorical.from_codes(pd.Index(order).get_indexer(names)[codes], order)
    return pd.Series(recoded), variable.model_copy(update={"kind": "categorical"}), by_outcome


def _lines(described: TableOne, smallest: int, totals_only: bool) -> pd.DataFrame:
    """One variable's lines. The columns are its name, everyone, each outcome, and three of tests."""
    text, groups = printed(described), len(described.groups)
    known, missing = described.table[["known", "missing"]].to_numpy()[:groups].T
    if totals_only:
        apart = text.columns[2:-1]
        text[apart] = text[apart].where(text[apart] == "", HIDDEN)
        text["Test"] = ""
    if described.tests["kind"].iloc[0] == "categorical":
        return text
    if small(known[0], smallest):
        text.iloc[0, 1] = HIDDEN
    if missing[0] and small([known, missing], smallest).any():
        # With the exact total, the means would give away how it divides between the outcomes.
        wide = 2 * smallest
        low = min(missing[0] // wide * wide, max(known[0] + missing[0] - wide, 0))
        text.iloc[-1, 1] = f"{low:,} to {low + wide:,}" if low else f"up to {wide}"
        text.iloc[-1, 2 : 1 + groups] = HIDDEN
    return text


def check_words(check: Check) -> str:
    """What a check found, without the cells, identifiers, lines and counts that the Data page gives."""

    def plain(text: str) -> bool:
        for column in check.columns:
            text = text.replace(f"“{column}”", "")
        return check.code in WHOLE_CHECKS or not re.search(r"[\d“]", text)

    evidence = check.evidence
    if not plain(evidence):
        about = f" It concerns {quoted(check.columns)}." if check.columns else ""
        evidence = CHECK_WORDS.get(check.code, "The details are in the dashboard.") + about
    return f"{evidence} {check.remedy * plain(check.remedy)}".strip()
