"""A logistic model with a penalised cubic spline of each number."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from covdash.forms.curves import Curves
from covdash.forms.scaling import distinct_gaps
from covdash.modelling.regression import PENALTIES, tuned_ridge
from covdash.modelling.training import Fitted, Training

F = NDArray[np.float64]
FLEXIBILITY = 0.6
MISSING_WEIGHT = 1.5
SUMMARY_WEIGHT = 0.5
"""A window's summaries say much the same as each other, so each is shrunk harder than the latest value."""
REACH = 2.75
GRID = np.linspace(-REACH, REACH, 23)
"""Splines are of a number's normal score, so a long tail needs no logarithm. Curves are kept at these."""


@dataclass(frozen=True, eq=False)
class _Terms:
    """One column's terms at each of its points, and whether it also has a term for being missing."""

    points: F
    table: F
    flagged: bool
    weight: float = 1

    def at(self, values: F) -> F:
        known = ~np.isnan(values)
        out = np.zeros((len(values), self.table.shape[1] + self.flagged))
        place = np.interp(values[known], self.points, np.arange(len(self.points)))
        below = np.minimum(place.astype(int), max(len(self.points) - 2, 0))
        rises = np.diff(self.table, axis=0, append=self.table[-1:])
        terms = self.table[below] + (place - below)[:, None] * rises[below]
        out[known, : terms.shape[1]] = terms
        if self.flagged:
            out[~known, -1] = MISSING_WEIGHT
        return out * self.weight


@cache
def _bends(count: int) -> F:
    """Cubic B-splines on GRID, recombined so that a ridge penalty is one on their second differences."""
    from scipy.interpolate import BSpline

    size = 10
    knots = -REACH + 2 * REACH / (size - 3) * np.arange(-3, size + 1)
    basis = BSpline.design_matrix(GRID, knots, 3, extrapolate=True).toarray()
    differences = np.diff(np.eye(size), 2, axis=0)
    roughness, shapes = np.linalg.eigh(differences.T @ differences)
    bends = basis @ shapes[:, 2 : 2 + count] / np.sqrt(roughness[2 : 2 + count])
    return np.asarray(bends / bends[:, 0].std())


def _terms(values: F, flagged: bool, bends: int, flexibility: float) -> _Terms:
    from scipy.special import ndtr, ndtri

    known = np.sort(values[~np.isnan(values)])
    if not known.size or known[0] == known[-1]:
        return _Terms(np.zeros(1), np.zeros((1, 0)), flagged)
    points = np.unique(known[(ndtr(GRID) * known.size).astype(int)])
    if len(points) <= 2:
        points, table = known[[0, -1]], np.array([[0.0], [2.0]])
    else:
        ranks = (np.searchsorted(known, points, "left") + np.searchsorted(known, points, "right")) / 2
        score = np.clip(ndtri(ranks / known.size), -REACH, REACH)
        curved = [np.interp(score, GRID, bend) for bend in _bends(bends).T[: len(points) - 2]]
        table = np.column_stack([score, *(flexibility * bend for bend in curved)])
    # A missing value has the column's average effect, plus that of being missing.
    sample = known[:: max(1, known.size // 2000)]
    return _Terms(points, table - _Terms(points, table, False).at(sample).mean(axis=0), flagged)


def fit_splines(
    training: Training, *, bends: int = 4, flexibility: float = FLEXIBILITY, penalty: float | None = None
) -> Fitted:
    x = training.x
    gaps = np.isnan(x).sum(axis=0)
    flagged = set(distinct_gaps(x, np.flatnonzero((gaps > 0) & (gaps < len(x))).tolist()).tolist())
    terms = [_terms(column, j in flagged, bends, flexibility) for j, column in enumerate(x.T)]
    for j, owner in enumerate(training.encoder.owners):
        if training.encoder.variables[owner].statistic not in (None, "last", "admission"):
            terms[j] = replace(terms[j], weight=SUMMARY_WEIGHT)
    blocks = [term.at(column) for term, column in zip(terms, x.T, strict=True)]
    means = [block.mean(axis=0) for block in blocks]
    z = np.hstack([block - mean for block, mean in zip(blocks, means, strict=True)], dtype=np.float32)
    beta, penalty, held_out = tuned_ridge(z, training, PENALTIES if penalty is None else [penalty])
    weights = np.split(beta[:-1], np.cumsum([len(mean) for mean in means])[:-1])
    heights = [
        (term.at(np.append(term.points, np.nan)) - mean) @ weight
        for term, mean, weight in zip(terms, means, weights, strict=True)
    ]
    form = Curves(
        intercept=beta[-1],
        sizes=np.array([len(term.points) for term in terms]),
        points=np.concatenate([term.points for term in terms]),
        heights=np.concatenate([height[:-1] for height in heights]),
        missing=np.array([height[-1] for height in heights]),
    )
    return Fitted(form, held_out, {"penalty": penalty})
