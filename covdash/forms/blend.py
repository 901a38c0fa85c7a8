"""Forms made of other forms, and the list of every form there is."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from covdash.forms.curves import Curves
from covdash.forms.linear import Linear
from covdash.forms.links import expit, logit
from covdash.forms.network import Network
from covdash.forms.routed import Routed
from covdash.forms.trees import Trees
from covdash.values import Value


class _Joined(Value):
    width: int
    members: tuple[Form, ...]

    @model_validator(mode="after")
    def _read_the_same_columns(self) -> Self:
        if any(member.width != self.width for member in self.members):
            raise ValueError("the members read different columns")
        return self


class Blend(_Joined):
    """A weighted sum of log-odds. Averaging and recalibration are both this, so SHAP values stay exact."""

    form: Literal["blend"] = "blend"
    intercept: float = 0
    weights: tuple[float, ...]

    @model_validator(mode="after")
    def _weighs_each(self) -> Self:
        if len(self.weights) != len(self.members):
            raise ValueError("the weights do not match the members")
        return self

    @classmethod
    def of(cls, members: Sequence[Form], weights: Sequence[float], intercept: float = 0) -> Self:
        return cls(
            width=members[0].width, members=tuple(members), weights=tuple(weights), intercept=intercept
        )

    @property
    def exact(self) -> bool:
        return all(member.exact for member in self.members)

    def score(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        total = np.full(len(x), self.intercept, np.float64)
        for member, weight in zip(self.members, self.weights, strict=True):
            total += weight * member.score(x)
        return total

    def explain(self, x: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        base, values = self.intercept, np.zeros(x.shape)
        for member, weight in zip(self.members, self.weights, strict=True):
            its_base, its_values = member.explain(x)
            base += weight * its_base
            values += weight * its_values
        return base, values


class Vote(_Joined):
    """Soft voting: the mean of the members' risks."""

    form: Literal["vote"] = "vote"
    members: tuple[Form, ...] = Field(min_length=1)

    @property
    def exact(self) -> bool:
        return False

    def score(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        return _log_odds_of_mean(np.array([member.score(x) for member in self.members]))

    def explain(self, x: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        """Each member's values are rescaled to its change in risk, and their mean back to log-odds."""
        explained = [member.explain(x) for member in self.members]
        bases = np.array([base for base, _ in explained])
        scores = np.array([base + values.sum(axis=1) for base, values in explained])
        base, score = float(_log_odds_of_mean(bases)), _log_odds_of_mean(scores)
        in_risk = np.mean(
            [
                values * _risk_per_log_odds(start, end)[:, None]
                for (start, values), end in zip(explained, scores, strict=True)
            ],
            axis=0,
        )
        return base, in_risk / _risk_per_log_odds(base, score)[:, None]


def _log_odds_of_mean(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.log(expit(scores).mean(axis=0)) - np.log(expit(-scores).mean(axis=0))


def _risk_per_log_odds(start: float, end: NDArray[np.float64]) -> NDArray[np.float64]:
    close = np.abs(end - start) < 1e-7
    return np.where(
        close, expit(start) * expit(-start), (expit(end) - expit(start)) / np.where(close, 1, end - start)
    )


def constant(width: int, events: int, rows: int) -> Blend:
    """The same risk for everyone, never quite 0 or 1."""
    return Blend(width=width, members=(), weights=(), intercept=float(logit((events + 0.5) / (rows + 1))))


Form = Annotated[Trees | Linear | Curves | Network | Routed | Blend | Vote, Field(discriminator="form")]
"""Each has `width`, `exact`, `score(x)` in log-odds, and `explain(x)`: a base and values that sum to it."""
