from functools import partial

import streamlit as st

from covdash.evaluation.findings import headline
from covdash.ui.results.acting import show_thresholds
from covdash.ui.results.details import show_comparisons, show_details
from covdash.ui.results.overview import choose_and_keep, show_leaderboard, show_overview
from covdash.ui.results.parts import show_levels, show_splits, show_subgroups
from covdash.ui.widgets import finding, need_analysis, show_review, show_tabs, synthetic_note

st.title("Results")
analysis = need_analysis()
evaluation = analysis.evaluation
synthetic_note(evaluation.synthetic)

finding(headline(evaluation))
show_review(analysis.cohort.review, needs_confirmation=bool(analysis.protocol.recipes))
show_leaderboard(analysis)
model = choose_and_keep(analysis)

views = {
    "Overview": (show_overview, True),
    "Levels": (show_levels, evaluation.several_levels),
    "Thresholds": (show_thresholds, True),
    "Subgroups": (show_subgroups, True),
    "Comparisons": (show_comparisons, len(evaluation.models) > 1),
    "Splits": (show_splits, evaluation.splits["split"].nunique() > 1),
    "Details": (show_details, True),
}
show_tabs(
    "results view",
    {name: partial(show, analysis, model) for name, (show, applies) in views.items() if applies},
)
