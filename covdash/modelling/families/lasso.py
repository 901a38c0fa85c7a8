import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from covdash.forms.linear import Linear
from covdash.modelling.family import Family
from covdash.modelling.regression import linear_score, log_loss
from covdash.modelling.training import Fitted, Training
from covdash.values import Value

FEWEST_ROWS = 10
"""A product that is zero for all but a few rows is not offered."""
STEP = 0.6
MAX_CELLS = 150_000_000


class Settings(Value):
    interactions: int = Field(
        30, ge=0, le=100, description="How many of the strongest columns also enter in pairs; 0 for none."
    )
    pair_penalty: float = Field(
        2, ge=1, description="Penalty on a pair, as a multiple of that on one column."
    )


def _pairs(
    z: NDArray[np.float64], training: Training, owners: NDArray[np.int64], most: int
) -> NDArray[np.int32]:
    # Ranked on rows that the first inner fold fits on, so that its judgement of the penalty stays fair.
    rows = training.folds[0][0]
    strength = np.abs((training.y[rows] - training.y[rows].mean()) @ z[rows]) / z.std(axis=0)
    most = min(most, int((2 * MAX_CELLS / len(z)) ** 0.5))
    chosen = np.sort(np.argsort(-strength, kind="stable")[:most])
    nonzero = (z[:, chosen] != 0).astype(np.float32)
    offered = (nonzero.T @ nonzero >= FEWEST_ROWS) & (owners[chosen, None] < owners[chosen])
    return chosen[np.argwhere(offered)].astype(np.int32)


def fit(training: Training, settings: Settings) -> Fitted:
    from covdash.modelling.lasso_path import LassoPath

    (scaling, z), y = training.scaled(), training.y
    pairs = _pairs(z, training, training.encoder.owners[scaling.sources], settings.interactions)
    narrow = np.ascontiguousarray(z.T, np.float32)
    terms = np.vstack([narrow, narrow[pairs[:, 0]] * narrow[pairs[:, 1]]])
    centre, spread = terms.mean(axis=1), np.maximum(terms.std(axis=1), 1e-6)
    spread[z.shape[1] :] *= settings.pair_penalty
    terms -= centre[:, None]
    terms /= spread[:, None]
    whole = LassoPath(terms, y)
    inner = [
        (LassoPath(terms[:, fitted], y[fitted]), terms[:, judged].T) for fitted, judged in training.folds
    ]
    best = (np.inf, 0, np.empty(0), np.empty(0))
    for step in range(25):
        betas = [path.lowered(whole.largest * STEP**step) for path, _ in inner]
        scores = np.concatenate([linear_score(x, beta) for beta, (_, x) in zip(betas, inner, strict=True)])
        if (loss := log_loss(training.held_out, scores)) < best[0] * (1 - 1e-3):
            best = (loss, step, scores, betas[0])
        elif step > best[1] + 1 or loss > best[0] * 1.005:
            break
    _, step, held_out, whole.beta = best
    penalty = whole.largest * STEP**step
    beta = whole.lowered(penalty)
    weights = beta[:-1] / spread
    kept = np.append(np.ones(z.shape[1], bool), weights[z.shape[1] :] != 0)
    form = Linear.of(scaling, z, beta[-1] - weights @ centre, weights[kept], pairs[kept[z.shape[1] :]])
    return Fitted(form, held_out, {"penalty": penalty, "terms": int(np.count_nonzero(weights))})


FAMILY = Family(
    title="LASSO",
    description="Logistic regression with two-way interactions, most dropped by a cross-validated penalty.",
    settings=Settings,
    fit=fit,
    position=20,
    cost=0.25,
    effort=lambda settings: settings.interactions + 10,
    paper={"interactions": 100, "pair_penalty": 1},
    variants=({"interactions": 0}, {"pair_penalty": 1}),
)
