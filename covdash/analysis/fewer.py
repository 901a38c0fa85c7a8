"""How few variables are enough: AUROC against their number, ranked anew inside each split."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from covdash.analysis.fewer_trials import (
    Lists,
    Trials,
    candidates,
    change_text,
    printed_trials,
    run_trials,
    shared_recipe,
)
from covdash.analysis.run import Protocol
from covdash.cohort.cohort import Cohort
from covdash.cohort.words import counted, listed
from covdash.errors import InputError
from covdash.evaluation.words import called, with_interval
from covdash.modelling.selection import METHODS, Method, Selection, rank
from covdash.values import Progress, silent

SIZES = (1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100)
MARGIN = 0.01
SAME_SPLITS = (
    "Variables were ranked inside the training part of each split, but the size is picked from these same "
    "held-out results, so the small model's figure may be a little optimistic."
)


@dataclass(frozen=True, eq=False)
class Fewer:
    trials: Trials
    """Each `choice` is a number of variables, and the first is all of them."""
    method: Method
    ranking: dict[str, str]
    """Names and labels, best first, from all rows: what a final model of any size would use."""


def sizes_to_try(count: int, sizes: Sequence[int] = ()) -> list[int]:
    if any(size < 1 for size in sizes):
        raise InputError("A number of variables must be 1 or more.")
    return [count, *sorted({size for size in sizes or SIZES if size < count}, reverse=True)]


def fewer_variables(
    cohort: Cohort,
    protocol: Protocol | None = None,
    method: Method = "elimination",
    sizes: Sequence[int] = (),
    progress: Progress = silent,
) -> Fewer:
    protocol = protocol or Protocol()
    recipe = shared_recipe(protocol)
    if method not in METHODS:
        raise InputError(f"There is no ranking called “{method}”. Choose from: {', '.join(METHODS)}.")
    tried = sizes_to_try(len(recipe.variables or cohort.variables), sizes)
    if len(tried) < 2:
        raise InputError(f"There is nothing smaller to try: the model has {counted(tried[0], 'variable')}.")

    def ranked(rows: Cohort) -> tuple[str, ...]:
        kept = candidates(rows, recipe.variables, recipe.preparation)
        return rank(replace(rows, variables=tuple(kept)), method, protocol.seed) if kept else ()

    def choose(training: Cohort) -> Lists:
        order = ranked(training)
        return {size: order[:size] for size in tried}

    labels = {variable.name: variable.label for variable in cohort.variables}
    trials = run_trials(cohort, protocol, choose, progress)
    ranking = {name: labels[name] for name in ranked(cohort)}
    return Fewer(trials, method, ranking)


def require_margin(margin: float) -> None:
    if not 0 <= margin < 0.5:
        raise InputError("The margin is a loss of AUROC, from 0 to under 0.5, such as 0.01.")


def smallest_within(fewer: Fewer, model: str, margin: float = MARGIN) -> Any:
    """The line of the smallest size that loses at most `margin`; None for a model that may be chance."""
    require_margin(margin)
    lines = list(fewer.trials.of(model).itertuples())
    if not lines[0].low > 0.5:
        return None
    return min((line for line in lines if line.change >= -margin), key=lambda line: line.choice)


def smallest_protocol(fewer: Fewer, model: str, margin: float = MARGIN) -> Protocol:
    """The smallest model beside the full one, on the same splits, ready for `run_analysis`."""
    line, protocol = smallest_within(fewer, model, margin), fewer.trials.protocol
    if line is None or line.choice == fewer.trials.table["choice"].max():
        raise InputError(fewer_sentence(fewer, model, margin))
    full = next(r for r in protocol.recipes if r.title == model).model_copy(update={"selection": None})
    selection = Selection(method=fewer.method, size=line.choice, size_from_results=True)
    small = full.model_copy(
        update={"selection": selection, "name": f"{model}, {counted(line.choice, 'variable')}"}
    )
    return protocol.model_copy(update={"recipes": (small, full)})


def how_often_chosen(fewer: Fewer, size: int) -> pd.DataFrame:
    """In how many splits each variable was among the first `size`, and its median place."""
    orders = [next(iter(lists.values())) for lists in fewer.trials.lists]
    times = Counter(name for order in orders for name in order[:size])
    places = pd.DataFrame(
        [dict(zip(order, range(1, len(order) + 1), strict=True)) for order in orders]
    ).median()
    final = list(fewer.ranking)[:size]
    table = pd.DataFrame(
        [
            (
                name,
                fewer.ranking.get(name, name),
                times[name],
                len(orders),
                places.get(name, np.nan),
                name in final,
            )
            for name in dict.fromkeys([*final, *times])
        ],
        columns=["variable", "label", "chosen", "splits", "median_place", "in_final_model"],
    )
    return table.sort_values(["chosen", "median_place"], ascending=[False, True], ignore_index=True)


def fewer_sentence(fewer: Fewer, model: str, margin: float = MARGIN) -> str:
    line, full = smallest_within(fewer, model, margin), next(fewer.trials.of(model).itertuples())
    metric, everything = fewer.trials.metric, f"all {full.variables:.0f}"
    if line is None:
        return (
            f"With {everything} variables, {called(model)} is not clearly better than chance: {metric} "
            f"{with_interval(full, 'auroc')}. There is no performance to keep."
        )
    if line.choice == full.choice:
        return (
            f"No smaller model that was tried stays within {margin:g} of the {metric} that "
            f"{called(model)} has with "
            f"{everything} variables, {with_interval(full, 'auroc')}."
        )
    doubt = "" if line.change_low >= -margin else " The interval allows a loss beyond the margin."
    return (
        f"With {counted(line.choice, 'variable')}, {called(model)} stays within {margin:g} of its "
        f"{metric} with "
        f"{everything}: {line.estimate:.3f} against {full.estimate:.3f}, a change of "
        f"{change_text(line)}.{doubt}"
    )


def chosen_sentence(chosen: pd.DataFrame) -> str:
    splits, always = chosen["splits"].max(), list(chosen["label"][chosen["chosen"] == chosen["splits"]])
    if splits == 1:
        return "There was only one split, so how steady the choice is cannot be seen."
    if not always:
        return f"No variable was chosen in all {splits} splits: other variables would serve about as well."
    names = listed(always) if len(always) <= 5 else counted(len(always), "variable")
    others = int((chosen["chosen"] > 0).sum()) - len(always)
    rest = f"; {counted(others, 'other')} came and went" if others else ""
    return f"{names} {'was' if len(always) == 1 else 'were'} chosen in all {splits} splits{rest}."


def printed_sizes(fewer: Fewer) -> pd.DataFrame:
    return printed_trials(fewer.trials, "Size").drop(columns="Size")


def printed_chosen(chosen: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Variable": chosen["label"],
            "Splits that chose it": [f"{line.chosen} of {line.splits}" for line in chosen.itertuples()],
            "Median place": chosen["median_place"].map("{:g}".format),
            "In the final model": np.where(chosen["in_final_model"], "yes", ""),
        }
    )
