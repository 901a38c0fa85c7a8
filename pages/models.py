"""Every model that this visitor can use, with its card, and their saved analyses."""

import streamlit as st

from covdash.ui.model_picker import choose_offer
from covdash.ui.models.actions import model_actions
from covdash.ui.models.analyses import saved_analyses
from covdash.ui.models.batch import score_a_file
from covdash.ui.models.cards import compare, show_card
from covdash.ui.widgets import problems, synthetic_note

PICKER = "library"

st.title("Models")
models, analyses = st.tabs(["Models", "Saved analyses"], key="shelf", on_change="rerun")
if analyses.open:
    with analyses:
        saved_analyses()
    st.stop()

with models, problems():
    offer, model = choose_offer(PICKER, "Model"), None
    with problems():
        model = offer.open()
    with st.container(horizontal=True):
        views = ["Card", "Compare", "Score a file"]
        view = st.segmented_control(
            "View", views, default="Card", required=True, label_visibility="collapsed", key="model view"
        )
        model_actions(model, offer.entry, PICKER)
    if model is None:
        st.stop()
    synthetic_note(model.synthetic)
    if view == "Card":
        show_card(model)
    elif view == "Compare":
        compare(offer.label)
    else:
        score_a_file(model)
