import numpy as np
from pydantic import Field

from covdash.modelling.family import Family
from covdash.modelling.forests import calibrated_forest
from covdash.modelling.growing import LARGEST_LEAF, Rules
from covdash.modelling.regression import log_loss
from covdash.modelling.training import Fitted, Training
from covdash.values import Value


class Settings(Value):
    trees: int = Field(150, ge=10, le=2000, description="Number of trees.")
    leaf: int = Field(10, ge=1, le=LARGEST_LEAF, description="Fewest rows in a leaf.")
    share: float = Field(0.5, gt=0, le=1, description="Share of patients for each tree; 1 is a bootstrap.")
    mtry: tuple[float, ...] = Field(
        (1,),
        min_length=1,
        description="Columns tried at each split, as multiples of the square root of their number. "
        "Of several, the best out of bag is kept.",
    )


def fit(training: Training, settings: Settings) -> Fitted:
    width = training.x.shape[1]
    forests = (
        calibrated_forest(training, Rules(mtry, settings.leaf), trees=settings.trees, share=settings.share)
        for mtry in sorted({int(np.clip(factor * width**0.5, 1, width)) for factor in settings.mtry})
    )
    return min(forests, key=lambda forest: log_loss(training.held_out, np.asarray(forest.held_out)))


FAMILY = Family(
    title="Random forest",
    description="The average of many trees, recalibrated on the patients that each tree never saw.",
    settings=Settings,
    fit=fit,
    position=60,
    cost=0.3,
    effort=lambda settings: settings.trees * settings.share * sum(settings.mtry) / settings.leaf**0.2,
    paper={"trees": 1000, "leaf": 1, "share": 1},
    variants=({"leaf": 5, "trees": 200}, {"mtry": (2,), "trees": 100}),
)
