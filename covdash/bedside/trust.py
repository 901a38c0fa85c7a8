"""How far to trust one risk: its values, what is missing or unusual, and how like risks turned out."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from covdash.analysis.cards import card_metric
from covdash.bedside.assessment import Assessment
from covdash.bedside.fields import KEY_FIELDS, MEASURED_STATISTICS
from covdash.bedside.wording import age_words, percent
from covdash.checks import Check, warning
from covdash.cohort.levels import RARE
from covdash.cohort.words import counted, in_sentence, listed
from covdash.modelling.model import RiskModel
from covdash.trajectory.stays import ticks

FEW_ROWS = 30


def _ages(assessment: Assessment, day: int) -> dict[str, float]:
    """Hours since each measure's value was taken."""
    timeline, hour = assessment.model.timeline, assessment.patient.hours[day - 1]
    if timeline is None:
        return {}
    values = assessment.stays.values
    values = values[
        ticks(values["hour"]) <= ticks(24 if timeline.windowing.features == "admission" else hour)
    ]
    return (hour - values.groupby("measure", observed=True)["hour"].max()).to_dict()


def values_used(assessment: Assessment, day: int, units: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Each clinical variable's latest value and its age, in words, the most important first."""
    latest, ages, lines = assessment.latest.iloc[day - 1].to_dict(), _ages(assessment, day), []
    for asked in assessment.fields:
        value, unit = latest[asked.name], (units or {}).get(asked.name, asked.unit)
        age = age_words(ages[asked.name]) if asked.daily and not pd.isna(value) else ""
        ranges = (asked.range_words(limits, unit) for limits in (asked.normal, asked.trained))
        lines.append((asked.label, asked.words(value, unit), age, *ranges))
    return pd.DataFrame(lines, columns=["Variable", "Value", "Measured", "Normal range", "Range in training"])


def build_model_checks(model: RiskModel) -> list[Check]:
    """Returns what the user overrode in training, which goes with every prediction."""
    if not model.overrides:
        return []
    return [
        warning("model-overrides", dict.fromkeys(o.column for o in model.overrides), format_caveat(model))
    ]


def format_caveat(model: RiskModel) -> str:
    return "When this model was trained: " + " ".join(override.statement for override in model.overrides)


def cautions(assessment: Assessment, day: int, units: Mapping[str, str] | None = None) -> list[Check]:
    named = {asked.name: asked for asked in assessment.fields}
    row, known = assessment.frame.iloc[day - 1].to_dict(), assessment.known.iloc[day - 1].to_dict()
    outside, unseen = {}, {}
    checks = build_model_checks(assessment.model)

    def warn(code: str, names: list[str], evidence: str, remedy: str = "") -> None:
        if names:
            checks.append(warning(code, names, evidence, remedy))

    for variable in assessment.model.variables:
        asked, value = named[variable.measure or variable.name], row[variable.name]
        if pd.isna(value):
            continue
        if variable.kind == "categorical" and (value not in variable.levels or value == RARE):
            unseen[asked.name] = f"{in_sentence(asked.label)} “{value}”"
        elif asked.trained and variable.statistic in MEASURED_STATISTICS and not asked.levels:
            unit = (units or {}).get(asked.name, asked.unit)
            if asked.is_untried(value):
                seen = asked.range_words(asked.trained, unit)
                outside[asked.name] = f"{in_sentence(asked.label)} {asked.words(value, unit)} (it saw {seen})"
    evidence = f"Outside anything the model was trained on: {listed(outside.values())}."
    warn("outside-training-range", list(outside), evidence, "Check the value and its unit.")
    evidence = f"The model saw little or nothing of {listed(unseen.values())}."
    warn("unseen-levels", list(unseen), evidence, "It counts as not known, or as rare.")
    key = assessment.fields[:KEY_FIELDS]
    missing = [asked for asked in key if not known[asked.name] and asked.name not in unseen]
    evidence = (
        f"Important but missing: {listed((in_sentence(asked.label) for asked in missing), most=KEY_FIELDS)}."
    )
    warn("missing-inputs", [asked.name for asked in missing], evidence)
    timeline, ages = assessment.model.timeline, _ages(assessment, day)
    if timeline and timeline.windowing.features != "admission" and min(ages.values(), default=0) >= 24:
        warn(
            "nothing-today",
            list(ages),
            f"Nothing is entered for day {day}, so its risk rests on older values.",
        )
    return checks


def similar_risk_sentence(model: RiskModel, risk: float) -> str:
    if not model.card.bands:
        return "This model has not been validated, so nothing is known of how its risks turn out."
    band = next(band for band in model.card.bands if risk < band.high or band is model.card.bands[-1])
    low, high = (f"{100 * limit:g}%" for limit in (band.low, band.high))
    span = (
        f"under {high}" if band.low == 0 else f"of {low} or more" if band.high >= 1 else f"of {low} to {high}"
    )
    if not band.rows:
        return f"In validation no one had a risk {span}, so a risk like this is untested."
    who = counted(band.patients, "patient")
    if model.timeline or band.rows != band.patients:
        who = f"{counted(band.rows, 'patient-day' if model.timeline else 'row')} from {who}"
    share = f" ({percent(band.events / band.rows)})" if 0 < band.events < band.rows else ""
    return (
        f"In validation, {who} had a risk {span}, and {model.outcome.label} followed in "
        f"{band.events:,}{share}.{' That is too few to judge by.' * (band.rows < FEW_ROWS)}"
    )


def provenance_sentence(model: RiskModel) -> str:
    card = model.card
    patients = counted(card.patients, "synthetic patient" if model.synthetic else "patient")
    sentence = (
        f"“{model.name}” learned from {patients} in {card.cohort}, with {counted(card.events, 'event')}."
    )
    auroc = card_metric(model, "auroc")
    if auroc is None:
        return sentence
    interval = "" if auroc.low is None else f" (95% interval {auroc.low:.2f} to {auroc.high:.2f})"
    return f"{sentence} Its AUROC was {auroc.estimate:.2f}{interval} in {card.validation}."


def cluster_sentence(assessment: Assessment) -> str:
    """Empty for a model without clusters. Stays are clustered by their first day."""
    clusters = assessment.model.clusters
    if clusters is None or np.isnan(assessment.risks[0]):
        return ""
    return clusters.describe_patient(assessment.frame)
