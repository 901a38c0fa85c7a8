"""For the write-up: paired comparisons, every measure, sample size and notes on method."""

import streamlit as st

from covdash.analysis.run import Analysis
from covdash.charts.estimates import interval_chart
from covdash.charts.theme import literal
from covdash.evaluation import findings, printed
from covdash.evaluation.comparisons import OVERLAP, against, main_comparisons
from covdash.evaluation.sample_size import sample_size
from covdash.evaluation.tables import of
from covdash.ui.widgets import finding, show_chart, show_table, text


def show_comparisons(analysis: Analysis, model: str) -> None:
    evaluation, synthetic = analysis.evaluation, analysis.evaluation.synthetic
    finding(findings.comparison_finding(evaluation, model))
    main = main_comparisons(evaluation.comparisons, model).assign(metric="auroc")
    title = literal(f"AUROC of {model} minus the other's")
    show_chart(
        interval_chart(main, "auroc", synthetic=synthetic, by="other", title=title, reference=0),
        "Differences in AUROC",
    )
    table = against(evaluation.comparisons, model)
    show_table(
        evaluation.comparisons,
        "Paired comparisons",
        synthetic=synthetic,
        shown=printed.comparisons(evaluation, table),
    )
    wilcoxon = f" Wilcoxon: {OVERLAP}" if (table["method"] == "wilcoxon").any() else ""
    st.caption(
        "Each pair is compared on the rows that both predicted. A lower Brier score is better. "
        "The p-values are not adjusted for the number of comparisons, and a bootstrap's cannot fall below "
        f"0.002.{wilcoxon}"
    )


def show_details(analysis: Analysis, model: str) -> None:
    evaluation, synthetic = analysis.evaluation, analysis.evaluation.synthetic
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Every measure")
        shown = printed.all_measures(evaluation, model)
        show_table(
            of(evaluation.metrics, model), "Every measure", synthetic=synthetic, shown=shown, height="content"
        )
    with right:
        st.subheader("Is the cohort large enough?")
        size = sample_size(evaluation, model, analysis.cohort)
        st.markdown(text(size.check.message))
        if len(size.criteria):
            show_table(
                size.criteria, "Sample size", synthetic=synthetic, shown=printed.riley_criteria(size.criteria)
            )
    st.subheader("How these figures were made")
    notes = [
        f"Validation: {analysis.validation}; seed {analysis.protocol.seed}.",
        "Intervals allow for which patients were sampled, not for how the model "
        "would change if trained again.",
        *of(evaluation.notes, model)["note"],
    ]
    st.markdown("\n".join(f"- {text(note)}" for note in notes))
