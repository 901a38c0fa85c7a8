"""The typed table that all modelling starts from."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.checks import Check
from covdash.cohort.review import PredictorReview
from covdash.cohort.schema import Outcome, Timeline, Variable
from covdash.errors import InputError
from covdash.values import Value


def distinct(numbers: NDArray[np.integer]) -> int:
    """How many different people, or rows, these numbers from 0 stand for."""
    return int(np.count_nonzero(np.bincount(numbers)))


class LeftOut(Value):
    column: str
    reason: str


class FlowStep(Value):
    """One line of the cohort flow: how many of something were read, left out or kept."""

    step: str
    count: int
    unit: str = "rows"


@dataclass(frozen=True, eq=False)
class Cohort:
    """One row per patient, or per patient-day. `frame` and `context` share a RangeIndex."""

    name: str
    frame: pd.DataFrame
    """The predictors, in the order of `variables`."""
    variables: tuple[Variable, ...]
    y: NDArray[np.int8]
    """Each row's position in `outcome.levels`."""
    outcome: Outcome
    person: NDArray[np.int64]
    """Who each row is, numbered from 0. Readmissions share a number."""
    context: pd.DataFrame
    """Typed columns that are never predictors, under the file's names: for splits, subgroups and scores."""
    ids: pd.Series
    """Each row's patient or stay identifier as text; the line in the file where there is none."""
    days: pd.DataFrame | None = None
    """For patient-days: `day` (1 at 24 h), `hours_to_end` and `died_in_stay`, which is NaN for an open or
    transferred stay. Never predictors."""
    timeline: Timeline | None = None
    left_out: tuple[LeftOut, ...] = ()
    flow: tuple[FlowStep, ...] = ()
    checks: tuple[Check, ...] = ()
    synthetic: bool = field(default=False, kw_only=True)
    review: PredictorReview = field(default_factory=PredictorReview, kw_only=True)
    """No figure depends on it, so it is not in the fingerprint."""

    @property
    def predictor_names(self) -> list[str]:
        """A measurement over time is named once, however many variables summarise it."""
        return list(dict.fromkeys(variable.measure or variable.name for variable in self.variables))

    @property
    def rows(self) -> int:
        return len(self.y)

    @cached_property
    def patients(self) -> int:
        return distinct(self.person)

    @property
    def event(self) -> NDArray[np.bool_]:
        """Whether each row has the worst level of the outcome."""
        return self.y == len(self.outcome.levels) - 1

    @property
    def events(self) -> int:
        return int(self.event.sum())

    @property
    def columns(self) -> dict[str, pd.Series]:
        """The predictors, then the other columns."""
        return {**self.frame, **self.context}

    def column(self, name: str | None, needed: str) -> pd.Series:
        """In any letter case. `needed` says what it should hold, for the error."""
        columns = self.columns
        alike = [other for other in columns if name and other.casefold() == name.casefold()]
        if name in columns or len(alike) == 1:
            return columns[name if name in columns else alike[0]]
        given = f'There is no column "{name}". ' if name else ""
        raise InputError(f"{given}This validation needs a column with {needed}.")

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of every value that a result can depend on."""
        described = (self.outcome, *self.variables, *([self.timeline] if self.timeline else []))
        digest = hashlib.sha256("".join(part.digest() for part in described).encode())
        digest.update(self.y.tobytes() + self.person.tobytes() + bytes([self.synthetic]))
        for table in (self.frame, self.context):
            for name in table:
                digest.update(str(name).encode())
                digest.update(pd.util.hash_pandas_object(table[name], index=False).to_numpy().tobytes())
        return digest.hexdigest()

    def replace_review(self, review: PredictorReview) -> Self:
        """Returns the same cohort with `review`, and with the checks of its overrides."""
        if review == self.review:
            return self
        checks = self.checks
        if review.overrides != self.review.overrides:
            stale_checks = self.review.build_checks()
            checks = (*review.build_checks(), *(check for check in checks if check not in stale_checks))
        cohort = replace(self, review=review, checks=checks)
        cohort.__dict__["fingerprint"] = self.fingerprint
        return cohort

    def take(self, rows: NDArray[np.int64] | NDArray[np.bool_]) -> Self:
        """These rows only, by position or mask."""
        return replace(
            self,
            frame=self.frame.iloc[rows].reset_index(drop=True),
            context=self.context.iloc[rows].reset_index(drop=True),
            ids=self.ids.iloc[rows].reset_index(drop=True),
            days=None if self.days is None else self.days.iloc[rows].reset_index(drop=True),
            y=self.y[rows],
            person=self.person[rows],
        )
