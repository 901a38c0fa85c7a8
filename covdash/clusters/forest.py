"""The unsupervised forest: trees that tell real rows from rows whose variables were shuffled apart."""

import numpy as np
from numpy.typing import NDArray

from covdash.forms.trees import Trees, as_float32

BINS = 32
ROWS_PER_TREE = 1000
SHUFFLED_ROWS = 10_000
MOST_OFFERED = 64
CHANCE = 12.0
"""The chi-square that the best of some 30 cuts seldom passes by chance."""
COARSE = 0.06
"""Trees with leaves this large are pruned. Pruning the fine ones too makes clusters of a group's fringes."""

F = NDArray[np.float64]
Index = NDArray[np.int64]


def unsupervised_forest(x: F, owners: Index, leaf_shares: F, rng: np.random.Generator) -> Trees:
    """A tree for each of `leaf_shares`, the share of rows in its smallest leaf.

    `owners` gives each column's variable, or -1 to leave the column out.
    """
    from covdash.clusters import kernels
    from covdash.forms.kernels import BLANK

    x = as_float32(x).astype(np.float64)
    used = np.flatnonzero(owners >= 0)
    cuts = np.zeros((len(used), BINS))
    real = np.empty((len(used), len(x)), np.uint8)
    for j, values in enumerate(x.T[used]):
        found = _cuts(values)
        cuts[j, : len(found)] = found
        real[j] = np.where(np.isnan(values), BLANK, np.searchsorted(found, values))
    variable = np.unique(owners[used], return_inverse=True)[1]
    bins = np.hstack([real, _shuffled(real, variable, BLANK, rng)])

    drawn = min(len(x), ROWS_PER_TREE)
    tries = max(1, round(np.sqrt(variable.max() + 1)))
    # A variable is offered no more often for having many levels.
    reluctance = np.bincount(variable)[variable]
    grown = []
    for share in leaf_shares:
        least = max(kernels.SMALLEST_LEAF, round(2 * drawn * share))
        rows = np.append(rng.integers(len(x), size=drawn), len(x) + rng.integers(SHUFFLED_ROWS, size=drawn))
        order = rng.standard_exponential((3 * (2 * drawn // least) + 1, len(used))) * reluctance
        offered = np.ascontiguousarray(order.argsort(axis=1)[:, :MOST_OFFERED])
        marked = (2 * rows + (rows < len(x))).astype(np.uint32)
        tree = kernels.grow(bins, marked, offered, tries, least)
        grown.append(kernels.pruned(tree, marked % 2 == 1, CHANCE) if share >= COARSE else tree)

    sizes = [len(tree) for tree in grown]
    roots = np.cumsum([0, *sizes[:-1]])
    column, cut, blanks_left, child, start, end = np.vstack(grown).T
    leaf, left = column < 0, child + np.repeat(roots, sizes)
    return Trees(
        width=x.shape[1],
        roots=roots,
        feature=np.where(leaf, -1, used[column]),
        threshold=np.where(leaf, 0, cuts[column, cut]),
        missing_left=blanks_left == 1,
        left=np.where(leaf, -1, left),
        right=np.where(leaf, -1, left + 1),
        value=np.zeros(len(leaf)),
        cover=end - start,
    )


def _cuts(values: F) -> F:
    """Up to 32 thresholds near evenly spaced quantiles, each halfway between two values that occur."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    between = (distinct[:-1] + distinct[1:]) / 2
    if len(between) <= BINS:
        return between
    below = np.searchsorted(np.cumsum(counts), np.arange(1, BINS) * counts.sum() / BINS)
    return between[np.unique(np.minimum(below, len(between) - 1))]


def _shuffled(
    real: NDArray[np.uint8], variable: Index, blank: int, rng: np.random.Generator
) -> NDArray[np.uint8]:
    """Rows with each variable's own distribution and no link between variables.

    A variable's indicator columns move together, and blanks keep a real row's pattern: either would
    otherwise give a shuffled row away, and the trees would learn nothing about patients.
    """
    shuffled = real[:, rng.integers(real.shape[1], size=SHUFFLED_ROWS)]
    for position in range(variable.max() + 1):
        columns = np.flatnonzero(variable == position)
        donors = np.flatnonzero(real[columns[0]] != blank)
        filled = np.flatnonzero(shuffled[columns[0]] != blank)
        shuffled[np.ix_(columns, filled)] = real[np.ix_(columns, rng.choice(donors, len(filled)))]
    return shuffled
