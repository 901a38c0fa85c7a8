from pydantic import Field

from covdash.forms.linear import Linear
from covdash.modelling.family import Family
from covdash.modelling.regression import ridge, streamed_ridge, tuned_ridge
from covdash.modelling.training import Fitted, Training
from covdash.values import Value

AMPLE_EVENTS_PER_TERM = 20
LIGHT_PENALTY = 0.25


class Settings(Value):
    penalty: float | None = Field(
        None, ge=0, description="Ridge penalty; 0 is maximum likelihood. Blank chooses one to suit the data."
    )


def fit(training: Training, settings: Settings) -> Fitted:
    scaling, z = training.scaled()
    penalty, held_out = settings.penalty, None
    if penalty is None and training.events < AMPLE_EVENTS_PER_TERM * z.shape[1]:
        beta, penalty, held_out = tuned_ridge(z, training)
    else:
        penalty = LIGHT_PENALTY if penalty is None else penalty
        beta = ridge(z, training.y, penalty)
    if everything := training.everything:
        beta = streamed_ridge(lambda: ((scaling.apply(x), y) for x, y in everything()), penalty, beta)
    return Fitted(Linear.of(scaling, z, beta[-1], beta[:-1]), held_out, {"penalty": penalty})


FAMILY = Family(
    title="Logistic regression",
    description="A weighted sum of the variables: simple, quick and familiar to every reviewer.",
    settings=Settings,
    fit=fit,
    position=10,
    cost=0.1,
    streams=True,
    paper={"penalty": 0},
    variants=({"penalty": 1}, {"penalty": 30}),
)
