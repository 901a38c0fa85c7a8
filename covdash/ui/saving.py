"""Keeping a model or an analysis: in the data folder, or as a download."""

from collections.abc import Callable

import streamlit as st

from covdash.analysis.library import ANALYSIS_SUFFIX, LONGEST_NAME, Entry
from covdash.analysis.run import Analysis
from covdash.analysis.saved import PATIENT_ROWS, analysis_bytes
from covdash.modelling.model import RiskModel
from covdash.modelling.model_file import SUFFIX, dumps
from covdash.ui.markup import file_stem, text
from covdash.ui.widgets import problems
from covdash.ui.workspace import workspace


def _suggested(name: str, cohort: str, synthetic: bool) -> str:
    mark = " (synthetic)" if synthetic and "synthetic" not in f"{name} {cohort}".lower() else ""
    return f"{name}, {cohort}".strip(", ")[: LONGEST_NAME - len(mark)] + mark


def _save_as(key: str, suggested: str, existing: list[Entry], save: Callable[[str, bool], None]) -> None:
    """A name and a Save button. Replacing a file takes a tick of its own."""
    name = st.text_input("Name", suggested, max_chars=LONGEST_NAME, key=f"name {key} {suggested}").strip()
    taken = any(entry.shelf == "saved" and entry.name == name for entry in existing)
    saves = st.session_state.setdefault(f"saves {key}", 0)
    replace = taken and st.checkbox(
        "Replace the one saved under this name", key=f"replace {key} {name} {saves}"
    )
    if st.button("Save", type="primary", key=f"save {key}", icon=":material/save:", width="stretch"):
        with problems():
            save(name, replace)
            st.session_state[f"saves {key}"] += 1
            st.success(f"Saved as “{text(name)}”. It is on the Models page.", icon=":material/check:")


def model_download(model: RiskModel, key: str, name: str, **options: object) -> None:
    st.download_button(
        "Download",
        lambda: dumps(model),
        file_stem(name, synthetic=model.synthetic) + SUFFIX,
        "application/json",
        key=f"download {key}",
        on_click="ignore",
        icon=":material/download:",
        **options,  # type: ignore[arg-type]
    )


def save_model_widget(model: RiskModel, key: str = "model") -> None:
    library = workspace().library
    with st.popover("Save model", icon=":material/save:"), problems():
        if not model.savable:
            dumps(model)  # its refusal says why, and what to do
        st.caption("A model file holds the model and its validation, and no patient's row.")
        suggested = _suggested(model.name, model.card.cohort, model.synthetic)
        _save_as(
            key,
            suggested,
            library.models(),
            lambda name, replace: library.save_model(model, name, overwrite=replace),
        )
        model_download(model, f"new {key}", suggested, width="stretch")


def save_analysis_widget(analysis: Analysis) -> None:
    work = workspace()
    library, plan, cohort = work.library, work.plan, analysis.cohort
    with st.popover("Save analysis", icon=":material/inventory_2:"):
        st.caption("The cohort, settings, predictions, results and models, to open again without retraining.")
        st.warning(PATIENT_ROWS, icon=":material/shield_person:")
        suggested = _suggested("", cohort.name, cohort.synthetic)
        _save_as(
            "analysis",
            suggested,
            library.analyses(),
            lambda name, replace: library.save_analysis(
                analysis_bytes(analysis, plan), name, overwrite=replace
            ),
        )
        st.download_button(
            "Download",
            lambda: analysis_bytes(analysis, plan),
            file_stem(suggested) + ANALYSIS_SUFFIX,
            "application/zip",
            key="download analysis",
            on_click="ignore",
            icon=":material/download:",
            width="stretch",
        )
