from dataclasses import replace
from itertools import product
from typing import Annotated

from pydantic import Field

from covdash.modelling.boosting import Boosting
from covdash.modelling.family import Family
from covdash.modelling.training import ENOUGH_EVENTS, Fitted, Training
from covdash.values import Value

RATE_FOR_MILLIONS = 0.3
STRIDE = 3
"""With many events, the search takes steps this many times as long. With few, those would overshoot."""
STRETCH = 1.25
"""Long steps on four fifths of the rows overfit sooner than the final fit will."""


class Settings(Value):
    depths: tuple[Annotated[int, Field(ge=1, le=12)], ...] = Field(
        (2, 4), min_length=1, description="Tree depths to search."
    )
    rates: tuple[Annotated[float, Field(gt=0, le=1)], ...] = Field(
        (0.12,), min_length=1, description="Learning rates to search."
    )
    max_rounds: int = Field(1000, ge=1, le=5000, description="Most trees; early stopping chooses the number.")
    row_share: float = Field(0.8, gt=0, le=1, description="Share of rows for each tree.")
    column_share: float = Field(0.5, gt=0, le=1, description="Share of columns tried at each split.")


def fit(training: Training, settings: Settings) -> Fitted:
    boosting = Boosting(training)
    shared = {"subsample": settings.row_share, "colsample_bynode": settings.column_share, "lambda": 5}
    # With millions of rows, longer steps lose nothing and need far fewer passes.
    rates = (
        (RATE_FOR_MILLIONS,) if training.everything and settings.rates == Settings().rates else settings.rates
    )
    quick = rates == Settings().rates and training.events >= ENOUGH_EVENTS and settings.max_rounds >= STRIDE
    trials = (
        boosting.tried(
            {"max_depth": depth, "eta": rate, **shared}, settings.max_rounds, STRIDE if quick else 1
        )
        for depth, rate in product(settings.depths, rates)
    )
    best = min(trials, key=lambda trial: trial.loss)
    rounds = min(settings.max_rounds, round(best.rounds * (STRETCH if quick else 1)))
    return boosting.final(replace(best, rounds=rounds))


FAMILY = Family(
    title="XGBoost",
    description="Small trees that each correct those before, with depth and number tuned on inner folds.",
    settings=Settings,
    fit=fit,
    position=90,
    cost=0.55,
    streams=True,
    effort=lambda settings: sum(settings.depths) * sum(1 / rate for rate in settings.rates),
    paper={
        "depths": (1, 2, 3, 4, 5, 6),
        "rates": (0.01, 0.02, 0.03, 0.04, 0.05),
        "max_rounds": 2000,
        "row_share": 1,
        "column_share": 1,
    },
    variants=({"depths": (3,)}, {"depths": (6,)}),
)
