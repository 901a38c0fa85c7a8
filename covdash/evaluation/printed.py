"""Result tables as text, for a page or a report. The tables of numbers are what is downloaded."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from covdash.cohort.describe_words import NONE, p_text, share_text
from covdash.evaluation.by_split import split_summary
from covdash.evaluation.findings import at_threshold
from covdash.evaluation.metrics import NEEDS_LEVELS, POINTS_REASON
from covdash.evaluation.tables import Evaluation, of
from covdash.evaluation.thresholds import MEASURES
from covdash.evaluation.words import (
    METHODS,
    NAMES,
    figure,
    metric_name,
    share_with_interval,
    threshold_text,
    with_interval,
)

LEADING = ("auroc", "auprc", "brier", "calibration_slope", "observed_expected")


def _cell(row: Any) -> str:
    if np.isnan(row.estimate) and row.reason in (POINTS_REASON, NEEDS_LEVELS):
        return NONE
    too_few = np.isnan(row.estimate) and row.reason.startswith("Too few")
    return row.reason.rstrip(".").lower() if too_few else with_interval(row)


def _wide(
    table: pd.DataFrame, by: str, title: str, names: dict[str, str], *, counts: bool = True
) -> pd.DataFrame:
    """A line for each run of `by` in a metric table, and a column for each metric in `names`."""
    lines: list[dict[str, str]] = []
    rows = bool((table["rows"] != table["patients"]).any())
    for row in table[table["metric"].isin(names)].itertuples():
        if not lines or lines[-1][title] != getattr(row, by) or lines[-1][names[row.metric]] != "":
            lines.append({title: getattr(row, by)} | dict.fromkeys(names.values(), ""))
            if counts:
                lines[-1] |= {
                    "Patients": f"{row.patients:,}",
                    **({"Rows": f"{row.rows:,}"} if rows else {}),
                    "Events": f"{row.events:,}",
                }
        lines[-1][names[row.metric]] = _cell(row)
    return pd.DataFrame(lines)


def _names(evaluation: Evaluation, metrics: Sequence[str]) -> dict[str, str]:
    return {metric: metric_name(metric, evaluation) for metric in metrics}


def leaderboard(evaluation: Evaluation) -> pd.DataFrame:
    """Counts are shown only where models differ in them."""
    metrics = (
        ("auroc", "auprc", "auroc_worst", "macro_f1", "calibration_slope")
        if evaluation.several_levels
        else LEADING
    )
    differ = evaluation.metrics["rows"].nunique() > 1
    return _wide(evaluation.metrics, "model", "Model", _names(evaluation, metrics), counts=differ)


def all_measures(evaluation: Evaluation, model: str, among: Collection[str] = tuple(NAMES)) -> pd.DataFrame:
    rows = [row for row in of(evaluation.metrics, model).itertuples() if row.metric in among]
    lines = [(metric_name(row.metric, evaluation), _cell(row), row.reason) for row in rows]
    table = pd.DataFrame(lines, columns=["Measure", "Estimate (95% interval)", "Note"])
    return table if table["Note"].any() else table.drop(columns="Note")


def levels(evaluation: Evaluation, model: str) -> pd.DataFrame:
    table = of(evaluation.levels, model)
    wide = _wide(table, "level", "Level", {name: NAMES[name] for name in table["metric"]})
    return wide.drop(columns=["Patients", "Rows"], errors="ignore").rename(
        columns={"Events": "At this level"}
    )


def subgroups(table: pd.DataFrame) -> pd.DataFrame:
    wide = _wide(table, "group", "Group", {name: NAMES[name] for name in table["metric"]})
    expected = table.loc[table["metric"] == table["metric"].iloc[0], "expected"]
    return wide if expected.isna().all() else wide.assign(Expected=[f"{count:,.1f}" for count in expected])


def splits(evaluation: Evaluation, model: str) -> pd.DataFrame:
    return _wide(of(evaluation.splits, model), "label", "Split", _names(evaluation, LEADING))


def split_spread(evaluation: Evaluation, metric: str) -> pd.DataFrame:
    summary = split_summary(evaluation.splits[evaluation.splits["metric"] == metric])
    lines = [
        (
            row.model,
            f"{row.estimable} of {row.splits}",
            *(figure(value, metric) for value in (row.mean, row.sd, row.lowest, row.median, row.highest)),
        )
        for row in summary.itertuples()
    ]
    return pd.DataFrame(lines, columns=["Model", "Splits", "Mean", "SD", "Lowest", "Median", "Highest"])


def comparisons(evaluation: Evaluation, table: pd.DataFrame) -> pd.DataFrame:
    lines = [
        (
            row.other,
            metric_name(row.metric, evaluation),
            with_interval(row, more=1),
            p_text(row.p_value),
            METHODS[row.method],
            f"{row.patients:,}",
        )
        for row in table.itertuples()
    ]
    return pd.DataFrame(
        lines, columns=["Against", "Measure", "Difference (95% interval)", "p", "Method", "Shared patients"]
    )


def threshold_measures(evaluation: Evaluation, model: str, threshold: float) -> pd.DataFrame:
    line = at_threshold(evaluation, model, threshold)
    lines = [
        (
            NAMES[name],
            share_with_interval(*(getattr(line, name + suffix) for suffix in ("", "_low", "_high"))),
        )
        for name in MEASURES
    ]
    return pd.DataFrame(lines, columns=["Measure", "Estimate (95% interval)"])


def operating_points(evaluation: Evaluation, model: str) -> pd.DataFrame:
    lines = [
        (
            f"{row.target:.0%}",
            threshold_text(row.threshold, points=model in evaluation.points),
            share_text(row.specificity),
            share_with_interval(row.sensitivity, row.low, row.high),
        )
        for row in of(evaluation.operating, model).itertuples()
    ]
    return pd.DataFrame(
        lines, columns=["Specificity of at least", "Threshold", "Specificity", "Sensitivity (95% interval)"]
    )


def risk_bands(evaluation: Evaluation, model: str) -> pd.DataFrame:
    bands = of(evaluation.bands, model)
    lines = [
        (
            f"{row.low:.0%} or more" if row.high == 1 else f"{row.low:.0%} to under {row.high:.0%}",
            *(f"{count:,}" for count in (row.patients, row.rows, row.events)),
            share_text(row.events / row.rows) if row.rows else NONE,
        )
        for row in bands.itertuples()
    ]
    table = pd.DataFrame(lines, columns=["Predicted risk", "Patients", "Rows", "Events", "Observed"])
    return table.drop(columns="Rows") if bands["rows"].equals(bands["patients"]) else table


def riley_criteria(criteria: pd.DataFrame) -> pd.DataFrame:
    lines = [(row.criterion, f"{row.needed:,}", "Yes" if row.met else "No") for row in criteria.itertuples()]
    return pd.DataFrame(lines, columns=["Criterion", "Needed", "Met"])
