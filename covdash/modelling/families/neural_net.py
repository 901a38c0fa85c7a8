import warnings
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from covdash.forms.network import Layer, Network
from covdash.modelling.family import Family
from covdash.modelling.recalibration import calibrated_loss, recalibrated
from covdash.modelling.training import Fitted, Training
from covdash.values import Value

STEPS = 80
# Stopping after STEPS is meant: it is part of what keeps the network from overfitting.
warnings.filterwarnings("ignore", "(?s)lbfgs failed to converge", module="sklearn.neural_network")


class Settings(Value):
    layers: int = Field(1, ge=1, le=2, description="Hidden layers.")
    sizes: tuple[Annotated[int, Field(ge=1, le=512)], ...] = Field(
        (4, 12), min_length=1, description="Nodes in each hidden layer, to search."
    )
    activations: tuple[Literal["logistic", "tanh", "relu"], ...] = Field(
        ("tanh", "relu"), min_length=1, description="Activations to search."
    )
    decays: tuple[Annotated[float, Field(ge=0)], ...] = Field(
        (2, 8, 25), min_length=1, description="Weight decays to search, before the size and activation."
    )


def fit(training: Training, settings: Settings) -> Fitted:
    from sklearn.neural_network import MLPClassifier

    scaling, z = training.scaled()
    centre = z.mean(axis=0)
    narrow = (z - centre).astype(np.float32)

    def trained(rows: Any, size: int, activation: str, decay: float) -> Network:
        network = MLPClassifier(
            (size,) * settings.layers, activation, solver="lbfgs", alpha=decay, max_iter=STEPS,
            random_state=training.seed,
        ).fit(narrow[rows], training.y[rows])  # fmt: skip
        biases = [network.intercepts_[0] - centre @ network.coefs_[0], *network.intercepts_[1:]]
        kinds = [activation] * settings.layers + ["identity"]
        layers = [
            Layer(weights=weights, bias=bias, activation=kind)
            for weights, bias, kind in zip(network.coefs_, biases, kinds, strict=True)
        ]
        return Network.of(scaling, z, training.encoder.owners, layers)

    tried: dict[tuple[int, str, float], NDArray[np.float64]] = {}

    def loss(shape: tuple[int, str, float]) -> float:
        if shape not in tried:
            tried[shape] = np.concatenate(
                [trained(fitted, *shape).score(training.x[judged]) for fitted, judged in training.folds]
            )
        return calibrated_loss(training, tried[shape])

    *_, decay = min(product(settings.sizes[:1], settings.activations[:1], settings.decays), key=loss)
    best = min(product(settings.sizes, settings.activations, [decay]), key=loss)
    tuned: dict[str, float | str] = {"size": best[0], "activation": best[1], "decay": decay}
    return recalibrated(Fitted(trained(slice(None), *best), tried[best], tuned), training)


FAMILY = Family(
    title="Neural network",
    description="One or two hidden layers, with size, activation and weight decay tuned on inner folds.",
    settings=Settings,
    fit=fit,
    position=110,
    cost=2.3,
    effort=lambda settings: (
        settings.layers * (len(settings.sizes) * len(settings.activations) + len(settings.decays))
    ),
    paper={"sizes": tuple(range(1, 11)), "activations": ("logistic", "tanh")},
    variants=({"sizes": (24,)}, {"layers": 2}),
)
