"""What a page does when it has nothing to show yet: say what comes first, and offer a sample."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import streamlit as st

from covdash.ui import jobs
from covdash.ui.markup import text
from covdash.ui.workspace import load, workspace

if TYPE_CHECKING:
    from covdash.analysis.run import Analysis
    from covdash.cohort.cohort import Cohort


def load_sample(key: str) -> None:
    from covdash.samples.catalogue import SAMPLES

    load(*SAMPLES[key].load())


def validate_with_defaults() -> None:
    from covdash.analysis.run import Protocol
    from covdash.modelling.recipe import Recipe

    jobs.start_analysis(Protocol(recipes=(Recipe(), Recipe(family="logistic"))))


def sample_buttons(keys: Iterable[str] | None = None, *, validate: bool = False) -> None:
    """A card for each sample, whose button loads it and, with `validate`, starts the default analysis."""
    from covdash.samples.catalogue import SAMPLES

    with st.grid(3, min_column_width=240):
        for key in keys or SAMPLES:
            with st.container(border=True, height="stretch"):
                st.markdown(f"**{text(SAMPLES[key].title)}** :orange-badge[Synthetic]")
                st.caption(text(SAMPLES[key].description))
                st.space("stretch")
                if st.button("Use this sample", key=f"sample {key}", icon=":material/play_arrow:"):
                    with st.spinner("Reading the sample"):
                        load_sample(key)
                    if validate:
                        validate_with_defaults()
                    st.rerun()


def _cohort_or_stop(*, validate: bool) -> Cohort:
    work = workspace()
    if work.cohort is None:
        if work.source is None:
            st.info("This page needs a cohort. Upload your own, or try a sample.", icon=":material/info:")
            st.page_link("pages/data.py", label="Upload a cohort", icon=":material/upload_file:")
            sample_buttons(validate=validate)
        else:
            st.info("Your file is read, but its columns are not settled yet.", icon=":material/info:")
            st.page_link("pages/data.py", label="Finish on the Data page", icon=":material/table:")
        st.stop()
    return work.cohort


def need_cohort() -> Cohort:
    return _cohort_or_stop(validate=False)


def need_analysis() -> Analysis:
    cohort = _cohort_or_stop(validate=True)
    analysis = jobs.analysis_outcome()
    if analysis is None:
        if not jobs.analysis_started():
            _offer_validation(cohort)
        st.stop()
    return analysis


def _offer_validation(cohort: Cohort) -> None:
    earlier, protocol = workspace().latest_analysis, workspace().protocol
    same_cohort = earlier is not None and earlier.cohort.fingerprint == cohort.fingerprint
    if earlier is None:
        st.info(f"No model has been validated on {text(cohort.name)} yet.", icon=":material/info:")
    else:
        changed = "settings have" if same_cohort else "cohort has"
        message = f"The {changed} changed since the last run, so its results are not shown."
        st.warning(message, icon=":material/history:")
    if jobs.running("analysis"):
        st.caption("A run on the earlier cohort or settings is still going. A new run takes its place.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if earlier and protocol and same_cohort:
            st.button(
                "Run with the new settings", type="primary", on_click=jobs.start_analysis, args=(protocol,)
            )
            st.button("Go back to the last results", on_click=workspace().adopt, args=(earlier,))
        else:
            st.button("Validate the recommended model", type="primary", on_click=validate_with_defaults)
        st.page_link("pages/train.py", label="Choose models and settings", icon=":material/tune:")
