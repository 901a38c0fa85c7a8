"""How far one patient's risk depends on which other patients the model happened to learn from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_words import share_text
from covdash.errors import InputError
from covdash.modelling.cores import side_by_side
from covdash.modelling.folds import deal
from covdash.modelling.learning import learn, prepare
from covdash.modelling.recipe import Recipe
from covdash.values import Progress, silent

REFITS = 30
SET_ASIDE = 10
"""One person in this many is kept out of every refit, to stand for new patients."""
MOST_ROWS = 500


@dataclass(frozen=True, eq=False)
class Stability:
    table: pd.DataFrame
    """A line for each scored row, by rising risk: id, then the median `risk` over the refits, their 10th and
    90th percentiles as `low` and `high`, and `spread`, their mean distance from the median."""
    risks: NDArray[np.float64]
    """The table's lines by the refits."""
    synthetic: bool


def risk_stability(
    cohort: Cohort,
    recipe: Recipe | None = None,
    refits: int = REFITS,
    seed: int = 0,
    progress: Progress = silent,
    *,
    patients: pd.DataFrame | None = None,
) -> Stability:
    """Follows the whole recipe on resamples of people, and scores patients that no refit has seen.

    These are the typed rows in `patients` or, without it, a tenth of the cohort that is set aside.
    """
    if not 10 <= refits <= 1000:
        raise InputError(f"Use 10 to 1,000 refits, not {refits}.")
    seeds = np.random.SeedSequence(seed).spawn(refits)
    if patients is None:
        aside = deal(cohort.person, cohort.y, seed) % SET_ASIDE == SET_ASIDE - 1
        if not aside.any():
            raise InputError(f"Refitting needs at least {SET_ASIDE} patients, so that one can be set aside.")
        new = cohort.take(np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(aside))[:MOST_ROWS]))
        ids = new.ids if new.days is None else new.ids + ", day " + new.days["day"].astype(str)
        cohort, patients = cohort.take(~aside), new.frame.set_axis(ids)
    columns = []
    progress(0, "Refitting")
    for risk in side_by_side(_refit, [(cohort, recipe or Recipe(), patients, seed, own) for own in seeds]):
        columns.append(risk)
        progress(len(columns) / refits, f"Refitted {len(columns)} of {refits} times")
    risks = np.column_stack(columns)
    low, median, high = np.quantile(risks, [0.1, 0.5, 0.9], axis=1)
    spread, order = np.abs(risks - median[:, None]).mean(axis=1), np.argsort(median, kind="stable")
    table = pd.DataFrame(
        {"id": patients.index.astype(str), "risk": median, "low": low, "high": high, "spread": spread}
    )
    return Stability(table.iloc[order].reset_index(drop=True), risks[order], cohort.synthetic)


def _refit(
    cohort: Cohort, recipe: Recipe, patients: pd.DataFrame, seed: int, draw: np.random.SeedSequence
) -> NDArray[np.float64]:
    people = np.unique(cohort.person)
    times = np.bincount(np.random.default_rng(draw).choice(people, len(people)), minlength=people[-1] + 1)
    # Copies keep their person's number, so a family's tuning never tests on a copy of a training row.
    resampled = cohort.take(np.repeat(np.arange(cohort.rows), times[cohort.person]))
    return learn(prepare(resampled, recipe, seed), recipe, seed).scorer.risk(patients)


def high_risk_position(stability: Stability) -> int:
    """The line at the 90th percentile of risk, where movement starts to matter."""
    return round(0.9 * (len(stability.table) - 1))


def patient_sentence(stability: Stability, position: int) -> str:
    """Begins in lower case, to follow a few words on who the patient is."""
    line: Any = stability.table.iloc[position]
    return (
        f"a risk of {share_text(line.risk)} moves between {share_text(line.low)} and "
        f"{share_text(line.high)} (the middle 80% of {stability.risks.shape[1]} refits)."
    )


def stability_sentence(stability: Stability) -> str:
    """Quotes a typical line near the 90th percentile, so that one odd patient does not speak for all."""
    table, centre = stability.table, high_risk_position(stability)
    reach = len(table) // 30
    near = table.iloc[centre - reach : centre + reach + 1]
    typical = (near["high"] - near["low"]).sort_values().index[len(near) // 2]
    average = f"Over all risks, the average move is {100 * table['spread'].mean():.2g} percentage points."
    return f"With other training patients, {patient_sentence(stability, typical)} {average}"
