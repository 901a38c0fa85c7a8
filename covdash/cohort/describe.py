"""Table 1: who is in the cohort, by outcome."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_odds import as_levels, odds_ratios, terms_of
from covdash.cohort.describe_people import People, people_of
from covdash.cohort.describe_profile import as_numbers, profile, standardised_difference
from covdash.cohort.describe_tests import Finding, compare_counts, compare_means, compare_ranks
from covdash.cohort.schema import Variable
from covdash.errors import InputError

EVERYONE = "All patients"
SKEWED = 1.0
TABLE_COLUMNS = [
    "variable", "level", "group", "known", "missing", "count", "share", "mean", "sd", "q1", "median", "q3",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class TableOne:
    groups: dict[str, int]
    """The people in each group: everyone, then from the best outcome to the worst."""
    table: pd.DataFrame
    """A line for each variable, level and group. `share` is of those `known`; dates are days since 1970."""
    tests: pd.DataFrame
    """A line for each variable: `test`, `p` and `reason` for means or counts, and the same with `rank_`.

    `difference` is the standardised difference from the rest to the worst outcome.
    """
    odds: pd.DataFrame
    """Unadjusted odds ratios of the worst outcome against the rest."""
    note: str
    synthetic: bool


def table_one(cohort: Cohort) -> TableOne:
    if not cohort.variables:
        raise InputError(f"{cohort.name} has no variable to describe. Include a column that was left out.")
    people = people_of(cohort)
    worst = people.group == len(people.groups) - 1
    lines, tests, odds = [], [], []
    for variable in people.variables:
        values = people.frame[variable.name]
        levels = as_levels(values, variable)
        described, found = _quantity(values, people) if levels is None else _counts(levels, people)
        lines += [{"variable": variable.name, **line} for line in described]
        if levels is not None:
            values, variable = levels, variable.model_copy(update={"kind": "categorical"})
        names = {"variable": variable.name, "label": variable.label, "unit": variable.unit}
        difference = _difference(values, variable, worst)
        tests.append({**names, "kind": variable.kind, **found, "difference": difference})
        odds.append(odds_ratios(terms_of(values, variable, worst), worst))
    sizes = np.bincount(people.group, minlength=len(people.groups)).tolist()
    return TableOne(
        {EVERYONE: len(worst), **dict(zip(people.groups, sizes, strict=True))},
        pd.DataFrame(lines, columns=TABLE_COLUMNS),
        pd.DataFrame(tests),
        pd.concat(odds, ignore_index=True),
        people.note,
        cohort.synthetic,
    )


def _quantity(values: pd.Series, people: People) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    numbers = as_numbers(values).to_numpy()
    groups = [numbers, *(numbers[people.group == i] for i in range(len(people.groups)))]
    known = [group[~np.isnan(group)] for group in groups]
    lines = []
    for name, group, given in zip((EVERYONE, *people.groups), groups, known, strict=True):
        line = {"level": "", "group": name, "known": len(given), "missing": len(group) - len(given)}
        if len(given):
            line |= zip(("q1", "median", "q3"), np.quantile(given, [0.25, 0.5, 0.75]), strict=True)
            line |= {"mean": given.mean(), "sd": given.std(ddof=1) if len(given) > 1 else np.nan}
        lines.append(line)
    skewed = bool(abs(pd.Series(known[0]).skew()) > SKEWED)
    return lines, _found(compare_means(known[1:]), compare_ranks(known[1:]), skewed)


def _counts(levels: pd.Series, people: People) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    names, width = list(levels.cat.categories) or [""], len(people.groups)
    cells = (levels.cat.codes.to_numpy(np.int64) + 1) * width + people.group
    counts = np.bincount(cells, minlength=(len(names) + 1) * width).reshape(-1, width)
    counts = np.column_stack([counts.sum(axis=1), counts])
    missing, counts = counts[0], counts[1:]
    known = counts.sum(axis=0)
    lines = [
        {
            "level": name,
            "group": group,
            "known": known[j],
            "missing": missing[j],
            "count": counts[i, j],
            "share": counts[i, j] / known[j] if known[j] else np.nan,
        }
        for i, name in enumerate(names)
        for j, group in enumerate((EVERYONE, *people.groups))
    ]
    return lines, _found(compare_counts(counts[:, 1:]), Finding(), False)


def _found(plain: Finding, ranked: Finding, skewed: bool) -> dict[str, Any]:
    return {**plain._asdict(), **{f"rank_{k}": v for k, v in ranked._asdict().items()}, "skewed": skewed}


def _difference(values: pd.Series, variable: Variable, worst: np.ndarray) -> float:
    if worst.all() or not worst.any():
        return np.nan
    frame = values.to_frame(variable.name)
    rest, ill = (profile(frame[rows], [variable], np.flatnonzero(rows)) for rows in (~worst, worst))
    return standardised_difference(rest[variable.name], ill[variable.name])
