import numpy as np

from covdash.forms.blend import Blend
from covdash.modelling.boosting import Boosting
from covdash.modelling.family import Family
from covdash.modelling.forests import MAX_TREE_ROWS, calibrated_forest
from covdash.modelling.growing import Rules
from covdash.modelling.recalibration import recalibrated
from covdash.modelling.splines import fit_splines
from covdash.modelling.training import Fitted, Training
from covdash.values import Value

WEIGHTS = (0.3, 0.4, 0.3)
"""Of the splines, the boosted trees and the forest. Fixed, since most cohorts are too small to learn them."""
BOOSTING = {"max_depth": 4, "eta": 0.1, "subsample": 0.6, "colsample_bynode": 0.3, "lambda": 15}


class Settings(Value):
    """It has none."""


def fit(training: Training, settings: Settings) -> Fitted:
    """Three models that err in different ways: smooth and additive, shallow and greedy, deep and random."""
    rows, width = training.x.shape
    boosting = Boosting(training)
    tries, leaf = max(1, int(min(0.6 * width, 3 * width**0.5))), max(3, min(rows, MAX_TREE_ROWS) // 2000)
    forest = calibrated_forest(training, Rules(tries, leaf, at_random=True, pull=4.0), trees=100, share=0.7)
    members = [fit_splines(training), boosting.final(boosting.tried(BOOSTING, 1000)), forest]
    held_out = np.array(WEIGHTS) @ np.array([member.held_out for member in members])
    return recalibrated(Fitted(Blend.of([member.form for member in members], WEIGHTS), held_out), training)


FAMILY = Family(
    title="Recommended",
    description="The average of penalised splines, boosted trees and a forest. It needs no settings.",
    settings=Settings,
    fit=fit,
    position=0,
    cost=1.6,
)
