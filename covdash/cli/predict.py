"""`covdash predict`: a saved model's risks for a new file, written out a batch at a time."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, get_args

import click
import numpy as np
import pandas as pd

from covdash.bedside.forces import NOTICEABLE
from covdash.bedside.scoring import Scored, patients_in_batches, scored_batches, scoring_checks
from covdash.bedside.trust import build_model_checks, format_caveat
from covdash.bedside.wording import odds_words, percent, risk_words
from covdash.cli.options import FILE
from covdash.cli.printing import json_option
from covdash.cohort.plan import DateOrder, DecimalMark
from covdash.evaluation.predictions import level_column
from covdash.modelling.model import RiskModel
from covdash.modelling.model_file import load_model
from covdash.report.sheets import csv_bytes

ROLES = ("id", "time", "start", "end", "variable", "value")


@click.command("predict")
@click.argument("model_file", metavar="MODEL", type=FILE)
@click.argument("file", type=FILE)
@click.option("--explain", is_flag=True, help="Add each variable's contribution to each risk.")
@click.option("--every-day", is_flag=True, help="Over time: a risk for each day so far, not only the latest.")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print a table for a spreadsheet.")
@click.option("--stays", type=FILE, help="A table with one row for each stay.")
@click.option("--id", metavar="COL", help="The patient or stay, if its name is not the usual one.")
@click.option("--time", metavar="COL", help="When each row was measured, if not named as in training.")
@click.option("--start", metavar="COL", help="When the stay began.")
@click.option("--end", metavar="COL", help="When the stay ended.")
@click.option("--variable", metavar="COL", help="Long rows: what was measured.")
@click.option("--value", metavar="COL", help="Long rows: its value.")
@click.option("--sheet", metavar="NAME")
@click.option("--date-order", type=click.Choice(get_args(DateOrder)))
@click.option("--decimal", type=click.Choice(get_args(DecimalMark)))
@click.option("--time-zone", metavar="ZONE", help="Of times with no offset, where others have one.")
def command(
    model_file: Path,
    file: Path,
    stays: Path | None,
    explain: bool,
    every_day: bool,
    as_json: bool,
    as_csv: bool,
    **options: Any,
) -> None:
    """Risks for the patients of FILE: a table, or a FHIR R4 Bundle ending in .json."""
    if as_json and as_csv:
        raise click.UsageError("Choose either --json or --csv.")
    model = load_model(model_file)
    given = {name: value for name, value in options.items() if value is not None}
    columns = {role: given.pop(role) for role in ROLES if role in given}
    parts = patients_in_batches(model, [path for path in (file, stays) if path], columns, **given)
    patients = next(parts)
    batches = (
        batch
        for part in chain([patients], parts)
        for batch in scored_batches(model, part, explain=explain, every_day=every_day)
    )
    synthetic, counts = model.synthetic or patients.synthetic, None
    if as_json:
        opening: dict[str, Any] = {
            "model": model.name,
            "outcome": model.outcome.label,
            "synthetic": synthetic,
        }
        opening["prediction_time"] = model.card.review.prediction_time if model.card.review else None
        click.echo(json.dumps(opening)[:-1] + ', "predictions": [', nl=False)
    elif not as_csv:
        click.echo(f"Risk of {model.outcome.label}, by {model.name}{' (synthetic data)' * synthetic}")
    for batch in batches:
        if as_json:
            listed = json.dumps(list(_records(model, batch)), allow_nan=False)[1:-1]
            click.echo(listed if counts is None else f", {listed}", nl=False)
        elif as_csv:
            click.echo(_csv(model, batch, synthetic, header=counts is None), nl=False)
        else:
            click.echo("\n".join(_line(model, record) for record in _records(model, batch)))
        counts = batch.counts if counts is None else counts + batch.counts
    checks = (*build_model_checks(model), *patients.checks, *scoring_checks(counts))
    if as_json:
        click.echo(f'], "checks": {json.dumps([check.record() for check in checks])}}}')
    for check in checks:
        if check.status in ("warning", "failed") and not as_json:
            click.echo(f"Warning: {check.message}", err=True)


def _records(model: RiskModel, batch: Scored) -> Iterator[dict[str, Any]]:
    table, explanation, levels = batch.table, batch.explanation, model.outcome.levels
    plain = [name for name in ("id", "risk", "day", "hour") if name in table]
    chances = (
        table[list(map(level_column, range(len(levels))))].to_numpy().tolist() if len(levels) > 2 else None
    )
    names = explanation.contributions.columns.tolist() if explanation else []
    contributions = explanation.contributions.to_numpy() if explanation else np.empty(0)
    lines = zip(*(table[name].tolist() for name in ("note", *plain)), strict=True)
    for row, (note, *values) in enumerate(lines):
        record = dict(zip(plain, values, strict=True))
        if note:
            record["note"] = note
            if np.isnan(record["risk"]):
                yield record | {"risk": None}
                continue
        if chances:
            record["probabilities"] = dict(zip(levels, chances[row], strict=True))
        if explanation:
            record |= {
                "scale": explanation.scale,
                "base": explanation.base,
                "approximate": explanation.approximate,
            }
            record["contributions"] = dict(zip(names, contributions[row].tolist(), strict=True))
        yield record


def _line(model: RiskModel, record: dict[str, Any]) -> str:
    parts = [f"{record['id']:<10}", *([f"day {record['day']:<3}"] if "day" in record else [])]
    if "note" in record:
        return "  ".join([*parts, record["note"]])
    parts.append(risk_words(record["risk"]))
    if chances := record.get("probabilities"):
        parts.append(f"({', '.join(f'{level} {percent(chance)}' for level, chance in chances.items())})")
    lines = ["  ".join(parts)]
    if contributions := record.get("contributions"):
        sizes = zip(contributions.values(), model.variables, strict=True)
        largest = sorted(sizes, key=lambda pair: -abs(pair[0]))[:5]
        lines += [
            f"    {odds_words(size):<12} {variable.label}"
            for size, variable in largest
            if abs(size) >= NOTICEABLE
        ]
    return "\n".join(lines)


def _csv(model: RiskModel, batch: Scored, synthetic: bool, header: bool) -> bytes:
    levels = {
        level_column(place): f"probability of {level}" for place, level in enumerate(model.outcome.levels)
    }
    table = batch.table.rename(columns=levels)
    if batch.explanation:
        added = batch.explanation.contributions.add_prefix("log-odds from ")
        added.insert(0, "base log-odds", batch.explanation.base)
        table = pd.concat([table, added.where(table["risk"].notna())], axis=1)
    if model.overrides:
        table = table.assign(caveat=format_caveat(model))
    written = csv_bytes(table, synthetic=synthetic)
    return written if header else written[len(csv_bytes(table.head(0), synthetic=synthetic)) :]
