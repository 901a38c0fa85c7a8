"""The leaderboard, and the four views of the chosen model."""

from functools import partial

import streamlit as st

from covdash.analysis.drivers import driver_sentence
from covdash.analysis.run import Analysis
from covdash.charts.axes import colours
from covdash.charts.calibration import calibration_chart
from covdash.charts.discrimination import pr_chart, roc_chart
from covdash.charts.drivers import driver_chart
from covdash.evaluation import findings, printed
from covdash.evaluation.tables import Evaluation, of
from covdash.evaluation.verdict import verdict
from covdash.evaluation.words import event_name, with_interval
from covdash.ui.saving import save_analysis_widget, save_model_widget
from covdash.ui.widgets import show_chart, show_checks, show_table, table_downloads, text
from covdash.ui.workspace import workspace

MEANINGS = {
    "AUROC": "How often a patient with the outcome is ranked above one without. 0.5 is chance, 1 is perfect.",
    "AUPRC": "The average share of alarms that are right. Chance is the share of patients with the outcome.",
    "Brier score": "The mean squared error of the risks. Lower is better.",
    "Calibration slope": "1 is ideal. Below 1, the risks are too extreme.",
    "Observed / expected": "1 is ideal. Above 1, the risks are too low.",
}


def show_leaderboard(analysis: Analysis) -> None:
    evaluation = analysis.evaluation
    fullest = evaluation.metrics["model"][evaluation.metrics["rows"].idxmax()]
    basis = findings.basis(evaluation, fullest, analysis.validation if analysis.protocol.recipes else "")
    st.caption(text(f"Risk of {event_name(evaluation)}. {basis} Brackets are 95% intervals."))
    show_table(
        evaluation.metrics,
        "Leaderboard",
        synthetic=evaluation.synthetic,
        shown=printed.leaderboard(evaluation),
        column_config={name: st.column_config.TextColumn(help=meaning) for name, meaning in MEANINGS.items()},
        height="content",
    )
    for note in evaluation.notes[evaluation.notes["code"] == "missing-risks"].itertuples():
        st.caption(text(f"{note.model}: {note.note}"))
    of_validation = [check for check in analysis.checks if check not in analysis.cohort.checks]
    show_checks(check for check in of_validation if check.status in ("warning", "failed"))


def choose_and_keep(analysis: Analysis) -> str:
    """The model that the rest of the page is about, with the buttons that save it."""
    models = analysis.evaluation.models
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = st.selectbox(
            "Look closer at", models, key=f"results model {models}", persist_state="session", width=340
        )
        if model in analysis.models:
            save_model_widget(analysis.models[model])
        save_analysis_widget(analysis)
    return model


def show_overview(analysis: Analysis, model: str) -> None:
    evaluation = analysis.evaluation
    with st.container(border=True):
        words = workspace().recalled(
            evaluation,
            ("Verdict", model, analysis.cohort.review),
            lambda: verdict(evaluation, model, analysis.cohort),
        )
        st.markdown(f"**Is it fit for use?** {text(words)}")
    if evaluation.several_levels:
        st.caption(
            text(
                f"These charts are of {event_name(evaluation)} against all other levels. Levels has the rest."
            )
        )
    if len(evaluation.roc):
        _curves(evaluation, model)
    _calibration(evaluation, model)
    if model in analysis.models:
        _drivers(analysis, model)
    with st.container(horizontal=True):
        st.page_link(
            "pages/clusters.py", label="Which kinds of patient are there?", icon=":material/bubble_chart:"
        )
        if model in analysis.models:
            st.page_link("pages/drivers.py", label="More on what drives the risk", icon=":material/insights:")
            st.page_link("pages/bedside.py", label="Try it on one patient", icon=":material/person:")


def _curves(evaluation: Evaluation, model: str) -> None:
    views = (
        ("ROC curve", roc_chart, evaluation.roc, findings.roc_finding),
        ("Precision and recall", pr_chart, evaluation.pr, findings.pr_finding),
    )
    for column, (name, chart, table, sentence) in zip(st.columns(2, gap="medium"), views, strict=True):
        with column:
            st.subheader(name)
            st.markdown(text(sentence(evaluation, model)))
            draw = partial(
                chart, table, synthetic=evaluation.synthetic, chosen=model, order=evaluation.models
            )
            show_chart(workspace().recalled(evaluation, (name, model), draw), name)
            table_downloads(table, name, synthetic=evaluation.synthetic)


def _calibration(evaluation: Evaluation, model: str) -> None:
    sentence = partial(findings.calibration_finding, evaluation, model)
    st.subheader("Calibration")
    st.markdown(text(workspace().recalled(evaluation, ("Calibration finding", model), sentence)))
    if of(evaluation.calibration, model).empty:
        return
    synthetic, colour = evaluation.synthetic, colours(evaluation.metrics)[model]
    left, right = st.columns(2, gap="medium", vertical_alignment="center")
    with left:
        place = st.container()
        with st.container(horizontal=True, vertical_alignment="center"):
            magnified = st.toggle("Magnify low risks", key="results magnified", persist_state="session")
            table_downloads(evaluation.calibration, "Calibration", synthetic=synthetic)
        with place:
            draw = partial(
                calibration_chart,
                evaluation.calibration,
                model,
                synthetic=synthetic,
                magnified=magnified,
                colour=colour,
            )
            show_chart(
                workspace().recalled(evaluation, ("Calibration", model, magnified), draw), "Calibration"
            )
    with right:
        show_table(
            evaluation.bands, "Risk bands", synthetic=synthetic, shown=printed.risk_bands(evaluation, model)
        )
        intercept = with_interval(evaluation.metric(model, "calibration_intercept"))
        st.caption(f"Calibration intercept {intercept}, with the slope held at 1; 0 is ideal.")


def _drivers(analysis: Analysis, model: str) -> None:
    st.subheader("What drives the risk")
    synthetic = analysis.evaluation.synthetic
    st.markdown(text(driver_sentence(analysis.drivers, model)))
    draw = partial(driver_chart, analysis.drivers, model, synthetic=synthetic, top=10)
    show_chart(workspace().recalled(analysis.evaluation, ("SHAP summary", model), draw), "SHAP summary")
    table_downloads(analysis.drivers, "SHAP summary", synthetic=synthetic)
