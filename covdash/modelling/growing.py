"""Classification trees whose leaves hold log-odds, so that their mean has exact SHAP values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from covdash.forms.links import logit
from covdash.forms.tree_exports import joined
from covdash.forms.trees import Trees, as_float32

DEEPEST = 40
BINS = 255
LARGEST_LEAF = 10**6

F = NDArray[np.float64]
Index = NDArray[np.integer]
NO_ROWS = np.empty(0, np.int64)


class Rules(NamedTuple):
    tries: int
    """Columns drawn at each node. More are drawn while all of those are constant there."""
    leaf: int = 1
    split: int = 2
    """The fewest distinct rows in a leaf, and in a node that may be split."""
    depth: int = DEEPEST
    at_random: bool = False
    """One random cut of each column is tried, not every cut: extremely randomised trees."""
    pull: float = 10.0
    """Each node's risk is drawn towards its parent's by this many imagined rows, so that none is 0 or 1."""


class Tree(NamedTuple):
    """An entry for each node. A leaf's column is -1, and a right child follows its left."""

    column: Index
    threshold: F
    blanks_left: F
    left: Index
    rows: F
    events: F
    risk: F

    @property
    def impurity(self) -> F:
        return self.events * (1 - self.events / self.rows)

    def log_odds(self, doubt: float = 0) -> F:
        """Of each node's risk, drawn the share `doubt` of the way to the root's."""
        return logit(self.risk + doubt * (self.risk[0] - self.risk))

    def pruned(self, complexity: float) -> Tree:
        """Cost-complexity pruning: each leaf must remove this share of the root's impurity."""
        cost, left = (self.impurity + complexity * self.impurity[0]).tolist(), self.left.tolist()
        splits, kept = self.column >= 0, np.zeros(len(left), bool)
        for node in np.flatnonzero(splits)[::-1].tolist():
            below = cost[left[node]] + cost[left[node] + 1]
            splits[node], cost[node] = below < cost[node], min(cost[node], below)
        kept[0] = True
        for node in np.flatnonzero(splits).tolist():
            kept[left[node]] = kept[left[node] + 1] = kept[node]
        whole = self._replace(column=np.where(splits, self.column, -1), left=np.cumsum(kept)[self.left] - 1)
        return Tree._make(part[kept] for part in whole)


@dataclass(frozen=True, eq=False)
class Grower:
    """Training rows, binned once for any number of trees."""

    bins: NDArray[np.uint8]
    sizes: NDArray[np.int64]
    low: F
    high: F
    carried: NDArray[np.uint32]

    @classmethod
    def of(cls, x: F, y: NDArray[np.bool_]) -> Self:
        """A bin for each distinct value, or else quantile bins that are finest in the tails."""
        from covdash.forms.kernels import BLANK

        bins, sizes = np.full(x.shape[::-1], BLANK, np.uint8), np.zeros(x.shape[1], np.int64)
        low, high = np.zeros((2, x.shape[1], BINS))
        for j, column in enumerate(x.T):
            known = ~np.isnan(column)
            values = as_float32(column[known])
            distinct, counts = np.unique(values, return_counts=True)
            first = np.arange(len(distinct))
            if len(distinct) > BINS:
                below = (np.cumsum(counts) - counts / 2) / len(values)
                first = np.unique(np.floor(np.arccos(1 - 2 * below) * BINS / np.pi), return_index=True)[1]
            sizes[j] = size = len(first)
            low[j, :size], high[j, :size] = distinct[first], distinct[np.roll(first, -1) - 1]
            bins[j, known] = np.searchsorted(distinct[first[1:]], values, side="right")
        return cls(bins, sizes, low, high, (2 * np.arange(len(y)) + y).astype(np.uint32))

    def grow(
        self, rows: Index, rules: Rules, seed: int | np.integer, unseen: Index = NO_ROWS
    ) -> tuple[Tree, Index, Index]:
        """The tree of `rows`, which may repeat; then `unseen` in another order, and the leaf of each."""
        from covdash.modelling import tree_kernels

        others = self.carried[unseen]
        nodes, reached = tree_kernels.grow(
            self.bins, self.sizes, self.low, self.high, np.sort(self.carried[rows]), others, int(seed), *rules
        )
        column, threshold, blanks_left, left, *counts = nodes.T
        tree = Tree(column.astype(np.int32), threshold, blanks_left, left.astype(np.int32), *counts)
        return tree, others >> 1, reached


def averaged(trees: Sequence[Tree], width: int, doubt: float = 0) -> Trees:
    """The form whose score is the mean of the trees' log-odds."""
    parts = [
        {
            "feature": tree.column,
            "threshold": tree.threshold,
            "missing_left": tree.blanks_left,
            "left": tree.left,
            "right": tree.left + 1,
            # Seven digits are ample, and take half the room in a model file.
            "value": (tree.log_odds(doubt) / len(trees)).astype(np.float32),
            "cover": tree.rows,
        }
        for tree in trees
    ]
    return joined(parts, width)


def gini_shares(trees: Sequence[Tree], width: int) -> F:
    falls = np.zeros(width)
    for tree in trees:
        inner, impurity = tree.column >= 0, tree.impurity
        fall = impurity[inner] - impurity[tree.left[inner]] - impurity[tree.left[inner] + 1]
        falls += np.bincount(tree.column[inner], np.maximum(fall, 0), width) / tree.rows[0]
    return falls / (falls.sum() or 1)
