"""Partitioning around medoids (Kaufman and Rousseeuw's PAM): `build` a start, then `swap`.

`dissimilarity[i, j]` is the cost of giving row i the medoid j.
"""

import numpy as np
from numpy.typing import NDArray

F = NDArray[np.float64]
Index = NDArray[np.int64]


def build(dissimilarity: F, k: int) -> Index:
    """Medoids added one at a time, so that the first few are also the start for a smaller k."""
    nearest = np.full(len(dissimilarity), np.inf)
    medoids: list[int] = []
    for _ in range(k):
        cost = np.minimum(dissimilarity, nearest[:, None]).sum(axis=0)
        cost[medoids] = np.inf
        medoids.append(int(cost.argmin()))
        nearest = np.minimum(nearest, dissimilarity[:, medoids[-1]])
    return np.array(medoids)


def swap(dissimilarity: F, start: Index) -> Index:
    """Makes the best exchange of a medoid for another row until none lowers the cost."""
    medoids = start.copy()
    while len(medoids) > 1:
        to_medoids = dissimilarity[:, medoids]
        nearest, second = np.sort(to_medoids, axis=1).T[:2, :, None]
        belongs = np.arange(len(medoids))[:, None] == to_medoids.argmin(axis=1)
        # Every exchange at once: a row loses more than the common part only if its own medoid leaves.
        kept = np.minimum(dissimilarity, nearest)
        cost = kept.sum(axis=0) + belongs @ (np.minimum(dissimilarity, second) - kept)
        leaving, joining = np.unravel_index(cost.argmin(), cost.shape)
        if cost[leaving, joining] >= nearest.sum() * (1 - 1e-12):
            break
        medoids[leaving] = joining
    return np.sort(medoids)
