"""What a model says about itself: where it came from, what it saw, and how it did."""

from pydantic import Field

from covdash.cohort.describe_profile import Profile
from covdash.cohort.review import PredictorReview
from covdash.values import Value


class CardMetric(Value):
    metric: str
    estimate: float
    low: float | None = None
    high: float | None = None


class RiskBand(Value):
    """What happened to the validation rows whose risk was at least `low` and under `high`."""

    low: float
    high: float
    rows: int
    patients: int
    events: int


class TreeNode(Value):
    parent: int | None
    """Its position in the list of nodes. The root has none."""
    rule: str
    rows: int
    risk: float


class Card(Value):
    cohort: str
    fingerprint: str
    patients: int
    rows: int
    events: int
    ranges: dict[str, tuple[float, float]]
    """Each numeric variable's lowest and highest value in training."""
    profile: dict[str, Profile]
    importance: dict[str, float]
    """Each variable's mean absolute SHAP value, largest first."""
    gini: dict[str, float] = Field(default_factory=dict)
    """For families of trees, each variable's share of the fall in impurity."""
    tree: tuple[TreeNode, ...] = ()
    """For a single tree."""
    tuned: dict[str, float | str] = Field(default_factory=dict)
    """The settings that were chosen from the data."""
    validation: str = ""
    """How it was validated, in words. Empty if it was not."""
    metrics: tuple[CardMetric, ...] = ()
    bands: tuple[RiskBand, ...] = ()
    review: PredictorReview | None = None
    """None in a model file of format version 1, which did not record it."""
    created: str
    versions: dict[str, str]
    seed: int

    @property
    def prevalence(self) -> float:
        return self.events / self.rows
