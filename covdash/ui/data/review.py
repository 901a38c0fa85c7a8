"""What the cohort holds, and what the defaults did to its rows and values."""

import streamlit as st

from covdash.cohort.cohort import Cohort
from covdash.cohort.overview import cohort_sentence, level_table
from covdash.cohort.plan import Plan
from covdash.cohort.value_checks import CLEANING_CODES
from covdash.cohort.words import listed
from covdash.ui.data.draft import Draft
from covdash.ui.widgets import finding, show_checks, synthetic_note, text
from covdash.ui.workspace import workspace

_STATED_CODES = ("recent-unknown-outcomes", *CLEANING_CODES)


def without_its_file(cohort: Cohort) -> None:
    synthetic_note(cohort.synthetic)
    finding(cohort_sentence(cohort))
    st.info(
        f"This cohort came with a saved analysis. To change its columns, upload {text(cohort.name)} again."
    )
    if not cohort.review.confirmed:
        names = cohort.predictor_names
        st.markdown(f"Its predictors are {text(listed(names, most=len(names)))}.")
        if st.button(text(f"Confirm that each is known {cohort.review.prediction_time}"), type="primary"):
            workspace().cohort = cohort.replace_review(cohort.review.model_copy(update={"confirmed": True}))
            st.switch_page("pages/results.py")


def headline(plan: Plan, cohort: Cohort) -> None:
    synthetic_note(cohort.synthetic)
    finding(cohort_sentence(cohort))
    missing = workspace().memo(
        "missing share",
        cohort.fingerprint,
        lambda: 1 - cohort.frame.count().sum() / max(cohort.frame.size, 1),
    )
    events = "Deaths" if cohort.outcome.label.startswith("death") else text(cohort.outcome.levels[-1])
    figures = {"Patients": f"{cohort.patients:,}"}
    if cohort.rows != cohort.patients:
        figures["Patient-days" if cohort.timeline else "Rows"] = f"{cohort.rows:,}"
    figures[events] = f"{cohort.events:,}"
    if not cohort.timeline:
        figures["Predictors"] = f"{len(cohort.variables):,}"
        figures["Values missing"] = f"{missing:.1%}"
    else:
        figures["Measured over time"] = f"{len(cohort.timeline.measures):,}"
    figures["Columns left out"] = f"{len(plan.having('left_out')):,}"
    for column, (label, value) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(label, value, border=True)
    if len(cohort.outcome.levels) > 2:
        rows = level_table(cohort).itertuples()
        st.caption(text(" · ".join(f"{row.Level}: {row.Rows:,} ({row.Share:.0%})" for row in rows)))


def show_data_checks(draft: Draft, plan: Plan, cohort: Cohort) -> None:
    """The defaults that change rows or values are stated in full. Other passed checks are folded away."""
    stated_checks = [check for check in cohort.checks if check.code in _STATED_CODES]
    for check in stated_checks:
        is_dated = check.code == "recent-unknown-outcomes"
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            icon = ":orange[:material/warning:]" if check.status == "warning" else ":blue[:material/info:]"
            st.markdown(f"{icon} {text(check.message)}", width="stretch")
            if is_dated:
                label = "Apply the cut-off" if plan.keep_recent else "Keep them anyway"
                st.button(label, on_click=draft.change, kwargs={"keep_recent": not plan.keep_recent})
    show_checks(check for check in cohort.checks if check not in stated_checks)
