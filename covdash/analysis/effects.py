"""Adjusted odds ratios: one plain logistic regression on a few variables, beside whatever model is in use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from covdash.checks import Check
from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_odds import odds_ratios, terms_of
from covdash.cohort.describe_words import odds_text, p_text
from covdash.cohort.schema import Variable
from covdash.errors import InputError

EVENTS_PER_TERM = 10
MAX_TERMS = 300
MOST_SUGGESTED = 8


@dataclass(frozen=True, eq=False)
class Effects:
    table: pd.DataFrame
    """A line for each term: variable, label, level, comparison, odds_ratio, low, high, p, reason."""
    unadjusted: pd.DataFrame
    """The same lines, one variable at a time, on the same rows."""
    rows: int
    patients: int
    events: int
    outcome: str
    checks: tuple[Check, ...]
    synthetic: bool


def variables_named(cohort: Cohort, names: Sequence[str]) -> tuple[Variable, ...]:
    known = {variable.name: variable for variable in cohort.variables}
    if unknown := [name for name in names if name not in known]:
        some = ", ".join(f"“{name}”" for name in list(known)[:20]) + (", …" if len(known) > 20 else "")
        raise InputError(f"“{unknown[0]}” is not a predictor in this cohort. Choose from {some}.")
    if not names:
        raise InputError("Choose at least one variable.")
    return tuple(known[name] for name in dict.fromkeys(names))


def supported_variables(cohort: Cohort, ranking: Sequence[str]) -> list[str]:
    """The first of a ranking that one regression can bear.

    Half the rows must stay complete, with ten events for each term and one summary of each measure.
    """
    chosen: dict[str, str] = {}
    complete, terms = np.ones(cohort.rows, bool), 0
    for variable in variables_named(cohort, ranking):
        values, measure = cohort.frame[variable.name], variable.measure or variable.name
        left, more = complete & values.notna().to_numpy(), len(terms_of(values, variable, cohort.event))
        enough = _rarer_outcome(cohort.event[left]) >= EVENTS_PER_TERM * (terms + more)
        if measure not in chosen and left.mean() >= 0.5 and enough:
            chosen[measure], complete, terms = variable.name, left, terms + more
        if len(chosen) == MOST_SUGGESTED:
            break
    return list(chosen.values()) or list(ranking[:1])


def _rarer_outcome(event: np.ndarray) -> int:
    return int(min(event.sum(), (~event).sum()))


def adjusted_odds(cohort: Cohort, variables: Sequence[str]) -> Effects:
    """Odds ratios of the worst outcome, on the rows that have all these variables."""
    chosen = variables_named(cohort, variables)
    gaps = cohort.frame[[variable.name for variable in chosen]].isna()
    used = cohort.take(~gaps.any(axis=1).to_numpy())
    emptiest = str(gaps.sum().idxmax())
    if not _rarer_outcome(used.event):
        raise InputError(
            f"The {used.rows:,} rows that have all these variables do not include both outcomes. "
            f"Remove “{emptiest}”, which is missing most often."
        )
    groups = [terms_of(used.frame[variable.name], variable, used.event) for variable in chosen]
    terms = [term for group in groups for term in group]
    if len(terms) > MAX_TERMS:
        raise InputError(f"These variables need {len(terms):,} terms. Choose fewer: {MAX_TERMS} at most.")
    few = _rarer_outcome(used.event) < EVENTS_PER_TERM * len(terms)
    lost = used.rows < 0.9 * cohort.rows
    checks = (
        Check(
            code="odds-few-events",
            status="warning" if few else "passed",
            evidence=f"{_rarer_outcome(used.event):,} of the rarer outcome support {len(terms)} odds ratios.",
            remedy="With under ten for each, they tend to be too extreme: use fewer variables."
            if few
            else "",
        ),
        Check(
            code="odds-incomplete-rows",
            status="warning" if lost else "passed",
            columns=(emptiest,) if lost else (),
            evidence=f"{used.rows:,} of {cohort.rows:,} rows have all these variables and were used.",
            remedy=f"They may differ from the rest. “{emptiest}” is missing most often." if lost else "",
        ),
    )
    return Effects(
        odds_ratios(terms, used.event, used.person),
        pd.concat([odds_ratios(group, used.event, used.person) for group in groups], ignore_index=True),
        used.rows,
        used.patients,
        used.events,
        cohort.outcome.label,
        checks,
        cohort.synthetic,
    )


def printed_odds(effects: Effects) -> pd.DataFrame:
    table = effects.table
    return pd.DataFrame(
        {
            "Variable": table["label"],
            "Comparison": table["comparison"],
            "Adjusted odds ratio (95% CI)": [odds_text(line) for line in table.itertuples()],
            "p": table["p"].map(p_text),
            "Unadjusted (95% CI)": [odds_text(line) for line in effects.unadjusted.itertuples()],
            "Why not": table["reason"].str.removeprefix("Not estimable: "),
        }
    ).drop(columns=[] if table["reason"].ne("").any() else "Why not")


def odds_sentence(effects: Effects) -> str:
    clear = effects.table[effects.table["p"] < 0.05]
    if clear.empty:
        return f"None of these variables has an odds ratio for {effects.outcome} that clearly differs from 1."
    # By the z statistic, since p values this small all round to zero.
    strength = np.abs(np.log(clear["odds_ratio"])) / np.log(clear["high"] / clear["low"])
    line = clear.loc[strength.idxmax()]
    held = " with the other variables held equal" if effects.table["variable"].nunique() > 1 else ""
    return (
        f"The clearest association with {effects.outcome} is {line.label}, {line.comparison}: "
        f"an odds ratio of {odds_text(line)}{held}."
    )


def odds_footnote(effects: Effects) -> str:
    repeated = effects.rows > effects.patients
    return (
        f"One logistic regression on {f'{effects.rows:,} rows from ' * repeated}{effects.patients:,} "
        f"patients, with {effects.events:,} events and a straight line for each quantity. "
        + "The intervals allow for each person's repeated rows. "
        * repeated
        + "These are associations, not causes, and the intervals are too narrow if the variables were "
        "picked for their strength here."
    )
