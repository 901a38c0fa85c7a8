"""Choosing what to run a study on, and showing how it came out."""

import streamlit as st

from covdash.analysis.loading import cohort_from
from covdash.analysis.opening import Loaded
from covdash.charts.studies import replication_chart
from covdash.errors import InputError
from covdash.samples.catalogue import SAMPLES
from covdash.studies.presets import Study
from covdash.studies.running import Effort, Replication, include_hospital_use, protocols
from covdash.studies.words import printed_part, replication_finding
from covdash.ui.widgets import finding, show_chart, show_table, synthetic_note, text
from covdash.ui.workspace import workspace


def choose_cohort(study: Study) -> Loaded:
    """The visitor's own where the study suits it, or else the sample that does."""
    work, sample = workspace(), SAMPLES[study.sample]
    if work.source and work.plan and work.cohort:
        own = Loaded(work.source, work.plan, work.cohort)
        try:
            loaded = work.memo(
                "study cohort", (study.title, work.cohort), lambda: _require_suited(study, own)
            )
        except InputError as error:
            st.caption(f"{text(str(error))} A synthetic sample stands in.")
        else:
            names = [text(own.cohort.name), f"Synthetic sample: {sample.title.lower()}"]
            if st.radio("Run it on", [0, 1], format_func=names.__getitem__, horizontal=True) == 0:
                return loaded

    def load_sample() -> Loaded:
        source, plan = sample.load()
        return include_hospital_use(study, Loaded(source, plan, cohort_from(source, plan)))

    return work.memo("study sample", study.title, load_sample)


def _require_suited(study: Study, loaded: Loaded) -> Loaded:
    """Returns the cohort as the study uses it, or raises InputError if no part of the study suits it."""
    loaded = include_hospital_use(study, loaded)
    protocols(study, loaded.cohort, Effort())
    return loaded


def choose_effort() -> Effort:
    with st.expander("Follow the study more closely", type="compact"):
        every = st.toggle("As many random splits as the study, not five", key="study splits")
        paper = st.toggle("The study's own settings for each family", key="study settings")
    return Effort(paper_settings=paper, **({"max_splits": None} if every else {}))


def show_replication(replication: Replication) -> None:
    table, synthetic = replication.table, replication.synthetic
    finding(replication_finding(replication))
    synthetic_note(synthetic)
    parts = list(table["part"].unique())
    together = table["model"].nunique() == 1
    if together:
        show_chart(replication_chart(table, "auroc", synthetic=synthetic), "AUROC beside the study's")
    for part, tab in zip(parts, st.tabs(parts), strict=True):
        rows = table[table["part"] == part]
        with tab:
            if not together:
                show_chart(replication_chart(rows, "auroc", synthetic=synthetic), f"AUROC, {part}")
            st.caption("The study's figures are in brackets.")
            show_table(rows, part, synthetic=synthetic, shown=printed_part(replication, part))
    st.subheader("Where data or method differ")
    st.markdown("\n".join(f"- {text(difference)}" for difference in replication.differences))
