"""One risk taken apart: what pushes it up from the base rate, and what pulls it down."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from covdash.bedside.wording import bare_label, value_words
from covdash.cohort.schema import Measure, Variable
from covdash.cohort.words import in_sentence, listed
from covdash.modelling.model import RiskModel

NOTICEABLE = 0.02
"""A smaller contribution, 2% of the odds, is not worth a word."""


@dataclass(frozen=True, eq=False)
class Forces:
    base: float
    """In log-odds, like the contributions."""
    table: pd.DataFrame
    """`name`, `label`, `value` (in words) and `contribution`, the largest first.

    `group`, `group_label` and `group_value` are the same for all the features of one clinical variable.
    """
    approximate: bool = False

    @property
    def log_odds(self) -> float:
        return self.base + float(self.table["contribution"].sum())

    @property
    def risk(self) -> float:
        return float(expit(self.log_odds))

    @property
    def base_risk(self) -> float:
        return float(expit(self.base))

    def by_measure(self) -> Self:
        """One line for each clinical variable, with the sum of its features' contributions."""
        groups = self.table.drop_duplicates("group")
        sums = self.table.groupby("group")["contribution"].sum()
        summed = groups.assign(
            name=groups["group"],
            label=groups["group_label"],
            value=groups["group_value"],
            contribution=sums[groups["group"]].to_numpy(),
        )
        return replace(self, table=largest_first(summed))


def largest_first(table: pd.DataFrame, column: str = "contribution") -> pd.DataFrame:
    return table.iloc[np.argsort(-np.abs(table[column].to_numpy()), kind="stable")].reset_index(drop=True)


def forces_of(
    variables: Sequence[Variable],
    values: pd.Series,
    contributions: pd.Series,
    base: float,
    *,
    measures: Sequence[Measure] = (),
    latest: Mapping[str, object] | None = None,
    approximate: bool = False,
) -> Forces:
    """`values` and `contributions` are one row's, by variable; `latest` is each measure's last value."""
    given, added = values.to_dict(), contributions.to_dict()
    groups = {
        m.name: (bare_label(m.label, m.unit), value_words((latest or {}).get(m.name, np.nan), m.unit))
        for m in measures
    }
    lines = []
    for variable in variables:
        own = bare_label(variable.label, variable.unit), value_words(given[variable.name], variable.unit)
        group = variable.measure or variable.name
        lines.append((variable.name, *own, added[variable.name], group, *groups.get(group, own)))
    columns = ["name", "label", "value", "contribution", "group", "group_label", "group_value"]
    return Forces(base, largest_first(pd.DataFrame(lines, columns=columns)), approximate)


def row_forces(model: RiskModel, row: pd.DataFrame, latest: Mapping[str, object]) -> Forces:
    """The model's explanation of the one row of this frame."""
    explanation = model.explain(row)
    return forces_of(
        model.variables,
        row.iloc[0],
        explanation.contributions.iloc[0],
        explanation.base,
        measures=model.timeline.measures if model.timeline else (),
        latest=latest,
        approximate=explanation.approximate,
    )


def named(label: str, value: str) -> str:
    return f"{in_sentence(label)} ({value})"


def forces_sentence(forces: Forces) -> str:
    table, parts = forces.table, []
    for verb, side in (("raised", 1), ("lowered", -1)):
        chosen = table[side * table["contribution"] >= NOTICEABLE].head(2)
        if len(chosen):
            parts.append(
                f"{verb} most by {listed(list(map(named, chosen['label'], chosen['value'], strict=True)))}"
            )
    if not parts:
        return "Nothing moves this risk far from the base rate."
    return f"The risk is {', and '.join(parts)}."
