"""Small logistic fits to counts, many resamples at a time."""

import numpy as np
from numpy.typing import NDArray

from covdash.evaluation.tally import Numbers
from covdash.forms.links import expit

ITERATIONS = 40
LONGEST_STEP = 4.0
"""In log-odds, as a root mean square over the rows. Longer Newton steps can overshoot for good."""


def fit_logistic(
    design: Numbers,
    events: Numbers,
    totals: Numbers,
    *,
    start: Numbers,
    possible: NDArray[np.bool_],
    offset: Numbers | None = None,
    ridge: Numbers | None = None,
) -> Numbers:
    """Coefficients (terms x ...) for counts (cells x ...); NaN where not `possible` or not converged."""
    cells, terms = design.shape
    shape = events.shape[1:]
    found = np.full((terms, possible.size), np.nan)
    going = np.flatnonzero(possible)
    events, totals = (counts.reshape(cells, -1).take(going, axis=1) for counts in (events, totals))
    coefficients = np.repeat(start[:, None].astype(np.float64), len(going), axis=1)
    penalty = np.zeros((terms, terms)) if ridge is None else np.diag(ridge)
    pairs = (design[:, :, None] * design[:, None, :]).reshape(cells, -1)
    for _ in range(ITERATIONS):
        score = design @ coefficients
        chance = expit(score if offset is None else score + offset[:, None])
        expected = totals * chance
        gradient = design.T @ (events - expected) - penalty @ coefficients
        expected *= 1 - chance
        information = (expected.T @ pairs).reshape(-1, terms, terms) + penalty
        # A touch on the diagonal keeps one singular resample from stopping all; it does not move the maximum.
        information += 1e-12 * (information + 1) * np.eye(terms)
        step = np.linalg.solve(information, gradient.T[..., None])[..., 0].T
        length = np.sqrt((totals * (design @ step) ** 2).sum(axis=0) / np.maximum(totals.sum(axis=0), 1e-9))
        coefficients += step * (LONGEST_STEP / np.maximum(length, LONGEST_STEP))
        done = length < 1e-5
        found[:, going[done]] = coefficients[:, done]
        if done.all():
            break
        if done.any():
            going, coefficients = going[~done], coefficients[:, ~done]
            events, totals = events.compress(~done, axis=1), totals.compress(~done, axis=1)
    return found.reshape(terms, *shape)
