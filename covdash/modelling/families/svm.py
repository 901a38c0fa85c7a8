from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from covdash.forms.network import Layer, Network
from covdash.modelling.family import Family
from covdash.modelling.recalibration import calibrated_loss, recalibrated
from covdash.modelling.regression import linear_score
from covdash.modelling.training import Fitted, Training
from covdash.values import Value

F = NDArray[np.float64]


class Settings(Value):
    costs: tuple[Annotated[float, Field(gt=0)], ...] = Field(
        (0.03, 0.3, 3), min_length=1, description="Costs (C) to search: higher follows the data more closely."
    )
    reach: float = Field(
        0.25, gt=0, description="The RBF kernel's gamma, as a multiple of one over the total variance."
    )
    features: int = Field(
        300, ge=20, le=3000, description="Random Fourier features, which stand in for support vectors."
    )


def margin_weights(z: NDArray[np.float32], y: NDArray[np.bool_], cost: float, start: F | None = None) -> F:
    """The weights, then the intercept, of a linear SVM with squared hinge loss, by Newton's method."""
    sign, width = np.where(y, 1.0, -1.0), z.shape[1]
    shrink = np.append(np.full(width, 0.5 / cost), 1e-9)

    def judged(beta: F) -> tuple[float, F]:
        short = np.maximum(1 - sign * linear_score(z, beta), 0)
        return short @ short + shrink @ beta**2, short

    beta = np.zeros(width + 1) if start is None else start
    loss, short = judged(beta)
    for _ in range(50):
        inside = short > 0
        near = np.column_stack([z[inside], np.ones(inside.sum(), z.dtype)])
        slope = shrink * beta - (sign * short)[inside].astype(z.dtype) @ near
        step = np.linalg.solve(near.T @ near + np.diag(shrink), slope)
        while (tried := judged(beta - step))[0] > loss and np.abs(step).max() > 1e-9:
            step /= 2
        gain, beta, (loss, short) = loss - tried[0], beta - step, tried
        if gain < 1e-5 * loss:
            break
    return beta


def fit(training: Training, settings: Settings) -> Fitted:
    from sklearn.kernel_approximation import RBFSampler

    (scaling, z), y = training.scaled(), training.y
    sampler = RBFSampler(
        gamma=settings.reach / z.var(axis=0).sum(), n_components=settings.features, random_state=training.seed
    ).fit(z)
    waves = sampler.transform(z.astype(np.float32))
    tried = {cost: list[F]() for cost in sorted(settings.costs)}
    for fitted, judged in training.folds:
        part, beta = waves[fitted], None
        for cost, scores in tried.items():
            beta = margin_weights(part, y[fitted], cost, beta)
            scores.append(linear_score(waves[judged], beta))
    best = min(tried, key=lambda cost: calibrated_loss(training, np.concatenate(tried[cost])))
    beta = margin_weights(waves, y, best, beta)
    layers = [
        Layer(weights=sampler.random_weights_, bias=sampler.random_offset_, activation="cos"),
        Layer(
            weights=beta[:-1, None] * (2 / settings.features) ** 0.5, bias=beta[-1:], activation="identity"
        ),
    ]
    form = Network.of(scaling, z, training.encoder.owners, layers)
    return recalibrated(Fitted(form, np.concatenate(tried[best]), {"cost": best}), training)


FAMILY = Family(
    title="Support vector machine",
    description="A curved boundary with the widest margin, recalibrated on held-out patients.",
    settings=Settings,
    fit=fit,
    position=100,
    cost=1.3,
    effort=lambda settings: settings.features**2 * (1 + len(settings.costs)),
    paper={"costs": (1,), "reach": 1},
    variants=({"reach": 0.1}, {"reach": 0.6}),
)
