"""What the presenter chooses: the steps, the model, the subgroups and a patient."""

from dataclasses import replace

import streamlit as st

from covdash.analysis.cluster_study import ClusterStudy, study_clusters
from covdash.analysis.run import Analysis
from covdash.bedside.assessment import Assessment
from covdash.clusters.settings import ClusterSettings
from covdash.errors import InputError
from covdash.evaluation.subgroups import subgroup_columns
from covdash.report.exhibits import STEPS, USUAL_STEPS
from covdash.report.patient import Example, bedside_example, cohort_example
from covdash.report.story import Story
from covdash.ui import jobs
from covdash.ui.bedside.bed import model_key
from covdash.ui.widgets import problems
from covdash.ui.workspace import workspace


def choose_story(analysis: Analysis) -> tuple[Story, list[str]]:
    """As it is shown on the screen, where nothing is hidden that the other pages show."""
    cohort, models, work = analysis.cohort, analysis.evaluation.models, workspace()
    steps = st.multiselect(
        "Steps, in the order that you choose them",
        list(STEPS),
        [step for step in USUAL_STEPS if step != "patient"],
        format_func=lambda step: "A patient" if step == "patient" else step.capitalize(),
        key="present steps",
        persist_state="session",
    )
    left, middle, right = st.columns(3)
    model = left.selectbox("About", models, key=f"present model {models}", persist_state="session")
    story = Story(analysis, model, smallest=1, source=work.source, plan=work.plan)
    title = middle.text_input(
        "Title", placeholder=story.heading, key=f"present title {cohort.fingerprint}", persist_state="session"
    )
    labels = subgroup_columns(cohort)
    subgroups = right.multiselect(
        "Subgroups in the report",
        list(labels),
        [name for name in story.grouped_by if name in labels],
        format_func=labels.__getitem__,
        key=f"present subgroups {cohort.fingerprint}",
        persist_state="session",
    )
    patient = None
    if "patient" in steps:
        with problems():
            patient = _patient(analysis, model)
    clusters = _clusters(analysis) if "clusters" in steps else None
    return replace(
        story, title=title.strip(), subgroups=tuple(subgroups), clusters=clusters, patient=patient
    ), steps


def _clusters(analysis: Analysis) -> ClusterStudy | None:
    """Those of the Clusters page, if it has been used for this cohort."""
    cohort, job = analysis.cohort, workspace().jobs.get("clusters")
    if job and isinstance(job.key, tuple) and job.key[0] == cohort.fingerprint:
        return jobs.outcome("clusters", job.key)
    settings = ClusterSettings()
    key = cohort.fingerprint, settings.digest()
    return jobs.ensure("clusters", key, "Finding clusters", study_clusters, cohort, settings)


def _patient(analysis: Analysis, name: str) -> Example | None:
    model, bed = analysis.models.get(name), st.session_state.get("bed")
    st.caption("A patient's values are shown, without their identifier, and go into the files as well.")
    at_bedside = model is not None and bed is not None and bed.model == model_key(model)
    if (
        model
        and bed
        and at_bedside
        and st.toggle("The patient now on the Bedside page", key=f"present {bed.token}")
    ):
        if bed.entry.doubts:
            raise InputError("A value on the Bedside page is in doubt. Correct it there first.")
        return bedside_example(Assessment(model, bed.entry.patient))
    identifier = st.text_input(
        "Patient or stay",
        placeholder="Their identifier, or their line in the file",
        key=f"present patient {analysis.cohort.fingerprint}",
        persist_state="session",
        width=340,
    )
    return cohort_example(analysis, name, identifier) if identifier.strip() else None
