"""The number of clusters, the method, and the variables that decide who is alike."""

import streamlit as st

from covdash.clusters.settings import METHODS, TRIED, ClusterSettings
from covdash.clusters.subjects import subjects_of
from covdash.cohort.cohort import Cohort
from covdash.ui.workspace import workspace

BEST = "Best"


def cluster_settings(cohort: Cohort) -> ClusterSettings:
    variables = workspace().memo(
        "cluster variables", cohort.fingerprint, lambda: subjects_of(cohort).cohort.variables
    )
    labels = {variable.name: variable.label for variable in variables}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        k = st.segmented_control(
            "Number of clusters",
            [BEST, *TRIED],
            default=BEST,
            required=True,
            key=f"clusters k {cohort.fingerprint}",
            persist_state="session",
            help="The best is the one with the highest mean silhouette: see How sure.",
        )
        method = st.selectbox(
            "Method",
            list(METHODS),
            format_func=METHODS.__getitem__,
            key="clusters method",
            persist_state="session",
            width=270,
        )
        chosen = st.multiselect(
            "Alike in",
            list(labels),
            format_func=labels.__getitem__,
            placeholder=f"All {len(labels):,} variables",
            key=f"clusters variables {cohort.fingerprint}",
            persist_state="session",
            help="Variables that go together, such as date and weather, shape the clusters most. "
            "Choose some to cluster on those alone. The tables still show every variable.",
        )
    return ClusterSettings(
        method=method,
        k=k if isinstance(k, int) else None,
        variables=tuple(name for name in labels if name in chosen) or None,
    )
