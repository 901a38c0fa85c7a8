"""What a cohort's columns mean. A model file stores these, so none of them holds a patient's data."""

from typing import Literal, Self

from pydantic import Field, model_validator

from covdash.values import Value

Kind = Literal["numeric", "categorical", "date"]
FeatureSet = Literal["admission", "last", "summary", "spline", "shape"]
DailyRule = Literal["lowest", "highest", "last", "mean", "total"]
TimeUnit = Literal["minutes", "hours", "days"]


class UnitConversion(Value):
    """Values within `limits` are impossible in the `target` unit, and are read in the `source` unit."""

    source: str
    target: str
    limits: tuple[float, float]
    factor: float
    offset: float


class Variable(Value):
    """One predictor. In a frame it is float64 (numeric), category (categorical) or datetime64 (date)."""

    name: str
    label: str
    """The clinic's words: "Lowest oxygen saturation, last 7 days"."""
    kind: Kind
    unit: str = ""
    levels: tuple[str, ...] = ()
    measure: str | None = None
    """For a window feature, the name of the Measure that it summarises."""
    statistic: str | None = None
    """For a window feature, which summary it is: last, min, count, slope, ..."""
    missing_codes: tuple[float, ...] = ()
    """Numbers that stood for "not measured" in training, and so do in new rows."""
    conversions: tuple[UnitConversion, ...] = Field((), exclude_if=lambda conversions: not conversions)
    """Omitted from the JSON when empty, because fingerprints hash that JSON."""


class Outcome(Value):
    column: str
    label: str
    """What the risk is of, to follow "Risk of": "death", "death in the next 24 hours"."""
    levels: tuple[str, ...] = Field(min_length=2, max_length=10)
    """From the best to the worst. "The risk" is always the probability of the last."""


class Measure(Value):
    """Something that is measured again and again during a stay."""

    name: str
    label: str
    unit: str = ""
    rule: DailyRule = "last"
    """How one day's values become one value."""
    concept: str | None = None
    """Its key in the catalogue of vitals and labs, where it was recognised."""
    plausible: tuple[float, float] | None = None
    normal: tuple[float, float] | None = None
    missing_codes: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()
    """For words that change during a stay, such as an oxygen device. A value is a position in these."""

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        if any(limits and limits[0] > limits[1] for limits in (self.plausible, self.normal)):
            raise ValueError("a range's lower limit is above its upper limit")
        return self


class Windowing(Value):
    """How measurements become patient-days, and what each day's label means."""

    features: FeatureSet = "summary"
    window_days: int = Field(7, ge=1, le=60)
    horizon_hours: float = Field(24, gt=0, le=24 * 365)
    gap_hours: float = Field(0, ge=0, le=24 * 365)
    target: Literal["horizon", "stay"] = "horizon"
    measured_days_only: bool = False
    """Whether a day is a row only if something was measured in it."""
    daily: bool = True
    """Whether each measure is first reduced to one value per 24 hours."""


class Timeline(Value):
    """All that is needed to compute a new patient's features as they were computed in training."""

    windowing: Windowing
    measures: tuple[Measure, ...]
    columns: dict[str, str] = Field(default_factory=dict)
    """The training file's column for each role (id, time, ...), so that a like file needs no options."""
    unit: TimeUnit = "hours"
    """Of times that are plain numbers."""
    first_day: Literal[0, 1] | None = None
    """Where times were day numbers, the number of the day of admission."""
