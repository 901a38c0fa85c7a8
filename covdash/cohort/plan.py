"""The user's column choices: everything needed to turn the same file into the same cohort again."""

from typing import Literal, Self

from pydantic import Field

from covdash.cohort.review import DAILY_PREDICTION_TIME, DEFAULT_PREDICTION_TIME, Override, PredictorReview
from covdash.cohort.schema import Kind, Measure, UnitConversion, Windowing
from covdash.values import Value

Role = Literal[
    "predictor", "id", "person", "outcome", "time", "start", "end", "variable", "value", "left_out"
]

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]
UntimedDeaths = Literal["last-measurement", "censor"]
Comparison = Literal["=", "!=", "<", "<=", ">", ">="]


class ColumnPlan(Value):
    name: str
    role: Role
    """`id` is the patient or stay; `person` links readmissions; `variable` and `value` are for long rows."""
    kind: Kind
    reason: str = ""
    """Why the column is left out."""
    missing_codes: tuple[float, ...] = ()
    real_values: tuple[float, ...] = ()
    """Numbers that look like missing codes, and that the user says are not."""
    plausible: tuple[float, float] | None = None
    """A value outside this range, after `conversions`, is missing."""
    conversions: tuple[UnitConversion, ...] = ()
    as_recorded: bool = False
    """Whether no code, range or conversion is inferred for the column."""
    date_order: DateOrder | None = None
    """With `decimal`, the user's answer for cells that the column's other cells do not settle."""
    decimal: DecimalMark | None = None
    time_zone: str | None = None
    """Of the times that carry no offset, where others carry one."""

    def strip_value_rules(self) -> Self:
        """Returns the plan that reads every number of the column unchanged."""
        return self.model_copy(update={"missing_codes": (), "plausible": None, "conversions": ()})

    def called(self, name: str) -> Self:
        """For a table that spells the column's name in its own way."""
        return self.model_copy(update={"name": name})


class OutcomePlan(Value):
    column: str
    levels: tuple[tuple[str, ...], ...] = Field(min_length=2, max_length=10)
    """The file's values for each level, from the best level to the worst."""
    unknown: tuple[str, ...] = ()
    """Values that mean the outcome is not known. Blanks always do."""
    dates: bool = False
    """Whether every real date in the column counts as one value, as for a date of death."""
    label: str | None = None
    """What the event is: "death", "relapse". None infers it, and "" names it after the column."""


class TimePlan(Value):
    windowing: Windowing = Field(default_factory=Windowing)
    unit: Literal["minutes", "hours", "days"] = "hours"
    """Of times that are plain numbers."""
    measures: tuple[Measure, ...] = ()
    """The user's edits to the catalogue's proposals."""


class RowFilter(Value):
    """Keeps the rows whose cell is, or is not, one of `values`, or lies on one side of the only value."""

    column: str
    comparison: Comparison = "="
    values: tuple[str, ...] = Field(min_length=1)


class Join(Value):
    """How a further table is looked up: `key` is the cohort's column and `other` is that table's."""

    key: str
    other: str


class Plan(Value):
    columns: tuple[ColumnPlan, ...]
    """Those of the main table and of the table of stays, each name once."""
    outcome: OutcomePlan | None = None
    time: TimePlan | None = None
    """Set when the rows are measurements over time."""
    where: tuple[RowFilter, ...] = ()
    joins: tuple[Join, ...] = ()
    """One for each of the source's joined tables."""
    sheet: str | None = None
    record_column: str | None = None
    """For a REDCap export, the identifier by which its rows are merged."""
    index_date: str | None = None
    """The column that dates the prediction time. Later dates are not predictors."""
    prediction_time: str = ""
    """As the user stated it. Empty for the default."""
    cut_off: RowFilter | None = None
    """Excludes the recent rows among which open cases gather. It is computed again for each export."""
    keep_recent: bool = False
    """Whether the user declined the cut-off."""
    untimed_deaths: UntimedDeaths | None = None
    """Over time, what becomes of a death with no end time."""
    overrides: tuple[Override, ...] = ()
    confirmed: bool = False
    """Whether the user confirmed the list of predictors."""

    def describe_prediction_time(self) -> str:
        return self.prediction_time or (DAILY_PREDICTION_TIME if self.time else DEFAULT_PREDICTION_TIME)

    def build_review(self) -> PredictorReview:
        return PredictorReview(
            prediction_time=self.describe_prediction_time(),
            confirmed=self.confirmed,
            overrides=self.overrides,
        )

    @property
    def date_order(self) -> DateOrder | None:
        return next((column.date_order for column in self.columns if column.date_order), None)

    def column(self, name: str) -> ColumnPlan:
        return next(column for column in self.columns if column.name == name)

    def having(self, role: Role) -> tuple[ColumnPlan, ...]:
        return tuple(column for column in self.columns if column.role == role)

    def named(self, role: Role) -> str | None:
        """The column with this role."""
        return next((column.name for column in self.columns if column.role == role), None)
