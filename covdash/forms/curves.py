"""An additive model: one curve for each column, drawn through points and level beyond them."""

from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from covdash.values import Floats, Integers, Value


class Curves(Value):
    """Each curve averages zero over the training rows, so its height is its column's exact SHAP value."""

    exact: ClassVar[bool] = True
    form: Literal["curves"] = "curves"
    intercept: float
    sizes: Integers
    """How many points each column's curve has."""
    points: Floats
    heights: Floats
    missing: Floats
    """Each curve's height for a missing value."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.sizes.ndim != 1 or self.missing.shape != self.sizes.shape or (self.sizes < 1).any():
            raise ValueError("the curves do not match the columns")
        if not self.points.shape == self.heights.shape == (self.sizes.sum(),):
            raise ValueError("the curves' points and heights differ in number")
        if (np.delete(np.diff(self.points), np.cumsum(self.sizes)[:-1] - 1) <= 0).any():
            raise ValueError("a curve's points are out of order")
        return self

    @property
    def width(self) -> int:
        return self.sizes.size

    def score(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.intercept + self.explain(x)[1].sum(axis=1)

    def explain(self, x: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        values = np.empty(x.shape)
        ends = np.cumsum(self.sizes)
        for j, (start, end) in enumerate(zip(ends - self.sizes, ends, strict=True)):
            values[:, j] = np.interp(x[:, j], self.points[start:end], self.heights[start:end])
        return self.intercept, np.where(np.isnan(x), self.missing, values)
