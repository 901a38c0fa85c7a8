"""covdash variables"""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from covdash.analysis import fewer, fewer_sets, sweep
from covdash.analysis.fewer_trials import printed_trials
from covdash.analysis.run import Protocol, run_analysis
from covdash.cli.options import OUT, Loaded, cohort_options
from covdash.cli.printing import answer, json_option, overwrite_option, progress
from covdash.cli.protocol import protocol_options
from covdash.cohort.cohort import Cohort
from covdash.errors import InputError
from covdash.modelling.model_file import save_model
from covdash.modelling.selection import Method
from covdash.storage import refuse_if_taken

Part = tuple[dict[str, Any], list[Any]]


@click.command("variables")
@protocol_options
@cohort_options
@click.option("--size", "sizes", multiple=True, type=int, help="A number of variables to try. Repeatable.")
@click.option("--margin", default=fewer.MARGIN, show_default=True, help="The AUROC that may be given up.")
@click.option("--out", type=OUT, help="Save the smallest model.")
@overwrite_option
@click.option("--only", multiple=True, metavar="NAME=COL,COL", help="Compare a set of these variables.")
@click.option("--without", multiple=True, metavar="NAME=COL,COL", help="Compare a set of all but these.")
@click.option("--sweep-missing", is_flag=True, help="Compare cut-offs of 0% to 60% missing.")
@json_option
def command(
    loaded: Loaded,
    protocol: Protocol,
    sizes: tuple[int, ...],
    margin: float,
    out: Path | None,
    overwrite: bool,
    only: tuple[str, ...],
    without: tuple[str, ...],
    sweep_missing: bool,
    as_json: bool,
) -> None:
    """How few variables are enough: AUROC against their number, with --select as the ranking.

    --only, --without and --sweep-missing replace that curve, unless --size or --out is given too.
    """
    cohort, parts = loaded.cohort, []
    sets = _sets(only) | {name: fewer_sets.without(cohort, names) for name, names in _sets(without).items()}
    if len(sets) < len(only) + len(without):
        raise InputError("Two sets have the same name. Give each its own.")
    if any(r.selection and "size" in r.selection.model_fields_set for r in protocol.recipes):
        raise InputError("This command tries several sizes. Name them with --size, in place of --keep.")
    if sizes or out or not (sets or sweep_missing):
        parts.append(_sizes(cohort, protocol, sizes, margin, out, overwrite))
    if sets:
        trials = fewer_sets.compare_sets(cohort, sets, protocol, progress)
        sentence = fewer_sets.sets_sentence(trials, trials.best)
        parts.append(({"sets": trials.table}, [sentence, printed_trials(trials, "Set")]))
    if sweep_missing:
        trials = sweep.missingness_sweep(cohort, protocol, progress=progress)
        shown = printed_trials(trials, "Cut-off", sweep.cut_off_words)
        parts.append(({"sweep": trials.table}, [sweep.sweep_sentence(trials, trials.best), shown]))
    validation = protocol.splits.in_words(cohort)
    data = {"validation": validation} | {key: value for part, _ in parts for key, value in part.items()}
    answer(
        cohort, as_json, data, [*(line for _, words in parts for line in words), f"Judged by {validation}."]
    )


def _sets(texts: Sequence[str]) -> dict[str, Sequence[str]]:
    """A column whose name holds a comma goes in double quotes, as in a CSV file."""
    pairs = [text.partition("=")[::2] for text in texts]
    if not all(name and columns for name, columns in pairs):
        raise InputError(
            'A set is NAME=COL,COL, such as --without "No hospital use=ever_in_icu,ever_intubated".'
        )
    return {name: next(csv.reader([columns], skipinitialspace=True)) for name, columns in pairs}


def _sizes(
    cohort: Cohort, protocol: Protocol, sizes: Sequence[int], margin: float, out: Path | None, overwrite: bool
) -> Part:
    fewer.require_margin(margin)
    if out:
        refuse_if_taken(out, overwrite)
    method: Method = next(
        (recipe.selection.method for recipe in protocol.recipes if recipe.selection), "elimination"
    )
    found = fewer.fewer_variables(cohort, protocol, method, sizes, progress)
    model = found.trials.best
    line = fewer.smallest_within(found, model, margin)
    data: dict[str, Any] = {"method": method, "sizes": found.trials.table, "smallest": None}
    words: list[Any] = [fewer.fewer_sentence(found, model, margin), fewer.printed_sizes(found)]
    if line is not None:
        chosen = fewer.how_often_chosen(found, line.choice)
        variables = list(found.ranking)[: line.choice]
        data["smallest"] = {
            "model": model,
            "margin": margin,
            "variables": variables,
            "note": fewer.SAME_SPLITS,
        }
        data["chosen"] = chosen
        words += [fewer.chosen_sentence(chosen), fewer.printed_chosen(chosen), fewer.SAME_SPLITS]
    if out:
        both = fewer.smallest_protocol(found, model, margin)
        analysis = run_analysis(cohort, both.model_copy(update={"recipes": both.recipes[:1]}), progress)
        save_model(analysis.models[both.recipes[0].title], out, overwrite=overwrite)
        words.append(f"Saved {both.recipes[0].title} to {out}.")
    return data, words
