"""How commands print: sentences and tables for people, or one JSON object."""

import json
import sys
from collections.abc import Iterable
from typing import Any

import click
import pandas as pd

from covdash.checks import Check
from covdash.cohort.cohort import Cohort
from covdash.cohort.value_checks import CLEANING_CODES

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace files that exist.")


def answer(
    cohort: Cohort,
    as_json: bool,
    data: dict[str, Any],
    words: Iterable[str | pd.DataFrame],
    checks: Iterable[Check] = (),
    *,
    synthetic: bool = False,
) -> None:
    """`synthetic` marks a result from a synthetic model, whatever the cohort."""
    checks, synthetic = list(dict.fromkeys((*checks, *cohort.checks))), synthetic or cohort.synthetic
    if as_json:
        emit_about(cohort, data, checks, synthetic=synthetic)
        return
    parts = [part if isinstance(part, str) else _aligned(part) for part in words]
    click.echo(
        "\n\n".join(
            filter(None, ["Synthetic data." * synthetic, *parts, format_design(cohort), *doubts(checks)])
        )
    )


def emit_about(cohort: Cohort, data: dict[str, Any], checks: Iterable[Check], **more: Any) -> None:
    """`data` between the cohort's counts, to which `more` adds, and the checks."""
    counts = {"patients": cohort.patients, "rows": cohort.rows, "events": cohort.events}
    about = counts | {"synthetic": cohort.synthetic} | more
    design = {
        "outcome": cohort.outcome.model_dump() | {"coding": find_coding(cohort)},
        "predictors": [variable.name for variable in cohort.variables],
        "review": cohort.review.model_dump(),
    }
    emit({"cohort": about, **design, **data, "checks": [check.record() for check in checks]})


def find_coding(cohort: Cohort) -> str:
    return next((check.evidence for check in cohort.checks if check.code == "outcome-coding"), "")


def format_design(cohort: Cohort) -> str:
    """Returns the outcome's coding, the predictors, the prediction time and any cleaning, one to a line."""
    remedy = "" if cohort.review.confirmed else " Read the list, then add --confirm-predictors."
    hint = (
        " If the event is death, add --outcome-label death." if cohort.outcome.label.startswith("“") else ""
    )
    lines = [
        find_coding(cohort) + hint,
        f"Predictors: {', '.join(cohort.predictor_names) or 'none'}.",
        cohort.review.format_prediction_time() + remedy,
        *(check.evidence for check in cohort.checks if check.code in CLEANING_CODES),
    ]
    return "\n".join(filter(None, lines))


def doubts(checks: Iterable[Check]) -> list[str]:
    return [f"{c.status.capitalize()}: {c.message}" for c in checks if c.status in ("warning", "failed")]


def opening(cohort: Cohort, words: str) -> str:
    """The cohort's name, these words about it, and its flow."""
    flow = (f"\n  {step.step}: {step.count:,} {step.unit}" for step in cohort.flow)
    return f"{cohort.name}{' (synthetic data)' * cohort.synthetic}: {words}{''.join(flow)}"


def _aligned(table: pd.DataFrame) -> str:
    """Flush left, so that a level stays indented under its variable."""
    cells = [[str(name), *map(str, table[name])] for name in table if table[name].ne("").any()]
    widths = [max(map(len, column)) for column in cells]
    return "\n".join(
        "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in zip(*cells, strict=True)
    )


def emit(result: dict[str, Any]) -> None:
    """One JSON object on standard output. Tables become lists of objects, and undefined numbers null."""
    click.echo(json.dumps(_plain(result), allow_nan=False))


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if pd.isna(value) or value in (float("inf"), float("-inf")):
        return None
    if isinstance(value, pd.Timestamp):
        return value.isoformat()
    return value.item() if hasattr(value, "item") else value


def progress(done: float, doing: str) -> None:
    """One line on standard error, rewritten in place, where that is a terminal."""
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{f'{done:4.0%} {doing}' if done < 1 else ''}", err=True, nl=False)
