"""Ranking variables, so that a model can be built on the first few.

A ranking is learned from data, so it must only ever be given the training part of a split.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from covdash.checks import Check, warning
from covdash.cohort.cohort import Cohort
from covdash.forms.encoder import Encoder
from covdash.forms.trees import as_float32
from covdash.values import Value

Method = Literal["elimination", "importance", "diversity-1", "diversity-2"]
METHODS: dict[Method, str] = {
    "elimination": "Recursive elimination",
    "importance": "Importance ranking",
    "diversity-1": "Diversity 1 (spread over all levels)",
    "diversity-2": "Diversity 2 (worst level against the rest)",
}
ONE_AT_A_TIME = 12
"""Elimination drops a quarter of the variables in each round until this many are left."""
FEWEST_ROWS = 10
"""A level or a value seen in fewer rows has no diversity: one chance death would rank it first."""


class Selection(Value):
    method: Method = "elimination"
    size: int = Field(10, ge=1)
    size_from_results: bool = False
    """Whether the size was picked by comparing held-out results on this cohort, which flatters them."""


def selection_checks(selections: Mapping[str, Selection | None]) -> list[Check]:
    """A warning for each named model whose validation did not include the choice of its size."""
    return [
        warning(
            "size-chosen-on-same-patients",
            (),
            f"The number of variables in “{name}” was chosen by comparing results on these same "
            "patients, so its figures may be a little optimistic.",
            "Confirm them on a second cohort.",
        )
        for name, selection in selections.items()
        if selection and selection.size_from_results
    ]


def select(cohort: Cohort, selection: Selection, seed: int = 0) -> tuple[str, ...]:
    """The first `size` variables of the ranking, in the cohort's order."""
    names = tuple(variable.name for variable in cohort.variables)
    if selection.size >= len(names):
        return names
    kept = set(rank(cohort, selection.method, seed, unordered=selection.size)[: selection.size])
    return tuple(name for name in names if name in kept)


def rank(cohort: Cohort, method: Method, seed: int = 0, *, unordered: int = 1) -> tuple[str, ...]:
    """Every variable, best first. Elimination spends no rounds on the order within the first `unordered`."""
    if method in ("diversity-1", "diversity-2"):
        scores = diversity(cohort, method)
        return tuple(sorted(scores, key=lambda name: (-scores[name], name)))
    # Sorted by name, so that the order of a file's columns cannot change the ranking.
    encoder = Encoder.fit(cohort.frame, sorted(cohort.variables, key=lambda variable: variable.name))
    x, owners = as_float32(encoder.matrix(cohort.frame)), encoder.owners
    order = np.arange(len(encoder.variables))
    tie_break = np.zeros(len(order))
    np.maximum.at(tie_break, owners, _association(x, cohort.y))
    left = len(order)
    while left > 1:
        running = order[:left]
        used = np.isin(owners, running)
        gain = np.bincount(owners[used], _gain(x[:, used], cohort, seed), minlength=len(order))
        order[:left] = running[np.lexsort((-tie_break[running], -gain[running]))]
        left = left - 1 if left <= ONE_AT_A_TIME else max(ONE_AT_A_TIME, left * 3 // 4)
        if method == "importance" or left <= unordered:
            break
    return tuple(encoder.variables[position].name for position in order)


def diversity(cohort: Cohort, method: Method) -> dict[str, float]:
    """How far a variable's mean, or a level's share, differs between outcomes, relative to its size.

    Diversity 1 is the standard deviation of the outcome levels' means, and diversity 2 the gap between
    the worst level and the rest. Both are divided by the mean of those means, taken over absolute values
    so that a variable centred on zero does not win. A categorical variable scores as its best level.
    """
    groups = cohort.y if method == "diversity-1" else cohort.event
    member = (groups == np.unique(groups)[:, None]).astype(float)
    scores = {}
    for variable in cohort.variables:
        values = cohort.frame[variable.name]
        known = values.notna().to_numpy()
        counts = member @ known
        if variable.kind == "categorical":
            codes = values.cat.codes.to_numpy()[known]
            sums = np.array([np.bincount(codes, row[known], minlength=1) for row in member])
            sums = sizes = sums[:, sums.sum(axis=0) >= max(FEWEST_ROWS, 0.01 * known.sum())]
        else:
            if variable.kind == "date":
                values = (values - values.min()).dt.total_seconds()
            numbers = np.where(known, values, 0.0)[:, None]
            sums, sizes = member @ numbers, member @ np.abs(numbers)
            known = numbers != 0
        if known.sum() < FEWEST_ROWS or not counts.all():
            scores[variable.name] = 0.0
            continue
        means, size = sums / counts[:, None], (sizes / counts[:, None]).mean(axis=0)
        spread = means.std(axis=0) if method == "diversity-1" else np.ptp(means, axis=0)
        scores[variable.name] = float((spread / size).max(initial=0))
    return scores


def _gain(x: NDArray[np.float32], cohort: Cohort, seed: int) -> NDArray[np.float64]:
    """Each column's total gain in a small boosted model. Ordered levels are fitted as their positions."""
    import xgboost

    binary = len(cohort.outcome.levels) == 2 and 0 < cohort.events < cohort.rows
    settings = {
        "objective": "binary:logistic" if binary else "reg:squarederror",
        "max_depth": 3,
        "eta": 0.15,
        "lambda": 5,
        "max_delta_step": 2,
        # A split must beat what chance gives, or columns with many distinct values collect gain from noise.
        "gamma": 5 * (1 if binary else float(cohort.y.var())),
        "max_bin": 32,
        "nthread": 1,
        "seed": seed,
    }
    booster = xgboost.train(settings, xgboost.QuantileDMatrix(x, cohort.y, max_bin=32, nthread=1), 50)
    gain = booster.get_score(importance_type="total_gain")
    return np.array([gain.get(f"f{column}", 0.0) for column in range(x.shape[1])])


def _association(x: NDArray[np.float32], y: NDArray[np.int8]) -> NDArray[np.float64]:
    """Each column's correlation with the outcome, up to one factor, with gaps at the column's mean."""
    known = ~np.isnan(x)
    filled = np.where(known, x, 0).astype(np.float64)
    centred = (filled - filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known
    return np.abs((y - y.mean()) @ centred) / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
