"""The one patient that a presenter may add. Their values are shown, and their identifier is not."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from covdash.analysis.run import Analysis
from covdash.bedside.assessment import Assessment
from covdash.bedside.forces import Forces, row_forces
from covdash.cohort.cohort import Cohort
from covdash.errors import InputError
from covdash.modelling.model import RiskModel


@dataclass(frozen=True, eq=False)
class Example:
    model: RiskModel
    forces: Forces
    note: str
    synthetic: bool


def rows_of(cohort: Cohort, identifier: str) -> NDArray[np.int64]:
    rows = np.flatnonzero((cohort.ids.astype("str") == identifier.strip()).to_numpy())
    if not len(rows):
        raise InputError(
            f"No patient in the cohort has the identifier “{identifier}”. Give it as the file has it, "
            "or give the line of the file where there is no identifier column."
        )
    return rows


def cohort_example(analysis: Analysis, name: str, identifier: str) -> Example:
    """The patient or stay with this identifier, at their last row."""
    cohort = analysis.cohort
    if name not in analysis.models:
        raise InputError(f"{name} is not a model that was fitted here, so it cannot explain a patient.")
    rows = rows_of(cohort, identifier)
    model, row = analysis.models[name], cohort.frame.iloc[rows[-1:]]
    values = row.iloc[0]
    latest = {v.measure: values[v.name] for v in cohort.variables if v.measure and v.statistic == "last"}
    forces = row_forces(model, row, latest)
    day = "" if cohort.days is None else f"On day {cohort.days['day'].iloc[rows[-1]]} of the stay. "
    note = f"{day}The model learned from this patient, so this shows how it reasons, not how well."
    return Example(model, forces.by_measure() if latest else forces, note, cohort.synthetic)


def bedside_example(assessment: Assessment) -> Example:
    day, model = assessment.today, assessment.model
    if reason := assessment.withheld(day):
        raise InputError(reason)
    note = f"On day {day} of the stay." if model.timeline else ""
    return Example(model, assessment.forces(day).by_measure(), note, assessment.synthetic)
