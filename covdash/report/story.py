"""What is to be told of an analysis. The presentation, the report, the slides and the workbook render it."""

import re
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from covdash.analysis.cluster_study import ClusterStudy
from covdash.analysis.run import Analysis
from covdash.cohort.cohort import Cohort
from covdash.cohort.plan import Plan
from covdash.cohort.source import Source
from covdash.cohort.words import named
from covdash.evaluation.tables import Evaluation
from covdash.report.patient import Example
from covdash.report.pooling import SMALLEST, without
from covdash.report.safe_cohort import require_reportable
from covdash.report.safe_results import hidden_counts, safe_evaluation

SYNTHETIC = "Synthetic data: these figures say nothing about real patients."
DEMOGRAPHICS = ("sex|gender", "age", "race|ethnicity|ethnic")


@dataclass(frozen=True, eq=False)
class Exhibit:
    """One finding: a sentence, with the chart or the table that shows it, or both."""

    title: str
    sentence: str
    figure: go.Figure | None = None
    table: pd.DataFrame | None = None
    """As text."""
    note: str = ""
    numbers: pd.DataFrame | None = None
    """What the chart was drawn from, for the workbook."""


@dataclass(frozen=True, eq=False)
class Story:
    analysis: Analysis
    model: str
    """The one that the charts are about."""
    title: str = ""
    smallest: int = SMALLEST
    """Counts under this are hidden. With 1, all is as on the dashboard's pages."""
    subgroups: tuple[str, ...] | None = None
    """None is sex, age and ethnicity, where columns are named so."""
    clusters: ClusterStudy | None = None
    patient: Example | None = None
    source: Source | None = None
    plan: Plan | None = None
    """With `source`, what the command that repeats the analysis is written from."""

    def __post_init__(self) -> None:
        self.evaluation.metric(self.model, "auroc")  # names the models if this is not one
        if self.hiding:
            require_reportable(self.cohort, self.smallest)

    @property
    def cohort(self) -> Cohort:
        return self.analysis.cohort

    @property
    def evaluation(self) -> Evaluation:
        """For estimates and sentences. Whatever has counts comes from `shown`."""
        return self.analysis.evaluation

    @cached_property
    def shown(self) -> Evaluation:
        return safe_evaluation(self.analysis, self.smallest)

    @cached_property
    def hidden(self) -> dict[str, set[int]]:
        return hidden_counts(self.analysis, self.smallest)

    @property
    def hiding(self) -> bool:
        return self.smallest > 1

    @property
    def unit(self) -> str:
        if self.cohort.timeline:
            return "patient-day"
        return "patient" if self.cohort.rows == self.cohort.patients else "row"

    @property
    def heading(self) -> str:
        return self.title or f"Predicting {self.cohort.outcome.label}"

    @property
    def subheading(self) -> str:
        protocol = self.analysis.protocol
        work = "Development and internal validation" if protocol.recipes else "Evaluation"
        count = len(protocol.recipes) or len(protocol.scores)
        what = "prediction model" if protocol.recipes else "existing score"
        many = f"{count} {what}s" if count > 1 else f"{'a' if protocol.recipes else 'an'} {what}"
        return f"{work} of {many} in {self.cohort.patients:,} patients"

    @cached_property
    def grouped_by(self) -> tuple[str, ...]:
        if self.subgroups is not None:
            return self.subgroups
        names = [*(v.name for v in self.cohort.variables if v.measure is None), *self.cohort.context]
        found = (next((name for name in names if named(name, kind)), None) for kind in DEMOGRAPHICS)
        return tuple(dict.fromkeys(filter(None, found)))

    def told(self, sentence: str) -> str:
        """One of the dashboard's sentences about the model, without any count that must be hidden."""
        if self.hiding:  # the share in a calibration group, which is cut at other risks than the bands are
            sentence = re.sub(r" \([^()]* observed where [^()]*\)", "", sentence)
        return without(sentence, self.hidden.get(self.model, ()))
