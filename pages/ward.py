"""Many patients, ranked by risk."""

from functools import partial

import streamlit as st

from covdash.bedside.trust import build_model_checks
from covdash.bedside.ward import ward_sentence
from covdash.bedside.wording import NOTICE
from covdash.ui.bedside.ward import choose_ward, show_ward
from covdash.ui.model_picker import choose_model
from covdash.ui.widgets import finding, show_checks, synthetic_note, text
from covdash.ui.workspace import workspace

heading, picker = st.columns([9, 11], gap="medium", vertical_alignment="bottom")
heading.title("Ward list")
with picker:
    model = choose_model("bedside", prefer="stays")
ward = choose_ward(model)
if ward is None:
    st.stop()

answer = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    search = st.text_input("Search by id", type="search", width=260).strip()
    day = None
    if model.timeline:
        days = range(1, int(ward.days["hour"].max() // 24) + 1)
        day = st.selectbox("Day of stay", days, None, placeholder="Each patient's latest", width=220)
ranked = workspace().memo("ward ranked", (ward, day), partial(ward.ranked, day))
with answer:
    finding(ward_sentence(ward, ranked))
    synthetic_note(ward.patients.synthetic)
    if ward.synthetic and not ward.patients.synthetic:
        st.warning("This model learned from synthetic data. Its risks say nothing about real patients.")
    model_checks = build_model_checks(model)
    show_checks(model_checks)

found = ranked[ranked["id"].str.contains(search, case=False, regex=False)] if search else ranked
if found.empty:
    st.info(f"No patient's id contains “{text(search)}”.")
else:
    show_ward(ward, found, f"{id(ward)} {day} {search}")
if value_checks := [check for check in ward.checks if check not in model_checks]:
    with st.expander(f"Notes on the values ({len(value_checks)})"):
        show_checks(value_checks)
st.caption(NOTICE)
