"""Validated models within each cluster, and the clustered forest against the boosted one."""

import streamlit as st

from covdash.analysis import cluster_models
from covdash.analysis.cluster_study import ClusterStudy
from covdash.charts.estimates import interval_chart
from covdash.cohort.cohort import Cohort
from covdash.evaluation import printed
from covdash.evaluation.subgroups import subgroup_finding
from covdash.ui import jobs
from covdash.ui.starting import validate_with_defaults
from covdash.ui.widgets import finding, show_chart, show_table
from covdash.ui.workspace import workspace


def show_models(cohort: Cohort, study: ClusterStudy) -> None:
    _performance(cohort, study)
    _forests(cohort)


def _performance(cohort: Cohort, study: ClusterStudy) -> None:
    st.subheader("Does the model serve every cluster?")
    analysis = jobs.analysis_outcome()
    if analysis is None:
        if not jobs.analysis_started():
            st.write("Validate a model to see its discrimination and calibration in each cluster.")
            st.button("Validate the recommended model", type="primary", on_click=validate_with_defaults)
        return
    model = st.selectbox("Model", analysis.evaluation.models, width=320)
    key = cohort.fingerprint, analysis.protocol.digest(), study.settings.digest(), model
    table = workspace().memo(
        "within clusters", key, lambda: cluster_models.within_clusters(analysis, study, model)
    )
    finding(subgroup_finding(table, model))
    show_chart(interval_chart(table, "auroc", synthetic=study.synthetic, by="group"), "AUROC by cluster")
    show_table(table, "Performance by cluster", synthetic=study.synthetic, shown=printed.subgroups(table))
    st.caption("Patients in one cluster are alike, so they are often harder to rank than the whole cohort.")


def _forests(cohort: Cohort) -> None:
    st.subheader("Does a forest for each cluster predict better?")
    evaluation = jobs.outcome("forests", cohort.fingerprint)
    if evaluation is None:
        if not jobs.running("forests"):
            st.write("Validates the clustered forest and the boosted forest on the same five folds.")
            job = (
                "forests",
                cohort.fingerprint,
                "Comparing the forests",
                cluster_models.compare_forests,
                cohort,
            )
            st.button("Compare the forests", on_click=jobs.start, args=job)
        return
    finding(cluster_models.forests_finding(evaluation))
    threshold = st.slider("Flag a patient from a risk of", 1, 99, 50, format="%d%%", width=420)
    st.caption("The published tables use 50%. Where the outcome is rare, few true risks reach that.")
    table = cluster_models.forest_table(evaluation, threshold / 100)
    show_table(
        table,
        "Clustered and boosted forests",
        synthetic=cohort.synthetic,
        shown=cluster_models.printed_forests(table),
    )
