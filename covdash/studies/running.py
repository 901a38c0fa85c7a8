"""Running a study's protocol on another cohort, and setting the results beside the published ones."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field

from covdash.analysis.duration import estimated_seconds
from covdash.analysis.fewer_sets import suggested_sets
from covdash.analysis.loading import cohort_from
from covdash.analysis.opening import Loaded
from covdash.analysis.run import Protocol, run_analysis
from covdash.cohort.cohort import Cohort
from covdash.cohort.inference.leakage import LATER_NAME_REASONS
from covdash.cohort.inference.names import is_hospital_use_name
from covdash.cohort.propose import Choices, propose
from covdash.errors import InputError
from covdash.evaluation.tables import Evaluation, of
from covdash.modelling.family import family_named
from covdash.modelling.recipe import Recipe
from covdash.studies.presets import Part, Study, study_named
from covdash.values import Progress, Value, silent

COLUMNS = ("part", "model", "metric", "estimate", "low", "high", "published")
THRESHOLD = 0.5


class Effort(Value):
    max_splits: int | None = Field(5, ge=1)
    """At most this many of the study's random splits. None is all of them."""
    paper_settings: bool = False
    """Whether each family has the study's settings, in place of covdash's quicker defaults."""
    seed: int = Field(0, ge=0, lt=2**31 - 10)


@dataclass(frozen=True, eq=False)
class Replication:
    study: Study
    table: pd.DataFrame
    """With COLUMNS. `published` is NaN where the study's text gives no figure."""
    differences: tuple[str, ...]
    """In data and in method, and the parts that could not be run."""
    cohort: str
    synthetic: bool


def include_hospital_use(study: Study, loaded: Loaded) -> Loaded:
    """Returns the cohort with the columns of hospital use that the study has and the defaults exclude."""
    names = tuple(
        column.name
        for column in loaded.plan.having("left_out")
        if column.reason in LATER_NAME_REASONS and is_hospital_use_name(column.name)
    )
    if not (study.includes_hospital_use and names):
        return loaded
    choices = Choices(include=names)
    plan = propose(loaded.source, choices, loaded.plan)
    return Loaded(loaded.source, plan, cohort_from(loaded.source, plan))


def protocols(study: Study, cohort: Cohort, effort: Effort) -> tuple[dict[str, Protocol], list[str]]:
    """By title, each part that suits the cohort; and why each of the others does not."""
    found, skipped = {}, []
    for part in study.parts:
        try:
            protocol = _protocol(part, cohort, effort)
            estimated_seconds(cohort, protocol)
            found[part.title] = protocol
        except InputError as error:
            skipped.append(f"“{part.title}” is not run. {error}")
    if not found:
        raise InputError(f"This study does not suit {cohort.name}. {skipped[0].partition('is not run. ')[2]}")
    return found, skipped


def run_study(
    name: str, loaded: Loaded, effort: Effort | None = None, progress: Progress = silent
) -> Replication:
    study = study_named(name)
    effort = effort or Effort()
    loaded = include_hospital_use(study, loaded)
    cohort = loaded.cohort
    planned, skipped = protocols(study, cohort, effort)
    rows, validations = [], dict[str, None]()

    def step(position: int, title: str, done: float, doing: str) -> None:
        progress((position + done) / len(planned), f"{title}: {doing[0].lower()}{doing[1:]}")

    for position, part in enumerate(part for part in study.parts if part.title in planned):
        protocol = planned[part.title]
        analysis = run_analysis(
            _cohort(part, loaded), protocol, partial(step, position, part.title), refit=False
        )
        validations[analysis.validation] = None
        for entrant, recipe in zip(part.models, protocol.recipes, strict=True):
            published = dict(zip(study.metrics, entrant.published, strict=False))
            for metric in study.metrics:
                if figures := _figures(analysis.evaluation, recipe.title, metric):
                    rows.append((part.title, recipe.title, metric, *figures, published.get(metric, np.nan)))
    fewer = any(planned[p.title].splits.repeats < p.splits.repeats for p in study.parts if p.title in planned)
    differences = (
        f"The cohorts differ. The study had {study.data}. Here there are {cohort.patients:,} "
        f"{'synthetic ' * cohort.synthetic}patients with {cohort.events:,} events ({cohort.outcome.label}).",
        f"Judged by {' and '.join(validations)}."
        + f" The study used {max(part.splits.repeats for part in study.parts)} splits." * fewer,
        *(() if effort.paper_settings else ("Each family has covdash's default settings, not the study's.",)),
        *study.differences,
        *(override.statement for override in cohort.review.overrides),
        *skipped,
    )
    return Replication(study, pd.DataFrame(rows, columns=COLUMNS), differences, cohort.name, cohort.synthetic)


def _protocol(part: Part, cohort: Cohort, effort: Effort) -> Protocol:
    if part.features and cohort.timeline is None:
        raise InputError("It needs measurements over time.")
    if (part.levels == "several") != (len(cohort.outcome.levels) > 2):
        raise InputError(f"It needs an outcome with {part.levels} levels.")
    variables = next(iter(suggested_sets(cohort).values()), None) if part.without_known_later else None
    if part.without_known_later and variables is None:
        raise InputError("No predictor here describes hospital use or is otherwise known only later.")
    splits = part.splits.model_copy(update={"repeats": min(part.splits.repeats, effort.max_splits or 10**6)})
    if splits.scheme == "forecast":
        columns = cohort.columns
        dates = [name for name, values in columns.items() if pd.api.types.is_datetime64_any_dtype(values)]
        if not dates:
            raise InputError("It needs a column with each patient's date.")
        splits = splits.model_copy(update={"column": min(dates, key=lambda name: columns[name].median())})
    recipes = (
        Recipe(
            family=entrant.family,
            name=entrant.name,
            settings={
                **(family_named(entrant.family).paper if effort.paper_settings else {}),
                **entrant.settings,
            },
            preparation=part.preparation,
            selection=part.selection,
            variables=variables,
        )
        for entrant in part.models
    )
    return Protocol(recipes=tuple(recipes), splits=splits, seed=effort.seed)


def _cohort(part: Part, loaded: Loaded) -> Cohort:
    time = loaded.plan.time
    if time is None or part.features in (None, time.windowing.features):
        return loaded.cohort
    windowing = time.windowing.model_copy(update={"features": part.features})
    return cohort_from(
        loaded.source,
        loaded.plan.model_copy(update={"time": time.model_copy(update={"windowing": windowing})}),
    )


def _figures(evaluation: Evaluation, model: str, metric: str) -> tuple[float, ...]:
    """The estimate and its interval, or nothing where the outcome has no such measure."""
    metrics = of(evaluation.metrics, model).set_index("metric")
    if metric in metrics.index:
        return tuple(metrics.loc[metric, ["estimate", "low", "high"]])
    if metric in evaluation.thresholds:
        at = of(evaluation.thresholds, model).set_index("threshold").loc[THRESHOLD]
        return tuple(at[[metric, f"{metric}_low", f"{metric}_high"]])
    return ()
