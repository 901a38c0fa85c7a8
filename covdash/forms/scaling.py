"""From the matrix to complete columns of like size, for the forms that need them."""

from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from covdash.forms.encoder import Encoder
from covdash.values import Floats, Integers, Value

Method = Literal["standard", "min-max", "arctan"]
SKEWED = 2.0
"""A number whose skewness is beyond this has a long tail, as many laboratory values do."""


class Scaling(Value):
    """Scaled `columns` with their gaps filled, and then a 0/1 mark for each of `flagged` that is missing."""

    width: int
    columns: Integers
    centre: Floats
    spread: Floats
    arctan: Integers
    fill: Floats
    flagged: Integers

    @model_validator(mode="after")
    def _fits(self) -> Self:
        arrays = (self.columns, self.centre, self.spread, self.arctan, self.fill)
        if any(array.shape != (self.columns.size,) for array in arrays) or self.flagged.ndim != 1:
            raise ValueError("the scaling arrays differ in length")
        if ((self.sources < 0) | (self.sources >= self.width)).any() or (self.spread <= 0).any():
            raise ValueError("the scaling is not well formed")
        return self

    @classmethod
    def fit(cls, x: NDArray[np.float64], encoder: Encoder, usual: Method, skewed: Method) -> Self:
        """Indicators stay 0 or 1. A band's rank is dropped, since its indicators say the same."""
        columns, rows, flagged = [], [], dict[str, int]()
        for j, column in enumerate(encoder.inputs):
            values = x[~np.isnan(x[:, j]), j]
            if 0 < len(values) < len(x):
                flagged.setdefault(column.variable, j)
            if column.ranked or not len(values) or values.min() == values.max():
                continue
            low, high, mean, deviation = values.min(), values.max(), values.mean(), values.std()
            standard = (values - mean) / deviation
            method = skewed if abs((standard * standard * standard).mean()) > SKEWED else usual
            if method == "min-max" or ((values == low) | (values == high)).all():
                rows.append((low, high - low, 0, (mean - low) / (high - low)))
            elif method == "standard":
                rows.append((mean, deviation, 0, 0))
            else:
                lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
                spread = upper - lower or deviation
                rows.append((median, spread, 1, _arctan((values - median) / spread).mean()))
            columns.append(j)
        centre, spread, arctan, fill = np.reshape(rows, (-1, 4)).T
        return cls(
            width=x.shape[1], columns=np.array(columns), centre=centre, spread=spread, arctan=arctan,
            fill=fill, flagged=distinct_gaps(x, list(flagged.values())),
        )  # fmt: skip

    @property
    def sources(self) -> NDArray[np.int32]:
        """For each scaled column, the column of the matrix that it comes from."""
        return np.concatenate([self.columns, self.flagged])

    def apply(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        z = x.T[self.sources].T.astype(np.float64, copy=False)  # a copy, with each column in one piece
        scaled, marks = z[:, : self.columns.size], z[:, self.columns.size :]
        marks[:] = np.isnan(marks)
        scaled -= self.centre
        scaled /= self.spread
        scaled.clip(-1e30, 1e30, out=scaled)
        scaled[:, self.arctan == 1] = _arctan(scaled[:, self.arctan == 1])
        np.copyto(scaled, self.fill, where=np.isnan(scaled))
        return z

    def gathered(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Contributions of the scaled columns, added up by the matrix's columns."""
        out = np.zeros((len(values), self.width))
        out[:, self.columns] = values[:, : self.columns.size]
        out[:, self.flagged] += values[:, self.columns.size :]
        return out


def distinct_gaps(x: NDArray[np.float64], columns: list[int]) -> NDArray[np.int32]:
    """The first of each set of columns that are always missing together, such as one panel's tests."""
    first: dict[bytes, int] = {}
    for j in columns:
        first.setdefault(np.packbits(np.isnan(x[:, j])).tobytes(), j)
    return np.array(list(first.values()), np.int32)


def _arctan(z: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.arctan(z) * (2 / np.pi)
