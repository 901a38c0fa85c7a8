"""Small pieces that the three simulators share."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


def pick(rng: np.random.Generator, weights: ArrayLike, rows: int) -> NDArray[np.int64]:
    """Positions drawn in proportion to their weights."""
    edges = np.cumsum(weights, dtype=np.float64)
    return np.searchsorted(edges / edges[-1], rng.random(rows), side="right")


def flag(present: NDArray[np.bool_], missing: NDArray[np.bool_] | bool = False) -> pd.Categorical:
    return pd.Categorical.from_codes(np.where(missing, -1, present), ("No", "Yes"))


def recorded(values: NDArray[np.float64], decimals: int, taken: NDArray[np.bool_] | bool = True) -> pd.Series:
    """Values as a chart would hold them: rounded, and blank where they were not taken."""
    rounded = pd.Series(np.where(taken, values.round(decimals), np.nan))
    return rounded if decimals else rounded.astype("Int64")
