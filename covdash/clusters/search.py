"""Partitions of a matrix into k clusters, for several k. Nothing here is ever given an outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from covdash.clusters.forest import unsupervised_forest
from covdash.clusters.kmeans import Centres, k_means
from covdash.clusters.proximity import Proximity, clara
from covdash.clusters.settings import ClusterSettings
from covdash.forms.encoder import Encoder
from covdash.forms.routed import Router, leaf_indicators

FEWEST_ROWS = 40
POOL_ROWS = 4000
"""Clusters are learned from a sample of at most this many rows, and every row is then assigned."""
LEAF_SHARES = (0.03, 0.3)
"""Fine trees alone cut true groups into slices, and coarse ones alone miss small groups."""

F = NDArray[np.float64]
Index = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Partition:
    rule: Router | Centres
    silhouette: float
    """The mean over the rows that it was learned from."""


def pool_of(rows: int, seed: int) -> Index:
    return np.sort(np.random.default_rng([seed, 0]).choice(rows, min(rows, POOL_ROWS), replace=False))


def owners_of(encoder: Encoder) -> Index:
    """Each column's variable, or -1 for a band's indicator: its rank says the same, and keeps the order."""
    banded = {column.variable for column in encoder.inputs if column.ranked}
    return np.where([c.variable in banded and not c.ranked for c in encoder.inputs], -1, encoder.owners)


def partitions(x: F, owners: Index, ks: Sequence[int], settings: ClusterSettings) -> dict[int, Partition]:
    """A k is absent where the rows are too alike to fill that many clusters. No k depends on the others."""
    if settings.method == "k-means":
        return {k: Partition(*found) for k, found in k_means(x, owners, ks, settings.seed).items()}
    rng, published = np.random.default_rng([settings.seed, 1]), settings.method == "paper"
    forest = unsupervised_forest(x, owners, np.geomspace(*LEAF_SHARES, settings.trees), rng)
    reached = forest.leaves(x)
    proximity, leaves = Proximity.of(forest, reached, normalised=published), leaf_indicators(forest, reached)
    found = {}
    for k, labels in clara(proximity, tuple(ks), rng).items():
        if len(np.unique(labels)) < k:
            continue
        # From here on the router's clusters are the clusters, so that a new patient is treated as these were.
        router = Router.of(forest, leaves, labels if published else proximity.settled(labels, k))
        labels = router.nearest(leaves)
        if len(np.unique(labels)) == k:
            found[k] = Partition(router, float(proximity.silhouettes(labels, k).mean()))
    return found


def best_k(found: dict[int, Partition]) -> int:
    return max(found, key=lambda k: found[k].silhouette)
