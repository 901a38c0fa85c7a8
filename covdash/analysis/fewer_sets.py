"""Named sets of variables, such as with and without hospital use, compared with all of them."""

from collections.abc import Mapping, Sequence

from covdash.analysis.effects import variables_named
from covdash.analysis.fewer_trials import (
    Lists,
    Trials,
    candidates,
    change_text,
    names_of,
    run_trials,
    shared_recipe,
)
from covdash.analysis.run import Protocol
from covdash.cohort.cohort import Cohort
from covdash.errors import InputError
from covdash.evaluation.words import called
from covdash.values import Progress, silent

ALL = "All variables"


def expanded(cohort: Cohort, names: Sequence[str]) -> tuple[str, ...]:
    """Variables by name, where the name of a measure over time stands for all its summaries."""
    found = [[v.name for v in cohort.variables if name in (v.name, v.measure)] or [name] for name in names]
    return names_of(variables_named(cohort, [name for group in found for name in group]))


def without(cohort: Cohort, names: Sequence[str]) -> tuple[str, ...]:
    gone = set(expanded(cohort, names))
    return tuple(name for name in names_of(cohort.variables) if name not in gone)


def suggested_sets(cohort: Cohort) -> dict[str, tuple[str, ...]]:
    """Without the predictors that were kept though known only later, such as a stay in intensive care."""
    inputs = {name for v in cohort.variables for name in (v.name, v.measure)}
    later = [o.column for o in cohort.review.overrides if o.code == "known-later" and o.column in inputs]
    rest = without(cohort, later) if later else ()
    return {"Without what is known later": rest} if rest else {}


def compare_sets(
    cohort: Cohort,
    sets: Mapping[str, Sequence[str]],
    protocol: Protocol | None = None,
    progress: Progress = silent,
) -> Trials:
    """Each `choice` is a set's name, and the first is all the variables."""
    protocol = protocol or Protocol()
    recipe = shared_recipe(protocol)
    if not sets or ALL in sets:
        raise InputError(f"Give one or more sets of variables, under names other than “{ALL}”.")
    if empty := [name for name, members in sets.items() if not members]:
        raise InputError(f"The set “{empty[0]}” has no variable in it. Keep at least one.")
    named = {ALL: recipe.variables} | {name: expanded(cohort, members) for name, members in sets.items()}

    def choose(training: Cohort) -> Lists:
        return {
            name: names_of(candidates(training, given, recipe.preparation)) for name, given in named.items()
        }

    return run_trials(cohort, protocol, choose, progress)


def sets_sentence(trials: Trials, model: str) -> str:
    full, *others = trials.of(model).itertuples()
    parts = [
        f"“{line.choice}” cannot be judged"
        if line.reason.startswith("Not estimable:")
        else f"for “{line.choice}” it is {line.estimate:.3f}, "
        f"{'a' if line.change_high < 0 or line.change_low > 0 else 'no'} clear change: {change_text(line)}"
        for line in others
    ]
    return (
        f"The {trials.metric} of {called(model)} is {full.estimate:.3f} with all variables; "
        f"{'; '.join(parts)}."
    )
