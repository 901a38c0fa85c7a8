"""Upload a cohort, confirm what its columns mean, and see what it holds."""

import streamlit as st

from covdash.ui.data import columns, files, outcome, predictors, reuse, review, rows, settling
from covdash.ui.data.draft import present_draft
from covdash.ui.data.folds import fold
from covdash.ui.workspace import workspace

st.title("Data")
draft = present_draft()
if draft.source is None:
    if opened := workspace().cohort:
        review.without_its_file(opened)
    files.first_file(draft)
    st.stop()

files.file_bar(draft, draft.source)
with st.container():
    files.read_upload(draft)
    source = settling.as_tables(draft, draft.source)
    proposal = settling.build_draft_proposal(draft, source)
    plan = proposal.plan if proposal else None
    cohort = settling.hand_over(draft, source, proposal) if proposal else None
    if plan and cohort:
        review.headline(plan, cohort)

with st.container():
    if draft.asking is None or draft.asking.setting != "outcome":
        outcome.outcome_row(draft, source, plan)
    if plan and plan.time:
        fold("What to predict, and from which days", columns.days_and_windows, draft, source, plan)
    if proposal and cohort:
        predictors.show_predictors(draft, proposal, cohort)
        predictors.show_confirmation(draft, proposal, cohort.review.confirmed)
        review.show_data_checks(draft, proposal.plan, cohort)

st.subheader("More choices")
with st.container(gap="xsmall"):
    fold("Row filters and cohort flow", rows.row_filters, draft, source, cohort)
    fold("Readmissions and measurements over time", columns.shape_of_rows, draft, source, plan)
    fold("Further tables", files.further_tables, draft, source, plan)
    fold("Types and codes for missing", columns.how_read, draft, source, plan)
    fold("Save or reuse these choices", reuse.save_or_reuse, draft, source, workspace().plan)
