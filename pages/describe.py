"""Who is in the cohort, by outcome."""

import streamlit as st

from covdash.cohort.describe import table_one
from covdash.cohort.describe_people import people_of
from covdash.cohort.describe_words import table_one_sentence
from covdash.ui.insight.describe import show_table_one, show_variables
from covdash.ui.widgets import finding, need_cohort, show_review, synthetic_note
from covdash.ui.workspace import workspace

st.title("Describe")
cohort = need_cohort()
synthetic_note(cohort.synthetic)

with st.spinner("Describing the patients"):
    described, people = workspace().memo(
        "table one", cohort.fingerprint, lambda: (table_one(cohort), people_of(cohort))
    )
finding(table_one_sentence(described))
show_review(cohort.review, needs_confirmation=False)
show_variables(described, people, cohort.fingerprint)
show_table_one(described)
