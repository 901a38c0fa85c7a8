"""Opening new patients' files, for the bedside and the ward list alike."""

import streamlit as st

from covdash.bedside.opening import blank_sheet, open_patients
from covdash.bedside.patients import Patients
from covdash.cohort.reading import EXTENSIONS
from covdash.errors import AmbiguousInput
from covdash.modelling.model import RiskModel
from covdash.report.sheets import csv_bytes
from covdash.ui.widgets import problems, text

ANSWERABLE = ("sheet", "date_order", "decimal", "time_zone")


def newly_opened(model: RiskModel, key: str) -> Patients | None:
    """The patients of the files in this uploader, once: on the run in which they are first read."""
    label = (
        "Measurements, with their table of stays if there is one"
        if model.timeline
        else "One row for each patient"
    )
    files = st.file_uploader(
        f"{label}; or a FHIR R4 Bundle", [*EXTENSIONS, "json"], accept_multiple_files=True, key=f"files {key}"
    )
    if not files:
        st.download_button(
            "A blank sheet with this model's columns",
            lambda: csv_bytes(blank_sheet(model), synthetic=False),
            "blank-patients.csv",
            key=f"blank {key}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    upload = " ".join(file.file_id for file in files)
    if not files or st.session_state.get(f"read {key}") == upload:
        return None
    answers: dict[str, str] = {}
    with problems():
        while True:
            try:
                patients = open_patients(
                    model, [(file.name, file.getvalue()) for file in files], None, **answers
                )
            except AmbiguousInput as question:
                if question.setting not in ANSWERABLE or question.setting in answers:
                    raise
                words = {choice: text(said) for choice, said in question.choices.items()}
                answer = st.radio(
                    text(question), words, None, words.__getitem__, key=f"{question.setting} {upload}"
                )
                if answer is None:
                    return None
                answers[question.setting] = answer
            else:
                st.session_state[f"read {key}"] = upload
                return patients
    return None
