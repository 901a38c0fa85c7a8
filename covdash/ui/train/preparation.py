"""Choosing what is done to the variables before the families see them."""

from typing import Any

import streamlit as st

from covdash.cohort.cohort import Cohort
from covdash.modelling.preparation import Preparation
from covdash.modelling.recipe import Recipe
from covdash.modelling.selection import METHODS, Selection
from covdash.ui.train.fields import Fields

IMPUTATIONS = {
    None: "Keep them distinct (default)",
    "mean": "Mean, or most common level",
    "mice": "Chained equations (MICE)",
    "knn": "Nearest neighbours (KNN)",
    "knn-mice": "KNN for categories, MICE for numbers",
}
SCALINGS = {
    "standard": "Standard (mean 0, SD 1)",
    "min-max": "Min-max (0 to 1)",
    "arctan": "Arctan (-1 to 1)",
}


def choose_preparation(fields: Fields, cohort: Cohort, before: Recipe) -> dict[str, Any]:
    """The parts of a recipe that all the chosen families share."""
    st.caption("Each step is learned anew inside the training part of every split.")
    earlier, (first, second, third) = before.preparation, st.columns(3)
    with first:
        imputation = fields.choice("Missing values", IMPUTATIONS, earlier.imputation)
        limit = None if earlier.max_missing is None else round(100 * earlier.max_missing)
        missing = fields.number(
            "Drop variables missing in over (%)", 0, 100, limit, step=5, placeholder="Keep all"
        )
        correlation = fields.number(
            "Drop one of each pair with |r| over",
            0.05,
            1.0,
            earlier.max_correlation,
            step=0.05,
            placeholder="Keep all",
        )
    with second:
        scaling = fields.choice("Scaling of numbers", SCALINGS, earlier.scaling, help="Trees need none.")
        skewed = fields.choice(
            "Scaling of numbers with a long tail",
            SCALINGS,
            earlier.skewed_scaling,
        )
    with third:
        method = fields.choice(
            "Choose variables by",
            {None: "Use them all", **METHODS},
            before.selection and before.selection.method,
        )
        size = method and fields.number(
            "How many to keep", 1, None, before.selection.size if before.selection else 10
        )
    if "knn" in (imputation or ""):
        st.caption(
            "KNN needs real patients' rows, so its models can be validated but not saved. MICE models can."
        )
    labels = {variable.name: variable.label for variable in cohort.variables}
    only = fields.several(
        "Use only these variables",
        list(labels),
        before.variables or (),
        format_func=labels.get,
        placeholder="All",
    )
    preparation = Preparation(
        imputation=imputation,
        scaling=scaling,
        skewed_scaling=skewed,
        max_correlation=correlation,
        max_missing=None if missing is None else missing / 100,
    )
    selection = Selection(method=method, size=size) if method else None
    return {"preparation": preparation, "selection": selection, "variables": only or None}
