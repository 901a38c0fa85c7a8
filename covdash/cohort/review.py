"""The record of how a cohort's predictors were chosen. It goes with every result and every model."""

from collections.abc import Iterable
from typing import Literal, Self

from covdash.checks import Check, warning
from covdash.cohort.schema import Variable
from covdash.values import Value

DEFAULT_PREDICTION_TIME = "at admission or diagnosis"
DAILY_PREDICTION_TIME = "at each daily landmark"

OverrideCode = Literal[
    "known-later",
    "doubtful-predictors",
    "likely-missing-codes",
    "recent-unknown-outcomes",
    "death-without-time",
]
PREDICTOR_OVERRIDE_CODES = ("known-later", "doubtful-predictors")
_COHORT_WIDE_CODES = ("recent-unknown-outcomes", "death-without-time")


class Override(Value):
    """One safe default that the user replaced."""

    code: OverrideCode
    """The check that reports it."""
    column: str
    statement: str
    """Whole sentences that quote no cell and no count, so that a shared file may hold them."""
    risks_bias: bool = True
    """Whether it rules out a favourable verdict."""


class PredictorReview(Value):
    prediction_time: str = DEFAULT_PREDICTION_TIME
    """Follows "The prediction is made"."""
    confirmed: bool = False
    """Whether the user confirmed that every predictor is known at `prediction_time`."""
    overrides: tuple[Override, ...] = ()

    def restrict_to(self, variables: Iterable[Variable]) -> Self:
        """Returns the review of a model that reads only `variables`."""
        column_names = {variable.measure or variable.name for variable in variables}
        overrides = tuple(
            override
            for override in self.overrides
            if override.column in column_names or override.code in _COHORT_WIDE_CODES
        )
        return self.model_copy(update={"overrides": overrides})

    def build_checks(self) -> list[Check]:
        """Returns one warning for each code among the overrides."""
        overrides_by_code: dict[str, list[Override]] = {}
        for override in self.overrides:
            overrides_by_code.setdefault(override.code, []).append(override)
        return [
            warning(
                code,
                dict.fromkeys(override.column for override in overrides),
                " ".join(override.statement for override in overrides),
                "The results may be biased." if any(override.risks_bias for override in overrides) else "",
            )
            for code, overrides in overrides_by_code.items()
        ]

    def format_prediction_time(self) -> str:
        state = "were" if self.confirmed else "have not been"
        return (
            f"The prediction is made {self.prediction_time}. The predictors {state} confirmed as known then."
        )
