"""A validated model through the stay: its alerts, and where it does better or worse."""

import pandas as pd
import streamlit as st

from covdash.analysis.alerts import alert_finding, alert_table, usual_threshold
from covdash.analysis.run import Analysis
from covdash.analysis.stay_results import BREAKDOWNS, stay_results
from covdash.analysis.stay_tables import printed_alerts
from covdash.charts.estimates import interval_chart
from covdash.charts.trajectories import alert_chart
from covdash.cohort.cohort import Cohort
from covdash.evaluation import printed
from covdash.evaluation.subgroups import subgroup_finding, subgroup_table
from covdash.evaluation.words import threshold_text
from covdash.ui.widgets import finding, need_analysis, show_chart, show_table
from covdash.ui.workspace import workspace


def _model(analysis: Analysis) -> str:
    models = analysis.evaluation.models
    key = f"trajectories model {hash(tuple(models))}"
    return st.selectbox("Model", models, key=key, persist_state="session", width=260)


def show_alerts(cohort: Cohort) -> None:
    analysis, answer = need_analysis(), st.container()
    with st.container(horizontal=True, gap="medium"):
        model = _model(analysis)
        points = model in analysis.predictions.points
        alerts = workspace().memo(
            "alerts", (analysis, model), lambda: alert_table(analysis.predictions, analysis.cohort, model)
        )
        threshold = st.selectbox(
            "Alert at a score of" if points else "Alert at a risk of",
            alerts["threshold"].tolist(),
            alerts["threshold"].tolist().index(usual_threshold(alerts)),
            format_func=lambda threshold: threshold_text(threshold, points=points),
            width=180,
        )
    with answer:
        finding(alert_finding(alerts, threshold, points=points))
    show_chart(alert_chart(alerts, threshold, synthetic=cohort.synthetic, points=points), "Alerts")
    shown = printed_alerts(alerts, points=points)
    show_table(alerts, "Alerts by threshold", synthetic=cohort.synthetic, shown=shown, height="content")
    st.caption(
        f"From held-out risks of {cohort.outcome.label}. A death is caught if it follows a day with an "
        "alert. Lead time runs from the first of the unbroken daily alerts that caught it. Deaths in the "
        "first 24 hours come before any prediction, and are not counted."
    )


def _groups(cohort: Cohort) -> dict[str, str]:
    """What is known of a stay from its start, and has few enough values to group by."""
    static = {variable.name: variable.label for variable in cohort.variables if not variable.measure}
    others = (name for name in cohort.context if isinstance(cohort.context[name].dtype, pd.CategoricalDtype))
    return static | {name: name for name in others}


def show_breakdowns(cohort: Cohort) -> None:
    analysis, answer = need_analysis(), st.container()
    cohort, predictions, seed = analysis.cohort, analysis.predictions, analysis.protocol.seed
    choices: dict[tuple[str, bool], str] = {(by, True): label for by, label in BREAKDOWNS.items()}
    choices |= {(name, False): label for name, label in _groups(cohort).items()}
    with st.container(horizontal=True, gap="medium"):
        model = _model(analysis)
        by, of_stay = st.selectbox("Break down by", list(choices), format_func=choices.__getitem__, width=260)

    def judged() -> pd.DataFrame:
        if of_stay:
            return stay_results(
                predictions, cohort, "day" if by == "day" else "length", seed=seed, models=[model]
            )
        return subgroup_table(predictions, cohort, by, seed, models=[model])

    table = workspace().memo("stay breakdown", (analysis, model, by, of_stay), judged)
    with answer:
        finding(subgroup_finding(table, model))
    references = {"auroc": table["estimate"].dropna().get(0), "observed_expected": 1}
    for place, (metric, line) in zip(st.columns(2, gap="medium"), references.items(), strict=True):
        if table.loc[table["metric"] == metric, "estimate"].notna().any():
            with place:
                chart = interval_chart(table, metric, synthetic=cohort.synthetic, by="group", reference=line)
                show_chart(chart, f"Through the stay, {metric}")
    show_table(
        table,
        "Through the stay",
        synthetic=cohort.synthetic,
        shown=printed.subgroups(table),
        height="content",
    )
    if (by, of_stay) == ("length", True):
        st.caption(
            "Length of stay is known only at the end and is never a predictor. A short stay is often short "
            "because the patient died, so risks look too low in short stays even for a well calibrated model."
        )
