"""The results for a meeting: a presentation, and the files to take away."""

import streamlit as st

from covdash.ui.present.choices import choose_story
from covdash.ui.present.deck import show_deck
from covdash.ui.present.files import show_files
from covdash.ui.widgets import need_analysis, synthetic_note

st.title("Present")
analysis = need_analysis()
synthetic_note(analysis.cohort.synthetic)

files, screen, choices = st.container(), st.container(), st.container()
with choices:
    story, steps = choose_story(analysis)
with files:
    show_files(story, steps)
with screen:
    show_deck(story, steps)
