"""Forest proximity, the share of trees in which two rows meet in a leaf, among a sample of rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from covdash.clusters.medoids import build, swap
from covdash.forms.trees import Trees

SAMPLES = 5
SAMPLE_ROWS = 250
SETTLING_STEPS = 50

F = NDArray[np.float64]
Index = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Proximity:
    """The dissimilarity of row i from row j is 1 - `scale[i]` x `shared[i, j]`."""

    shared: NDArray[np.uint16]
    """Two bytes for each pair, so it is only for the few thousand rows that clusters are learned from."""
    scale: F

    @classmethod
    def of(cls, forest: Trees, leaves: NDArray[np.int32], *, normalised: bool = False) -> Self:
        """`normalised` divides each row's proximities by their sum, as the published method does."""
        from covdash.clusters import kernels

        within, trees = (leaves - forest.roots).T, len(forest.roots)
        shared = kernels.shared_leaves(np.ascontiguousarray(within, np.min_scalar_type(within.max())))
        total = shared.sum(axis=1) - trees if normalised else np.full(len(leaves), trees)
        return cls(shared, 1 / np.maximum(total, 1))

    def dissimilarity(self, rows: Index, others: Index) -> F:
        shared = self.shared[others][:, rows].T
        return np.where(rows[:, None] == others, 0, 1 - self.scale[rows, None] * shared)

    def _totals(self, labels: Index, k: int) -> F:
        """Rows by clusters: the leaves that each row shares with the cluster's rows. Label -1 is in none."""
        from covdash.clusters import kernels

        return kernels.totals(self.shared, labels, k).T.astype(np.float64)

    def silhouettes(self, labels: Index, k: int) -> F:
        member = np.eye(k)[labels]
        others = member.sum(axis=0) - member
        shared = self._totals(labels, k) - self.shared[0, 0] * member
        mean = np.where(others > 0, 1 - self.scale[:, None] * shared / np.maximum(others, 1), np.inf)
        own, next_best = mean[member == 1], np.where(member == 1, np.inf, mean).min(axis=1)
        larger = np.maximum(own, next_best)
        defined = np.isfinite(larger) & (larger > 0)
        widths = np.zeros(len(labels))
        widths[defined] = (next_best[defined] - own[defined]) / larger[defined]
        return widths

    def settled(self, labels: Index, k: int) -> Index:
        """Moves rows to the cluster with the nearest centre until none moves, or one would be emptied.

        A medoid is one patient, with that patient's quirks. Settled clusters vary far less between samples.
        """
        totals, everyone = self._totals(labels, k), np.arange(len(labels))
        for _ in range(SETTLING_STEPS):
            sizes = np.bincount(labels, minlength=k)
            tightness = np.bincount(labels, totals[everyone, labels], k) / sizes**2
            nearest = (totals / sizes - tightness / 2).argmax(axis=1)
            moved = nearest != labels
            if not moved.any() or not np.bincount(nearest, minlength=k).all():
                break
            totals += self._totals(np.where(moved, nearest, -1), k) - self._totals(
                np.where(moved, labels, -1), k
            )
            labels = nearest
        return labels


def clara(proximity: Proximity, ks: tuple[int, ...], rng: np.random.Generator) -> dict[int, Index]:
    """For each k, every row's nearest medoid, from the sample whose PAM suits all rows best."""
    everyone = np.arange(len(proximity.scale))
    best: dict[int, tuple[float, Index]] = {}
    for _ in range(SAMPLES if len(everyone) > SAMPLE_ROWS else 1):
        sample = rng.permutation(everyone)[:SAMPLE_ROWS]
        within = proximity.dissimilarity(sample, sample)
        start = build(within, max(ks))
        for k in ks:
            to_medoids = proximity.dissimilarity(everyone, sample[swap(within, start[:k])])
            cost = float(to_medoids.min(axis=1).sum())
            if k not in best or cost < best[k][0]:
                best[k] = cost, to_medoids.argmin(axis=1)
    return {k: labels for k, (_, labels) in best.items()}
