"""Following a recipe on some rows. Nothing here sees any row but those that it is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from covdash.cohort.cohort import Cohort
from covdash.cohort.schema import Variable
from covdash.errors import InputError
from covdash.forms.blend import constant
from covdash.forms.encoder import MAX_INDICATORS, Encoder
from covdash.forms.imputer import Imputer
from covdash.modelling.family import family_named
from covdash.modelling.preparation import pruned
from covdash.modelling.recipe import Recipe
from covdash.modelling.scorer import Scorer, matrices
from covdash.modelling.selection import select
from covdash.modelling.training import Fitted, Training

FEWEST_EVENTS = 2
"""With fewer people on one side of a question, all that can be learned is how rare it is."""
MAX_ROWS = 1_000_000
MAX_CELLS = 100_000_000
"""One fit holds no more rows, and no more rows times columns, in memory at once."""
STREAMED_ROWS = 250_000


@dataclass(frozen=True, eq=False)
class Prepared:
    """The part of a recipe that comes before the family, which several families can share."""

    cohort: Cohort
    encoder: Encoder
    imputer: Imputer | None
    x: NDArray[np.float64]
    sampled_from: tuple[Cohort, NDArray[np.bool_]] | None = None
    """Where `cohort` is a sample: the whole cohort, and its training rows."""

    def batches(self, level: int) -> Iterator[tuple[NDArray[np.float64], NDArray[np.bool_]]]:
        """Every training row that is at this level or better, and whether it is at this level."""
        assert self.sampled_from
        whole, rows = self.sampled_from
        for start in range(0, whole.rows, STREAMED_ROWS):
            part = slice(start, start + STREAMED_ROWS)
            kept = rows[part] & (whole.y[part] <= level)
            answers = whole.y[part][kept] == level
            for some, x in matrices(whole.frame.iloc[part][kept], self.encoder, self.imputer):
                yield x, answers[some]


@dataclass(frozen=True, eq=False)
class Learned:
    scorer: Scorer
    tuned: dict[str, float | str]
    gini: dict[str, float]


def column_count(variables: Sequence[Variable]) -> int:
    """About how many columns they take in the matrix."""
    return sum(min(len(v.levels), MAX_INDICATORS) if len(v.levels) > 2 else 1 for v in variables)


def rows_held(cohort: Cohort) -> int:
    """The most training rows of this cohort that one fit holds. From more, it takes a sample of people."""
    return min(MAX_ROWS, MAX_CELLS // max(column_count(cohort.variables), 1))


def prepare(cohort: Cohort, recipe: Recipe, seed: int, rows: NDArray[np.bool_] | None = None) -> Prepared:
    """`rows` marks the training rows, where those are not all."""
    rows, sampled_from = np.ones(cohort.rows, bool) if rows is None else rows, None
    if (share := rows_held(cohort) / rows.sum()) < 1:
        sampled_from = cohort, rows
        rows = (
            rows
            & (np.random.default_rng(seed).random(cohort.person.max() + 1, np.float32) < share)[cohort.person]
        )
    if not rows.all():
        cohort = replace(cohort, context=cohort.context[[]], days=None).take(rows)
    variables = list(cohort.variables)
    if recipe.variables is not None:
        if absent := set(recipe.variables) - {variable.name for variable in variables}:
            raise InputError(f"These are not predictors in this cohort: {', '.join(sorted(absent))}.")
        variables = [variable for variable in variables if variable.name in recipe.variables]
    # By name, so that the order of a file's columns cannot change a model.
    variables = pruned(cohort.frame, sorted(variables, key=lambda v: v.name), recipe.preparation)
    if not variables:
        raise InputError(f"{recipe.title} has no predictor left. Include one, or allow more missing values.")
    if recipe.selection:
        kept = select(replace(cohort, variables=tuple(variables)), recipe.selection, seed)
        variables = [variable for variable in variables if variable.name in kept]
    encoder = Encoder.fit(cohort.frame, variables)
    x, imputer = encoder.matrix(cohort.frame), None
    if recipe.preparation.imputation:
        imputer = Imputer.fit(x, encoder, recipe.preparation.imputation, seed)
        x = imputer.apply(x)
    return Prepared(cohort, encoder, imputer, x, sampled_from)


def learn(prepared: Prepared, recipe: Recipe, seed: int) -> Learned:
    cohort, encoder = prepared.cohort, prepared.encoder
    family, settings, stages = family_named(recipe.family), recipe.checked(), list[Fitted]()
    for level in range(len(cohort.outcome.levels) - 1, 0, -1):
        training = Training(prepared.x, cohort.y == level, cohort.person, encoder, recipe.preparation, seed)
        if stages:
            training = training.take(cohort.y <= level)
        if prepared.sampled_from and family.streams:
            training = replace(training, everything=partial(prepared.batches, level))
        if training.events < FEWEST_EVENTS or not _varies(training.x):
            stages.append(Fitted(constant(len(encoder.inputs), int(training.y.sum()), len(training.y))))
        else:
            stages.append(family.fit(training, settings))
    gini = {}
    if stages[0].gini is not None:
        shares = np.bincount(encoder.owners, stages[0].gini)
        gini = {
            variable.name: float(share) for variable, share in zip(encoder.variables, shares, strict=True)
        }
    scorer = Scorer(encoder=encoder, imputer=prepared.imputer, stages=tuple(stage.form for stage in stages))
    return Learned(scorer, stages[0].tuned, gini)


def _varies(x: NDArray[np.float64]) -> bool:
    return bool((np.fmin.reduce(x) < np.fmax.reduce(x)).any())
