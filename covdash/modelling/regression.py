"""Ridge logistic regression."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covdash.forms.links import expit, logit
from covdash.modelling.training import Training

F = NDArray[np.float64]
NEWTON_WIDTH = 150
"""Beyond this many columns, steps that need no matrix of second derivatives are quicker."""
PENALTIES = tuple(3.0**power for power in range(8, -2, -1))


def log_loss(y: NDArray[Any], score: F) -> float:
    return float((np.log1p(np.exp(-np.abs(score))) + np.maximum(score, 0) - y * score).sum())


def _shrink(weights: int, penalty: float) -> NDArray[Any]:
    """The floor keeps a solution when levels add up to one, or one of them has no deaths."""
    return np.append(np.full(weights, max(penalty, 1e-7)), 1e-9)


def ridge(z: NDArray[Any], y: NDArray[Any], penalty: float, start: F | None = None) -> F:
    """The weights, then the intercept, that minimise log-loss + penalty / 2 * the squared weights."""
    if start is None:
        start = np.append(np.zeros(z.shape[1]), logit((y.sum() + 0.5) / (len(y) + 1)))
    shrink = _shrink(z.shape[1], penalty)

    def judged(beta: F) -> tuple[float, F, F]:
        score = linear_score(z, beta)
        risk = expit(score)
        error = risk - y
        slope = np.append(error.astype(z.dtype) @ z, error.sum()) + shrink * beta
        return log_loss(y, score) + shrink @ beta**2 / 2, slope, risk

    if z.shape[1] > NEWTON_WIDTH:
        return _quasi_newton(judged, start, z, y, shrink)
    beta, (loss, slope, risk) = start, judged(start)
    rooted = np.empty((len(z), len(beta)), z.dtype, order="F" if z.flags.f_contiguous else "C")
    for _ in range(100):
        rooted[:, -1] = np.sqrt(risk * (1 - risk))
        np.multiply(z, rooted[:, -1:], out=rooted[:, :-1])
        step = np.linalg.solve(rooted.T @ rooted + np.diag(shrink), slope)
        if step @ slope < 1e-4:
            return beta - step
        for _ in range(30):
            if (tried := judged(beta - step))[0] <= loss:
                break
            step /= 2
        else:
            break
        beta, (loss, slope, risk) = beta - step, tried
    return beta


def _quasi_newton(
    judged: Callable[[F], tuple[float, F, F]], start: F, z: NDArray[Any], y: NDArray[Any], shrink: F
) -> F:
    from scipy.optimize import minimize

    # Steps are taken in units in which the loss curves about equally in every direction.
    squares = np.append(np.einsum("ij,ij->j", z, z), len(z))
    unit = 1 / np.sqrt(squares * y.var() / 2 + shrink)

    def scaled(point: F) -> tuple[float, F]:
        loss, slope, _ = judged(point * unit)
        return loss, slope * unit

    found = minimize(
        scaled, start / unit, jac=True, method="L-BFGS-B", options={"ftol": 1e-6, "maxiter": 500}
    )
    return np.asarray(found.x * unit)


def streamed_ridge(
    batches: Callable[[], Iterable[tuple[F, NDArray[np.bool_]]]], penalty: float, start: F
) -> F:
    """`ridge` on more rows than fit in memory, by Newton steps, one a pass, from a sample's solution."""
    shrink = _shrink(len(start) - 1, penalty)
    beta, best, step = start, np.inf, np.zeros(len(start))
    for _ in range(30):
        loss, slope, curvature = shrink @ beta**2 / 2, shrink * beta, np.diag(shrink)
        for z, y in batches():
            terms = np.column_stack([z, np.ones(len(z))])
            score = terms @ beta
            risk = expit(score)
            loss, slope = loss + log_loss(y, score), slope + (risk - y) @ terms
            terms *= np.sqrt(risk * (1 - risk))[:, None]
            curvature += terms.T @ terms
        if loss > best:
            step /= 2
            beta = beta + step
            continue
        best, step = loss, np.linalg.solve(curvature, slope)
        beta = beta - step
        if step @ slope < 1:  # the step was within one standard error, and leaves a far smaller one
            break
    return beta


def linear_score(z: NDArray[Any], beta: F) -> F:
    return np.asarray(z @ beta[:-1].astype(z.dtype), np.float64) + beta[-1]


def tuned_ridge(
    z: NDArray[Any], training: Training, penalties: Sequence[float] = PENALTIES
) -> tuple[F, float, F]:
    """The fit, its penalty and its held-out scores. The penalty falls until the held-out loss rises."""
    parts = [(z[fitted], training.y[fitted], z[judged]) for fitted, judged in training.folds]
    betas: list[Any] = [None] * len(parts)
    best: tuple[float, float, Any, Any] = (np.inf, penalties[0], None, None)
    for penalty in penalties:
        betas = [ridge(part, y, penalty, beta) for (part, y, _), beta in zip(parts, betas, strict=True)]
        scores = np.concatenate(
            [linear_score(part[2], beta) for part, beta in zip(parts, betas, strict=True)]
        )
        loss = log_loss(training.held_out, scores)
        if loss > best[0]:
            break
        best = (loss, penalty, np.mean(betas, axis=0), scores)
    _, penalty, start, scores = best
    return ridge(z, training.y, penalty, start), penalty, scores
