"""covdash external"""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from covdash.analysis import external
from covdash.analysis.external_cohort import ColumnMap, external_cohort, options_like
from covdash.analysis.external_differences import differences_sentence, printed_differences
from covdash.analysis.external_mapping import ABSENT
from covdash.analysis.recalibration import APART, printed_recalibration, recalibration_sentence
from covdash.cli.options import FILE, Loaded, cohort_options
from covdash.cli.printing import answer, json_option, progress
from covdash.errors import InputError
from covdash.evaluation.printed import leaderboard
from covdash.modelling.model import RiskModel
from covdash.modelling.model_file import load_model
from covdash.values import settled


def _model_first(function: Callable[..., None]) -> Callable[..., None]:
    """Opens MODEL, and lets its training file's roles stand in for options that were not given."""

    @wraps(function)
    def run(model: Path, **given: Any) -> None:
        opened, stated = load_model(model), {name: v for name, v in given.items() if v not in (None, ())}
        function(model=opened, **(given | options_like(opened, given["file"], stated)))

    return click.argument("model", type=FILE)(run)


@click.command("external")
@_model_first
@cohort_options
@click.option(
    "--map", "columns", multiple=True, metavar="VARIABLE=COL", help="The column for a model's variable."
)
@click.option("--absent", multiple=True, metavar="VARIABLE", help="A variable that FILE does not record.")
@click.option(
    "--recode", type=(str, str, str), multiple=True, metavar="VARIABLE FROM TO", help="Respell a level."
)
@click.option("--multiply", "factors", multiple=True, metavar="VARIABLE=FACTOR", help="Change a unit.")
@click.option(
    "--recalibrate", is_flag=True, help="Also try recalibration, cross-validated and reported apart."
)
@click.option("--seed", type=click.IntRange(0, 2**30), default=0, show_default=True)
@json_option
def command(
    model: RiskModel,
    loaded: Loaded,
    columns: tuple[str, ...],
    absent: tuple[str, ...],
    recode: tuple[tuple[str, str, str], ...],
    factors: tuple[str, ...],
    recalibrate: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Judge the saved MODEL on a second cohort in FILE, and say how the two cohorts differ."""
    values: dict[str, dict[str, str]] = {}
    for name, given, meant in recode:
        values.setdefault(name, {})[given] = meant
    named = _pairs(columns, "--map") | dict.fromkeys(absent, ABSENT)
    mapping = settled(ColumnMap, columns=named, values=values, factors=_pairs(factors, "--multiply"))
    cohort = external_cohort(model, loaded.source, loaded.plan, mapping)
    found = external.validate_external(model, cohort, seed, progress)
    evaluation, verdict = found.analysis.evaluation, external.external_verdict(found)
    data = {"metrics": external.beside_training(found), "verdict": verdict, "differences": found.differences}
    words = [
        external.external_sentence(found),
        leaderboard(evaluation),
        verdict,
        differences_sentence(model, cohort, found.differences),
        printed_differences(found.differences),
    ]
    if recalibrate:
        apart = external.recalibrate(found)
        data["recalibration"] = {"metrics": apart.evaluation.metrics, "corrections": apart.corrections}
        words += [
            recalibration_sentence(apart),
            printed_recalibration(apart),
            APART,
        ]
    answer(cohort, as_json, data, words, found.analysis.checks, synthetic=evaluation.synthetic)


def _pairs(texts: Sequence[str], option: str) -> dict[str, str]:
    pairs = [text.partition("=")[::2] for text in texts]
    if not all(name and value for name, value in pairs):
        raise InputError(f"{option} needs the model's variable, then =, then a value.")
    return dict(pairs)
