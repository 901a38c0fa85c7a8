"""Patients from a FHIR R4 Bundle. Observations are matched to a model's variables by LOINC code."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from covdash.analysis.comparators import AGE_NAME, SEX_NAME
from covdash.bedside.fhir_bundle import LOINC, Encounter, Observation, Person, Reading, instant, parse_bundle
from covdash.bedside.fields import Field, fields_of
from covdash.bedside.patient import static_frame
from covdash.bedside.patients import Patients
from covdash.checks import Check, warning
from covdash.cohort.catalogue import CONCEPTS, by_loinc, convert
from covdash.cohort.words import counted, level_key, named, quoted
from covdash.errors import InputError
from covdash.modelling.model import RiskModel
from covdash.trajectory.stays import MAX_STAY_DAYS, stays_of

_WITHDRAWN = ("entered-in-error", "cancelled", "planned")
_NOT_A_STAY = ("AMB", "VR", "HH", "FLD")
_SAME_SUBSTANCE = {"urea": "bun", "bun": "urea"}
_NOTES = {
    "fhir-withdrawn": ("as cancelled or entered in error", ""),
    "fhir-unmatched": ("with no LOINC code that the model uses", ""),
    "fhir-no-value": ("with no number or no time", ""),
    "fhir-outside-stay": ("from before the admission or after its end", ""),
    "fhir-unit": ("in a unit that cannot be matched to the model's", "Give a UCUM unit, or type the values."),
    "fhir-implausible": ("as implausible", "Check the units."),
}


@dataclass
class _Record:
    person: Person = field(default_factory=Person)
    encounters: list[Encounter] = field(default_factory=list)
    readings: list[tuple[str, Field, float]] = field(default_factory=list)


def read_bundle(model: RiskModel, file: bytes | Path, name: str = "the file") -> Patients:
    """One stay for each subject: their latest Encounter in hospital, or else from their first Observation."""
    bundle, resources = parse_bundle(file, name)
    if any(link.relation == "next" for link in bundle.link):
        raise InputError(f"{name} is one page of a longer search. Export all the pages as one Bundle.")
    fields, left = fields_of(model), defaultdict[str, Counter[str]](Counter)
    records = {who: record for who, record in _records(resources, fields, left).items() if record.readings}
    if not records:
        reasons = " ".join(check.evidence for check in _checks(left))
        raise InputError(f"{name} has no Observation that the model can use. {reasons}".strip())
    facts, values, starts, ends, guessed = [], [], [], [], []
    for position, (who, record) in enumerate(records.items()):
        admitted, end, stated = _stay(record)
        readings = [(_hours(admitted, time), asked, value) for time, asked, value in record.readings]
        readings.sort(key=lambda reading: reading[0])
        if readings[-1][0] > 24 * MAX_STAY_DAYS:
            raise InputError(f"The Observations of {who} span years. Add the Encounter of the present stay.")
        known = _demographics(record.person, admitted, fields)
        for hour, asked, value in readings:
            if hour < 0 or hour > end:
                left["fhir-outside-stay"][asked.label] += 1
            elif asked.daily:
                values.append((position, hour, asked.name, value))
            else:
                known.setdefault(asked.name, value)
        facts.append(known)
        starts.append(admitted.replace(tzinfo=None))
        ends.append(end)
        guessed += [] if stated else [who]
    checks, static = _checks(left), static_frame(facts, fields)
    synthetic = any(tag.code == "synthetic" for tag in bundle.meta.tag)
    if model.timeline is None:
        return Patients(pd.Series(list(records)), static, None, tuple(checks), synthetic)
    if guessed:
        evidence = (
            f"No Encounter gives the admission of {quoted(guessed)}, so the first Observation stands for it."
        )
        checks.append(warning("fhir-no-admission", (), evidence))
    long = pd.DataFrame(values, columns=["stay", "hour", "measure", "value"])
    stays = stays_of(list(records), static, long, model.timeline.measures, end=np.array(ends))
    return Patients.of(replace(stays, admitted=pd.Series(starts), checks=tuple(checks)), synthetic)


def _records(
    resources: list[tuple[str, Any]], fields: tuple[Field, ...], left: dict[str, Counter[str]]
) -> dict[str, _Record]:
    people = {url or f"Patient/{found.id}": found for url, found in resources if isinstance(found, Person)}
    records = defaultdict[str, _Record](_Record)

    def record_of(reference: str) -> _Record:
        if not reference and len(people) == 1:
            reference = next(iter(people))
        given = people[reference].id if reference in people else ""
        return records[given or reference.split("/_history")[0].rsplit("/", 1)[-1] or "FHIR patient"]

    for url, person in people.items():
        record_of(url).person = person
    for _, found in resources:
        if isinstance(found, Encounter):
            record_of(found.subject.reference).encounters.append(found)
        elif isinstance(found, Observation):
            own = [found] if found.quantity.value is not None or not found.component else []
            for reading in (*own, *found.component):
                asked, value, fault = _matched(reading, fields)
                fault = "fhir-withdrawn" if found.status.lower() in _WITHDRAWN else fault
                if asked and found.time and not fault:
                    record_of(found.subject.reference).readings.append((found.time, asked, value))
                else:
                    left[fault or "fhir-no-value"][asked.label if asked else _title(reading)] += 1
    return records


def _title(reading: Reading) -> str:
    return reading.code.text or next((code.display or code.code for code in reading.code.coding), "no code")


def _matched(reading: Reading, fields: tuple[Field, ...]) -> tuple[Field | None, float, str]:
    """The field, the value in its unit, and the code of what is wrong, if anything is."""
    codes = (coding.code for coding in reading.code.coding if coding.system == LOINC)
    concept = next(filter(None, map(by_loinc, codes)), None)
    keys = (concept.key, _SAME_SUBSTANCE.get(concept.key, concept.key)) if concept else ()
    asked = next((f for key in keys for f in fields if f.concept == key and f.kind == "numeric"), None)
    if concept is None or asked is None:
        return None, np.nan, "fhir-unmatched"
    quantity = reading.quantity
    if quantity.value is None:
        return asked, np.nan, "fhir-no-value"
    sole = concept.units[0].name if len(concept.units) == 1 and not (quantity.code or quantity.unit) else ""
    unit = next((text for text in (quantity.code, quantity.unit, sole) if text and concept.unit(text)), None)
    if unit is None or not asked.units:
        return asked, np.nan, "fhir-unit"
    if concept.key == asked.concept:
        value = float(convert(quantity.value, concept.key, unit, asked.unit))
    else:  # A mole of urea is a mole of urea, though a milligram of it is not one of its nitrogen.
        molar = CONCEPTS["urea"].units[0].name
        value = float(asked.converted(convert(quantity.value, concept.key, unit, molar), molar, asked.unit))
    low, high = asked.plausible or (-np.inf, np.inf)
    return asked, value, "" if low <= value <= high else "fhir-implausible"


def _stay(record: _Record) -> tuple[datetime, float, bool]:
    """The admission, the hour of the end (NaN while open), and whether an Encounter says so."""
    periods = [
        (instant(encounter.period.start), encounter.period.end)
        for encounter in record.encounters
        if encounter.period.start
        and encounter.status.lower() not in _WITHDRAWN
        and encounter.setting.code not in _NOT_A_STAY
    ]
    if not periods:
        return min(instant(time) for time, _, _ in record.readings), np.nan, False
    start, end = max(periods, key=lambda period: period[0])
    return start, _hours(start, end) if end else np.nan, True


def _hours(admitted: datetime, time: str) -> float:
    return (instant(time, admitted.tzinfo, day_end=True) - admitted) / timedelta(hours=1)


def _demographics(person: Person, admitted: datetime, fields: tuple[Field, ...]) -> dict[str, Any]:
    known: dict[str, Any] = {}
    year, day = person.birth_date[:4], person.birth_date[5:10]
    for asked in fields:
        if asked.kind == "numeric" and named(asked.name, AGE_NAME) and year:
            known[asked.name] = admitted.year - int(year) - (f"{admitted:%m-%d}" < day)
        elif named(asked.name, SEX_NAME):
            known[asked.name] = next(
                (x for x in asked.levels if level_key(x) == level_key(person.gender)), None
            )
    return known


def _checks(left: dict[str, Counter[str]]) -> list[Check]:
    return [
        Check(
            code=code,
            status="passed" if code in ("fhir-unmatched", "fhir-withdrawn") else "warning",
            evidence=f"Left out {counted(left[code].total(), 'value')} {reason}: {quoted(left[code])}.",
            remedy=remedy,
        )
        for code, (reason, remedy) in _NOTES.items()
        if code in left
    ]
