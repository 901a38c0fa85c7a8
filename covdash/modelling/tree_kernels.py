"""The compiled loops that grow one tree on binned columns, for a yes-or-no outcome.

A row is carried as twice its number plus its outcome, so that one look-up tallies both.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from covdash.forms.kernels import BLANK, partition
from covdash.forms.trees import LARGEST

F = NDArray[np.float64]
Rows = NDArray[np.uint32]
Index = NDArray[np.int64]
COLUMN, THRESHOLD, BLANKS_LEFT, LEFT, ROWS, EVENTS, RISK, DISTINCT = range(8)
COPIES = 2**32 - 1
"""The low half of a tally counts a row each time that it was drawn, and the high half counts it once."""


@njit(cache=True, nogil=True, inline="always")
def _tally(bins: NDArray[np.uint8], rows: Rows, size: int, counts: Index, running: F) -> int:
    """Fills `running` with each occupied bin and the rows, events and distinct rows up to it, and its last
    entry with those of the blanks. Returns the number of those bins. `counts` is left at zero.
    """
    before = np.uint32(COPIES)
    for row in rows:
        cell = np.uint32(2 * np.uint32(bins[row >> np.uint32(1)]) + (row & np.uint32(1)))
        counts[cell] += 1 + ((row != before) << 32)
        before = row
    occupied = count = events = 0
    for at in range(size):
        here = counts[2 * at] + counts[2 * at + 1]
        count, events = count + here, events + counts[2 * at + 1]
        running[0, occupied], running[1, occupied] = at, count & COPIES
        running[2, occupied], running[3, occupied] = events & COPIES, count >> 32
        occupied += here > 0
        counts[2 * at] = counts[2 * at + 1] = 0
    count, events = counts[2 * BLANK] + counts[2 * BLANK + 1], counts[2 * BLANK + 1]
    running[1, BLANK], running[2, BLANK], running[3, BLANK] = count & COPIES, events & COPIES, count >> 32
    counts[2 * BLANK] = counts[2 * BLANK + 1] = 0
    return occupied


@njit(cache=True, nogil=True, inline="always")
def _risk(rows: float, events: float, above: float, pull: float) -> float:
    # However many pure nodes lie above it, a node of n rows cannot show a risk far below 1 / n.
    floor = min(0.1 / (rows + pull), above, 1 - above)
    return min(max((events + pull * above) / (rows + pull), floor), 1 - floor)


@njit(cache=True, nogil=True, error_model="numpy")
def grow(
    bins: NDArray[np.uint8], sizes: Index, low: F, high: F, rows: Rows, unseen: Rows, seed: int,
    tries: int, leaf: int, split: int, depth: int, at_random: bool, pull: float,
) -> tuple[F, Rows]:  # fmt: skip
    """A line for each node, and the leaf of each of `unseen`, which is reordered. So is `rows`.

    `bins` is columns by rows, `sizes` their numbers of bins, and `low` and `high` each bin's extremes.
    A row's copies must be next to each other. A right child follows its left.
    """
    np.random.seed(seed)  # noqa: NPY002  (each thread has a generator of its own here)
    nodes = np.zeros((2 * (len(rows) // leaf) + 1, 8))
    spans = np.zeros((len(nodes), 5), np.int64)
    counts, running = np.zeros(2 * BLANK + 2, np.int64), np.zeros((4, BLANK + 1))
    spare, reached = np.empty(max(len(rows), len(unseen)), np.uint32), np.empty(len(unseen), np.uint32)
    columns = np.arange(len(bins))
    nodes[0, ROWS], spans[0, 1], spans[0, 3] = len(rows), len(rows), len(unseen)
    for at, row in enumerate(rows):
        nodes[0, EVENTS] += row & 1
        nodes[0, DISTINCT] += at == 0 or row != rows[at - 1]
    nodes[0, RISK] = (nodes[0, EVENTS] + 0.5) / (len(rows) + 1)
    node, made = 0, 1
    while node < made:
        start, end, first, last, level = spans[node]
        count, events, distinct = nodes[node, ROWS], nodes[node, EVENTS], nodes[node, DISTINCT]
        best, column, cut, left = -1.0, -1, 0, (0.0, 0.0, 0.0)
        varied, may_split = False, distinct >= max(split, 2 * leaf) and 0 < events < count and level < depth
        for tried in range(len(columns) if may_split else 0):
            if tried >= tries and varied:
                break
            pick = tried + int(np.random.random() * (len(columns) - tried))  # noqa: NPY002
            columns[tried], columns[pick] = columns[pick], columns[tried]
            j = columns[tried]
            occupied = _tally(bins[j], rows[start:end], sizes[j], counts, running)
            blanks, blank_events, blank_distinct = running[1, BLANK], running[2, BLANK], running[3, BLANK]
            # With blanks, the cut after the last bin parts them from all that is known.
            since, until, sides, drawn = 0, occupied - (blanks == 0), range(1 + (blanks > 0)), np.nan
            varied |= until > 0
            if at_random and occupied > 1:
                least, most = low[j, int(running[0, 0])], high[j, int(running[0, occupied - 1])]
                drawn = least + (most - least) * np.random.random()  # noqa: NPY002
                while since < occupied - 2 and low[j, int(running[0, since + 1])] <= drawn:
                    since += 1
                side = int(blanks > 0 and np.random.random() < 0.5)  # noqa: NPY002
                until, sides = since + 1, range(side, side + 1)
            for side in sides:
                for at in range(since, until):
                    size, hits = running[1, at] + side * blanks, running[2, at] + side * blank_events
                    own = running[3, at] + side * blank_distinct
                    # Gini impurity falls most where this is largest.
                    purity = hits**2 / size + (events - hits) ** 2 / (count - size)
                    if purity > best and min(own, distinct - own) >= leaf:
                        best, column, cut, left = purity, j, int(running[0, at]), (size, hits, own)
                        nodes[node, BLANKS_LEFT] = side if blanks else 2 * size > count
                        nodes[node, THRESHOLD] = LARGEST
                        if at + 1 < occupied:
                            below, above = high[j, cut], low[j, int(running[0, at + 1])]
                            nodes[node, THRESHOLD] = drawn if below <= drawn < above else (below + above) / 2
        nodes[node, COLUMN] = column
        if column < 0:
            for at in range(first, last):
                reached[at] = node
        else:
            while cut + 1 < sizes[column] and high[column, cut + 1] <= nodes[node, THRESHOLD]:
                cut += 1  # bins that only unseen rows occupy
            blanks_left = nodes[node, BLANKS_LEFT] == 1
            middle = start + partition(rows[start:end], bins[column], cut, blanks_left, spare)
            between = first + partition(unseen[first:last], bins[column], cut, blanks_left, spare)
            nodes[node, LEFT] = made
            for (size, hits, own), span in (
                (left, (start, middle, first, between, level + 1)),
                (
                    (count - left[0], events - left[1], distinct - left[2]),
                    (middle, end, between, last, level + 1),
                ),
            ):
                nodes[made, ROWS], nodes[made, EVENTS], nodes[made, DISTINCT] = size, hits, own
                nodes[made, RISK] = _risk(size, hits, nodes[node, RISK], pull)
                for at in range(5):
                    spans[made, at] = span[at]
                made += 1
        node += 1
    return nodes[:made, :DISTINCT].copy(), reached
