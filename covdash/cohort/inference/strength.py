"""How well one column alone predicts the outcome. The figures do not depend on the order of the rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

type Counts = NDArray[np.int64]
"""Rows without and with the event on the last axis, and bins on the axis before it."""

BIN_COUNT = 10
MIN_CLASS_SIZE = 10
"""With fewer patients at either level of the outcome, no strength is estimated."""
_MAX_LEVEL_COUNT = 200
_FOLD_COUNT = 5
_REPEAT_COUNT = 4


@dataclass(frozen=True, eq=False)
class Strength:
    auroc: float
    """The higher of two: the AUROC of the values' ranks, and the cross-validated AUROC of their bins."""
    missingness_auroc: float
    rank_auroc: float
    """Among recorded values. Under 0.5, patients with the event have lower values. NaN for categories."""
    value_counts: Counts
    """For each distinct recorded value, in ascending order where values are ordered."""
    event_count: int
    non_event_count: int

    def compute_lower_bound(self, auroc: float) -> float:
        """Returns the lower 95% confidence limit of `auroc`, by Hanley and McNeil's variance."""
        event_term = (self.event_count - 1) * (auroc / (2 - auroc) - auroc**2)
        non_event_term = (self.non_event_count - 1) * (2 * auroc**2 / (1 + auroc) - auroc**2)
        variance = (
            (auroc * (1 - auroc) + event_term + non_event_term) / self.event_count / self.non_event_count
        )
        return auroc - 1.96 * max(variance, 0) ** 0.5


def measure_strength(cells: pd.Series, event: NDArray[np.bool_]) -> Strength | None:
    """`cells` are typed. Returns None where either level of the outcome has too few rows."""
    totals = np.bincount(event, minlength=2)
    if totals.min() < MIN_CLASS_SIZE:
        return None
    is_ordered = not isinstance(cells.dtype, pd.CategoricalDtype)
    codes, values = pd.factorize(cells, sort=True)
    counts = np.bincount(2 * (codes + 1) + event, minlength=2 * len(values) + 2).reshape(-1, 2)
    missing_counts, value_counts = counts[:1], counts[1:]
    bins = _merge_into_quantiles(value_counts) if is_ordered else _merge_rare_levels(value_counts)
    auroc = _cross_validate(np.concatenate([missing_counts, bins]))
    rank_auroc = float(_compute_auroc(value_counts)) if is_ordered else np.nan
    if not np.isnan(rank_auroc):
        recorded_pair_share = (value_counts.sum(axis=0) / totals).prod()
        auroc = max(auroc, 0.5 + abs(rank_auroc - 0.5) * recorded_pair_share)
    missing_shares = missing_counts[0] / totals
    return Strength(
        auroc=float(max(auroc, 0.5)),
        missingness_auroc=float(0.5 + abs(missing_shares[1] - missing_shares[0]) / 2),
        rank_auroc=rank_auroc,
        value_counts=value_counts,
        event_count=int(totals[1]),
        non_event_count=int(totals[0]),
    )


def _compute_auroc(counts: Counts) -> NDArray[np.float64]:
    """The bins are in ascending order of score. The result is NaN where a class is empty."""
    non_events, events = counts[..., 0], counts[..., 1]
    concordant = (events * (non_events.cumsum(axis=-1) - non_events / 2)).sum(axis=-1)
    with np.errstate(invalid="ignore"):
        return concordant / (events.sum(axis=-1) * non_events.sum(axis=-1))


def _sum_by_bin(counts: Counts, bin_indices: NDArray[np.int64]) -> Counts:
    return np.stack([np.bincount(bin_indices, counts[:, side]) for side in (0, 1)], axis=1).astype(np.int64)


def _merge_into_quantiles(value_counts: Counts) -> Counts:
    if len(value_counts) <= BIN_COUNT:
        return value_counts
    sizes = value_counts.sum(axis=1)
    midpoints = (sizes.cumsum() - sizes / 2) / sizes.sum()
    return _sum_by_bin(value_counts, (midpoints * BIN_COUNT).astype(np.int64))


def _merge_rare_levels(value_counts: Counts) -> Counts:
    order = np.lexsort((value_counts[:, 1], -value_counts.sum(axis=1)))
    if len(order) <= _MAX_LEVEL_COUNT:
        return value_counts[order]
    return _sum_by_bin(value_counts[order], np.minimum(np.arange(len(order)), _MAX_LEVEL_COUNT))


def _cross_validate(counts: Counts) -> float:
    """Splits the counts into folds, and scores each fold's bins by their event rate in the other folds."""
    fold_shares = np.full(_FOLD_COUNT, 1 / _FOLD_COUNT)
    draws = np.random.default_rng(0).multinomial(counts, fold_shares, size=(_REPEAT_COUNT, *counts.shape))
    test_counts = np.moveaxis(draws, -1, 1).reshape(-1, *counts.shape)
    train_counts = counts - test_counts
    prevalence = counts[:, 1].sum() / counts.sum()
    rates = (train_counts[..., 1] + prevalence) / (train_counts.sum(axis=-1) + 1)
    order = rates.argsort(axis=-1, kind="stable")
    aurocs = _compute_auroc(np.take_along_axis(test_counts, order[..., None], axis=1))
    return float(np.nanmean(aurocs))
