"""The views of a saved model on a second cohort."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from covdash.analysis import external, recalibration
from covdash.analysis.external import External
from covdash.analysis.external_differences import differences_sentence, printed_differences
from covdash.charts.calibration import calibration_chart
from covdash.charts.discrimination import pr_chart, roc_chart
from covdash.charts.external import difference_chart
from covdash.evaluation import findings
from covdash.ui.widgets import finding, show_chart, show_checks, show_table, table_downloads, text
from covdash.ui.workspace import workspace


def show_overview(found: External) -> None:
    evaluation, name = found.analysis.evaluation, found.model.name
    with st.container(border=True):
        st.markdown(f"**Is it fit for use?** {text(external.external_verdict(found))}")
    beside, *places = (*st.columns(2, gap="medium"), *st.columns(2, gap="medium"))
    views: dict[str, tuple[Callable[..., str], Callable[..., Any], Any]] = {
        "Calibration": (
            findings.calibration_finding,
            partial(calibration_chart, model=name),
            evaluation.calibration,
        ),
        "ROC curve": (findings.roc_finding, roc_chart, evaluation.roc),
        "Precision and recall": (findings.pr_finding, pr_chart, evaluation.pr),
    }
    for place, (title, (sentence, chart, points)) in zip(places, views.items(), strict=True):
        with place:
            st.subheader(title)
            st.markdown(text(sentence(evaluation, name)))
            if len(points):
                show_chart(chart(points, synthetic=evaluation.synthetic), title)
                table_downloads(points, title, synthetic=evaluation.synthetic)
    with beside:
        st.subheader("Beside its own validation")
        table, shown = external.beside_training(found), external.printed_beside(found)
        show_table(
            table, "External validation", synthetic=evaluation.synthetic, shown=shown, height="content"
        )
        how = found.model.card.validation
        st.caption(
            text(f"On {found.model.card.cohort} it was {f'judged by {how}' if how else 'never validated'}.")
        )
    show_checks(check for check in found.analysis.checks if check.status not in ("warning", "failed"))


def show_differences(found: External) -> None:
    table, synthetic = found.differences, found.analysis.evaluation.synthetic
    finding(differences_sentence(found.model, found.analysis.cohort, table))
    show_chart(difference_chart(table, synthetic=synthetic), "How the cohorts differ")
    show_table(table, "How the cohorts differ", synthetic=synthetic, shown=printed_differences(table))
    st.caption(
        "Mean (SD), or the share of the level that differs most. Weight is the variable's share of the "
        "model's SHAP importance, and out of range is beyond anything seen in training. "
        "A model file holds only such summaries, "
        "so it cannot tell whether some of these patients were also in training."
    )


def show_recalibration(found: External) -> None:
    with st.spinner("Recalibrating"):
        apart = workspace().memo("recalibrated", found, lambda: external.recalibrate(found))
    evaluation = apart.evaluation
    finding(recalibration.recalibration_sentence(apart))
    names = [recalibration.AS_SAVED, *apart.corrections["model"]]
    for column, name in zip(st.columns(len(names)), names, strict=True):
        with column:
            st.markdown(f"**{name}**")
            figure = calibration_chart(evaluation.calibration, name, synthetic=evaluation.synthetic)
            show_chart(figure, f"Calibration: {name}")
    table = evaluation.metrics.merge(apart.corrections, "left", "model")
    show_table(
        table,
        "Recalibration",
        synthetic=evaluation.synthetic,
        shown=recalibration.printed_recalibration(apart),
    )
    st.caption(recalibration.APART)
