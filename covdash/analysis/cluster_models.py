"""How a model does within each cluster, and whether clustering helps a forest."""

from dataclasses import replace

import numpy as np
import pandas as pd

from covdash.analysis.cluster_study import ClusterStudy
from covdash.analysis.run import Analysis, Protocol, run_analysis
from covdash.cohort.cohort import Cohort
from covdash.evaluation.findings import at_threshold
from covdash.evaluation.results import Evaluation
from covdash.evaluation.subgroups import subgroup_table
from covdash.evaluation.words import share_with_interval, with_interval
from covdash.modelling.recipe import Recipe
from covdash.values import Progress, silent

FORESTS = (
    Recipe(family="boosted-forest", name="Boosted forest"),
    Recipe(family="clustered-forest", name="Clustered forest"),
)
MEASURES = {"accuracy": "Accuracy", "ppv": "Precision", "sensitivity": "Recall", "f1": "F1"}
MAJORITY = 0.5
"""The published tables count a patient as flagged when most trees vote for death."""


def within_clusters(analysis: Analysis, study: ClusterStudy, model: str) -> pd.DataFrame:
    """The model's held-out discrimination and calibration in each cluster, as a table of subgroups."""
    column = pd.Categorical.from_codes(np.maximum(study.row_cluster - 1, -1), study.titles)
    grouped = replace(
        analysis.cohort, frame=pd.DataFrame(), variables=(), context=pd.DataFrame({" cluster": column})
    )
    return subgroup_table(analysis.predictions, grouped, " cluster", analysis.protocol.seed, models=[model])


def compare_forests(cohort: Cohort, progress: Progress = silent) -> Evaluation:
    """The boosted and the clustered forest on the same five folds. Clusters are found inside each fold."""
    return run_analysis(cohort, Protocol(recipes=FORESTS), progress, refit=False).evaluation


def forest_table(evaluation: Evaluation, threshold: float = MAJORITY) -> pd.DataFrame:
    """model, metric, estimate, low, high: the AUROC, and the published measures at a threshold."""
    lines: list[tuple[object, ...]] = []
    for model in evaluation.models:
        area, line = (
            evaluation.metric(model, evaluation.worst_auroc),
            at_threshold(evaluation, model, threshold),
        )
        lines.append((model, "auroc", area.estimate, area.low, area.high))
        lines += [
            (model, name, *(getattr(line, name + end) for end in ("", "_low", "_high"))) for name in MEASURES
        ]
    return pd.DataFrame(lines, columns=["model", "metric", "estimate", "low", "high"])


def printed_forests(table: pd.DataFrame) -> pd.DataFrame:
    lines: dict[str, dict[str, str]] = {}
    for row in table.itertuples():
        text = (
            with_interval(row)
            if row.metric == "auroc"
            else share_with_interval(row.estimate, row.low, row.high)
        )
        lines.setdefault(row.model, {"Model": row.model})[MEASURES.get(row.metric, "AUROC")] = text
    return pd.DataFrame(lines.values())


def forests_finding(evaluation: Evaluation) -> str:
    first, second = (evaluation.metric(model, "auroc") for model in evaluation.models)
    pairs = evaluation.comparisons
    gap = pairs[(pairs["metric"] == "auroc") & pairs["low"].notna()]
    figures = f"AUROC {first.estimate:.3f} against {second.estimate:.3f}"
    if len(gap) and (gap["low"] * gap["high"] > 0).all():
        return f"The {first.model.lower()} ranks patients better than the {second.model.lower()}: {figures}."
    return f"The {first.model.lower()} and the {second.model.lower()} do not clearly differ: {figures}."
