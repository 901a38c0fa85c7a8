"""One click to compare feature sets."""

import streamlit as st

from covdash.analysis import stay_tables
from covdash.analysis.feature_sets import (
    ComparisonSettings,
    FeatureComparison,
    compare_feature_sets,
    comparison_finding,
    recipe_for,
    sensitivity_table,
)
from covdash.charts.trajectories import mean_curve_chart
from covdash.cohort.cohort import Cohort
from covdash.modelling.family import registry
from covdash.trajectory.features import FEATURE_SETS
from covdash.ui import jobs
from covdash.ui.trajectory.course import need_follow_up
from covdash.ui.widgets import finding, show_chart, show_table, table_downloads
from covdash.ui.workspace import workspace

SLOT = "feature sets"
SPECIFICITIES = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)


def _settings() -> ComparisonSettings:
    """Kept with the visitor, so that a reload finds the finished comparison again."""
    kept, families = workspace().kept, registry()
    now: ComparisonSettings = kept.get(SLOT, ComparisonSettings())
    first: ComparisonSettings = st.session_state.setdefault("feature set defaults", now)
    with st.popover("Settings", icon=":material/tune:"):
        sets = st.multiselect(
            "Feature sets",
            FEATURE_SETS,
            first.sets,
            FEATURE_SETS.__getitem__,
            key="compared sets",
            persist_state="session",
        )
        family = st.selectbox(
            "Model",
            families,
            list(families).index(first.recipe.family),
            lambda name: families[name].title,
            key="compared family",
            persist_state="session",
        )
        repeats = st.number_input(
            "Random splits", 2, 200, first.repeats, key="compared repeats", persist_state="session"
        )
    if len(sets) < 2:
        st.info("Choose at least two feature sets.")
        st.stop()
    kept[SLOT] = ComparisonSettings(sets=sets, recipe=recipe_for(family), repeats=repeats)
    return kept[SLOT]


def show_feature_sets(cohort: Cohort) -> None:
    followed, top, controls = need_follow_up(), st.container(), st.container(horizontal=True)
    button = controls.container(width="content")
    with controls:
        settings = _settings()
    key = cohort.fingerprint, settings.digest()
    comparison = jobs.outcome(SLOT, key)
    if comparison is not None:
        with top:
            finding(comparison_finding(comparison))
        _show(comparison)
        return
    top.markdown(
        "Does the course of a measurement say more than its latest value? "
        f"This tries {len(settings.sets)} ways to describe it on the same {settings.repeats} random splits, "
        "each training on 70% of the patients. It can take a few minutes."
    )
    job = (SLOT, key, "Comparing feature sets", compare_feature_sets, followed, settings)
    button.button("Compare feature sets", type="primary", on_click=jobs.start, args=job)


def _show(comparison: FeatureComparison) -> None:
    synthetic, settings = comparison.synthetic, comparison.settings
    titles = {"roc": "Mean ROC curve", "pr": "Mean precision and recall"}
    for place, (curve, title) in zip(st.columns(2, gap="medium"), titles.items(), strict=True):
        with place:
            st.subheader(title)
            show_chart(mean_curve_chart(comparison.curves, curve, synthetic=synthetic), title)
    st.caption(
        f"{registry()[settings.recipe.family].title}, over {settings.repeats} splits by person. "
        "Bands hold the middle half of the splits."
    )
    table_downloads(comparison.curves, "Mean curves", synthetic=synthetic)
    summary = comparison.summary
    show_table(summary, "Feature sets", synthetic=synthetic, shown=stay_tables.printed_summary(summary))

    st.subheader("Paired differences")
    metric = st.segmented_control(
        "Measure", ("auroc", "auprc"), default="auroc", format_func=str.upper, required=True
    )
    shown = stay_tables.printed_tests(comparison.tests, metric)
    show_table(comparison.tests, "Paired differences", synthetic=synthetic, shown=shown, height="content")
    st.caption(
        "The splits share patients, so Wilcoxon's test overstates certainty: trust the interval. "
        "No p-value is adjusted for the number of comparisons."
    )

    st.subheader("Sensitivity at a chosen specificity")
    chosen = st.pills(
        "Specificities",
        SPECIFICITIES,
        selection_mode="multi",
        default=[0.8, 0.9, 0.95],
        format_func="{:.0%}".format,
    )
    if chosen:
        every = workspace().memo(
            "sensitivities",
            comparison,
            lambda: sensitivity_table(
                comparison.predictions, SPECIFICITIES, seed=settings.seed, replicates=settings.replicates
            ),
        )
        table = every[every["target"].isin(chosen)]
        show_table(
            table, "Sensitivities", synthetic=synthetic, shown=stay_tables.printed_sensitivities(table)
        )

    st.subheader("AUROC by length of stay")
    shown = stay_tables.printed_by_length(comparison.by_length)
    show_table(comparison.by_length, "Feature sets by length of stay", synthetic=synthetic, shown=shown)
