"""What the user has said about a file. covdash proposes the rest."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field

from covdash.cohort.plan import DateOrder, DecimalMark, Join, RowFilter, TimePlan, UntimedDeaths
from covdash.cohort.questions import OpenQuestions
from covdash.cohort.schema import Kind
from covdash.errors import AmbiguousInput
from covdash.values import Value

NONE = ""
"""As a column's name: no column has this role, whatever covdash would propose."""


class Choices(Value):
    outcome: str | None = None
    positive: tuple[str, ...] = ()
    """The outcome's values that are the event."""
    outcome_label: str | None = Field(None, max_length=60)
    """What the event is, where neither the name nor the values say: "death", "relapse"."""
    levels: tuple[str, ...] = ()
    """For an ordered outcome, its values from the best to the worst. Rows with any other are left out."""
    unknown: tuple[str, ...] | None = None
    """The outcome's values that mean it is not known. None proposes them: `ACTIVE`, `Transferred`."""

    id: str | None = None
    person: str | None = None
    time: str | None = None
    start: str | None = None
    end: str | None = None
    variable: str | None = None
    value: str | None = None
    over_time: bool | None = None
    time_plan: TimePlan | None = None

    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    predictors: tuple[str, ...] = ()
    """If given, exactly these columns are the predictors, and the list counts as confirmed."""
    confirm_predictors: bool = False
    prediction_time: str | None = Field(None, max_length=100)
    """Follows "The prediction is made": "at ICU admission"."""
    index_date: str | None = None
    used_columns: tuple[str, ...] | None = None
    """Where no model is trained, the columns that are read. No other column raises a question."""
    keep_recent: bool | None = None
    untimed_deaths: UntimedDeaths | None = None
    where: tuple[RowFilter, ...] = ()
    joins: tuple[Join, ...] = ()

    kinds: dict[str, Kind] = Field(default_factory=dict)
    missing_codes: dict[str, tuple[float, ...]] = Field(default_factory=dict)
    real_values: dict[str, tuple[float, ...]] = Field(default_factory=dict)
    keep_values: tuple[str, ...] = ()
    """Columns for which no missing code, range or unit is inferred."""
    accept_missing_codes: bool = False
    """Whether every doubtful code for "not measured" is taken to be one, as evident codes are."""
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    time_zone: str | None = None

    def but(self, **changes: Any) -> Self:
        return self.model_validate(dict(self) | changes)

    def extend(self, changes: Mapping[str, Any]) -> Self:
        """Returns these choices with further columns, or further entries for columns."""
        merged: dict[str, Any] = {}
        for field_name, change in changes.items():
            present = getattr(self, field_name)
            if not isinstance(present, dict):
                merged[field_name] = (*present, *change)
                continue
            merged[field_name] = present | {
                name: (*present.get(name, ()), *value) if isinstance(value, tuple) else value
                for name, value in change.items()
            }
        return self.but(**merged)

    def answering(self, question: AmbiguousInput, *answers: str) -> Self:
        """These choices with a question settled by one of its `choices`, or several for levels and deaths."""
        if isinstance(question, OpenQuestions):
            return self.extend(question.questions[0].answers[0].changes)
        if question.setting == "exclude":
            include = tuple(name for name in self.include if name not in answers)
            return self.but(exclude=(*self.exclude, *answers), include=include)
        if question.setting in ("positive", "levels"):
            return self.but(**{"positive": (), "levels": (), question.setting: answers})
        return self.but(**{question.setting: answers[0]})
