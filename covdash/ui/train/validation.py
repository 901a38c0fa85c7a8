"""Choosing how the models are validated, and which existing scores stand beside them."""

from typing import Any

import pandas as pd
import streamlit as st

from covdash.analysis.comparators import clinical_scores
from covdash.cohort.cohort import Cohort
from covdash.evaluation.splits import MAX_SITES, RANDOM_SPLITS, Splits
from covdash.ui.train.fields import Fields
from covdash.ui.workspace import workspace
from covdash.values import settled

SCHEMES = {
    "kfold": "Cross-validation",
    "repeated": "Repeated random splits",
    "temporal": "Earlier patients against later ones",
    "forecast": "Forecasting the last days",
    "site": "Leave one site out",
}


def choose_splits(fields: Fields, cohort: Cohort, before: Splits) -> Splits:
    columns = workspace().memo("columns to split by", cohort.fingerprint, lambda: _columns(cohort))
    needs = {"temporal": "dates", "forecast": "dates", "site": "sites"}
    possible = {name: words for name, words in SCHEMES.items() if name not in needs or columns[needs[name]]}
    first, second, third = st.columns(3)
    with first:
        scheme = fields.choice("Method", possible, before.scheme, help="No person is ever on both sides.")
    chosen: dict[str, Any] = {"scheme": scheme}
    same = before if scheme == before.scheme else Splits(repeats=RANDOM_SPLITS if scheme == "repeated" else 1)
    with second:
        if scheme == "kfold":
            chosen["folds"] = fields.number("Folds", 2, 50, same.folds)
        elif scheme == "repeated":
            chosen["test_share"] = (
                fields.number("Held out (%)", 5, 90, round(100 * same.test_share), step=5) / 100
            )
        else:
            label = "Site" if scheme == "site" else "Date of each patient"
            chosen["column"] = fields.choice(
                label, {name: name for name in columns[needs[scheme]]}, same.column
            )
    with third:
        if scheme in ("kfold", "repeated"):
            chosen["repeats"] = fields.number(
                "Repeats" if scheme == "kfold" else "Splits", 1, 1000, same.repeats
            )
        elif scheme != "site" and cohort.days is None:
            others = {name: name for name in columns["dates"] if name != chosen["column"]}
            chosen["outcome_date"] = fields.choice(
                "Date when the outcome was known",
                {None: "None: label it retrospective", **others},
                same.outcome_date,
            )
    if scheme == "temporal":
        chosen["cut"] = st.date_input(
            "First day held out", same.cut, "1900-01-01", "2200-01-01",
            help="Blank holds out the latest fifth.", **fields.keyed("cut"),
        )  # fmt: skip
    if scheme == "forecast":
        chosen["days_ahead"] = st.slider("Days ahead", 1, 90, same.days_ahead, **fields.keyed("days ahead"))
    return settled(Splits, **chosen)


def choose_scores(fields: Fields, cohort: Cohort, before: tuple[str, ...]) -> tuple[str, ...]:
    columns = workspace().memo("columns to split by", cohort.fingerprint, lambda: _columns(cohort))
    return fields.several(
        "Existing scores to compare with",
        columns["scores"],
        before,
        placeholder="None",
        help="A column of risks from 0 to 1, or of points, where higher is worse. "
        "Leave it out of the predictors on the Data page, unless the models should use it too. "
        "With no family chosen, nothing is trained.",
    )


def _columns(cohort: Cohort) -> dict[str, list[str]]:
    columns, static = cohort.columns, [v.name for v in cohort.variables if v.measure is None]
    known = {name: columns[name] for name in (*cohort.context, *static)}
    known.pop(cohort.outcome.column, None)
    dates = [name for name, values in known.items() if pd.api.types.is_datetime64_any_dtype(values)]
    numbers = [name for name, values in known.items() if pd.api.types.is_numeric_dtype(values)]
    sites = [
        name for name, values in known.items() if name not in dates and 2 <= values.nunique() <= MAX_SITES
    ]
    sites.sort(
        key=lambda name: not any(word in name.lower() for word in ("site", "hospital", "centre", "center"))
    )
    return {
        "dates": dates,
        "sites": sites,
        "scores": list(dict.fromkeys([*clinical_scores(cohort), *numbers])),
    }
