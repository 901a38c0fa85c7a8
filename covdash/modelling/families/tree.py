import numpy as np
from pydantic import Field

from covdash.modelling.family import Family
from covdash.modelling.growing import DEEPEST, LARGEST_LEAF, Grower, Rules, averaged, gini_shares
from covdash.modelling.recalibration import calibrated_loss, recalibrated
from covdash.modelling.training import Fitted, Training
from covdash.values import Value

NEARLY_AS_GOOD = 1.005
"""The smallest tree whose held-out loss is within this factor of the best is kept."""
COMPLEXITIES = (0.03, 0.01, 0.004, 0.0015, 0.0006, 0.0002, 0.00007)


class Settings(Value):
    min_split: int = Field(30, ge=2, le=LARGEST_LEAF, description="Fewest rows in a node that may be split.")
    leaf: int = Field(10, ge=1, le=LARGEST_LEAF, description="Fewest rows in a leaf.")
    max_depth: int = Field(10, ge=1, le=DEEPEST, description="Most questions on the way to a leaf.")
    min_complexity: float = Field(
        0, ge=0, le=0.03, description="Share of the impurity that a branch must remove, at the least."
    )


def fit(training: Training, settings: Settings) -> Fitted:
    (rows, width), grower = training.x.shape, Grower.of(training.x, training.y)
    rules = Rules(width, settings.leaf, settings.min_split, settings.max_depth)
    inner = [
        (grower.grow(fitted, rules, training.seed)[0], training.x[judged])
        for fitted, judged in training.folds
    ]
    tried = {
        complexity: np.concatenate([averaged([tree.pruned(complexity)], width).score(x) for tree, x in inner])
        for complexity in {max(complexity, settings.min_complexity) for complexity in COMPLEXITIES}
    }
    losses = {complexity: calibrated_loss(training, scores) for complexity, scores in tried.items()}
    best = max(
        complexity for complexity, loss in losses.items() if loss <= NEARLY_AS_GOOD * min(losses.values())
    )
    final = grower.grow(np.arange(rows), rules, training.seed)[0].pruned(best)
    tuned: dict[str, float | str] = {"complexity": best, "leaves": int((final.column < 0).sum())}
    return recalibrated(
        Fitted(averaged([final], width), tried[best], tuned, gini_shares([final], width)), training
    )


FAMILY = Family(
    title="Pruned tree",
    description="One flow chart of yes-or-no questions, pruned. Easy to read, but less accurate.",
    settings=Settings,
    fit=fit,
    position=50,
    cost=0.1,
    paper={"min_split": 30, "max_depth": 30, "min_complexity": 0.001},
    variants=({"leaf": 5}, {"leaf": 40}),
)
