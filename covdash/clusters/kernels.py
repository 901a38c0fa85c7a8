"""Compiled loops: trees that tell real rows from shuffled ones, and the leaves that rows share."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from covdash.forms.kernels import BLANK, Unsigned, partition

SMALLEST_LEAF = 10
Bins = NDArray[np.uint8]
Index = NDArray[np.int64]


@njit(cache=True, nogil=True)
def _best_split(values: Bins, rows: Unsigned, least: int, tally: Index) -> tuple[float, int, bool]:
    """The Gini gain of one column's best split, the last bin on its left, and whether blanks go left.

    Blanks follow the larger side and add nothing to the gain, so rows are not grouped by what was measured.
    """
    tally[:] = 0
    count = real = top = 0
    for row in rows:
        value = values[row >> 1]
        if value != BLANK:
            is_real = row & 1
            tally[value, 0] += 1
            tally[value, 1] += is_real
            count, real, top = count + 1, real + is_real, max(top, value)
    if top == 1:
        # A yes-or-no has only one place to cut, and a rare yes, such as intensive care, may matter most.
        least = SMALLEST_LEAF
    best, cut, blanks_left = -1.0, -1, False
    left = left_real = 0
    for value in range(top):
        left, left_real = left + tally[value, 0], left_real + tally[value, 1]
        right = count - left
        if tally[value, 0] and left >= least and right >= least:
            gain = (left_real / left - (real - left_real) / right) ** 2 * left * right / count
            if gain > best:
                best, cut, blanks_left = gain, value, left >= right
    return best, cut, blanks_left


@njit(cache=True, nogil=True)
def grow(bins: Bins, rows: Unsigned, offered: Index, tries: int, least: int) -> Index:
    """A line per node: column, last bin on the left, blanks go left, left child, and its span of `rows`.

    `bins` is columns by rows. `rows` is this tree's draw, each as twice its number plus 1 if it is real, and
    is reordered. Each node tries the columns in its line of `offered` until `tries` of them could be split.
    A right child follows its left.
    """
    nodes = np.full((len(offered), 6), -1, np.int64)
    tally, spare = np.zeros((BLANK, 2), np.int64), np.empty_like(rows)
    nodes[0, 4], nodes[0, 5] = 0, len(rows)
    node, size = 0, 1
    while node < size:
        start, end = nodes[node, 4], nodes[node, 5]
        best, tried = -1.0, 0
        for column in offered[node]:
            if tried == tries or end - start < 2 * least or size + 2 > len(nodes):
                break
            gain, cut, blanks_left = _best_split(bins[column], rows[start:end], least, tally)
            tried += cut >= 0
            if gain > best:
                best, nodes[node, 0], nodes[node, 1], nodes[node, 2] = gain, column, cut, blanks_left
        if best >= 0:
            column, cut, blanks_left = nodes[node, :3]
            middle = start + partition(rows[start:end], bins[column], cut, blanks_left == 1, spare)
            nodes[node, 3] = size
            nodes[size, 4], nodes[size, 5] = start, middle
            nodes[size + 1, 4], nodes[size + 1, 5] = middle, end
            size += 2
        node += 1
    return nodes[:size]


@njit(cache=True, nogil=True)
def pruned(nodes: Index, is_real: NDArray[np.bool_], least_chi_square: float) -> Index:
    """The tree without the last splits that tell real from shuffled rows no better than chance.

    Those cut a large, uniform group into slices. A weak split stays if a strong one lies below it, since no
    first split can tell the two apart. `is_real` is in the order in which `grow` left the rows.
    """
    before = np.append(0, np.cumsum(is_real))
    count, real = nodes[:, 5] - nodes[:, 4], before[nodes[:, 5]] - before[nodes[:, 4]]
    kept = np.ones(len(nodes), np.bool_)
    for node in range(len(nodes) - 1, 0, -1):
        left = nodes[node, 3]
        if nodes[node, 0] >= 0 and nodes[left, 0] < 0 and nodes[left + 1, 0] < 0:
            share, gap = real[node] / count[node], real[left] / count[left] - real[left + 1] / count[left + 1]
            if gap**2 * count[left] * count[left + 1] / count[node] <= least_chi_square * share * (1 - share):
                nodes[node, 0], kept[left], kept[left + 1] = -1, False, False
    nodes[:, 3] = (np.cumsum(kept) - 1)[nodes[:, 3]]
    return nodes[kept]


@njit(cache=True, nogil=True)
def shared_leaves(leaves: NDArray[np.unsignedinteger]) -> NDArray[np.uint16]:
    """For each pair of rows, the number of trees in which they meet. `leaves` is trees by rows."""
    trees, rows = leaves.shape
    shared = np.zeros((rows, rows), np.uint16)
    # Counts in single bytes let the processor compare many rows at once. They hold 255 trees at a time.
    running = np.zeros(rows, np.uint8)
    for row in range(rows):
        for first in range(0, trees, 255):
            for tree in range(first, min(first + 255, trees)):
                line, leaf = leaves[tree], leaves[tree, row]
                for other in range(row + 1):
                    running[other] += line[other] == leaf
            for other in range(row + 1):
                shared[row, other] += running[other]
                running[other] = 0
    for first in range(0, rows, 64):
        for other in range(first, rows):
            for row in range(first, min(first + 64, other)):
                shared[row, other] = shared[other, row]
    return shared


@njit(cache=True, nogil=True)
def totals(shared: NDArray[np.uint16], labels: Index, k: int) -> NDArray[np.uint32]:
    """The sum of the lines of `shared` that have each label."""
    sums = np.zeros((k, len(shared)), np.uint32)
    for row, label in enumerate(labels):
        for other in range(len(shared) if label >= 0 else 0):
            sums[label, other] += shared[row, other]
    return sums
