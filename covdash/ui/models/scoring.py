"""The background job that scores a file, apart from its page so that a worker need not import Streamlit."""

from dataclasses import dataclass

import pandas as pd

from covdash.bedside.patients import Patients
from covdash.bedside.scoring import score_patients
from covdash.bedside.trust import format_caveat
from covdash.bedside.wording import percent
from covdash.checks import Check
from covdash.cohort.words import counted
from covdash.evaluation.predictions import level_column
from covdash.modelling.model import RiskModel
from covdash.values import Progress


@dataclass(frozen=True, eq=False)
class Batch:
    table: pd.DataFrame
    sentence: str
    checks: tuple[Check, ...]


def score_batch(
    model: RiskModel, patients: Patients, every_day: bool, explain: bool, *, progress: Progress
) -> Batch:
    progress(0.1, counted(len(patients), "patient"))
    scored = score_patients(model, patients, explain=explain, every_day=every_day)
    levels = {level_column(i): f"chance of {level}" for i, level in enumerate(model.outcome.levels)}
    table = scored.table.rename(columns=levels)
    if explanation := scored.explanation:
        scale = f"approximate {explanation.scale}" if explanation.approximate else explanation.scale
        table[f"base {scale}"] = explanation.base
        table = table.join(explanation.contributions.add_prefix(f"{scale} from "))
    if model.overrides:
        table["caveat"] = format_caveat(model)
    risks = table["risk"].dropna()
    sentence = "No row of this file can be given a risk yet."
    if len(risks):
        unit = "patient-day" if every_day else "stay" if model.timeline else "row"
        mean = f"The mean risk of {model.outcome.label} is {percent(risks.mean())}"
        # The cohort's average is over all its days, which a stay's latest day is no match for.
        beside = f", against {percent(model.card.prevalence)} observed in the model's own cohort"
        sentence = (
            f"Scored {counted(len(risks), unit)}. {mean}{' on the latest day' if unit == 'stay' else beside}."
        )
    return Batch(table, sentence, scored.checks)
