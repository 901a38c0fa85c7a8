"""Sending each row to a cluster by the leaves it reaches, and a forest for each cluster."""

from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from covdash.forms.trees import BATCH_CELLS, Trees
from covdash.values import Integers, Value

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FEWEST_IN_LEAF = 5
"""A leaf with fewer training rows keeps no counts, so that none describes one patient."""

F = NDArray[np.float64]


def leaf_indicators(trees: Trees, reached: NDArray[np.int32]) -> csr_array:
    """Rows by nodes, with 1 where a row ends."""
    from scipy.sparse import csr_array

    starts = np.arange(len(reached) + 1, dtype=np.int32) * reached.shape[1]
    return csr_array(
        (np.ones(reached.size), reached.ravel(), starts), shape=(len(reached), trees.feature.size)
    )


class Router(Value):
    """Gives a row the cluster whose centre is nearest by forest proximity.

    One minus proximity is a squared distance between leaf indicators, and a cluster's centre is the share
    of its rows in each leaf. So counts are enough, and no patient's row is kept.
    """

    trees: Trees
    counts: Integers
    """Nodes by clusters: the training rows that ended there."""
    sizes: Integers

    @model_validator(mode="after")
    def _counts_fit_the_leaves(self) -> Self:
        if self.sizes.ndim != 1 or not self.k or self.counts.shape != (self.trees.feature.size, self.k):
            raise ValueError("the clusters' counts do not match the trees")
        by_tree = np.add.reduceat(self.counts, self.trees.roots, dtype=np.int64)
        if (self.sizes <= 0).any() or (self.counts < 0).any() or (by_tree > self.sizes).any():
            raise ValueError("the clusters' counts do not match their sizes")
        by_node = self.counts.sum(axis=1)
        if ((by_node > 0) & ((by_node < FEWEST_IN_LEAF) | (self.trees.feature >= 0))).any():
            raise ValueError(f"only a leaf of at least {FEWEST_IN_LEAF} rows may keep counts")
        return self

    @classmethod
    def of(cls, trees: Trees, leaves: csr_array, labels: NDArray[np.int64]) -> Self:
        counts = leaves.T @ np.eye(labels.max() + 1)[labels]
        counts[counts.sum(axis=1) < FEWEST_IN_LEAF] = 0
        return cls(trees=trees, counts=counts, sizes=np.bincount(labels))

    @property
    def k(self) -> int:
        return self.sizes.size

    def nearest(self, leaves: csr_array) -> NDArray[np.int64]:
        centres = self.counts / self.sizes
        return np.asarray((leaves @ centres - (centres**2).sum(axis=0) / 2).argmax(axis=1))

    def assign(self, x: F) -> NDArray[np.int64]:
        step = max(1, BATCH_CELLS // len(self.trees.roots))
        labels = np.empty(len(x), np.int64)
        for start in range(0, len(x), step):
            reached = self.trees.leaves(x[start : start + step])
            labels[start : start + step] = self.nearest(leaf_indicators(self.trees, reached))
        return labels


class Routed(Value):
    """Each row is scored by the forest of its cluster. Clusters may share a forest."""

    exact: ClassVar[bool] = False
    form: Literal["routed"] = "routed"
    width: int
    router: Router
    members: tuple[Trees, ...] = Field(min_length=1)
    serves: Integers
    """For each cluster, the position of its forest."""

    @model_validator(mode="after")
    def _serves_every_cluster(self) -> Self:
        if any(trees.width != self.width for trees in (self.router.trees, *self.members)):
            raise ValueError("the forests read different columns")
        if self.serves.shape != (self.router.k,) or set(self.serves.tolist()) != set(
            range(len(self.members))
        ):
            raise ValueError("the forests do not match the clusters")
        return self

    def score(self, x: F) -> F:
        scores, served_by = np.empty(len(x)), self.serves[self.router.assign(x)]
        for position in np.unique(served_by):
            scores[served_by == position] = self.members[position].score(x[served_by == position])
        return scores

    @cached_property
    def _starts(self) -> F:
        """The base value of each cluster's forest."""
        return np.array([member.explain(np.empty((0, self.width)))[0] for member in self.members])[
            self.serves
        ]

    @cached_property
    def _routing(self) -> Trees:
        """Trees whose score is the mean start of the rows that share a row's leaves: routing, made smooth."""
        router = self.router
        overall = np.average(self._starts, weights=router.sizes)
        lift = router.counts @ (self._starts - overall) / np.maximum(router.counts.sum(axis=1), 1)
        return router.trees.model_copy(update={"value": lift / len(router.trees.roots)})

    def explain(self, x: F) -> tuple[float, F]:
        """Exact within the cluster's forest, plus an approximate share of the step to that forest's base."""
        base = float(np.average(self._starts, weights=self.router.sizes))
        labels = self.router.assign(x)
        values = self._routing.explain(x)[1]
        # The columns that steered the row also take whatever the smooth routing leaves unexplained.
        steered = np.abs(values)
        steered[~steered.any(axis=1)] = 1
        unexplained = self._starts[labels] - base - values.sum(axis=1)
        values += steered * (unexplained / steered.sum(axis=1))[:, None]
        for position in np.unique(self.serves[labels]):
            rows = self.serves[labels] == position
            values[rows] += self.members[position].explain(x[rows])[1]
        return base, values
