"""The measurements themselves: their mean course, and what was set aside."""

import pandas as pd
import streamlit as st

from covdash.analysis.stay_tables import printed_measures
from covdash.charts.trajectories import trajectory_chart
from covdash.cohort.cohort import Cohort
from covdash.trajectory.follow_up import follow_up
from covdash.trajectory.patient_days import FollowUp
from covdash.trajectory.trends import (
    Anchor,
    implausible_finding,
    mean_trajectory,
    measure_table,
    trajectory_finding,
)
from covdash.ui.widgets import finding, sample_buttons, show_chart, show_table, table_downloads, text
from covdash.ui.workspace import workspace

ANCHORS: dict[Anchor, str] = {"admission": "From admission", "end": "Back from the end"}


def _offer_data_page(label: str) -> None:
    st.page_link("pages/data.py", label=label, icon=":material/table:")


def need_patient_days() -> Cohort:
    cohort = workspace().cohort
    if cohort is None or cohort.timeline is None:
        why = f"{text(cohort.name)} has one row for each patient. " if cohort else ""
        st.info(f"{why}This page needs measurements over time, or try the sample.", icon=":material/info:")
        _offer_data_page("Upload measurements over time")
        sample_buttons(["stays"])
        st.stop()
    return cohort


def need_follow_up() -> FollowUp:
    work = workspace()
    source, plan = work.source, work.plan
    if source is None or plan is None:
        st.info("A saved analysis does not hold the timed measurements. Load its file to see this.")
        _offer_data_page("Load the file")
        st.stop()
    with st.spinner("Reading the stays"):
        return work.memo("follow-up", (source.digest, plan.digest()), lambda: follow_up(source, plan))


def show_course(cohort: Cohort) -> None:
    followed, synthetic = need_follow_up(), cohort.synthetic
    measures = {measure.name: measure for measure in followed.timeline.measures if not measure.levels}
    if not measures:
        st.info("None of the measurements is a number, so there is no mean to draw.")
        return
    answer = st.container()
    with st.container(horizontal=True, gap="medium"):
        name = st.selectbox(
            "Measurement",
            measures,
            format_func=lambda name: measures[name].label,
            key=f"course {hash(tuple(measures))}",
            persist_state="session",
            width=340,
        )
        days = st.segmented_control(
            "Days", (7, 14, 21, 28), default=14, required=True, key="course days", persist_state="session"
        )
    measure = measures[name]
    tables = {anchor: mean_trajectory(followed, measure, anchor, days) for anchor in ANCHORS}
    both = pd.concat(tables, names=["counted_from"]).reset_index("counted_from")
    ends_known = tables["end"]["mean"].notna().any()
    with answer:
        finding(trajectory_finding(tables["end" if ends_known else "admission"], measure))
    span = both["low"].min(), both["high"].max()
    for place, (anchor, table) in zip(st.columns(2, gap="medium"), tables.items(), strict=True):
        if table["mean"].notna().any():
            with place:
                st.subheader(ANCHORS[anchor])
                show_chart(trajectory_chart(table, measure, synthetic=synthetic, span=span), ANCHORS[anchor])
    st.caption(
        "Means with 95% intervals, for days on which at least five patients had a value. Each day holds only "
        "those still in hospital, so a mean also moves as patients leave."
    )
    table_downloads(both.assign(measurement=measure.label), "Mean trajectories", synthetic=synthetic)


def show_measurements(cohort: Cohort) -> None:
    followed = need_follow_up()
    table = workspace().memo("measure table", followed, lambda: measure_table(followed))
    finding(implausible_finding(table))
    show_table(table, "Measurements", synthetic=cohort.synthetic, shown=printed_measures(table))
    _offer_data_page("Change units, ranges, the window or what to predict")
    st.subheader("From stays to patient-days")
    flow = pd.DataFrame([step.model_dump() for step in cohort.flow])
    show_table(flow, "Cohort flow", synthetic=cohort.synthetic, shown=flow.rename(columns=str.capitalize))
