"""A saved model, unchanged, on a second cohort."""

from functools import partial

import streamlit as st

from covdash.analysis.external import external_sentence, validate_external
from covdash.ui import jobs
from covdash.ui.insight import external
from covdash.ui.insight.external_file import second_cohort, second_file
from covdash.ui.model_picker import choose_model
from covdash.ui.results.acting import show_thresholds
from covdash.ui.results.parts import show_levels, show_subgroups
from covdash.ui.widgets import finding, show_checks, show_tabs, synthetic_note
from covdash.ui.workspace import workspace

st.title("External validation")
answer = st.container()
model = choose_model("external", prefer="registry")
draft, source = second_file(model)
cohort = second_cohort(model, draft, source)
if cohort is None:
    st.stop()

digest = workspace().memo("external model", id(model), lambda: (model, model.digest()))[1]
key = digest, cohort.name, cohort.fingerprint, cohort.checks
found = jobs.ensure("external", key, "Judging the model", validate_external, model, cohort, 0)
if found is None:
    st.stop()
with answer:
    synthetic_note(found.analysis.evaluation.synthetic)
    finding(external_sentence(found))
show_checks(check for check in found.analysis.checks if check.status in ("warning", "failed"))

levels = {"Levels": partial(show_levels, found.analysis, model.name)}
views = {
    "Overview": partial(external.show_overview, found),
    "How the cohorts differ": partial(external.show_differences, found),
    **(levels if found.analysis.evaluation.several_levels else {}),
    "Thresholds": partial(show_thresholds, found.analysis, model.name),
    "Subgroups": partial(show_subgroups, found.analysis, model.name),
    "Recalibration": partial(external.show_recalibration, found),
}
show_tabs("external view", views)
