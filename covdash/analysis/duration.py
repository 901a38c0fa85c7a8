"""Roughly how long a run will take, to show before it starts."""

from covdash.analysis.run import Protocol
from covdash.cohort.cohort import Cohort
from covdash.evaluation.splits import split_rows
from covdash.machine import CORES
from covdash.modelling.family import family_named
from covdash.modelling.learning import column_count, rows_held

FIXED_CELLS = 0.06
"""In millions: what a fit costs however small the cohort is."""
PREPARATION_COSTS = {"mice": 0.6, "knn": 1.5, "knn-mice": 2, "selection": 3}
EVALUATION_SECONDS = 0.2


def estimated_seconds(cohort: Cohort, protocol: Protocol) -> float:
    """Raises the InputError that the run would, if its splits cannot be made."""
    splits, fits = protocol.splits, 0
    if protocol.recipes and splits.scheme in ("kfold", "repeated"):
        once = len(split_rows(cohort, splits.model_copy(update={"repeats": 1})))
        fits = once * splits.repeats + 1
    elif protocol.recipes:
        fits = len(split_rows(cohort, splits)) + 1
    seconds, prepared = 0.0, {}
    for recipe in protocol.recipes:
        used = [v for v in cohort.variables if recipe.variables is None or v.name in recipe.variables]
        family = family_named(recipe.family)
        cells = (
            (cohort.rows if family.streams else min(cohort.rows, rows_held(cohort)))
            * column_count(used)
            / 1e6
        )
        for step in (recipe.preparation.imputation, recipe.selection and "selection"):
            prepared[step] = PREPARATION_COSTS.get(step or "", 0) * (cells + FIXED_CELLS)
        if recipe.selection:
            cells *= min(1, recipe.selection.size / max(len(used), 1))
        effort = family.effort(recipe.checked()) / family.effort(family.settings())
        seconds += family.cost * effort * (cells + FIXED_CELLS) * (len(cohort.outcome.levels) - 1)
    cores = min(CORES, max(fits, 1) * max(len(protocol.recipes), 1))
    judged = len(protocol.recipes) + len(protocol.scores)
    return (seconds + sum(prepared.values())) * fits / cores + EVALUATION_SECONDS * (1 + judged)


def duration_words(seconds: float) -> str:
    if seconds < 8:
        return "a few seconds"
    if seconds < 85:
        return f"about {10 * round(seconds / 10)} seconds"
    if seconds < 5400:
        return f"about {max(2, round(seconds / 60))} minutes"
    return f"about {seconds / 3600:.0f} hours"
