"""L1-penalised logistic regression, solved at one penalty after another, each from the last solution."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from covdash.forms.links import expit, logit
from covdash.modelling.regression import linear_score, log_loss

F = NDArray[np.float64]


@njit(cache=True, nogil=True, fastmath=True)
def _descend(curvature: F, slope: F, start: F, penalty: F) -> F:
    """Coordinate descent on the loss's quadratic approximation."""
    beta, slope = start.copy(), slope.copy()
    for _ in range(1000):
        largest = 0.0
        for j in range(len(beta)):
            free = beta[j] * curvature[j, j] - slope[j]
            change = np.sign(free) * max(abs(free) - penalty[j], 0.0) / curvature[j, j] - beta[j]
            if change != 0:
                beta[j] += change
                for k in range(len(beta)):
                    slope[k] += change * curvature[j, k]
                largest = max(largest, curvature[j, j] * change**2)
        if largest < 1e-6:
            break
    return beta


class LassoPath:
    """Minimises the mean log-loss plus the penalty times the absolute weights. `terms` is terms by rows."""

    def __init__(self, terms: NDArray[np.float32], y: NDArray[np.bool_]) -> None:
        self.terms, self.y = np.ascontiguousarray(terms), y
        self.beta = np.append(np.zeros(len(terms)), logit(y.mean()))
        self.largest = float(np.abs(terms @ (y - y.mean()).astype(np.float32)).max() / len(y))
        """The smallest penalty at which every weight is zero."""

    def lowered(self, penalty: float, tolerance: float = 1e-4) -> F:
        """The weights, then the intercept. Newton steps move only the terms that are or should be in use."""
        total = penalty * len(self.y)

        def judged(beta: F) -> tuple[float, F]:
            score = linear_score(self.terms.T, beta)
            return log_loss(self.y, score) + total * np.abs(beta[:-1]).sum(), expit(score)

        loss, risk = judged(self.beta)
        for _ in range(50):
            slope = np.append(self.terms @ (risk - self.y).astype(np.float32), (risk - self.y).sum())
            used = np.append(np.flatnonzero((self.beta[:-1] != 0) | (np.abs(slope[:-1]) > total)), -1)
            rooted = self.terms[used]
            rooted[-1] = 1
            rooted *= np.sqrt(risk * (1 - risk), dtype=np.float32)
            curvature = rooted @ rooted.T + 1e-6 * np.eye(len(used))
            target = np.zeros(len(self.beta))
            target[used] = _descend(curvature, slope[used], self.beta[used], np.where(used < 0, 0, total))
            for _ in range(20):
                if (tried := judged(target))[0] <= loss:
                    break
                target = (target + self.beta) / 2
            else:
                break
            gain, self.beta, (loss, risk) = loss - tried[0], target, tried
            if gain < tolerance * loss:
                break
        return self.beta
