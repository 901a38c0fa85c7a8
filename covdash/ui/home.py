"""The parts of the home page."""

import streamlit as st

from covdash.ui import jobs, warming
from covdash.ui.assets import picture
from covdash.ui.starting import load_sample, validate_with_defaults
from covdash.ui.widgets import text
from covdash.ui.workspace import workspace

FIRST_SAMPLE = "registry"
JOURNEYS = (
    (
        "validate",
        "Validate a model",
        "Upload a spreadsheet and confirm the outcome. Get discrimination, calibration and clinical "
        "usefulness with 95% intervals, always on patients that the model has not seen.",
        "data",
        "Load a cohort",
    ),
    (
        "bedside",
        "Ask at the bedside",
        "Enter a patient's days. See tomorrow's risk, what pushes it up or down, and what has changed since "
        "yesterday. A demo model and an example patient are ready.",
        "bedside",
        "Open the bedside",
    ),
    (
        "present",
        "Take it to the meeting",
        "Step through one large chart and one plain sentence at a time, or hand over a report and slides "
        "that carry the same numbers.",
        "present",
        "Present the results",
    ),
)


def introduction() -> None:
    with st.container(key="hero"):
        st.title("From a patient spreadsheet to a risk model you can defend", anchor=False)
        st.markdown(
            "covdash trains and validates mortality risk models on your own cohort, "
            "then explains them one patient at a time. It needs no programming."
        )


def ways_in() -> None:
    """With a cohort in hand, the way back to it. A sample never replaces a visitor's work from here."""
    work = workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        if work.cohort is None and work.source is None:
            if st.button(
                "See results on a sample", type="primary", icon=":material/play_arrow:", size="large"
            ):
                with st.spinner("Reading the synthetic sample"):
                    warming.wait()
                    load_sample(FIRST_SAMPLE)
                    validate_with_defaults()
                st.switch_page("pages/results.py")
            if st.button("Upload your cohort", icon=":material/upload_file:", size="large"):
                st.switch_page("pages/data.py")
            return
        has_results = work.analysis is not None or jobs.running("analysis")
        label, page = ("Back to your results", "results") if has_results else ("Back to your data", "data")
        if st.button(label, type="primary", icon=":material/arrow_forward:", size="large"):
            st.switch_page(f"pages/{page}.py")
        if cohort := work.cohort:
            mark = " :orange-badge[Synthetic]" if cohort.synthetic else ""
            st.markdown(f"**{text(cohort.name)}**, {cohort.patients:,} patients{mark}")


def journeys() -> None:
    st.space("xsmall")
    with st.grid(3, min_column_width=230):
        for drawing, title, words, page, link in JOURNEYS:
            with st.container(border=True, height="stretch", gap="xsmall"):
                st.html(f'<img class="drawing" alt="" src="{picture(drawing)}">')
                st.subheader(title, anchor=False)
                st.markdown(words)
                st.space("stretch")
                st.page_link(
                    f"pages/{page}.py", label=link, icon=":material/arrow_forward:", icon_position="right"
                )
