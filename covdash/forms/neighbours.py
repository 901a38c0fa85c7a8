"""The compiled search of KNN imputation."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

F = NDArray[np.float64]


@njit(cache=True, nogil=True, error_model="numpy")
def from_neighbours(given: F, donors: F, known: F, columns: NDArray[np.int32], count: int) -> F:
    """`given` with its gaps in `columns` filled from the nearest donors that have them, weighted by nearness.

    `donors` is columns by rows, with 0 where `known` is. Distance is the root mean square over the columns
    that both rows have. Where no donor can be compared, the gap gets the donors' mean.
    """
    filled, size = given.copy(), donors.shape[1]
    distance, shared = np.empty(size), np.empty(size)
    nearest, values = np.empty(count), np.empty(count)
    for row in range(len(given)):
        distance[:], shared[:] = 0, 0
        for j, value in enumerate(given[row]):
            if not np.isnan(value):
                for donor in range(size):
                    distance[donor] += known[j, donor] * (donors[j, donor] - value) ** 2
                    shared[donor] += known[j, donor]
        distance /= shared
        for j in columns:
            if not np.isnan(given[row, j]):
                continue
            nearest[:], values[:], furthest = np.inf, 0, np.inf
            for donor in range(size):
                if (distance[donor] < furthest) & (known[j, donor] > 0):
                    place = int(nearest.argmax())
                    nearest[place], values[place] = distance[donor], donors[j, donor]
                    furthest = nearest.max()
            closest, total, weights = nearest.min(), 0.0, 0.0
            for place in range(count):
                weight = 1 / np.sqrt(nearest[place]) if closest > 0 else 1.0 * (nearest[place] == 0)
                total, weights = total + weight * values[place], weights + weight
            filled[row, j] = total / weights if weights else donors[j].sum() / max(known[j].sum(), 1)
    return filled
