"""Risks for a whole file, a batch at a time, so that memory does not grow with the number of features."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from covdash.bedside.fields import enough, fields_of, known_fields
from covdash.bedside.opening import open_patients
from covdash.bedside.patient import day_of
from covdash.bedside.patients import Patients, read_patients
from covdash.bedside.trust import build_model_checks
from covdash.checks import Check, warning
from covdash.cohort.batches import survey
from covdash.cohort.columns import arrow_text
from covdash.cohort.source import Source
from covdash.cohort.words import counted, listed
from covdash.evaluation.predictions import level_column
from covdash.modelling.model import RiskModel
from covdash.modelling.scorer import Explanation

BATCH_CELLS = 2_000_000
FIRST_DAY_NOTE = "first 24 hours: not scored yet"
TOO_LITTLE_NOTE = "too little is known"
IMPLAUSIBLE_NOTE = "a value is implausible: check it and its unit"


@dataclass(frozen=True, eq=False)
class Scored:
    table: pd.DataFrame
    """`id`, `risk` and `note`; over time also `day` and `hour`; with several levels also `p0`, `p1`, ...

    The risk is NaN in a stay's first 24 hours. Where the note says that too little is known, the risk is
    mostly the cohort's, and the bedside shows none. Nor does it where a value is implausible.
    """
    explanation: Explanation | None
    counts: pd.Series
    """What `scoring_checks` needs. The counts of batches add up."""
    checks: tuple[Check, ...] = ()


def batch_rows(model: RiskModel) -> int:
    return max(1, BATCH_CELLS // (len(model.variables) + 10))


def patients_in_batches(
    model: RiskModel, files: Sequence[Path], columns: Mapping[str, str], **answers: Any
) -> Iterator[Patients]:
    """The patients of `open_patients`, from a long Parquet file a batch at a time.

    Whatever is wrong with the file is raised before the first batch, and each has the checks of the whole.
    """
    file = None
    if model.timeline is None and len(files) == 1:
        order, decimal = answers.get("date_order"), answers.get("decimal")
        file = survey(files[0], model.variables, batch_rows(model), order, decimal)
    if file is None:
        yield open_patients(model, [(path.name, path) for path in files], columns, **answers)
        return
    identifier = read_patients(model, Source(file.head()), columns, **answers).ids.name
    named = {} if identifier is None else {"id": str(identifier)}
    for table in file.batches(*named.values()):
        yield replace(read_patients(model, Source(table), named, **answers), synthetic=file.synthetic)


def scored_batches(
    model: RiskModel, patients: Patients, *, explain: bool = False, every_day: bool = False
) -> Iterator[Scored]:
    """In the file's order: each patient's latest risk, or that of every day so far."""
    times, size = patients.times if every_day else patients.latest, batch_rows(model)
    for start in range(0, max(len(times), 1), size):
        yield _scored(model, patients, times.iloc[start : start + size], explain)


def _scored(model: RiskModel, patients: Patients, times: pd.DataFrame, explain: bool) -> Scored:
    frame, hour = patients.features(model, times), times["hour"].to_numpy(float)
    fields, known, early = fields_of(model), known_fields(model, frame), hour < 24
    table = pd.DataFrame({"id": arrow_text(patients.ids.iloc[times["stay"].to_numpy()])})
    if model.timeline:
        table["day"], table["hour"] = day_of(hour), hour
    wrong = {
        field.name: field.is_implausible(frame[field.name].to_numpy())
        for field in fields
        if field.kind == "numeric" and field.plausible and not field.daily
    }
    doubted = np.any([np.zeros(len(frame), bool), *wrong.values()], axis=0)
    chances = np.where(early[:, None], np.nan, model.probabilities(frame))
    table["risk"] = chances[:, -1]
    if chances.shape[1] > 2:
        table[[level_column(level) for level in range(chances.shape[1])]] = chances
    note = np.select([early, doubted], [2, 3], ~enough(fields, known))
    table["note"] = pd.Categorical.from_codes(note, ["", TOO_LITTLE_NOTE, FIRST_DAY_NOTE, IMPLAUSIBLE_NOTE])
    counts = {("note", words): count for words, count in table["note"].value_counts().items()}
    counts |= {("missing", name): count for name, count in (~known[~early]).sum().items()}
    counts |= {("implausible", name): rows.sum() for name, rows in wrong.items()}
    named = {field.name: field for field in fields}
    for variable in model.variables:
        if variable.kind == "numeric" and variable.statistic in (None, "last", "admission"):
            field = named[variable.measure or variable.name]
            counts["outside", field.name] = field.is_untried(frame[variable.name].to_numpy()).sum()
    return Scored(table, model.explain(frame) if explain else None, pd.Series(counts))


def scoring_checks(counts: pd.Series) -> tuple[Check, ...]:
    found, rows, checks = counts[counts > 0], int(counts["note"].sum()), []
    for kind, code, opening, remedy in (
        ("implausible", "implausible-inputs", "Implausible", "Correct them before using those risks."),
        ("missing", "missing-inputs", "Missing", "The model does without them, as in training."),
        (
            "outside",
            "outside-training-range",
            "Outside the range seen in training",
            "Check the values and units.",
        ),
    ):
        if kind in found:
            each = found[kind].sort_values(ascending=False, kind="stable")
            where = listed((f"“{name}” in {count:,}" for name, count in each.items()), most=8)
            checks.append(
                warning(code, each.index, f"{opening}, of {counted(rows, 'row')}: {where}.", remedy)
            )
    if count := int(counts["note", TOO_LITTLE_NOTE]):
        evidence = f"In {counted(count, 'row')} most of what the model leans on is missing."
        checks.append(warning("too-little-known", (), evidence, "Such a risk says little about the patient."))
    if count := int(counts["note", FIRST_DAY_NOTE]):
        evidence = f"{counted(count, 'stay')} with under 24 hours of values could not be scored."
        remedy = "The model first looks at a patient 24 hours after admission."
        checks.append(warning("first-day", (), evidence, remedy))
    return tuple(checks)


def score_patients(
    model: RiskModel, patients: Patients, *, explain: bool = False, every_day: bool = False
) -> Scored:
    batches = list(scored_batches(model, patients, explain=explain, every_day=every_day))
    table = pd.concat([batch.table for batch in batches], ignore_index=True)
    counts = pd.concat([batch.counts for batch in batches], axis=1).sum(axis=1)
    explanation = None
    if parts := [batch.explanation for batch in batches if batch.explanation]:
        contributions = pd.concat([part.contributions for part in parts], ignore_index=True)
        contributions[table["risk"].isna()] = np.nan
        explanation = replace(parts[0], contributions=contributions, risk=table["risk"].to_numpy())
    return Scored(
        table, explanation, counts, (*build_model_checks(model), *patients.checks, *scoring_checks(counts))
    )


def score_source(
    model: RiskModel, source: Source, *, explain: bool = False, every_day: bool = False
) -> Scored:
    """Any new file, with or without time. It needs no outcome."""
    return score_patients(model, read_patients(model, source), explain=explain, every_day=every_day)
