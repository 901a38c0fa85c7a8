from functools import partial

import streamlit as st

from covdash.analysis.cluster_findings import finding as cluster_finding
from covdash.analysis.cluster_study import study_clusters
from covdash.charts.clusters import cluster_risk_chart
from covdash.ui import jobs
from covdash.ui.clusters import grid, models, views
from covdash.ui.clusters.settings import cluster_settings
from covdash.ui.widgets import finding, need_cohort, show_chart, show_tabs, synthetic_note

st.title("Clusters")
cohort = need_cohort()
synthetic_note(cohort.synthetic)

answer = st.container()
settings = cluster_settings(cohort)
with answer:
    key = cohort.fingerprint, settings.digest()
    study = jobs.ensure("clusters", key, "Finding clusters", study_clusters, cohort, settings)
    if study is None:
        st.stop()
    finding(cluster_finding(study))
    show_chart(cluster_risk_chart(study), "Risk by cluster")
    views.warnings(study)

tabs = {
    "Who is in each": partial(views.breakdown, study),
    "Added risk": partial(views.added_risk, study),
    "Map": partial(views.projection, study),
    "How sure": partial(views.certainty, study),
    "Models": partial(models.show_models, cohort, study),
    "Risk grid": partial(grid.risk_grids, cohort),
}
show_tabs("clusters tab", tabs)
