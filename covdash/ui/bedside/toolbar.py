"""The line that says who the patient is, and changes them."""

import streamlit as st

from covdash.bedside.assessment import Assessment
from covdash.modelling.model import RiskModel
from covdash.ui.bedside.bed import Bed, admit, admit_example, examples, model_key
from covdash.ui.bedside.files import newly_opened
from covdash.ui.bedside.grid import page_width
from covdash.ui.markup import file_stem
from covdash.ui.widgets import show_checks, text

LISTED = 3000
UNIT_DOUBTS = {"unit-questioned", "unit-in-doubt", "fhir-unit"}
SET_ASIDE = {"implausible-values", "unreadable-cells", "fhir-implausible", "fhir-no-admission"}


def patient_bar(model: RiskModel, bed: Bed, assessment: Assessment, day: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        mark = "Synthetic data" if assessment.patient.synthetic else "Synthetic model: not for real patients"
        badge = f" &nbsp;:orange-badge[:material/science: {mark}]" if assessment.synthetic else ""
        st.markdown(f"#### {text(bed.title)}{badge}", width="stretch" if page_width() > 760 else page_width())
        if bed.patients is not None and len(bed.patients) > 1 and not bed.example:
            _patient_choice(model, bed)
        st.button("New patient", icon=":material/person_add:", on_click=admit, args=(model,))
        with st.popover("Open patients", icon=":material/upload_file:", key=f"open {bed.token}"):
            if (patients := newly_opened(model, f"bedside {bed.token} {hash(model_key(model))}")) is not None:
                admit(model, patients)
                st.rerun()
            if not bed.example and examples(model) is not None:
                st.button("Show the example patient", type="tertiary", on_click=admit_example, args=(model,))
        _print_button(bed, assessment, day)
    if bed.note:
        st.info(text(bed.note), icon=":material/info:")


def _patient_choice(model: RiskModel, bed: Bed) -> None:
    assert bed.patients is not None
    patients, key = bed.patients, f"patient {bed.token}"
    first = max(0, min(bed.position - LISTED // 2, len(patients) - LISTED))
    ids = patients.ids.iloc[first : first + LISTED].astype("str").tolist()
    # Streamlit tells options apart by their words, and a file may repeat an identifier.
    repeated = len(set(ids)) < len(ids)
    st.selectbox(
        "Patient",
        range(first, first + len(ids)),
        bed.position - first,
        lambda at: ids[at - first] + f" (row {at + 1:,})" * repeated,
        key=key,
        on_change=lambda: admit(model, patients, st.session_state[key]),
        label_visibility="collapsed",
        width=170,
    )


def _print_button(bed: Bed, assessment: Assessment, day: int) -> None:
    units = bed.entry.units

    def summary() -> bytes:
        from covdash.report.patient_summary import patient_summary

        return patient_summary(assessment, day, title=bed.title, units=units, forms=bed.form_entries)

    st.download_button(
        "Print",
        summary,
        f"{file_stem('bedside summary', synthetic=assessment.synthetic)}.html",
        "text/html",
        key=f"print {bed.token}",
        help="A one-page summary to open and print",
        icon=":material/print:",
        on_click="ignore",
        disabled=bool(bed.entry.doubts or assessment.withheld(day)),
    )


def file_notes(bed: Bed) -> None:
    if bed.patients is None or bed.example or not (checks := bed.patients.checks):
        return
    warnings = {check.code for check in checks if check.status in ("warning", "failed")}
    # A doubt about units touches every patient of a file. A value set aside may be someone else's.
    pressing = bool(warnings & UNIT_DOUBTS or (warnings & SET_ASIDE and len(bed.patients) == 1))
    with st.expander(
        f"Notes on the file ({len(checks)})", pressing, icon=":material/warning:" if warnings else None
    ):
        show_checks(checks)
