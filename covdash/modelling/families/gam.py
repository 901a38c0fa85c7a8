from pydantic import Field

from covdash.modelling.family import Family
from covdash.modelling.splines import FLEXIBILITY, fit_splines
from covdash.modelling.training import Fitted, Training
from covdash.values import Value


class Settings(Value):
    bends: int = Field(4, ge=1, le=8, description="Curved terms for each number, beside its straight one.")
    flexibility: float = Field(
        FLEXIBILITY, gt=0, le=10, description="How freely curves bend, compared with their slope."
    )
    penalty: float | None = Field(None, gt=0, description="Smoothing penalty. Blank cross-validates it.")


def fit(training: Training, settings: Settings) -> Fitted:
    return fit_splines(training, **settings.model_dump())


FAMILY = Family(
    title="Additive model (GAM)",
    description="Logistic regression with a smooth curve for each number, by penalised splines.",
    settings=Settings,
    fit=fit,
    position=30,
    cost=0.35,
    paper={"bends": 8},
    variants=({"flexibility": 0.3}, {"bends": 8, "flexibility": 2}),
)
