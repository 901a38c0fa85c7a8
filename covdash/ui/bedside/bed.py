"""Who is at this tab's bedside. A new patient is a new Bed, so nothing typed for one passes for another."""

import uuid
from dataclasses import dataclass, field, replace
from typing import cast

import streamlit as st

from covdash.bedside.entry import Entry
from covdash.bedside.fields import fields_of
from covdash.bedside.patient import Patient
from covdash.bedside.patients import Patients, read_patients
from covdash.modelling.model import RiskModel
from covdash.ui.bedside.grid import Grid
from covdash.ui.workspace import workspace


@dataclass(eq=False)
class Bed:
    grid: Grid
    model: str
    """Which model the patient was last shown with."""
    patients: Patients | None = None
    """The file that the patient came from."""
    position: int = 0
    example: bool = False
    note: str = ""
    looks: int = 0
    """Raised to send the choice of day back to today."""
    forms: dict[str, Grid] = field(default_factory=dict)
    """Each clinical score's, for the day shown."""
    all_forms: dict[tuple[str, int], Grid] = field(default_factory=dict)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Part of every widget's key."""

    @property
    def entry(self) -> Entry:
        return self.grid.entry

    @property
    def form_entries(self) -> dict[str, Entry]:
        return {name: grid.entry for name, grid in self.forms.items()}

    @property
    def title(self) -> str:
        patient = self.entry.base
        if self.example:
            return f"Example patient {patient.id}"
        if not patient.id:
            return "New patient"
        return patient.id if "patient" in patient.id.lower() else f"Patient {patient.id}"


def model_key(model: RiskModel) -> str:
    """Tells models apart without reading their arrays."""
    return f"{model.name} {model.card.digest()} {model.recipe.digest()}"


def admit(
    model: RiskModel,
    patients: Patients | None = None,
    position: int = 0,
    *,
    hour: float | None = None,
    note: str = "",
    example: bool = False,
) -> None:
    """One of these patients, as they were at this hour, or else a blank one."""
    patient = Patient() if patients is None else patients.patient(position)
    entry = Entry(fields_of(model), model.timeline, patient if hour is None else patient.until(hour))
    if earlier := st.session_state.get("bed"):
        units = earlier.entry.units
        entry = replace(
            entry, units={f.name: units[f.name] for f in entry.fields if units.get(f.name) in f.units}
        )
    st.session_state["bed"] = Bed(Grid(entry), model_key(model), patients, position, example, note)


def examples(model: RiskModel) -> Patients | None:
    """The sample that a synthetic model was trained on."""
    from covdash.samples.catalogue import SAMPLES
    from covdash.samples.second import sample_of

    if (key := sample_of(model)) is None:
        return None
    return workspace().memo(
        "bedside examples", model_key(model), lambda: read_patients(model, SAMPLES[key].source())
    )


def admit_example(model: RiskModel) -> None:
    from covdash.samples.simulate_stays import EXAMPLE_STAY

    patients = examples(model)
    if patients is None:
        admit(model)
        return
    if model.timeline:
        position = int((patients.ids == EXAMPLE_STAY).argmax())
    else:  # Someone with a risk worth explaining, and with few gaps.
        some = patients.static.head(200)
        position = int((abs(model.risk(some) - 0.35) + some.isna().sum(axis=1).to_numpy()).argmin())
    admit(model, patients, position, example=True)


def present_bed(model: RiskModel) -> Bed:
    """The patient stays when the model changes only if the new model asks for the very same things."""
    bed: Bed | None = st.session_state.get("bed")
    if bed is not None and bed.model != model_key(model):
        fields = fields_of(model)
        asked = [{(f.name, f.kind, f.unit, f.levels) for f in each} for each in (fields, bed.entry.fields)]
        if asked[0] != asked[1] or model.timeline != bed.entry.timeline:
            bed = None
        else:
            bed.grid.update(fields=fields)
            bed.model, bed.note = model_key(model), ""
    if bed is None:
        admit_example(model)
    return cast(Bed, st.session_state["bed"])
