"""Results part by part: by level of the outcome, by subgroup and by split."""

import streamlit as st

from covdash.analysis.run import Analysis
from covdash.charts.discrimination import confusion_chart, pr_chart, roc_chart
from covdash.charts.estimates import horizon_chart, interval_chart, spread_chart
from covdash.evaluation import findings, printed
from covdash.evaluation.by_split import split_summary
from covdash.evaluation.levels import AVERAGES, MACRO
from covdash.evaluation.subgroups import subgroup_columns, subgroup_finding, subgroup_table
from covdash.evaluation.tables import of
from covdash.evaluation.words import event_name, metric_name
from covdash.ui.widgets import finding, show_chart, show_table, table_downloads, text
from covdash.ui.workspace import workspace

BY_SPLIT = (*printed.LEADING, "calibration_intercept", "calibration_joint_intercept")
MOST_ROWS = 40


def show_levels(analysis: Analysis, model: str) -> None:
    evaluation, synthetic = analysis.evaluation, analysis.evaluation.synthetic
    finding(findings.levels_finding(evaluation, model))
    curves = of(evaluation.level_curves, model)
    if curves.empty:
        return
    for column, name, chart in zip(
        st.columns(2, gap="medium"), ("ROC curve", "Precision and recall"), (roc_chart, pr_chart), strict=True
    ):
        with column:
            st.subheader(f"{name}, by level")
            show_chart(
                chart(
                    curves,
                    synthetic=synthetic,
                    by="level",
                    chosen=MACRO if MACRO in set(curves["level"]) else None,
                ),
                f"{name} by level",
            )
    table_downloads(evaluation.level_curves, "Curves by level", synthetic=synthetic)
    show_table(
        evaluation.levels, "Results by level", synthetic=synthetic, shown=printed.levels(evaluation, model)
    )
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Confusion matrix")
        show_chart(confusion_chart(evaluation.confusion, model, synthetic=synthetic), "Confusion matrix")
        table_downloads(evaluation.confusion, "Confusion matrix", synthetic=synthetic)
    with right:
        st.subheader("Averages over levels")
        shown = printed.all_measures(evaluation, model, AVERAGES)
        show_table(
            evaluation.metrics[evaluation.metrics["metric"].isin(AVERAGES)],
            "Averages over levels",
            synthetic=synthetic,
            shown=shown,
        )


def show_subgroups(analysis: Analysis, model: str) -> None:
    cohort, synthetic = analysis.cohort, analysis.evaluation.synthetic
    labels = subgroup_columns(cohort)
    first = next(
        (one.name for one in cohort.variables if one.kind == "categorical"), next(iter(labels), None)
    )
    column = st.selectbox(
        "Group patients by",
        labels,
        index=None if first is None else list(labels).index(first),
        format_func=labels.__getitem__,
        key=f"results subgroups {hash(tuple(labels))}",
        persist_state="session",
        width=340,
    )
    if column is None:
        return
    with st.spinner("Judging each group"):
        table = workspace().recalled(
            analysis.evaluation,
            ("subgroups", column, model),
            lambda: subgroup_table(
                analysis.predictions, cohort, column, analysis.protocol.seed, models=[model]
            ),
        )
    finding(subgroup_finding(table, model))
    overall = table["estimate"].dropna().get(0)
    for place, metric, reference in zip(
        st.columns(2, gap="medium"), ("auroc", "observed_expected"), (overall, 1), strict=True
    ):
        if table.loc[table["metric"] == metric, "estimate"].notna().any():
            with place:
                show_chart(
                    interval_chart(table, metric, synthetic=synthetic, by="group", reference=reference),
                    f"Subgroups, {metric}",
                )
    show_table(table, "Subgroups", synthetic=synthetic, shown=printed.subgroups(table), height="content")
    st.caption(
        f"For the risk of {text(event_name(analysis.evaluation))}. "
        "AUROC falls within groups of a strong predictor, such as age, even for a good model. "
        "Among many groups, some will stand out by chance."
    )


def show_splits(analysis: Analysis, model: str) -> None:
    evaluation, synthetic = analysis.evaluation, analysis.evaluation.synthetic
    splits, order = evaluation.splits, evaluation.models
    finding(findings.splits_finding(evaluation, model))
    metric = st.selectbox(
        "Measure", BY_SPLIT, format_func=lambda name: metric_name(name, evaluation), width=340
    )
    title = metric_name(metric, evaluation)
    if evaluation.scheme == "forecast":
        chart = horizon_chart(splits, metric, synthetic=synthetic, title=title, chosen=model, order=order)
    elif evaluation.scheme == "site" and splits["split"].nunique() <= MOST_ROWS:
        chart = interval_chart(of(splits, model), metric, synthetic=synthetic, by="label", title=title)
    else:
        chart = spread_chart(splits, metric, synthetic=synthetic, title=title, order=order)
    show_chart(chart, "Results by split")
    show_table(
        split_summary(splits),
        "Spread over splits",
        synthetic=synthetic,
        shown=printed.split_spread(evaluation, metric),
    )
    st.caption(
        "Splits share training patients, so their spread is no interval for the "
        "result: the leaderboard has that."
    )
    st.subheader(text(f"{model}, split by split"))
    show_table(splits, "Results by split", synthetic=synthetic, shown=printed.splits(evaluation, model))
