"""What drives a validated model's risks, and how steady they are."""

from functools import partial

import streamlit as st

from covdash.analysis.drivers import driver_sentence
from covdash.ui.insight import drivers
from covdash.ui.insight.parts import kept
from covdash.ui.widgets import finding, need_analysis, show_tabs, synthetic_note

st.title("Drivers")
analysis = need_analysis()
synthetic_note(analysis.cohort.synthetic)
names = [name for name in analysis.evaluation.models if name in analysis.models]
if not names:
    st.info("The last run fitted no model, so there is none to explain.", icon=":material/info:")
    st.page_link("pages/train.py", label="Choose a model family", icon=":material/tune:")
    st.stop()

answer = st.container()
name = st.selectbox("Model", names, width=340, **kept("drivers model", names, names[0]))
with answer:
    finding(driver_sentence(analysis.drivers, name))

card = analysis.models[name].card
views = {
    "Importance": (drivers.show_importance, True),
    "Effects": (drivers.show_effects, True),
    "Tree": (drivers.show_tree, bool(card.tree)),
    "Gini importance": (drivers.show_gini, any(card.gini.values())),
    "Odds ratios": (drivers.show_odds, True),
    "Stability": (drivers.show_stability, True),
}
show_tabs("drivers view", {tab: partial(show, analysis, name) for tab, (show, has) in views.items() if has})
