"""What acting on the risks would do: thresholds and the decision curve."""

import numpy as np
import streamlit as st

from covdash.analysis.run import Analysis
from covdash.charts.calibration import distribution_chart
from covdash.charts.decisions import decision_chart
from covdash.evaluation import findings, printed
from covdash.evaluation.tables import Evaluation, of
from covdash.evaluation.words import event_name, threshold_text
from covdash.ui.widgets import finding, show_chart, show_table, table_downloads, text


def show_thresholds(analysis: Analysis, model: str) -> None:
    evaluation, synthetic = analysis.evaluation, analysis.evaluation.synthetic
    if of(evaluation.thresholds, model).empty:
        st.info(text(evaluation.metric(model, "auroc").reason))
        return
    _slider(evaluation, model)
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Decision curve")
        st.markdown(text(findings.decision_finding(evaluation, model)))
        if model not in evaluation.points:
            chart = decision_chart(
                evaluation.decision, synthetic=synthetic, chosen=model, order=evaluation.models
            )
            show_chart(chart, "Decision curve")
            table_downloads(evaluation.decision, "Decision curve", synthetic=synthetic)
    with right:
        st.subheader("Sensitivity at a set specificity")
        shown = printed.operating_points(evaluation, model)
        show_table(evaluation.operating, "Sensitivity at a set specificity", synthetic=synthetic, shown=shown)


@st.fragment
def _slider(evaluation: Evaluation, model: str) -> None:
    points, synthetic = model in evaluation.points, evaluation.synthetic
    options, counts = list(of(evaluation.thresholds, model)["threshold"]), evaluation.metric(model, "auroc")
    # It starts at the average risk, not at the best-looking value, which would flatter the model.
    start = np.median(options) if points else counts.events / counts.rows
    answer, threshold = st.container(), findings.at_threshold(evaluation, model, start).threshold
    if len(options) > 1:
        threshold = st.select_slider(
            "Raise an alarm at a score of"
            if points
            else text(f"Raise an alarm at this risk of {event_name(evaluation)}"),
            options,
            threshold,
            format_func=lambda value: threshold_text(value, points=points),
            key=f"results threshold {counts.events} {(model, options) if points else ''}",
            persist_state="session",
        )
    with answer:
        finding(findings.threshold_finding(evaluation, model, threshold))
    left, right = st.columns(2, gap="medium", vertical_alignment="center")
    with left:
        chart = distribution_chart(evaluation.distribution, model, synthetic=synthetic, threshold=threshold)
        show_chart(chart, "Risk distribution")
        table_downloads(evaluation.distribution, "Risk distribution", synthetic=synthetic)
    with right:
        shown = printed.threshold_measures(evaluation, model, threshold)
        show_table(evaluation.thresholds, "Thresholds", synthetic=synthetic, shown=shown)
        st.caption(
            "Choose a threshold from what an alarm and a miss would cost. "
            "One chosen because it looks best here will do less well on new patients."
        )
