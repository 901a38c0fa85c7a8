"""Results within each split: for repeated splits, forecasts and sites."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from covdash.evaluation.delong import delong_interval
from covdash.evaluation.held_out import HeldOut
from covdash.evaluation.metrics import Judged

COLUMNS = ("split", "label", "metric", "estimate", "low", "high", "patients", "rows", "events", "reason")


def each_split(held: HeldOut) -> Iterator[tuple[int, HeldOut]]:
    order, sizes = np.argsort(held.split, kind="stable"), np.bincount(held.split)
    for split, lines in enumerate(np.split(order, np.cumsum(sizes)[:-1])):
        if len(lines):
            yield split, held.take(lines)


def split_table(held: HeldOut, labels: tuple[str, ...]) -> pd.DataFrame:
    """Every measure in every split. The AUROC of the worst level has DeLong's interval, by person."""
    lines = []
    with_interval = "auroc" if held.worst == 1 else "auroc_worst"
    for split, part in each_split(held):
        label = labels[split] if split < len(labels) and labels[split] else f"Split {split + 1}"
        for name, estimate in Judged(part).estimates.items():
            value, low, high, reason = (
                delong_interval(part) if name == with_interval else estimate.interval(0)
            )
            lines.append(
                (split, label, name, value, low, high, part.patients, part.rows, part.events, reason)
            )
    return pd.DataFrame(lines, columns=COLUMNS)


def split_summary(splits: pd.DataFrame) -> pd.DataFrame:
    """Each measure's distribution over the splits in which it is estimable. A spread, not an interval."""
    grouped = splits.groupby(["model", "metric"], sort=False)["estimate"]
    summary = grouped.agg(
        splits="size", estimable="count", mean="mean", sd="std", lowest="min", median="median", highest="max"
    )
    return summary.reset_index()
