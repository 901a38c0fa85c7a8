"""Whether often-missing variables are worth keeping: AUROC at each cut-off for the share missing."""

import math
from collections.abc import Sequence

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

CUT_OFFS = tuple(percent / 100 for percent in range(0, 61, 5))


def missingness_sweep(
    cohort: Cohort,
    protocol: Protocol | None = None,
    cut_offs: Sequence[float] = CUT_OFFS,
    progress: Progress = silent,
) -> Trials:
    """Each `choice` is a `Preparation.max_missing`, and the first is 1, which keeps every variable."""
    protocol = protocol or Protocol()
    recipe = shared_recipe(protocol)
    if not cut_offs or not all(0 <= cut_off < 1 for cut_off in cut_offs):
        raise InputError("Give cut-offs as shares from 0 to under 1, such as 0.2 for 20% missing.")
    preparations = {
        cut_off: recipe.preparation.model_copy(update={"max_missing": cut_off})
        for cut_off in sorted({1.0, *cut_offs}, reverse=True)
    }

    def choose(training: Cohort) -> Lists:
        return {
            cut: names_of(candidates(training, recipe.variables, how)) for cut, how in preparations.items()
        }

    return run_trials(cohort, protocol, choose, progress)


def cut_off_words(cut_off: float) -> str:
    return "No limit" if cut_off == 1 else f"{100 * cut_off:g}%"


def sweep_sentence(trials: Trials, model: str) -> str:
    full, *others = trials.of(model).itertuples()
    fewer = [line for line in others if line.variables < full.variables and not math.isnan(line.estimate)]
    if not fewer:
        same = all(line.variables == full.variables for line in others)
        return "Every cut-off keeps every variable." if same else "No cut-off leaves a smaller set to judge."
    best = max(fewer, key=lambda line: (line.estimate, -line.choice))
    verdict = (
        "lowers" if best.change_high < 0 else "raises" if best.change_low > 0 else "does not clearly change"
    )
    return (
        f"At best, leaving out often-missing variables {verdict} the {trials.metric} of "
        f"{called(model)}: a cut-off "
        f"of {cut_off_words(best.choice)} keeps about {best.variables:.0f} of {full.variables:.0f} and gives "
        f"{best.estimate:.3f} against {full.estimate:.3f}, a change of {change_text(best)}."
    )
