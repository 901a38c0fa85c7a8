"""Penalised cubic splines through a window's daily values, smoothed by leave-one-out cross-validation."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

KNOTS = 4
COEFFICIENTS = KNOTS + 2
FEWEST_DAYS = 5
PENALTIES = np.logspace(-6, 2, 17)
"""The weights tried for the integral of the squared second derivative, with the window scaled to (0, 1)."""
BATCH = 20_000

F = NDArray[np.float64]


@cache
def _basis(days: int) -> tuple[F, F]:
    """The B-splines on each day, and the integrals of the products of their second derivatives."""
    from scipy.interpolate import BSpline

    knots = np.linspace(0, 1, KNOTS)
    splines = BSpline(np.pad(knots, 3, mode="edge"), np.eye(COEFFICIENTS), 3)
    # Second derivatives are straight between knots, so two Gauss points in each interval are exact.
    half = 0.5 / (KNOTS - 1)
    points = ((knots[:-1] + half)[:, None] + half * np.array([-1, 1]) / np.sqrt(3)).ravel()
    bends = splines(points, nu=2)
    return splines(np.linspace(0, 1, days)), half * bends.T @ bends


@lru_cache(maxsize=1024)
def _smoothers(days: int, pattern: int) -> tuple[NDArray[np.int64], F, F]:
    """The days present, and for each penalty the maps from values to coefficients and to left-out errors."""
    present = np.flatnonzero((pattern >> np.arange(days)) & 1)
    basis, roughness = _basis(days)
    basis = basis[present]
    fits = np.linalg.solve(basis.T @ basis + PENALTIES[:, None, None] * roughness, basis.T[None])
    residuals = np.eye(len(present)) - basis @ fits
    return present, fits.astype(float), residuals / np.diagonal(residuals, axis1=1, axis2=2)[:, :, None]


def spline_coefficients(windows: F) -> F:
    """Six coefficients for each row of daily values; NaN where fewer than five days have one.

    Windows with the same days present share their smoothers, so each fit is a few small products.
    """
    days = windows.shape[1]
    out = np.full((len(windows), COEFFICIENTS), np.nan)
    seen = ~np.isnan(windows)
    rows = np.flatnonzero(seen.sum(axis=1) >= FEWEST_DAYS)
    patterns = seen[rows] @ (1 << np.arange(days))
    order = np.argsort(patterns, kind="stable")
    found, starts = np.unique(patterns[order], return_index=True)
    for pattern, alike in zip(found.tolist(), np.split(rows[order], starts[1:]), strict=False):
        present, fits, errors = _smoothers(days, pattern)
        for start in range(0, len(alike), BATCH):
            batch = alike[start : start + BATCH]
            values = windows[batch[:, None], present]
            # Measured from the last value, so that a flat series gives exactly that value.
            level = values[:, -1:]
            centred = np.ascontiguousarray(values - level)
            left_out = np.einsum("pij,rj->rpi", errors, centred)
            best = np.einsum("rpi,rpi->rp", left_out, left_out).argmin(axis=1)
            out[batch] = np.einsum("rcj,rj->rc", fits[best], centred) + level
    return out
