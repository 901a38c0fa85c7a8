"""Run one of the five studies' protocols, and see the results beside the published ones."""

import streamlit as st

from covdash.analysis.duration import duration_words, estimated_seconds
from covdash.studies.presets import studies
from covdash.studies.running import protocols, run_study
from covdash.ui import jobs
from covdash.ui.studies.real_data import offer_tongji
from covdash.ui.studies.replication import choose_cohort, choose_effort, show_replication
from covdash.ui.widgets import text
from covdash.ui.workspace import workspace

st.title("Studies")
titles = {name: study.title for name, study in studies().items()}
name = st.pills(
    "The five studies that covdash implements", list(titles), default="toronto", required=True,
    format_func=titles.__getitem__, key="study", persist_state="session",
)  # fmt: skip
study = studies()[name]
st.caption(f"“{text(study.paper)}”. It had {text(study.data)}.")

loaded, effort = choose_cohort(study), choose_effort()
cohort = loaded.cohort
key = name, cohort.fingerprint, effort.digest()
slot = "study " + " ".join(key)
if replication := jobs.outcome(slot, key):
    show_replication(replication)
elif not jobs.running(slot):
    seconds = workspace().memo(
        "study duration",
        key,
        lambda: sum(
            estimated_seconds(cohort, protocol) for protocol in protocols(study, cohort, effort)[0].values()
        ),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        run = (slot, key, study.title, run_study, name, loaded, effort)
        st.button(
            "Run this study", type="primary", icon=":material/play_arrow:", on_click=jobs.start, args=run
        )
        kind = "the synthetic sample" if cohort.synthetic else "your cohort"
        st.caption(f"On {kind}, {text(cohort.name)}. It should take {duration_words(seconds)}.")

st.divider()
offer_tongji()
