"""How measurements move during a stay, whether their course helps a model, and what its alerts would mean."""

from functools import partial

import streamlit as st

from covdash.trajectory.trends import patient_days_finding
from covdash.ui.trajectory.acting import show_alerts, show_breakdowns
from covdash.ui.trajectory.comparing import show_feature_sets
from covdash.ui.trajectory.course import need_patient_days, show_course, show_measurements
from covdash.ui.widgets import show_tabs, synthetic_note, text

st.title("Trajectories")
cohort = need_patient_days()
synthetic_note(cohort.synthetic)
st.markdown(text(patient_days_finding(cohort)))

views = {
    "Course of the stay": show_course,
    "Feature sets": show_feature_sets,
    "Alerts": show_alerts,
    "By day and group": show_breakdowns,
    "Measurements": show_measurements,
}
show_tabs("trajectories view", {name: partial(show, cohort) for name, show in views.items()})
