"""Curves, risk bands, subgroups and clusters, in the form in which they may leave the dashboard.

A full ROC curve steps once for each death, and two tables cut at different risks can be subtracted from each
other. So each model has one set of cuts, with enough patients between them, for all its curves and tables.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.analysis.cluster_risks import observed_risks
from covdash.analysis.cluster_study import ClusterStudy
from covdash.analysis.run import Analysis
from covdash.clusters.subjects import subjects_of
from covdash.cohort.cohort import Cohort
from covdash.evaluation.held_out import held_out
from covdash.evaluation.tables import COLUMNS, Evaluation, of, stacked
from covdash.report.pooling import HIDDEN, cross, pool_neighbours, small

CURVE_POINTS = 60
COUNTLESS = ("metrics", "splits", "comparisons", "levels", "notes")
"""The tables that stay as they are, and are printed without their columns of counts."""


def hidden_counts(analysis: Analysis, smallest: int) -> dict[str, set[int]]:
    """For each model judged on few patients, or on all but a few, the counts that would show it."""
    cohort, evaluation = analysis.cohort, analysis.evaluation
    whole = np.array([cohort.patients, cohort.events, cohort.rows - cohort.events])
    rows = {model: evaluation.metric(model, "auroc") for model in evaluation.models}
    counts = {model: np.array([r.patients, r.events, r.rows - r.events]) for model, r in rows.items()}
    # Who a random split happened never to hold out says nothing about them.
    by_chance = {recipe.title for recipe in analysis.protocol.recipes if evaluation.scheme == "repeated"}
    hidden, shown = {}, [whole]
    for model in sorted(counts, key=lambda model: -rows[model].rows):
        gaps = [] if model in by_chance else [counts[model] - other for other in shown]
        if small([counts[model], *gaps], smallest).any():
            row = rows[model]
            hidden[model] = {*map(int, (*counts[model], row.rows, row.event_patients))}
        else:
            shown.append(counts[model])
    return hidden


def safe_evaluation(analysis: Analysis, smallest: int) -> Evaluation:
    """The same estimates, with curves through fewer points and risks in fewer bands."""
    evaluation, hidden = analysis.evaluation, hidden_counts(analysis, smallest)
    if smallest <= 1:
        return evaluation
    parts = {
        model: _curves(analysis, model, smallest)
        for model in evaluation.models
        if model not in hidden and len(of(evaluation.roc, model))
    }
    tables = {
        name: stacked(name, {model: part[name] for model, part in parts.items() if name in part})
        for name in COLUMNS
        if name not in COUNTLESS
    }
    return replace(evaluation, **tables)


def _curves(analysis: Analysis, model: str, smallest: int) -> dict[str, pd.DataFrame]:
    evaluation = analysis.evaluation
    lines, counts = of(evaluation.thresholds, model), evaluation.metric(model, "auroc")
    cuts = lines["threshold"].to_numpy(float)
    above = np.vstack([[counts.events, counts.rows - counts.events], lines[["true_alarms", "false_alarms"]]])
    cells = -np.diff(above.astype(float), axis=0, append=0)  # below the first cut, then from each to the next
    tables: dict[str, pd.DataFrame] = {}
    starts = np.array([0])
    if model not in evaluation.points:
        tables, starts = _bands(analysis, model, cuts, cells, smallest)
    runs = zip(starts, np.split(cells, starts[1:]), strict=True)
    kept = np.concatenate([start + pool_neighbours(run, smallest) for start, run in runs])[1:] - 1
    lines, prevalence = lines.iloc[kept[::-1]], counts.events / counts.rows
    curve = pd.DataFrame(
        {
            "threshold": [np.nan, *lines["threshold"], np.nan],
            "sensitivity": [0, *lines["sensitivity"], 1],
            "specificity": [1, *lines["specificity"], 0],
            "precision": [np.nan, *lines["ppv"], prevalence],
            "prevalence": prevalence,
        }
    )
    decision = of(evaluation.decision, model)
    decision = decision[decision["threshold"].isin(lines["threshold"])]
    return tables | {"roc": curve, "pr": curve.iloc[1:], "thresholds": lines[::-1], "decision": decision}


def _bands(
    analysis: Analysis, model: str, cuts: NDArray, cells: NDArray, smallest: int
) -> tuple[dict[str, pd.DataFrame], NDArray[np.int64]]:
    """The dashboard's bands of risk, joined where they must be, and the line of `cells` that starts each."""
    bands = of(analysis.evaluation.bands, model)
    if bands.empty:
        return {}, np.array([0])
    starts = np.searchsorted(cuts, bands["low"].to_numpy(float) + 1e-9)
    # After repeated splits the bands count first predictions, and the curves all of them.
    counted = np.column_stack([bands["events"], bands["rows"] - bands["events"]])
    first = pool_neighbours(np.hstack([counted, np.add.reduceat(cells, starts)]), smallest)
    low = bands["low"].to_numpy(float)[first]

    held = held_out(analysis.predictions, model)
    once = held.one_each()
    risk, rows = held.risk[once], held.row[once]
    band = np.digitize(risk, low[1:])
    cohort = replace(analysis.cohort, y=analysis.cohort.y[rows], person=analysis.cohort.person[rows])
    groups = observed_risks(cohort, band, len(low)).rename(columns={"patients": "rows", "risk": "observed"})
    groups = groups.assign(kind="binned", predicted=np.bincount(band, risk, len(low)) / groups["rows"])
    smooth = of(analysis.evaluation.calibration, model).query("kind == 'smooth'")
    points = np.linspace(0, len(smooth) - 1, min(len(smooth), CURVE_POINTS)).astype(int)
    tables = {
        "bands": groups.assign(low=low, high=[*low[1:], 1], patients=groups["rows"]),
        "calibration": pd.concat([groups, smooth.iloc[points]]),
    }
    return tables, starts[first]


def safe_estimates(table: pd.DataFrame, shown: pd.DataFrame, smallest: int) -> pd.DataFrame:
    """`shown` prints the metric table of some groups, a line each. Small groups lose their estimates."""
    if smallest <= 1:
        return shown
    shown = shown.drop(columns=["Patients", "Rows", "Events", "Expected", "At this level"], errors="ignore")
    groups = table[table["metric"] == table["metric"].iloc[0]]
    events = groups.get("event_patients", groups["events"])
    few = np.minimum(events, groups["rows"] - groups["events"]).to_numpy() < smallest
    shown.loc[few, shown.columns[1:]] = HIDDEN
    return shown


def safe_clusters(study: ClusterStudy, cohort: Cohort, smallest: int) -> ClusterStudy:
    """Clusters are in order of risk, so one with a small count is joined to its neighbour."""
    subjects = subjects_of(cohort)
    labels, known = np.zeros(subjects.cohort.rows, np.int64), subjects.of_row >= 0
    labels[subjects.of_row[known]] = study.row_cluster[known] - 1
    starts = pool_neighbours(cross(labels, study.k, subjects.cohort.event, 2), smallest)
    if len(starts) == study.k:
        return study
    runs = [study.clusters.iloc[lines] for lines in np.split(np.arange(study.k), starts[1:])]
    joined = observed_risks(subjects.cohort, np.digitize(labels, starts[1:]), len(starts)).assign(
        cluster=["+".join(map(str, run["cluster"])) for run in runs],
        name=[" + ".join(run["name"]) for run in runs],
        share=[run["share"].sum() for run in runs],
        stability=[run["stability"].min() for run in runs],
    )
    return replace(study, summary=pd.concat([study.summary.iloc[:1], joined], ignore_index=True))
