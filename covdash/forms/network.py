"""Dense layers: a neural network, or a support vector machine on random Fourier features."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from covdash.forms.links import expit
from covdash.forms.scaling import Scaling
from covdash.values import Floats, Integers, Value

Activation = Literal["identity", "logistic", "tanh", "relu", "cos"]
ACTIVATIONS: dict[str, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "identity": np.asarray,
    "logistic": expit,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "cos": np.cos,
}
BACKGROUND_ROWS = 32
ROWS_AT_ONCE = 256
"""They stay in the processor's cache while they are explained."""
USUAL = 100
"""Rows with no larger scaled value are explained in float32, where activations are several times quicker."""


class Layer(Value):
    weights: Floats
    bias: Floats
    activation: Activation


class Network(Value):
    exact: ClassVar[bool] = False
    form: Literal["network"] = "network"
    scaling: Scaling
    layers: tuple[Layer, ...] = Field(min_length=2, max_length=8)
    groups: Integers
    """For each scaled column, the first scaled column of the same variable."""
    background: Floats
    """Made-up scaled rows that stand for the training rows in SHAP."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        size = self.scaling.sources.size
        if self.groups.shape != (size,) or ((self.groups < 0) | (self.groups >= size)).any():
            raise ValueError("the groups do not match the columns")
        if self.background.shape != (BACKGROUND_ROWS, size):
            raise ValueError("the background does not match the columns")
        for layer in self.layers:
            if layer.bias.ndim != 1 or layer.weights.shape != (size, layer.bias.size):
                raise ValueError("the layers do not join")
            size = layer.bias.size
        if size != 1:
            raise ValueError("the last layer must give one number")
        return self

    @classmethod
    def of(
        cls, scaling: Scaling, z: NDArray[np.float64], owners: NDArray[np.int64], layers: Sequence[Layer]
    ) -> Self:
        """The background has each variable's quantiles in an order of its own, so it is no patient's row."""
        _, first, group = np.unique(owners[scaling.sources], return_index=True, return_inverse=True)
        rng = np.random.default_rng(0)
        steps = ((np.arange(BACKGROUND_ROWS) + 0.5) / BACKGROUND_ROWS * len(z)).astype(int)
        background = np.empty((BACKGROUND_ROWS, z.shape[1]))
        for position in range(len(first)):
            columns = z[:, group == position]
            background[:, group == position] = columns[rng.permutation(np.lexsort(columns.T)[steps])]
        return cls(scaling=scaling, layers=tuple(layers), groups=first[group], background=background)

    @property
    def width(self) -> int:
        return self.scaling.width

    def _entered(self, z: NDArray[np.float64]) -> NDArray[np.float64]:
        return z @ self.layers[0].weights + self.layers[0].bias

    def _onward(self, entered: NDArray[np.floating]) -> NDArray[np.float64]:
        """The score, from the first layer's weighted sums."""
        signal = ACTIVATIONS[self.layers[0].activation](entered).astype(np.float64, copy=False)
        for layer in self.layers[1:]:
            signal = ACTIVATIONS[layer.activation](signal @ layer.weights + layer.bias)
        return signal[..., 0]

    def score(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._onward(self._entered(self.scaling.apply(x)))

    def explain(self, x: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        """Sampled SHAP: each background row turns into the patient, one variable at a time in a seeded order.

        The steps add up to the score exactly, and a row's values do not depend on the other rows.
        """
        z, start = self.scaling.apply(x), self._onward(self._entered(self.background))
        values, usual = np.zeros(z.shape), np.abs(z).max(axis=1, initial=0) < USUAL
        for kind, rows in ((np.float32, np.flatnonzero(usual)), (np.float64, np.flatnonzero(~usual))):
            for first in range(0, len(rows), ROWS_AT_ONCE):
                some = rows[first : first + ROWS_AT_ONCE]
                values[some] = self._walked(z[some], start, kind)
        return float(start.mean()), self.scaling.gathered(values / BACKGROUND_ROWS)

    def _walked(self, z: NDArray[np.float64], start: NDArray[np.float64], kind: type) -> NDArray[np.float64]:
        members = {int(first): np.flatnonzero(self.groups == first) for first in np.unique(self.groups)}
        weights = {first: self.layers[0].weights[columns] for first, columns in members.items()}
        rng, order, values = np.random.default_rng(0), np.array(list(members)), np.zeros(z.shape)
        end = self._onward(self._entered(z))
        for position, row in enumerate(self.background):
            order = order[::-1] if position % 2 else rng.permutation(order)
            entered, before = np.tile(self._entered(row), (len(z), 1)), np.full(len(z), start[position])
            change, last = z - row, np.zeros(len(z), np.int64)
            for first in order.tolist():
                step = change[:, members[first]]
                if not (rows := np.flatnonzero(step.any(axis=1))).size:
                    continue
                entered[rows] = moved = entered[rows] + step[rows].dot(weights[first])
                after = self._onward(moved.astype(kind))
                values[rows, first] += after - before[rows]
                before[rows], last[rows] = after, first
            values[np.arange(len(z)), last] += end - before  # so that the sum is exact in float32 too
        return values
