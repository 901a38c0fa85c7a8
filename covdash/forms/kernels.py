"""Compiled loops over tree arrays. A node's children always come after it, and a leaf's feature is -1.

Numba's cache misses a change here in the loops of other modules that call these: delete `__pycache__`.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

F = NDArray[np.float64]
Index = NDArray[np.int32]
Unsigned = NDArray[np.uint32]
"""As an index, it spares each look-up a test for counting from the end."""
BLANK = 255
"""The bin of a missing value."""
BLOCK_ROWS = 128


@njit(cache=True, nogil=True, inline="always")
def goes_left(x: float, threshold: float, missing_left: int) -> bool:
    return (x <= threshold) | ((x != x) & (missing_left == 1))


@njit(cache=True, nogil=True)
def partition(rows: Unsigned, bins: NDArray[np.uint8], cut: int, blanks_left: bool, spare: Unsigned) -> int:
    """For growing trees: moves the rows that go left to the front, in order, and returns their number.

    A row is given as twice its number, plus 0 or 1.
    """
    # Adding one wraps a blank round to the lowest bin.
    shift = np.uint8(blanks_left)
    left = right = np.uint64(0)
    for row in rows:
        is_left = np.uint64(np.uint8(bins[row >> np.uint32(1)] + shift) <= cut + shift)
        rows[left] = spare[right] = row
        left, right = left + is_left, right + np.uint64(1) - is_left
    for at in range(right):
        rows[left + np.uint64(at)] = spare[at]
    return len(rows[:left])


@njit(cache=True, nogil=True)
def leaves(
    x: F, roots: Index, feature: Index, threshold: F, missing_left: Index, children: Unsigned
) -> Unsigned:
    """Trees by rows. `children` has each node's right child, then its left.

    A block of rows goes down a level at a time, so the processor never has to guess a turn or wait for one.
    """
    reached, moving = np.empty((len(roots), len(x)), np.uint32), np.empty(BLOCK_ROWS, np.uint32)
    for start in range(0, len(x), BLOCK_ROWS):
        block = x[start : start + BLOCK_ROWS]
        for tree in range(len(roots)):
            at = reached[tree, start : start + BLOCK_ROWS]
            for row in range(len(at)):
                at[row], moving[row] = roots[tree], row
            count = np.uint64(len(at) if feature[roots[tree]] >= 0 else 0)
            while count:
                still, count = moving[:count], np.uint64(0)
                for each in still:
                    node = at[each]
                    value = block[each, np.uint32(feature[node])]
                    node = children[node, np.uint8(goes_left(value, threshold[node], missing_left[node]))]
                    at[each], moving[count] = node, each
                    count += np.uint64(feature[node] >= 0)
    return reached


@njit(cache=True, nogil=True)
def summed(reached: Unsigned, value: F) -> F:
    """Tree by tree, so that a row's sum is the same to the last bit alone or in a batch."""
    scores = np.zeros(reached.shape[1])
    for line in reached:
        for row in range(len(line)):
            scores[row] += value[line[row]]
    return scores
