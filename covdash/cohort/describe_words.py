"""Table 1 as a journal prints it, and its finding in a sentence."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from covdash.cohort import words
from covdash.cohort.describe import EVERYONE, TableOne

Summary = Literal["auto", "mean", "median"]
NONE = "–"


def listed(labels: Sequence[str]) -> str:
    """Every one of them, however many."""
    return words.listed(labels, most=len(labels))


def with_unit(label: str, unit: str) -> str:
    said = not unit or re.search(rf"(?<![\w'’]){re.escape(unit)}(?!\w)", label)
    return label if said else f"{label} ({unit})"


def number(value: float | None, kind: str = "numeric") -> str:
    """About three figures, never in powers of ten at the sizes of clinical values."""
    if value is None or np.isnan(value):
        return NONE
    if kind == "date":
        return str(np.datetime64(int(np.floor(value)), "D"))
    if 1e-4 < abs(value) < 1e12:
        return f"{value:,.{max(0, 2 - int(np.floor(np.log10(abs(value)))))}f}"
    return f"{value:.3g}"


def mean_text(mean: float | None, sd: float | None, kind: str) -> str:
    if mean is None or np.isnan(mean):
        return NONE
    return f"{number(mean, kind)} ({number(sd)}{' days' if kind == 'date' else ''})"


def share_text(share: float) -> str:
    return NONE if np.isnan(share) else "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def p_text(p: float) -> str:
    return NONE if np.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def odds_text(odds: Any) -> str:
    if odds.reason:
        return "not estimable"
    ratio, low, high = (
        f"{v:.2g}" if v < 0.1 else f"{v:.2f}" if v < 10 else number(v)
        for v in (odds.odds_ratio, odds.low, odds.high)
    )
    return f"{ratio} ({low} to {high})"


def printed(described: TableOne, summary: Summary = "auto") -> pd.DataFrame:
    """The table as text. `auto` gives medians and rank tests to skewed quantities and dates."""
    lines = dict(iter(described.table.groupby("variable", sort=False)))
    odds = {(line.variable, line.level): line for line in described.odds.itertuples()}
    blank, rows = [""] * len(described.groups), []
    for test in described.tests.itertuples():
        own, label = list(lines[test.variable].itertuples()), with_unit(test.label, test.unit)
        counted = test.kind == "categorical"
        automatic = summary == "auto" and (test.skewed or test.kind == "date")
        ranked = not counted and (summary == "median" or automatic)
        p, name = (
            (test.rank_p, test.rank_test or test.rank_reason)
            if ranked
            else (test.p, test.test or test.reason)
        )
        if counted:
            rows.append([f"{label}, n (%)", *blank, "", p_text(p), name])
            for start in range(0, len(own), len(blank)):
                level = own[start : start + len(blank)]
                ratio = odds.get((test.variable, level[0].level))
                cells = [f"{line.count:,.0f} ({share_text(line.share)})" for line in level]
                if level[0].level:
                    rows.append(
                        [
                            f"\u2003{level[0].level}",
                            *cells,
                            odds_text(ratio) if ratio else "reference",
                            "",
                            "",
                        ]
                    )
        else:
            ratio = odds[test.variable, ""]
            cells = [
                _median_text(x, test.kind) if ranked else mean_text(x.mean, x.sd, test.kind) for x in own
            ]
            per = odds_text(ratio) + ("" if ratio.reason else f" {ratio.comparison}")
            rows.append(
                [f"{label}, {'median (IQR)' if ranked else 'mean (SD)'}", *cells, per, p_text(p), name]
            )
        if own[0].missing:
            rows.append(
                ["\u2003Missing, n", *(f"{line.missing:,}" for line in own[: len(blank)]), "", "", ""]
            )
    groups = [f"{group} (n = {size:,})" for group, size in described.groups.items()]
    return pd.DataFrame(rows, columns=["Characteristic", *groups, "Odds ratio (95% CI)", "p", "Test"])


def _median_text(line: Any, kind: str) -> str:
    if not line.known:
        return NONE
    return f"{number(line.median, kind)} ({number(line.q1, kind)} to {number(line.q3, kind)})"


def footnote(described: TableOne) -> str:
    worst = list(described.groups)[-1]
    return (
        f"Percentages are of those with a value. Odds ratios are of “{worst}” against the rest, one variable "
        f"at a time. p values are not adjusted for the number of tests. {described.note}"
    ).strip()


def by_difference(described: TableOne) -> pd.DataFrame:
    """The tests, from the largest difference down, with those that chance could explain last."""
    tests = described.tests
    p = tests["rank_p"].fillna(tests["p"])
    # Bonferroni's bound, so that the largest of many chance differences is not announced as a finding.
    ranked = tests.assign(clear=p * p.count() < 0.05, size=tests["difference"].abs())
    return ranked.sort_values(["clear", "size"], ascending=False, kind="stable", ignore_index=True)


def table_one_sentence(described: TableOne) -> str:
    everyone, (worst, count) = described.groups[EVERYONE], list(described.groups.items())[-1]
    ending = worst.lower() if worst in ("Died", "Died in the stay") else f"had the outcome “{worst}”"
    opening = f"Of {everyone:,} patients, {count:,} ({share_text(count / everyone)}) {ending}"
    ranked = by_difference(described)
    top = ranked[ranked["clear"] & ranked["size"].notna()].head(3)
    if top.empty:
        return f"{opening}; no variable sets them apart by more than chance could."
    return f"{opening}; they differ most from the others in {listed(list(top['label']))}."
