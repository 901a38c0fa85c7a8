"""The forms of NEWS2 and the 4C score, filled in from a patient where their values are known."""

from collections.abc import Mapping

import pandas as pd

from covdash.analysis.clinical_scores import FOUR_C, INPUTS, NEWS2, ClinicalScore, news2
from covdash.analysis.comparators import score_inputs
from covdash.bedside.entry import Entry
from covdash.bedside.fields import Field
from covdash.bedside.patient import Patient
from covdash.cohort.catalogue import CONCEPTS, convert
from covdash.cohort.schema import Measure

_LEVELS = {
    "male": ("Female", "Male"),
    "on_oxygen": ("Air", "Oxygen"),
    "alert": ("New confusion, or not alert", "Alert"),
}
_PLAUSIBLE = {"age": (16.0, 125.0), "comorbidities": (0.0, 11.0)}
_SCALE = Field("scale", "Saturation scale", levels=("Scale 1", "Scale 2 (target 88 to 92%)"))
_BUN = Field("bun", "Or urea nitrogen (BUN)", unit="mg/dL", concept="bun", plausible=(0, 420))


def _form(score: ClinicalScore) -> tuple[Field, ...]:
    fields = []
    for item in score.points(pd.DataFrame()):
        unit, concept = INPUTS[item][1], None if item in _LEVELS else CONCEPTS.get(item)
        plausible = concept.limits(unit or concept.units[0].name)[1] if concept else _PLAUSIBLE.get(item)
        fields.append(
            Field(
                item, score.label(item), unit=unit, levels=_LEVELS.get(item, ()),
                concept=concept.key if concept else None, plausible=plausible,
            )
        )  # fmt: skip
    return (*fields, _SCALE if score is NEWS2 else _BUN)


FORMS = {score.name: _form(score) for score in (NEWS2, FOUR_C)}


def filled_from(entry: Entry | None, day: int) -> dict[str, Patient]:
    """For each score: NEWS2 takes this day's values, and the 4C score those of the first day."""
    if entry is None:
        return {NEWS2.name: Patient(static={"scale": 0.0}), FOUR_C.name: Patient()}
    rows = [
        {f.name: entry.by_day[f.name][on - 1 if f.daily else 0] for f in entry.fields if f.kind != "date"}
        for on in (day, 1)
    ]
    values = pd.DataFrame(rows)
    for each in entry.fields:
        if each.daily and each.levels and not each.units:
            values[each.name] = values[each.name].map(dict(enumerate(each.levels))).astype("str")
    measures = [
        Measure(name=f.name, label=f.label, unit=f.unit, concept=f.concept) for f in entry.fields if f.units
    ]
    now, admission = (row.dropna().to_dict() for _, row in score_inputs(values, measures).iterrows())
    if "alert" not in now and "gcs" in now:
        now["alert"] = float(now["gcs"] == 15)
    if admission.get("on_oxygen"):
        admission.pop("spo2", None)
    return {NEWS2.name: Patient(static=now | {"scale": 0.0}), FOUR_C.name: Patient(static=admission)}


def form_result(name: str, form: Entry) -> tuple[ClinicalScore, pd.DataFrame]:
    """The score as the form sets it, and its one row of inputs."""
    given = {each.name: form.by_day[each.name][0] for each in form.fields}
    if pd.isna(given.get("urea")) and not pd.isna(given.get("bun")):
        given["urea"] = convert(given["bun"], "bun", _BUN.unit, INPUTS["urea"][1])
    score = news2(2 if given["scale"] == 1 else 1) if name == NEWS2.name else FOUR_C
    return score, pd.DataFrame([given])


def finished_scores(forms: Mapping[str, Entry]) -> list[tuple[ClinicalScore, pd.DataFrame]]:
    """The results of the forms that have every item, and none in doubt."""
    results = (form_result(name, form) for name, form in forms.items() if not form.doubts)
    return [(score, inputs) for score, inputs in results if pd.notna(score.total(inputs)[0])]


def points_table(score: ClinicalScore, inputs: pd.DataFrame) -> pd.DataFrame:
    points = score.points(inputs).iloc[0]
    return pd.DataFrame({"Item": map(score.label, points.index), "Points": points.astype("Int64").array})
