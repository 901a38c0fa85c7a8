"""The same models on different lists of variables, compared on the same held-out patients."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.analysis.duration import estimated_seconds
from covdash.analysis.effects import variables_named
from covdash.analysis.run import Protocol
from covdash.cohort.cohort import Cohort
from covdash.cohort.schema import Variable
from covdash.errors import InputError
from covdash.evaluation.held_out import HeldOut
from covdash.evaluation.intervals import Estimate, Interval, undefined
from covdash.evaluation.metrics import Judged
from covdash.evaluation.resampling import resample
from covdash.evaluation.splits import Split, split_rows
from covdash.evaluation.words import with_interval
from covdash.modelling.cores import side_by_side
from covdash.modelling.learning import learn, prepare
from covdash.modelling.preparation import Preparation, pruned
from covdash.modelling.recipe import Recipe
from covdash.values import Progress

Lists = dict[Any, tuple[str, ...]]
"""The variables of each choice. The first choice is the one that the others are compared with."""
NO_VARIABLES = "Not estimable: no variable is left in at least one split."


@dataclass(frozen=True, eq=False)
class Trials:
    table: pd.DataFrame
    """model, choice, variables (their mean number), the AUROC as estimate, low and high, and its paired
    difference from the first choice as change, change_low and change_high; then patients, events, reason."""
    lists: tuple[Lists, ...]
    """What each split's training part chose."""
    protocol: Protocol
    validation: str
    metric: str
    """What to call the AUROC."""
    synthetic: bool

    @property
    def models(self) -> list[str]:
        return list(self.table["model"].unique())

    @property
    def best(self) -> str:
        """The model with the highest AUROC at the first choice."""
        first = self.table.drop_duplicates("model")
        return str(first.loc[first["estimate"].fillna(0).idxmax(), "model"])

    def of(self, model: str) -> pd.DataFrame:
        if model not in self.models:
            raise InputError(f"“{model}” was not tried. Choose from: {', '.join(self.models)}.")
        return self.table[self.table["model"] == model]


def shared_recipe(protocol: Protocol) -> Recipe:
    """The first recipe, whose variables and preparation all must share, so that one list serves them all."""
    recipes = protocol.recipes
    if len({(recipe.variables, recipe.preparation) for recipe in recipes}) != 1:
        raise InputError("Choose one or more models that share their variables and their preparation.")
    if len({recipe.title for recipe in recipes}) < len(recipes):
        raise InputError("Two models have the same name. Give each its own.")
    for recipe in recipes:
        recipe.checked()
    return recipes[0]


def candidates(cohort: Cohort, names: Sequence[str] | None, preparation: Preparation) -> list[Variable]:
    """The variables that preparation keeps on these rows, just as when a model is fitted."""
    given = cohort.variables if names is None else variables_named(cohort, names)
    return pruned(cohort.frame, sorted(given, key=lambda variable: variable.name), preparation)


def names_of(variables: Iterable[Variable]) -> tuple[str, ...]:
    return tuple(variable.name for variable in variables)


def trial_seconds(cohort: Cohort, protocol: Protocol, sizes: Iterable[int]) -> float:
    """Roughly how long it takes to try lists of these sizes."""
    names = names_of(cohort.variables)
    recipes = [r.model_copy(update={"variables": names[:size]}) for size in sizes for r in protocol.recipes]
    return estimated_seconds(cohort, protocol.model_copy(update={"recipes": tuple(recipes)}))


def run_trials(
    cohort: Cohort, protocol: Protocol, choose: Callable[[Cohort], Lists], progress: Progress
) -> Trials:
    """`choose` is called once for each split, and sees only its training part."""
    splits, lists = split_rows(cohort, protocol.splits, protocol.seed), list[Lists]()
    progress(0, "Choosing variables")
    for found in side_by_side(lambda split: choose(cohort.take(split.learns)), [(s,) for s in splits]):
        lists.append(found)
        progress(0.15 * len(lists) / len(splits), "Choosing variables")
    # Choices that come to the same variables are fitted once.
    tasks = [
        (k, names) for k, own in enumerate(lists) for names in dict.fromkeys(map(frozenset, own.values()))
    ]
    tasks = sorted((task for task in tasks if task[1]), key=lambda task: -len(task[1]))
    work, chances = np.cumsum([5 + len(names) for _, names in tasks]), {}
    results = side_by_side(_predict, [(cohort, protocol, splits[k], names) for k, names in tasks])
    for result, task, done in zip(results, tasks, work, strict=True):
        chances[task] = result
        progress(
            0.15 + 0.8 * done / work[-1], f"Fitted {len(chances):,} of {len(tasks):,} lists of variables"
        )
    progress(0.95, "Working out intervals")
    return Trials(
        _judged(cohort, protocol, splits, lists, chances),
        tuple(lists),
        protocol,
        protocol.splits.in_words(cohort),
        "AUROC" if len(cohort.outcome.levels) == 2 else "macro AUROC",
        cohort.synthetic,
    )


def _predict(cohort: Cohort, protocol: Protocol, split: Split, names: frozenset[str]) -> list[NDArray]:
    unpruned = protocol.recipes[0].preparation.model_copy(
        update={"max_missing": None, "max_correlation": None}
    )
    fixed = {"variables": tuple(names), "selection": None, "preparation": unpruned}
    recipes = [recipe.model_copy(update=fixed) for recipe in protocol.recipes]
    prepared, held = prepare(cohort.take(split.learns), recipes[0], protocol.seed), cohort.frame[split.judged]
    return [learn(prepared, recipe, protocol.seed).scorer.probabilities(held) for recipe in recipes]


def _judged(
    cohort: Cohort,
    protocol: Protocol,
    splits: list[Split],
    lists: list[Lists],
    chances: dict[tuple[int, frozenset[str]], list[NDArray]],
) -> pd.DataFrame:
    rows, worst = np.concatenate([split.test for split in splits]), len(cohort.outcome.levels) - 1
    numbers = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    resamples, lines = resample(cohort.person[rows], seed=protocol.seed), []
    for position, recipe in enumerate(protocol.recipes):
        reference = None
        for choice in lists[0]:
            used = [frozenset(own[choice]) for own in lists]
            auroc, fewest, counts = undefined(NO_VARIABLES), 0, (0, 0)
            if all(used):
                p = np.concatenate([chances[task][position] for task in enumerate(used)])
                each = p if worst > 1 else None
                held = HeldOut(rows, cohort.person[rows], numbers, cohort.y[rows], p[:, -1], worst, each)
                judged = Judged(held, resamples)
                auroc, fewest = judged.discrimination["auroc"], judged.fewest("auroc")
                counts = held.patients, held.events
            reference = reference or auroc
            found, change = auroc.interval(fewest), _change(auroc, reference, fewest)
            size = float(np.mean([len(names) for names in used]))
            lines.append((recipe.title, choice, size, *found[:3], *change[:3], *counts, found.reason))
    figures = ["estimate", "low", "high", "change", "change_low", "change_high"]
    return pd.DataFrame(
        lines, columns=["model", "choice", "variables", *figures, "patients", "events", "reason"]
    )


def _change(auroc: Estimate, reference: Estimate, fewest: int) -> Interval:
    if auroc.moves is None or reference.moves is None:
        return Interval(np.nan)
    return Estimate(auroc.value - reference.value, auroc.moves - reference.moves, bounds=(-1, 1)).interval(
        fewest
    )


def change_text(line: Any) -> str:
    figures = np.array([line.change, line.change_low, line.change_high])
    if np.isnan(line.change):
        return ""
    if not figures.any():
        return "0"
    change, low, high = (f"{x:+z.{4 if np.nanmax(np.abs(figures)) < 0.002 else 3}f}" for x in figures)
    return change if np.isnan(line.change_low) else f"{change} ({low} to {high})"


def printed_trials(trials: Trials, heading: str, words: Callable[[Any], str] = str) -> pd.DataFrame:
    """The table as text, with each choice put into `words` under `heading`."""
    lines = list(trials.table.itertuples())
    shown = pd.DataFrame(
        {
            "Model": [line.model for line in lines],
            "Variables": [f"{line.variables:.1f}".removesuffix(".0") for line in lines],
            heading: [words(line.choice) for line in lines],
            f"{trials.metric} (95% CI)": [with_interval(line, "auroc") for line in lines],
            "Change (95% CI)": [
                "reference" if x.choice == lines[0].choice else change_text(x) for x in lines
            ],
        }
    )
    return shown.assign(Note=trials.table["reason"]) if trials.table["reason"].ne("").any() else shown
