"""Risk grids: a model, a profile and two variables."""

from typing import Any

import pandas as pd
import streamlit as st

from covdash.analysis.risk_grid import FEWEST_SIMILAR, Setting, grid_finding, grid_network, risk_grid, typical
from covdash.charts.risk_grid import grid_heat_map, grid_lines
from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_words import with_unit
from covdash.cohort.schema import Variable
from covdash.modelling.model import RiskModel
from covdash.ui import jobs
from covdash.ui.widgets import finding, show_chart, table_downloads, text
from covdash.ui.workspace import workspace

NETWORK = "Neural network, fitted now"
IN_PROFILE = 2


def risk_grids(cohort: Cohort) -> None:
    choices = st.columns(3)
    analysis = workspace().analysis
    models = analysis.models if analysis else {}
    name = choices[0].selectbox("Model", [*models, NETWORK], help="Models from the Run page are listed too.")
    model = models.get(name) or jobs.ensure(
        "grid network", cohort.fingerprint, "Fitting a neural network", grid_network, cohort
    )
    if model is None:
        return
    usual = typical(cohort, model)
    variables = {variable.name: variable for variable in model.variables if variable.name in usual}
    ranked = sorted(variables, key=lambda name: -model.card.importance.get(name, 0))
    labels = {name: with_unit(variable.label, variable.unit) for name, variable in variables.items()}
    if len(ranked) < 2:
        st.info("A grid needs a model of at least two variables.", icon=":material/info:")
        return
    across = choices[1].selectbox("Across", ranked, format_func=labels.__getitem__)
    down = choices[2].selectbox(
        "Down", [name for name in ranked if name != across], format_func=labels.__getitem__
    )

    others = [name for name in ranked if name not in (across, down)]
    with st.container(border=True):
        fixed = st.multiselect("Profile", others, others[:IN_PROFILE], format_func=labels.__getitem__)
        with st.container(horizontal=True):
            profile = {name: _value(cohort, variables[name], labels[name], usual[name]) for name in fixed}
        st.caption(
            "Every other variable is held at its median or commonest value. n counts the patients in a cell "
            f"and near this profile; under {FEWEST_SIMILAR}, the model is guessing and the cell is grey."
        )
    _show(cohort, model, across, down, profile, labels)


def _value(cohort: Cohort, variable: Variable, label: str, usual: Setting) -> Setting:
    options: dict[str, Any] = {"key": f"grid {cohort.fingerprint} {variable.name}", "width": 240}
    if variable.kind == "categorical":
        return str(st.selectbox(text(label), variable.levels, variable.levels.index(str(usual)), **options))
    low, high = cohort.frame[variable.name].agg(["min", "max"])
    if variable.kind == "date":
        return pd.Timestamp(st.date_input(text(label), pd.Timestamp(usual), low, high, **options))
    return float(st.number_input(text(label), low, high, float(usual), 1.0, "%g", **options))


def _show(
    cohort: Cohort,
    model: RiskModel,
    across: str,
    down: str,
    profile: dict[str, Setting],
    labels: dict[str, str],
) -> None:
    grid = risk_grid(model, cohort, across, down, profile)
    titles = labels[across], labels[down]
    finding(grid_finding(grid, *titles, outcome=model.outcome.label))
    if not model.card.validation:
        st.caption(
            "This network has not been validated. Run one on the Run page to see how well it predicts."
        )
    show_chart(grid_heat_map(grid, *titles, synthetic=cohort.synthetic), "Risk grid")
    show_chart(grid_lines(grid, *titles, synthetic=cohort.synthetic), "Risk grid as lines")
    table_downloads(grid, "Risk grid", synthetic=cohort.synthetic)
