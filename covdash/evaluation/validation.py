"""Out-of-sample predictions: each recipe is followed anew on the training part of each split."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.checks import Check, warning
from covdash.cohort.cohort import Cohort
from covdash.errors import InputError
from covdash.evaluation.predictions import Predictions, level_column
from covdash.evaluation.splits import Split, Splits, split_checks, split_rows
from covdash.modelling.cores import side_by_side
from covdash.modelling.family import family_named
from covdash.modelling.fitting import described
from covdash.modelling.learning import learn, prepare, rows_held
from covdash.modelling.model import RiskModel
from covdash.modelling.recipe import Recipe
from covdash.modelling.selection import selection_checks
from covdash.values import Progress, silent

MAX_PREDICTIONS = 100_000_000
CHEAP = 0.2
PERCENT_RISK = r"(?i)^(?=.*(%|percent|pct))(?=.*(risk|prob|mortality|predict))"


@dataclass(frozen=True, eq=False)
class Validation:
    predictions: Predictions
    fits: pd.DataFrame
    """model, split, label, variables (a tuple of those it used), tuned (what it chose, in words)."""
    checks: tuple[Check, ...]
    models: dict[str, RiskModel]
    """Fitted to all rows, where that was asked for."""


def validate(
    cohort: Cohort,
    recipes: Sequence[Recipe],
    splits: Splits | None = None,
    *,
    scores: Mapping[str, pd.Series] | None = None,
    refit: bool = False,
    seed: int = 0,
    cores: int = -1,
    progress: Progress = silent,
) -> Validation:
    """`scores` are existing risks or points, one for each row, which are judged on the same held-out rows."""
    splits = splits or Splits()
    given = {name: _score(name, column) for name, column in (scores or {}).items()}
    names = _distinct_names(recipes, list(given))
    if recipes:
        found = split_rows(cohort, splits, seed)
        checks = split_checks(cohort, splits, found)
        checks += _sample_checks(cohort, recipes)
        checks += selection_checks({recipe.title: recipe.selection for recipe in recipes})
    else:
        found, checks = [Split(np.zeros(cohort.rows, bool), np.ones(cohort.rows, bool), 0, "All rows")], []
    if (count := len(names) * sum(int(split.judged.sum()) for split in found)) > MAX_PREDICTIONS:
        raise InputError(
            f"This run would make {count:,} predictions, and the limit is {MAX_PREDICTIONS:,}. "
            "Choose fewer models or repeats."
        )
    chances, fits, models = _run(cohort, recipes, found, refit, seed, cores, progress)
    for name, (values, _) in given.items():
        chances |= {(name, number): values[split.judged, None] for number, split in enumerate(found)}
    predictions = Predictions(
        _long_table(cohort, names, found, chances),
        cohort.outcome,
        points=frozenset(name for name, (_, is_risk) in given.items() if not is_risk),
        synthetic=cohort.synthetic,
        scheme=splits.scheme if recipes else "external",
        labels=tuple(split.label for split in found),
        candidates={r.title: r.variables for r in recipes if r.variables is not None}
        | dict.fromkeys(given, ()),
        row_name="row" if cohort.days is None else "patient-day",
    )
    return Validation(predictions, fits, tuple(checks), models)


def _sample_checks(cohort: Cohort, recipes: Sequence[Recipe]) -> list[Check]:
    if cohort.rows <= rows_held(cohort):
        return []
    sample = f"a random sample of people with about {rows_held(cohort):,} rows"
    if sampled := [recipe.title for recipe in recipes if not family_named(recipe.family).streams]:
        evidence = (
            f"These learned from {sample}, and were judged on every held-out row: {', '.join(sampled)}."
        )
        remedy = "logistic and xgboost learn from all rows."
        return [warning("trained-on-a-sample", (), evidence, remedy)]
    evidence = f"Each model was prepared and tuned on {sample}, then learned from all its training rows."
    return [Check(code="trained-on-a-sample", status="passed", evidence=evidence)]


def _distinct_names(recipes: Sequence[Recipe], scores: Sequence[str]) -> list[str]:
    names = [recipe.title for recipe in recipes] + list(scores)
    if not names:
        raise InputError("Choose at least one model family or existing score.")
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f'Two models are called "{twice[0]}". Give each its own name.')
    for recipe in recipes:
        recipe.checked()
    return names


def _score(name: str, column: pd.Series) -> tuple[NDArray[np.float64], bool]:
    """The column's values, and whether they are probabilities."""
    if not pd.api.types.is_numeric_dtype(column) or column.isna().all():
        raise InputError(f'"{name}" does not hold numbers, so it cannot be judged as a score.')
    values = column.to_numpy(np.float64, na_value=np.nan)
    known = values[~np.isnan(values)]
    if re.search(PERCENT_RISK, name) and known.min() >= 0 and 1 < known.max() <= 100:
        return values / 100, True
    return values, bool(known.min() >= 0 and known.max() <= 1 and (known % 1 != 0).any())


def _follow(cohort: Cohort, recipes: Sequence[Recipe], split: Split | None, seed: int) -> list[Any]:
    """With no split, the models of all rows. The recipes differ only in their families."""
    prepared, results = prepare(cohort, recipes[0], seed, split.learns if split else None), list[Any]()
    for recipe in recipes:
        learned = learn(prepared, recipe, seed)
        if split is None:
            results.append(described(learned, cohort, recipe, seed))
            continue
        used = tuple(variable.name for variable in prepared.encoder.variables)
        tuned = ", ".join(
            f"{k} {v if isinstance(v, str) else format(v, '.4g')}" for k, v in learned.tuned.items()
        )
        chances = learned.scorer.probabilities(cohort.frame[split.judged])
        results.append((chances if chances.shape[1] > 2 else chances[:, 1:].copy(), used, tuned))
    return results


def _run(
    cohort: Cohort,
    recipes: Sequence[Recipe],
    found: list[Split],
    refit: bool,
    seed: int,
    cores: int,
    progress: Progress,
) -> tuple[dict[tuple[str, int], NDArray[np.float64]], pd.DataFrame, dict[str, RiskModel]]:
    groups: dict[object, list[Recipe]] = {}
    for recipe in recipes:
        # Recipes share a preparation that is much of their time. Otherwise small tasks keep the cores busier.
        shared = (
            recipe.selection or recipe.preparation.imputation or family_named(recipe.family).cost <= CHEAP
        )
        key = (recipe.variables, recipe.preparation, recipe.selection) if shared else recipe.title
        groups.setdefault(key, []).append(recipe)
    parts: list[tuple[int, Split | None]] = [*([(-1, None)] if refit else []), *enumerate(found)]
    costs = {recipe.title: family_named(recipe.family).cost for recipe in recipes}
    by_cost = sorted(groups.values(), key=lambda group: -sum(costs[recipe.title] for recipe in group))
    tasks = [(group, number, split) for group in by_cost for number, split in parts]
    chances, fits, models, done = {}, [], {}, 0.0
    progress(0, "Fitting the models")
    results = side_by_side(_follow, [(cohort, group, split, seed) for group, _, split in tasks], cores)
    for result, (group, number, split) in zip(results, tasks, strict=True):
        for recipe, found_for_it in zip(group, result, strict=True):
            done += costs[recipe.title] / (len(parts) * sum(costs.values()))
            progress(
                min(done, 1), f"Fitted {recipe.title}: {split.label.lower() if split else 'all patients'}"
            )
            if split is None:
                models[recipe.title] = found_for_it
            else:
                chances[recipe.title, number] = found_for_it[0]
                fits.append((recipe.title, number, split.label, *found_for_it[1:]))
    table = pd.DataFrame(fits, columns=["model", "split", "label", "variables", "tuned"])
    return chances, table, {name: models[name] for name in costs if name in models}


def _long_table(
    cohort: Cohort, names: list[str], found: list[Split], chances: dict[tuple[str, int], NDArray[np.float64]]
) -> pd.DataFrame:
    held_out = [split.test.astype(np.int32) for split in found]
    sizes, rows = [len(part) for part in held_out], np.tile(np.concatenate(held_out), len(names))
    blocks = [chances.pop((name, number)) for name in names for number in range(len(found))]
    columns = {
        "row": rows,
        "patient": cohort.person[rows],
        "model": pd.Categorical.from_codes(np.arange(len(names), dtype=np.int16).repeat(sum(sizes)), names),
        "split": np.tile(np.arange(len(found), dtype=np.int32).repeat(sizes), len(names)),
        "repeat": np.tile(np.array([split.repeat for split in found], np.int16).repeat(sizes), len(names)),
        "outcome": cohort.y[rows],
        "risk": np.concatenate([block[:, -1] for block in blocks]),
    }
    if (levels := len(cohort.outcome.levels)) > 2:
        for level in range(levels):
            columns[level_column(level)] = np.concatenate(
                [block[:, level] if block.shape[1] > 1 else np.full(len(block), np.nan) for block in blocks]
            )
    return pd.DataFrame(columns, copy=False)
