"""XGBoost on more rows than fit in memory as numbers: it keeps one byte for each value."""

from typing import Any

import numpy as np
import xgboost
from numpy.typing import NDArray

from covdash.forms.trees import Trees, as_float32
from covdash.modelling.training import Batches

BEYOND = np.float32(1e31)


class Feed(xgboost.DataIter):
    """One missing value would make XGBoost store every value in several bytes, and run half as fast.

    So a gap is fed as a number below all others, and a column that has gaps is fed a second time with
    them above all others. A split on either copy is a split with a direction for missing values.
    """

    def __init__(self, batches: Batches, sample: NDArray[np.float64]) -> None:
        super().__init__()
        self.batches, self.width = batches, sample.shape[1]
        self.sources = np.append(np.arange(self.width), np.flatnonzero(np.isnan(sample).any(axis=0)))
        self.gap = np.where(np.arange(len(self.sources)) < self.width, -BEYOND, BEYOND)
        self.reset()

    def filled(self, x: NDArray[np.float64]) -> NDArray[np.float32]:
        values = as_float32(x).take(self.sources, axis=1)
        np.copyto(values, self.gap, where=np.isnan(values))
        return values

    def reset(self) -> None:
        self.pending = self.batches()

    def next(self, input_data: Any) -> bool:
        if batch := next(self.pending, None):
            input_data(data=self.filled(batch[0]), label=batch[1])
        return batch is not None

    def restored(self, trees: Trees) -> Trees:
        """Trees that were grown on the fed columns, as trees on the matrix's own."""
        feature = np.where(trees.feature < 0, -1, self.sources[trees.feature])
        changed = {"width": self.width, "feature": feature, "missing_left": trees.feature < self.width}
        return Trees(**trees.model_dump() | changed)
