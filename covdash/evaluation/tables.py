"""The result of judging predictions: small tables whose size does not grow with the cohort."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import pandas as pd

from covdash.cohort.schema import Outcome
from covdash.errors import InputError
from covdash.evaluation import by_split
from covdash.evaluation.thresholds import MEASURES

METRIC = ("metric", "estimate", "low", "high", "patients", "rows", "events", "event_patients", "reason")
COLUMNS = {
    "metrics": METRIC,
    "roc": ("threshold", "sensitivity", "specificity"),
    "pr": ("threshold", "sensitivity", "precision", "prevalence"),
    "calibration": ("kind", "predicted", "observed", "low", "high", "rows", "events"),
    "bands": ("low", "high", "rows", "patients", "events"),
    "decision": ("threshold", "net_benefit", "low", "high", "treat_all", "clearly_better"),
    "thresholds": (
        *("threshold", "true_alarms", "false_alarms", "missed", "true_negatives"),
        *(measure + suffix for measure in MEASURES for suffix in ("", "_low", "_high")),
    ),
    "operating": ("target", "threshold", "specificity", "sensitivity", "low", "high", "reason"),
    "distribution": ("low", "high", "events", "others", "points"),
    "splits": by_split.COLUMNS,
    "comparisons": ("other", "metric", "method", "estimate", "low", "high", "p_value", *METRIC[4:]),
    "levels": ("level", *METRIC),
    "level_curves": ("level", "sensitivity", "specificity", "precision", "prevalence"),
    "confusion": ("observed", "predicted", "rows", "share"),
    "notes": ("code", "note"),
}
"""Each table's columns, after `model`."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Curves, thresholds and calibration are of the outcome's worst level. Models come best first."""

    metrics: pd.DataFrame
    roc: pd.DataFrame
    pr: pd.DataFrame
    calibration: pd.DataFrame
    """`kind` is binned or smooth."""
    bands: pd.DataFrame
    """What happened to rows with low <= risk < high."""
    decision: pd.DataFrame
    """`clearly_better`: the interval puts the model above both treating all and treating none."""
    thresholds: pd.DataFrame
    operating: pd.DataFrame
    """Sensitivity at each `target` specificity."""
    distribution: pd.DataFrame
    splits: pd.DataFrame
    comparisons: pd.DataFrame
    """`model` minus `other`, on the rows they share. `method` is delong, bootstrap or wilcoxon."""
    levels: pd.DataFrame
    """With the next two, empty for an outcome of two levels."""
    level_curves: pd.DataFrame
    confusion: pd.DataFrame
    notes: pd.DataFrame
    """Where rows were left out, weighted, grouped or binned."""
    outcome: Outcome
    points: frozenset[str]
    synthetic: bool
    scheme: str
    candidates: dict[str, tuple[str, ...]]
    row_name: str = "row"

    @property
    def models(self) -> list[str]:
        return list(self.metrics["model"].unique())

    @property
    def several_levels(self) -> bool:
        return len(self.outcome.levels) > 2

    @property
    def worst_auroc(self) -> str:
        """The name of the AUROC that every model and score has: the worst level against the rest."""
        return "auroc_worst" if self.several_levels else "auroc"

    def unit(self, model: str) -> str:
        """What each of the model's rows is, in the singular."""
        counts = self.metric(model, "auroc")
        return "patient" if counts.rows == counts.patients else self.row_name

    @cached_property
    def _metrics_by_name(self) -> dict[tuple[str, str], Any]:
        return {(row.model, row.metric): row for row in self.metrics.itertuples(index=False)}

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # named tuples do not pickle

    def metric(self, model: str, metric: str) -> Any:
        """One row of `metrics`, as a named tuple."""
        if row := self._metrics_by_name.get((model, metric)):
            return row
        raise InputError(f"There is no '{metric}' for '{model}'. The models are: {', '.join(self.models)}.")


def of(table: pd.DataFrame, model: str) -> pd.DataFrame:
    return table[table["model"] == model]


def stacked(name: str, parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The models' parts of a table, one under another, with the table's fixed columns."""
    filled = [part.assign(model=model) for model, part in parts.items() if len(part)]
    table = pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()
    return table.reindex(columns=["model", *COLUMNS[name]])
