from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from covdash.forms.linear import Linear
from covdash.modelling.family import Family
from covdash.modelling.recalibration import recalibrated
from covdash.modelling.regression import linear_score
from covdash.modelling.training import Fitted, Training
from covdash.values import Value


class Settings(Value):
    shrinkage: float | None = Field(
        None, ge=0, le=1, description="Pulls correlations towards zero; 0 is Fisher's. Blank suits the data."
    )


def discriminant(z: NDArray[np.float64], y: NDArray[Any], shrinkage: float | None) -> NDArray[np.float64]:
    """The weights, then the intercept, of the log-odds for two normal groups with one covariance."""
    means = np.array([z[~y].mean(axis=0), z[y].mean(axis=0)])
    within = z - means[y.astype(int)]
    spread = np.sqrt(np.maximum((within**2).sum(axis=0) / max(len(z) - 2, 1), 1e-4 * z.var(axis=0)))
    spread[spread == 0] = 1
    within /= spread
    if shrinkage is None:
        from sklearn.covariance import ledoit_wolf_shrinkage

        shrinkage = max(float(ledoit_wolf_shrinkage(within, assume_centered=True)), 1e-3)
    correlation = (1 - shrinkage) * within.T @ within / max(len(z) - 2, 1) + shrinkage * np.eye(z.shape[1])
    weights = np.linalg.lstsq(correlation, (means[1] - means[0]) / spread, rcond=1e-10)[0] / spread
    return np.append(weights, np.log(y.sum() / (~y).sum()) - means.mean(axis=0) @ weights)


def fit(training: Training, settings: Settings) -> Fitted:
    (scaling, z), y = training.scaled(), training.y
    held_out = [
        linear_score(z[judged], discriminant(z[fitted], y[fitted], settings.shrinkage))
        for fitted, judged in training.folds
    ]
    beta = discriminant(z, y, settings.shrinkage)
    return recalibrated(
        Fitted(Linear.of(scaling, z, beta[-1], beta[:-1]), np.concatenate(held_out)), training
    )


FAMILY = Family(
    title="Linear discriminant analysis",
    description="The line that best parts two bell-shaped groups, recalibrated on held-out patients.",
    settings=Settings,
    fit=fit,
    position=40,
    cost=0.1,
    paper={"shrinkage": 0},
    variants=({"shrinkage": 0.1}, {"shrinkage": 0.5}),
)
