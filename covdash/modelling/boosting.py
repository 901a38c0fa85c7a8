"""XGBoost, stopped where the inner folds say that it has learned all it can."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covdash.forms.blend import Blend
from covdash.forms.links import logit
from covdash.forms.tree_exports import from_xgboost
from covdash.forms.trees import as_float32
from covdash.modelling.regression import log_loss
from covdash.modelling.training import Fitted, Training

BINS = 64
LOOK_EVERY = 5
PATIENCE = 1.5
"""Boosting stops after this much learning (rounds times rate) has brought no gain."""


@dataclass(frozen=True, eq=False)
class Trial:
    parameters: dict[str, Any]
    rounds: int
    loss: float
    held_out: NDArray[np.float64]


class Boosting:
    """The training rows in XGBoost's own form, made once for any number of trials."""

    def __init__(self, training: Training) -> None:
        import xgboost

        y = training.y
        self.training, self.rate = training, float((y.sum() + 0.5) / (len(y) + 1))
        self.whole = xgboost.QuantileDMatrix(as_float32(training.x), y, max_bin=BINS, nthread=1)
        # An inner fold's held-out rows get no weight. XGBoost then keeps their scores up to date for nothing.
        self.weights = np.zeros((len(training.folds), len(y)), np.float32)
        for weight, (fitted, _) in zip(self.weights, training.folds, strict=True):
            weight[fitted] = 1

    def _booster(self, parameters: dict[str, Any], *data: Any) -> Any:
        import xgboost

        fixed = {"objective": "binary:logistic", "base_score": self.rate, "max_bin": BINS, "nthread": 1}
        # Without this, XGBoost draws from one generator per thread, whose state depends on earlier fits.
        return xgboost.Booster(
            {**fixed, "seed": self.training.seed, "seed_per_iteration": True, **parameters}, data
        )

    def tried(self, parameters: dict[str, Any], max_rounds: int, stride: int = 1) -> Trial:
        """With a `stride`, each round of the trial stands for that many, at that multiple of the rate."""
        rate, most = stride * parameters["eta"], max_rounds // stride
        boosters = [self._booster(parameters | {"eta": rate}, self.whole) for _ in self.weights]
        best, step = Trial(parameters, 0, np.inf, np.empty(0)), -(-LOOK_EVERY // stride)
        for start in range(0, most, step):
            rounds, scores = range(start, min(start + step, most)), []
            for booster, weight, (_, judged) in zip(boosters, self.weights, self.training.folds, strict=True):
                self.whole.set_weight(weight)
                for done in rounds:
                    booster.update(self.whole, done)
                scores.append(
                    booster.predict(self.whole, output_margin=True, validate_features=False)[judged]
                )
            held_out = np.concatenate(scores, dtype=np.float64)
            loss = log_loss(self.training.held_out, held_out)
            if loss < best.loss * (1 - 2e-4):
                best = Trial(parameters, stride * rounds.stop, loss, held_out)
            elif (stride * rounds.stop - best.rounds) * parameters["eta"] >= PATIENCE:
                break
        self.whole.set_weight(np.ones_like(self.weights[0]))
        return best

    def final(self, trial: Trial) -> Fitted:
        import xgboost

        rows, feed, x = self.whole, None, self.training.x
        if self.training.everything:
            from covdash.modelling.boosting_stream import Feed

            feed = Feed(self.training.everything, x)
            bins = xgboost.QuantileDMatrix(feed.filled(x), max_bin=BINS, nthread=1)
            rows = xgboost.QuantileDMatrix(feed, max_bin=BINS, ref=bins, nthread=1)
        booster = self._booster(trial.parameters, rows)
        for done in range(trial.rounds):
            booster.update(rows, done)
        trees, gains = from_xgboost(booster), booster.get_score(importance_type="total_gain")
        gain = np.array([gains.get(f"f{column}", 0.0) for column in range(trees.width)])
        if feed:
            trees, gain = feed.restored(trees), np.bincount(feed.sources, gain)
        tuned = {
            "depth": trial.parameters["max_depth"],
            "rate": trial.parameters["eta"],
            "rounds": trial.rounds,
        }
        form = Blend.of([trees], [1], float(logit(self.rate)))
        return Fitted(form, trial.held_out, tuned, gain / (gain.sum() or 1))
