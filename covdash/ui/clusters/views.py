"""The views of one clustering."""

import streamlit as st

from covdash.analysis import cluster_findings as words
from covdash.analysis.cluster_study import ClusterStudy
from covdash.charts.cluster_table import breakdown_html
from covdash.charts.clusters import added_risk_chart, projection_chart, silhouette_chart
from covdash.ui.widgets import finding, show_chart, show_checks, show_table, table_downloads, text

LEADING = 10


def warnings(study: ClusterStudy) -> None:
    show_checks(check for check in study.checks if check.status == "warning")


def breakdown(study: ClusterStudy) -> None:
    count, table = study.breakdown["variable"].nunique(), st.container()
    everything = count <= LEADING + 2 or st.toggle(
        f"Show all {count:,} variables, not only the {LEADING} that differ most", key="clusters all"
    )
    table.html(breakdown_html(study, None if everything else LEADING))
    st.caption(text(words.footnote(study)))
    table_downloads(study.breakdown, "Cluster breakdown", synthetic=study.synthetic)


def added_risk(study: ClusterStudy) -> None:
    finding(words.added_finding(study))
    show_chart(added_risk_chart(study), "Added risk")
    st.caption(
        "A bar weights each cluster's risk by where that level's patients fall, less the overall risk. "
        "It is far from the diamond where the clusters say little about that variable. Neither is a cause."
    )
    show_table(study.added_risk, "Added risk", synthetic=study.synthetic, shown=words.printed_added(study))


def projection(study: ClusterStudy) -> None:
    finding(words.projection_finding(study))
    colour = st.segmented_control(
        "Colour by", ["Cluster", "Outcome"], default="Cluster", required=True, key="clusters colour"
    )
    show_chart(projection_chart(study, by_outcome=colour == "Outcome"), "Map of patients")
    table_downloads(study.projection, "Map of patients", synthetic=study.synthetic)


def certainty(study: ClusterStudy) -> None:
    finding(words.silhouette_finding(study))
    show_chart(silhouette_chart(study.silhouettes, synthetic=study.synthetic), "Silhouettes")
    table_downloads(study.silhouettes, "Silhouettes", synthetic=study.synthetic)
    finding(words.stability_finding(study))
    show_table(study.summary, "Clusters", synthetic=study.synthetic, shown=words.printed_summary(study))
    st.caption(
        "Stability is a cluster's mean overlap (Jaccard index) with its nearest match when the search is "
        "repeated on resampled patients. 1 is the very same patients."
    )
