"""The schema of a saved analysis's manifest. Field names are stored keys, so they never change."""

from pydantic import Field

from covdash.analysis.run import Protocol
from covdash.checks import Check
from covdash.cohort.cohort import FlowStep, LeftOut
from covdash.cohort.plan import Plan
from covdash.cohort.review import PredictorReview
from covdash.cohort.schema import Outcome, Timeline, Variable
from covdash.modelling.model import RiskModel
from covdash.values import Value


class TableReference(Value):
    table: str
    """The archive member that holds the table in Arrow's IPC format."""
    rows: int = Field(ge=0)
    json_columns: tuple[str, ...] = Field(alias="json")
    """Columns of Python objects, such as tuples of names, whose cells are stored as JSON text."""


class ModelReference(Value):
    model: str
    """The archive member that holds the model file."""


class CohortRecord(Value):
    name: str
    frame: TableReference
    variables: tuple[Variable, ...]
    y: TableReference
    outcome: Outcome
    person: TableReference
    context: TableReference
    ids: TableReference
    days: TableReference | None
    timeline: Timeline | None
    left_out: tuple[LeftOut, ...]
    flow: tuple[FlowStep, ...]
    checks: tuple[Check, ...]
    synthetic: bool
    review: PredictorReview | None = None
    """Absent from format version 1."""


class PredictionsRecord(Value):
    table: TableReference
    outcome: Outcome
    points: frozenset[str]
    synthetic: bool
    scheme: str
    row_name: str
    labels: tuple[str, ...]
    candidates: dict[str, tuple[str, ...]]


class EvaluationRecord(Value):
    metrics: TableReference
    roc: TableReference
    pr: TableReference
    calibration: TableReference
    bands: TableReference
    decision: TableReference
    thresholds: TableReference
    operating: TableReference
    distribution: TableReference
    splits: TableReference
    comparisons: TableReference
    levels: TableReference
    level_curves: TableReference
    confusion: TableReference
    notes: TableReference
    outcome: Outcome
    points: frozenset[str]
    synthetic: bool
    scheme: str
    candidates: dict[str, tuple[str, ...]]
    row_name: str


class AnalysisRecord(Value):
    cohort: CohortRecord
    protocol: Protocol
    predictions: PredictionsRecord
    evaluation: EvaluationRecord
    models: dict[str, ModelReference | RiskModel]
    """A model with KNN imputation has no model file, so it is stored inline."""
    drivers: TableReference
    fits: TableReference
    checks: tuple[Check, ...]


class ContentRecord(Value):
    analysis: AnalysisRecord
    plan: Plan | None
