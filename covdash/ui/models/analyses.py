"""Saved analyses: the visitor's own, and one from a file."""

import streamlit as st

from covdash.analysis.library import ANALYSIS_SUFFIX, Entry
from covdash.analysis.saved import PATIENT_ROWS, read_analysis
from covdash.ui.markup import file_stem, text
from covdash.ui.models.actions import confirm_deletion
from covdash.ui.saving import save_analysis_widget
from covdash.ui.widgets import problems
from covdash.ui.workspace import workspace


def saved_analyses() -> None:
    work = workspace()
    entries = work.library.analyses()
    st.write(
        f"Open an analysis to get its cohort, results and models back without retraining. {PATIENT_ROWS}"
    )
    if work.cohort is not None:
        st.caption(f"Opening one replaces {text(work.cohort.name)} and its unsaved results.")
    if work.analysis is not None:
        save_analysis_widget(work.analysis)
    elif not entries:
        st.info("None is saved yet. Once you have results, choose Save analysis.", icon=":material/info:")
    for entry in entries:
        with problems():
            _row(entry)
    file = st.file_uploader(f"Or an analysis file, ending in {ANALYSIS_SUFFIX}", key="analysis file")
    if file is not None and st.button("Open this file", type="primary"):
        with problems():
            _open(file.getvalue())


def _row(entry: Entry) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        details = f"{entry.modified:%d %b %Y, %H:%M} · {max(entry.size / 1e6, 0.1):,.1f} MB"
        st.markdown(f"**{text(entry.name)}**  \n:small[:gray[{details}]]", width="stretch")
        opening = st.button("Open", key=f"open {entry.path}", icon=":material/folder_open:")
        st.download_button(
            "Download",
            entry.content,
            file_stem(entry.name) + ANALYSIS_SUFFIX,
            key=f"download {entry.path}",
            on_click="ignore",
            icon=":material/download:",
        )
        if confirm_deletion(entry):
            st.rerun()
    if opening:
        _open(entry.content())


def _open(content: bytes) -> None:
    with st.spinner("Opening the analysis"):
        saved = read_analysis(content)
    work = workspace()
    work.adopt(saved.analysis)
    work.plan = work.plan or saved.plan
    st.switch_page("pages/results.py")
