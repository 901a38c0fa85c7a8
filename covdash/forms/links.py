"""Between risks and log-odds, without the half second that importing SciPy takes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def expit(score: ArrayLike) -> NDArray[np.float64]:
    with np.errstate(over="ignore"):  # in float32
        return 1 / (1 + np.exp(-np.maximum(score, -700)))


def logit(risk: ArrayLike) -> NDArray[np.float64]:
    kept = np.clip(risk, 1e-300, 1 - 1e-16)
    return np.log(kept) - np.log1p(-kept)
