"""Whether fewer variables would do as well."""

from functools import partial

import streamlit as st

from covdash.ui.insight import variables
from covdash.ui.widgets import need_cohort, show_tabs, synthetic_note

st.title("Variables")
cohort = need_cohort()
synthetic_note(cohort.synthetic)

protocol = variables.choose_protocol(cohort)
views = {
    "How few are enough": variables.show_sizes,
    "Named sets": variables.show_sets,
    "Missing values": variables.show_sweep,
}
show_tabs("variables view", {name: partial(show, cohort, protocol) for name, show in views.items()})
