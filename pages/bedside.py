"""One patient's risk, why, and what changed."""

import streamlit as st

from covdash.bedside.assessment import Assessment
from covdash.bedside.wording import NOTICE
from covdash.trajectory.days import DAILY_ENTRY_REFUSED
from covdash.ui.bedside.answer import show_answer, show_beside, show_risks
from covdash.ui.bedside.bed import present_bed
from covdash.ui.bedside.depth import chosen_day, day_slider, show_depth, show_why
from covdash.ui.bedside.grid import asset, show_grid
from covdash.ui.bedside.scores import present_forms, show_scores
from covdash.ui.bedside.toolbar import file_notes, patient_bar
from covdash.ui.model_picker import choose_model
from covdash.ui.workspace import workspace


def with_model() -> None:
    with picker:
        model = choose_model("bedside", prefer="stays")
    bed = present_bed(model)
    before, entry = bed.entry, bed.grid.update()
    assessment = Assessment(model, entry.patient)
    day = chosen_day(bed, assessment, entry.last_day_changed(before))
    explained = bool(assessment.days_with_risk) and not entry.doubts

    patient_bar(model, bed, assessment, day)
    top = st.container(key="bedside_top" + "_typed" * (bed.patients is None))
    left, values = top.columns([9, 11], gap="medium")
    answer = left.container(key="bedside_answer", gap="xsmall")
    why = st.container(key="bedside_why", gap="xsmall")
    # After the patient's name, what an edit is waiting for goes to the browser first.
    with answer:
        show_answer(bed, assessment, day)
    if explained:
        with why:
            show_why(assessment, day)
        with answer:
            show_risks(assessment, day)
    elif workspace().cohort is not None and not (entry.typed or bed.patients):
        answer.page_link(
            "pages/ward.py", label="Or pick a patient of the loaded cohort", icon=":material/groups:"
        )
    with values, st.container(gap="xsmall"):
        show_grid(bed.grid)
        if entry.locked:
            st.caption(DAILY_ENTRY_REFUSED)
        elif not (entry.typed or bed.patients):
            days = "A day is a full 24 hours, counted from admission. " * bool(model.timeline)
            st.caption(f"{days}Leave blank what is not known. You can paste cells from a spreadsheet.")
        day_slider(bed, assessment)
        file_notes(bed)
    bed.forms = present_forms(bed.all_forms, entry, day)
    if not entry.doubts:
        with why:
            show_beside(bed, assessment)
    show_depth(bed, assessment, day)


def without_model() -> None:
    if st.button("New patient", icon=":material/person_add:"):
        st.session_state["score forms"] = {}
    show_scores(present_forms(st.session_state.setdefault("score forms", {})))


st.html(f"<style>{asset('page.css')}</style>")
with st.container(key="bedside_page"):
    heading, picker = st.container(key="bedside_head").columns(
        [9, 11], gap="medium", vertical_alignment="bottom"
    )
    with (
        heading,
        st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"),
    ):
        st.title("Bedside", width="content")
        scores_only = st.toggle("NEWS2 and 4C only", key="scores only", persist_state="session")
    if scores_only:
        without_model()
    else:
        with_model()
    st.caption(NOTICE)
