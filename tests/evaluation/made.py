"""Predictions made directly, with a known truth."""

import numpy as np
import pandas as pd
from scipy.special import expit

from covdash.cohort.schema import Outcome
from covdash.evaluation.predictions import Predictions, level_column


def predictions_of(y, risks, *, patient=None, split=0, row=None, levels=("Survived", "Died"), **more):
    """`risks` maps each model to its risks, or to a column of probabilities for each level."""
    row = np.arange(len(y)) if row is None else row
    shared = {"row": row, "patient": row if patient is None else patient, "split": split, "repeat": 0}
    parts = []
    for model, risk in risks.items():
        risk = np.asarray(risk, dtype=float)
        chances = (
            {level_column(level): column for level, column in enumerate(risk.T)} if risk.ndim == 2 else {}
        )
        worst = risk[:, -1] if chances else risk
        parts.append(
            pd.DataFrame({**shared, "model": model, "outcome": np.int8(y), "risk": worst, **chances})
        )
    table = pd.concat(parts, ignore_index=True).astype({"model": "category"})
    return Predictions(table, Outcome(column="outcome", label="death", levels=levels), synthetic=True, **more)


def calibrated(rows, seed=0, mean=-1.5, spread=1.5):
    """Outcomes, their true risks, and a noisier model's."""
    rng = np.random.default_rng(seed)
    score = rng.normal(mean, spread, rows)
    return (rng.random(rows) < expit(score)).astype(int), expit(score), expit(score + rng.normal(size=rows))


def several_levels(rows, seed=0):
    rng = np.random.default_rng(seed)
    chances = rng.dirichlet([1.5, 1, 0.5], rows)
    return (rng.random(rows)[:, None] > chances.cumsum(axis=1)).sum(axis=1), chances
