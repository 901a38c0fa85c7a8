"""k-means, and the two-dimensional projection, in a space where every variable has a like weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

SILHOUETTE_ROWS = 1500

F = NDArray[np.float64]
Index = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Space:
    """Numbers are cut at their outer 1% and standardised. Blanks sit at the mean."""

    columns: Index
    low: F
    high: F
    mean: F
    spread: F

    @classmethod
    def fit(cls, x: F, owners: Index) -> Self:
        columns, lines = [], []
        for j in np.flatnonzero(owners >= 0):
            values = x[~np.isnan(x[:, j]), j]
            distinct = np.unique(values)
            if len(distinct) < 2:
                continue
            low, high = np.quantile(values, [0.01, 0.99])
            if len(distinct) == 2 or low == high:
                # Standardised, a rare yes would outweigh all else. Any two levels are 2 apart instead.
                low, high = distinct[0], distinct[-1]
                spread = (high - low) / (2 if (owners == owners[j]).sum() == 1 else np.sqrt(2))
            else:
                spread = values.clip(low, high).std()
            columns.append(j)
            lines.append((low, high, values.clip(low, high).mean(), spread))
        return cls(np.array(columns, np.int64), *np.reshape(lines, (-1, 4)).T)

    def place(self, x: F) -> F:
        return np.nan_to_num((x[:, self.columns].clip(self.low, self.high) - self.mean) / self.spread)


@dataclass(frozen=True, eq=False)
class Centres:
    space: Space
    centres: F

    def assign(self, x: F) -> Index:
        closeness = self.space.place(x) @ self.centres.T - (self.centres**2).sum(axis=1) / 2
        return np.asarray(closeness.argmax(axis=1))


def k_means(x: F, owners: Index, ks: Sequence[int], seed: int) -> dict[int, tuple[Centres, float]]:
    """For each k that the rows can fill, the centres and their mean silhouette."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances, silhouette_score
    from threadpoolctl import threadpool_limits

    space = Space.fit(x, owners)
    if not len(space.columns):
        return {}
    z = space.place(x)
    judged = np.random.default_rng(seed).permutation(len(z))[:SILHOUETTE_ROWS]
    distances, distinct = pairwise_distances(z[judged]), len(np.unique(z[judged], axis=0))
    found = {}
    # With more threads the sums are taken in another order, and the result can differ.
    with threadpool_limits(1):
        for k in (k for k in ks if k <= distinct):
            fitted = KMeans(k, n_init=5, random_state=seed % 2**32).fit(z)
            silhouette = silhouette_score(distances, fitted.labels_[judged], metric="precomputed")
            found[k] = Centres(space, fitted.cluster_centers_), float(silhouette)
    return found


def project(x: F, owners: Index) -> tuple[F, float]:
    """Each row on the first two principal components, and the share of the variance that those hold."""
    z = Space.fit(x, owners).place(x)
    variances, axes = np.linalg.eigh(z.T @ z)
    axes = axes[:, ::-1][:, :2]
    # An axis has no sign of its own; this fixes one, so that the picture is the same everywhere.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    points = np.zeros((len(z), 2))
    points[:, : axes.shape[1]] = z @ axes
    return points, float(variances[-2:].sum() / variances.sum())
