"""A weighted sum of scaled columns, and of products of two of them."""

from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from covdash.forms.scaling import Scaling
from covdash.values import Floats, Integers, Value


class Linear(Value):
    exact: ClassVar[bool] = True
    form: Literal["linear"] = "linear"
    scaling: Scaling
    intercept: float
    weights: Floats
    """Of the scaled columns, then of the pairs."""
    means: Floats
    """Of the same terms in training."""
    pairs: Integers

    @model_validator(mode="after")
    def _fits(self) -> Self:
        size = self.scaling.sources.size
        if (
            self.pairs.ndim != 2
            or self.pairs.shape[1] != 2
            or ((self.pairs < 0) | (self.pairs >= size)).any()
        ):
            raise ValueError("a pair names a column that is not there")
        if not self.weights.shape == self.means.shape == (size + len(self.pairs),):
            raise ValueError("the weights do not match the terms")
        return self

    @classmethod
    def of(
        cls,
        scaling: Scaling,
        z: NDArray[np.float64],
        intercept: float,
        weights: NDArray[np.float64],
        pairs: NDArray[np.int32] | None = None,
    ) -> Self:
        pairs = np.empty((0, 2), np.int32) if pairs is None else pairs
        means = np.concatenate([z.mean(axis=0), [z[:, a] @ z[:, b] / len(z) for a, b in pairs]])
        return cls(scaling=scaling, intercept=intercept, weights=weights, means=means, pairs=pairs)

    @property
    def width(self) -> int:
        return self.scaling.width

    def score(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        z = self.scaling.apply(x)
        size = z.shape[1]
        products = z[:, self.pairs[:, 0]] * z[:, self.pairs[:, 1]]
        return self.intercept + z @ self.weights[:size] + products @ self.weights[size:]

    def explain(self, x: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        """Exact SHAP values against the training rows, which need only the terms' means."""
        z = self.scaling.apply(x)
        size = z.shape[1]
        values = (z - self.means[:size]) * self.weights[:size]
        for (a, b), weight, mean in zip(self.pairs, self.weights[size:], self.means[size:], strict=True):
            shared, apart = z[:, a] * z[:, b] - mean, z[:, a] * self.means[b] - z[:, b] * self.means[a]
            values[:, a] += weight * (shared + apart) / 2
            values[:, b] += weight * (shared - apart) / 2
        return float(self.intercept + self.means @ self.weights), self.scaling.gathered(values)
