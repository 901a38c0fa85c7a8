"""Filling the matrix's gaps with what was learned from the training rows."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from covdash.forms.encoder import Encoder
from covdash.values import Floats, Integers, Value

Imputation = Literal["mean", "knn", "mice", "knn-mice"]
ROUNDS = 10
MAX_PREDICTORS = 30
"""Each chained equation uses this many of the columns most correlated with its own."""
NEIGHBOURS = 5
MAX_DONORS = 5_000


class Imputer(Value):
    centre: Floats
    spread: Floats
    fill: Floats
    """Each number's mean, and each category's most common level."""
    low: Floats
    high: Floats
    equations: Floats | None = None
    """For chained equations: row j predicts standardised column j from the others and a constant."""
    donors: Floats | None = None
    """For nearest neighbours: standardised training rows. An imputer that has them is never saved."""
    donor_gaps: Integers | None = None
    by_neighbours: Integers | None = None
    """The columns that the donors fill."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        size = self.width
        if any(
            array.shape != (size,) for array in (self.centre, self.spread, self.fill, self.low, self.high)
        ):
            raise ValueError("the imputer's arrays differ in length")
        if (self.spread <= 0).any() or (
            self.equations is not None and self.equations.shape != (size, size + 1)
        ):
            raise ValueError("the imputer is not well formed")
        return self

    @property
    def width(self) -> int:
        return self.centre.size

    @classmethod
    def fit(cls, x: NDArray[np.float64], encoder: Encoder, method: Imputation, seed: int) -> Self:
        x = np.where(np.isnan(x).all(axis=0), 0, x)
        centre, spread = np.nanmean(x, axis=0), np.nanstd(x, axis=0)
        spread[spread == 0] = 1
        low, high, fill = np.nanmin(x, axis=0), np.nanmax(x, axis=0), centre.copy()
        discrete = ((x == low) | (x == high) | np.isnan(x)).all(axis=0)
        discrete |= np.array([column.codes is not None for column in encoder.inputs], bool)
        for owner in np.unique(encoder.owners[discrete]):
            columns = x[:, encoder.owners == owner]
            levels, counts = np.unique(columns[~np.isnan(columns[:, 0])], axis=0, return_counts=True)
            fill[encoder.owners == owner] = levels[counts.argmax()]
        z, learned = (x - centre) / spread, dict[str, Any]()
        if "mice" in method:
            learned["equations"] = _chained_equations(z)
        if "knn" in method:
            donors = z[np.sort(np.random.default_rng(seed).permutation(len(z))[:MAX_DONORS])]
            learned["donors"], learned["donor_gaps"] = np.nan_to_num(donors), np.isnan(donors)
            learned["by_neighbours"] = np.flatnonzero(discrete | (method == "knn"))
        return cls(centre=centre, spread=spread, fill=fill, low=low, high=high, **learned)

    def apply(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        gaps = np.isnan(x)
        rows = np.flatnonzero(gaps.any(axis=1))
        if not rows.size or (self.equations is None and self.donors is None):
            return np.where(gaps, self.fill, x)
        given = (np.clip(x[rows], self.low, self.high) - self.centre) / self.spread
        z = np.nan_to_num(given)
        if self.equations is not None:
            bounds = [(limit - self.centre) / self.spread for limit in (self.low, self.high)]
            lacking = {j: np.flatnonzero(gaps[rows, j]) for j in np.flatnonzero(gaps.any(axis=0))}
            for _ in range(ROUNDS):
                for j, its_rows in lacking.items():
                    z[its_rows, j] = _predicted(z, its_rows, self.equations[j]).clip(
                        bounds[0][j], bounds[1][j]
                    )
        if self.donors is not None and self.by_neighbours is not None:
            from covdash.forms.neighbours import from_neighbours

            donors, known = (
                self.donors.T.copy(),
                np.ascontiguousarray(np.transpose(self.donor_gaps == 0), float),
            )
            near = from_neighbours(np.ascontiguousarray(given), donors, known, self.by_neighbours, NEIGHBOURS)
            z[:, self.by_neighbours] = near[:, self.by_neighbours]
        filled = x.copy()
        filled[rows] = np.where(gaps[rows], z * self.spread + self.centre, x[rows])
        return filled


def _predicted(
    z: NDArray[np.float64], rows: NDArray[np.int64], equation: NDArray[np.float64]
) -> NDArray[np.float64]:
    used = np.flatnonzero(equation[:-1])
    return z[np.ix_(rows, used)] @ equation[used] + equation[-1]


def _chained_equations(given: NDArray[np.float64]) -> NDArray[np.float64]:
    """Ridge regressions of each column on the others, refitted as the gaps are filled. Complete columns get
    one too, since a new patient may lack them."""
    gaps, z = np.isnan(given), np.nan_to_num(given)
    width = z.shape[1]
    closeness = np.abs(z.T @ z)
    np.fill_diagonal(closeness, -1)
    nearest = np.argsort(-closeness, axis=1, kind="stable")[:, : min(MAX_PREDICTORS, width - 1)]
    equations = np.zeros((width, width + 1))
    incomplete = np.flatnonzero(gaps.any(axis=0))
    for j in [*np.tile(incomplete, ROUNDS // 2), *np.setdiff1d(np.arange(width), incomplete)]:
        known, target = z[np.ix_(~gaps[:, j], nearest[j])], z[~gaps[:, j], j]
        means = known.mean(axis=0)
        known -= means
        weights = np.linalg.solve(known.T @ known + len(means) * np.eye(len(means)), known.T @ target)
        equations[j, nearest[j]], equations[j, -1] = weights, -means @ weights
        rows = np.flatnonzero(gaps[:, j])
        z[rows, j] = _predicted(z, rows, equations[j]).clip(target.min(), target.max())
    return equations
