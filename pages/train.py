"""Choose model families and validate them."""

import streamlit as st

from covdash.analysis.duration import duration_words, estimated_seconds
from covdash.analysis.run import Protocol
from covdash.modelling.recipe import Recipe
from covdash.ui import jobs
from covdash.ui.train.families import choose_families, family_settings
from covdash.ui.train.fields import Fields
from covdash.ui.train.preparation import choose_preparation
from covdash.ui.train.validation import choose_scores, choose_splits
from covdash.ui.widgets import finding, need_cohort, problems, show_review, synthetic_note, text
from covdash.ui.workspace import workspace

st.title("Run")
cohort, work = need_cohort(), workspace()
last = work.protocol or Protocol(recipes=(Recipe(), Recipe(family="logistic")))
fields = Fields(cohort.fingerprint[:12] + last.digest()[:12])

days = f" over {cohort.rows:,} patient-days" if cohort.timeline else ""
finding(
    f"Predict {cohort.outcome.label} from {len(cohort.variables):,} variables, "
    f"{cohort.review.prediction_time}, in {cohort.patients:,} patients with {cohort.events:,} events{days}."
)
synthetic_note(cohort.synthetic)
show_review(cohort.review)
families = choose_families(fields, last.recipes)
start, status = st.container(), st.container()

with st.expander("Validation and comparison", icon=":material/rule:"):
    splits = choose_splits(fields, cohort, last.splits)
    scores = choose_scores(fields, cohort, last.scores)
    seed = fields.number("Seed", 0, 10**9, last.seed, width=200, help="The same seed gives the same result.")
with st.expander("Missing values, scaling and fewer variables", icon=":material/tune:"):
    shared = choose_preparation(fields, cohort, last.recipes[0] if last.recipes else Recipe())
with st.expander("Settings of each family", icon=":material/settings:"), problems(stop=True):
    settings = family_settings(fields, families, last.recipes)

recipes = tuple(Recipe(family=name, settings=settings[name], **shared) for name in families)
protocol = Protocol(recipes=recipes, splits=splits, scores=scores, seed=seed)

with start, problems():
    if not recipes and not scores:
        st.info("Choose at least one model family, or an existing score to judge.")
    else:
        key = cohort.fingerprint, protocol.digest()
        seconds = work.memo("duration", key, lambda: estimated_seconds(cohort, protocol))
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Run", type="primary", icon=":material/play_arrow:", width=160):
                jobs.start_analysis(protocol)
                st.session_state["awaiting results"] = True
                st.rerun()
            how = protocol.in_words(cohort)
            st.caption(f"Judged by {text(how)}. It should take {duration_words(seconds)}.")

with status:
    if jobs.analysis_outcome():
        if st.session_state.pop("awaiting results", False):
            st.switch_page("pages/results.py")
        same = protocol == work.protocol
        label = "See the results" if same else "See the last results, which used other settings"
        st.page_link("pages/results.py", label=label, icon=":material/arrow_forward:")
