"""From a family's held-out scores to log-odds that mean what they say."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from covdash.forms.blend import Blend, Form
from covdash.forms.links import logit
from covdash.modelling.regression import F, log_loss, ridge
from covdash.modelling.training import Fitted, Training


def calibration(y: NDArray[np.bool_], score: F) -> tuple[float, float]:
    """The slope and intercept that turn held-out scores into log-odds (Platt's method).

    The slope is never negative: scores that rank no better than chance give everyone about the same risk.
    """
    events, others = y.sum(), len(y) - y.sum()
    target = np.where(y, (events + 1) / (events + 2), 1 / (others + 2))
    centre, spread = score.mean(), score.std() or 1.0
    slope, intercept = ridge(((score - centre) / spread)[:, None], target, 0.01)
    if slope < 0.01:
        slope, intercept = 0.01, float(logit(target.mean()))
    return float(slope / spread), float(intercept - slope * centre / spread)


def recalibrated(fitted: Fitted, training: Training) -> Fitted:
    assert fitted.held_out is not None
    slope, intercept = calibration(training.held_out, fitted.held_out)
    form = Blend.of([fitted.form], [slope], intercept)
    return replace(fitted, form=form, held_out=slope * fitted.held_out + intercept)


def held_out_scores(training: Training, fit: Callable[[Training], Form]) -> F:
    return np.concatenate(
        [fit(training.take(fitted)).score(training.x[judged]) for fitted, judged in training.folds]
    )


def calibrated_loss(training: Training, scores: F) -> float:
    """How good held-out scores are, whatever their scale."""
    slope, intercept = calibration(training.held_out, scores)
    return log_loss(training.held_out, slope * scores + intercept)
