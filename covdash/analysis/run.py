"""One analysis: validate the chosen models, judge them, and fit each to the whole cohort."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd
from pydantic import Field

from covdash.analysis.comparators import clinical_scores
from covdash.analysis.drivers import driver_table
from covdash.checks import Check
from covdash.clusters.fitting import fit_clusters
from covdash.clusters.stored import Clusters
from covdash.cohort.cohort import Cohort
from covdash.errors import InputError
from covdash.evaluation.predictions import Predictions
from covdash.evaluation.results import Evaluation, evaluate
from covdash.evaluation.splits import Splits
from covdash.evaluation.tables import of
from covdash.evaluation.validation import validate
from covdash.modelling.card import CardMetric, RiskBand
from covdash.modelling.cores import one_thread_each
from covdash.modelling.model import RiskModel
from covdash.modelling.recipe import Recipe
from covdash.values import Progress, Value, silent


class Protocol(Value):
    """With the cohort, all that a result depends on."""

    recipes: tuple[Recipe, ...] = Field(default_factory=lambda: (Recipe(),))
    splits: Splits = Field(default_factory=Splits)
    scores: tuple[str, ...] = ()
    """Existing columns of risks or points, to judge beside the models."""
    seed: int = Field(0, ge=0, lt=2**31 - 10)

    def in_words(self, cohort: Cohort) -> str:
        return self.splits.in_words(cohort) if self.recipes else "applying the scores to every row"


@dataclass(frozen=True, eq=False)
class Analysis:
    cohort: Cohort
    protocol: Protocol
    predictions: Predictions
    evaluation: Evaluation
    models: dict[str, RiskModel]
    """Fitted to all rows, each with its validation on its card."""
    drivers: pd.DataFrame
    fits: pd.DataFrame
    checks: tuple[Check, ...]
    """The cohort's, then the validation's."""

    @property
    def validation(self) -> str:
        """How the figures were got, in words."""
        return self.protocol.in_words(self.cohort)


def run_analysis(
    cohort: Cohort,
    protocol: Protocol | None = None,
    progress: Progress = silent,
    *,
    refit: bool = True,
    cores: int = -1,
) -> Analysis:
    """Without `refit` there are figures but no final models, which saves one fit of each."""
    protocol = protocol or Protocol()
    validation = validate(
        cohort, protocol.recipes, protocol.splits, scores=_scores(cohort, protocol.scores), refit=refit,
        seed=protocol.seed, cores=cores, progress=lambda done, doing: progress(0.9 * done, doing),
    )  # fmt: skip
    progress(0.9, "Working out intervals")
    with one_thread_each(), ThreadPoolExecutor(1) as beside:
        clusters = beside.submit(lambda: _clusters(cohort) if validation.models else None)
        evaluation = evaluate(validation.predictions, seed=protocol.seed, cores=cores)
        progress(0.96, "Explaining the models")
        drivers = driver_table(validation.models, cohort, protocol.seed)
    models = {
        name: _with_validation(model, evaluation, protocol.splits.in_words(cohort), clusters.result())
        for name, model in validation.models.items()
    }
    progress(1, "Done")
    checks = (*cohort.checks, *validation.checks)
    return Analysis(
        cohort, protocol, validation.predictions, evaluation, models, drivers, validation.fits, checks
    )


def _scores(cohort: Cohort, names: tuple[str, ...]) -> dict[str, pd.Series]:
    """The file's own column of that name, or else the clinical score worked out from its inputs."""
    computed = clinical_scores(cohort) if set(names) - set(cohort.columns) else pd.DataFrame()
    return {
        name: computed[name]
        if name in computed and name not in cohort.columns
        else cohort.column(name, "the score, or with all the inputs of NEWS2 or the 4C score")
        for name in names
    }


def _clusters(cohort: Cohort) -> Clusters | None:
    """Not by the protocol's seed, so that they are those of the Clusters page and the report."""
    try:
        return fit_clusters(cohort)
    except InputError:  # too few patients, or too alike: the models are whole without clusters
        return None


def _with_validation(
    model: RiskModel, evaluation: Evaluation, words: str, clusters: Clusters | None
) -> RiskModel:
    metrics = of(evaluation.metrics, model.name).dropna(subset="estimate")
    bands = of(evaluation.bands, model.name)
    hindsight = bool(model.recipe.selection and model.recipe.selection.size_from_results)
    figures = {
        "validation": words + ", with the number of variables chosen on the same patients" * hindsight,
        "metrics": tuple(
            CardMetric(**row.dropna()) for _, row in metrics[list(CardMetric.model_fields)].iterrows()
        ),
        "bands": tuple(RiskBand(**row) for row in bands[list(RiskBand.model_fields)].to_dict("records")),
    }
    # A model on fewer variables must not need more of them for its clusters.
    if clusters and not set(clusters.variables) <= {variable.name for variable in model.variables}:
        clusters = None
    return model.model_copy(update={"card": model.card.model_copy(update=figures), "clusters": clusters})
