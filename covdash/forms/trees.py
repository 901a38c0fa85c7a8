"""Decision trees as flat arrays, whose leaf values add up to a score."""

from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from covdash.values import Floats, Integers, Value

MAX_DEPTH = 128
BATCH_CELLS = 4_000_000
EXPLAINED_AT_ONCE = 256
LARGEST = float(np.finfo(np.float32).max)
"""The threshold that parts missing values from all others."""


class Trees(Value):
    """A row goes left where its value, rounded to float32 as in training, is at most the threshold."""

    exact: ClassVar[bool] = True
    form: Literal["trees"] = "trees"
    width: int
    roots: Integers
    feature: Integers
    threshold: Floats
    missing_left: Integers
    left: Integers
    right: Integers
    value: Floats
    cover: Floats
    """How much of the training data reached each node."""

    @model_validator(mode="after")
    def _is_a_forest(self) -> Self:
        # The compiled loops check no bounds, so nothing may reach them that is not a set of trees.
        size = self.feature.size
        arrays = (
            self.feature,
            self.threshold,
            self.missing_left,
            self.left,
            self.right,
            self.value,
            self.cover,
        )
        if any(array.shape != (size,) for array in arrays) or self.roots.ndim != 1 or not self.roots.size:
            raise ValueError("the tree arrays differ in length")
        ends = self._bounds[1:]
        if self.roots[0] != 0 or (ends <= self.roots).any():
            raise ValueError("the trees overlap")
        inner = np.flatnonzero(self.feature >= 0)
        end = np.repeat(ends, ends - self.roots)[inner]
        for child in (self.left[inner], self.right[inner]):
            if ((child <= inner) | (child >= end)).any():
                raise ValueError("a branch leaves its tree")
        entered = np.bincount(
            np.concatenate([self.roots, self.left[inner], self.right[inner]]), minlength=size
        )
        if (entered != 1).any() or self.feature.max() >= self.width or (self.cover <= 0).any():
            raise ValueError("the trees are not well formed")
        if not np.allclose(self.cover[self.left[inner]] + self.cover[self.right[inner]], self.cover[inner]):
            raise ValueError("the branches' sizes do not add up")
        if self._depth > MAX_DEPTH:
            raise ValueError(f"a tree is deeper than {MAX_DEPTH}")
        return self

    @property
    def _bounds(self) -> NDArray[np.int32]:
        return np.append(self.roots, self.feature.size).astype(np.int32)

    @cached_property
    def _depth(self) -> int:
        level, depth = self.roots, 0
        while depth <= MAX_DEPTH and (level := level[self.feature[level] >= 0]).size:
            level, depth = np.concatenate([self.left[level], self.right[level]]), depth + 1
        return depth

    def _rounded(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        if x.ndim != 2 or x.shape[1] != self.width:
            raise ValueError(f"expected {self.width} columns")
        return np.ascontiguousarray(as_float32(x), dtype=np.float64)

    @cached_property
    def _children(self) -> NDArray[np.uint32]:
        return np.column_stack([self.right, self.left]).astype(np.uint32)

    def _reached(self, x: NDArray[np.float64]) -> NDArray[np.uint32]:
        from covdash.forms import kernels

        arrays = (self.roots, self.feature, self.threshold, self.missing_left, self._children)
        return kernels.leaves(self._rounded(x), *arrays)

    def leaves(self, x: NDArray[np.float64]) -> NDArray[np.int32]:
        """The node where each row ends in each tree: rows by trees."""
        return self._reached(x).view(np.int32).T

    def score(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        from covdash.forms import kernels

        step, scores = max(1, BATCH_CELLS // max(len(self.roots), self.width)), np.empty(len(x))
        for start in range(0, len(x), step):
            scores[start : start + step] = kernels.summed(self._reached(x[start : start + step]), self.value)
        return scores

    def explain(self, x: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        """The mean training score, and each column's SHAP value in each row."""
        from covdash.forms.tree_shap import shap_values

        points, weights = np.polynomial.legendre.leggauss(min(self._depth, self.width) // 2 + 1)
        values = self._rounded(x)
        for start in range(0, len(x), EXPLAINED_AT_ONCE):
            block = values[start : start + EXPLAINED_AT_ONCE]
            block[:] = shap_values(
                block.T.copy(), self.roots, self.feature, self.threshold, self.missing_left, self._children,
                self.cover, self.value, self._depth, (points + 1) / 2, weights / 2,
            ).T  # fmt: skip
        share = self.cover / np.repeat(self.cover[self.roots], np.diff(self._bounds))
        return float((share * self.value)[self.feature < 0].sum()), values


def as_float32(x: NDArray[np.float64]) -> NDArray[np.float32]:
    """Values as the tree libraries see them, with absurdly large ones kept finite."""
    return np.clip(x, -1e30, 1e30).astype(np.float32)
