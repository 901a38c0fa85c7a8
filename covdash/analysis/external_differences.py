"""How a second cohort differs from the one a model learned from, as far as the model's card can tell."""

import numpy as np
import pandas as pd

from covdash.checks import Check, warning
from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_profile import Profile, profile, standardised_difference
from covdash.cohort.describe_words import NONE, mean_text, share_text, with_unit
from covdash.cohort.schema import Variable
from covdash.cohort.words import listed, quoted
from covdash.modelling.model import RiskModel

NOTABLE = 0.2
SUSPECT = 2.0
"""A standardised difference this large is more often another unit or coding than other patients."""
COLUMNS = [
    "variable",
    "label",
    "training",
    "here",
    "difference",
    "missing_training",
    "missing_here",
    "outside",
    "weight",
]


def differences(model: RiskModel, cohort: Cohort) -> pd.DataFrame:
    """A line for each variable, the model's weightiest first, over rows as the model sees them.

    `training` and `here` are summaries in words. `outside` is the share of values beyond the training range,
    or at a level unseen in training. `weight` is the variable's share of the model's mean absolute SHAP.
    """
    card, here, lines = model.card, profile(cohort.frame, model.variables, cohort.person), []
    for variable in model.variables:
        name, values = variable.name, cohort.frame[variable.name].dropna()
        before, now, outside = card.profile[name], here[name], np.nan
        if len(values) and variable.kind == "categorical":
            outside = 1 - values.isin(variable.levels).mean()
        elif len(values) and name in card.ranges:
            outside = 1 - values.between(*card.ranges[name]).mean()
        weight = card.importance.get(name, 0) / (sum(card.importance.values()) or 1)
        label, difference = with_unit(variable.label, variable.unit), standardised_difference(before, now)
        words = _summaries(variable, before, now)
        lines.append((name, label, *words, difference, before.missing, now.missing, outside, weight))
    table = pd.DataFrame(lines, columns=COLUMNS)
    return table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def _summaries(variable: Variable, *profiles: Profile) -> list[str]:
    """Mean (SD), or the share of the level that differs most."""
    if variable.kind != "categorical":
        return [mean_text(one.mean, one.sd, variable.kind) for one in profiles]
    shares = pd.DataFrame([one.shares for one in profiles], index=[0, 1]).fillna(0)
    if shares.empty:
        return [NONE, NONE]
    level = shares.diff().abs().round(9).iloc[1, ::-1].idxmax()
    return [f"{level}: {share_text(one.shares.get(level, 0))}" if one.shares else NONE for one in profiles]


def difference_checks(model: RiskModel, cohort: Cohort, table: pd.DataFrame) -> list[Check]:
    card, checks = model.card, []
    alike = (table["difference"].fillna(0).abs() < 1e-6) & np.isclose(
        table["missing_training"], table["missing_here"]
    )
    if (card.rows, card.events) == (cohort.rows, cohort.events) and alike.all():
        checks.append(
            Check(
                code="external-same-cohort",
                status="failed",
                evidence="This is the cohort that the model learned from, so these figures flatter it.",
                remedy="Use patients that the model has never seen.",
            )
        )
    undated = table[table["variable"].isin([v.name for v in model.variables if v.kind != "date"])]
    suspect = undated[(undated["difference"].abs() > SUSPECT) | (undated["outside"] > 0.25)]
    if len(suspect):
        checks.append(
            warning(
                "external-other-scale",
                suspect["variable"],
                f"The values of {quoted(list(suspect['label']))} are very unlike those in training.",
                "Check their units, their coding and the mapping.",
            )
        )
    return checks


def printed_differences(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Variable": table["label"],
            "Weight": table["weight"].map(share_text),
            "In training": table["training"],
            "Here": table["here"],
            "Standardised difference": [NONE if np.isnan(d) else f"{d:z.2f}" for d in table["difference"]],
            "Missing in training": table["missing_training"].map(share_text),
            "Missing here": table["missing_here"].map(share_text),
            "Out of range": table["outside"].map(share_text),
        }
    )


def differences_sentence(model: RiskModel, cohort: Cohort, table: pd.DataFrame) -> str:
    rows = "patient-days" if cohort.timeline else "rows" if cohort.rows > cohort.patients else "patients"
    rates = (
        f"{share_text(cohort.events / cohort.rows)} of {rows} here have the outcome, "
        f"against {share_text(model.card.prevalence)} in training"
    )
    sizes = table["difference"].abs()
    notable = list(table["label"][sizes[sizes > NOTABLE].sort_values(ascending=False).index])
    gaps = int(((table["missing_here"] - table["missing_training"]).abs() > NOTABLE).sum())
    missing = f" For {gaps}, the share missing differs by over 20 points." * bool(gaps)
    if not notable:
        return f"{rates}. No variable differs by more than {NOTABLE} standard deviations.{missing}"
    return (
        f"{rates}. Of {len(table)} variables, {len(notable)} differ{'s' * (len(notable) == 1)} by more than "
        f"{NOTABLE} standard deviations, most of all {listed(notable[:3])}.{missing}"
    )
