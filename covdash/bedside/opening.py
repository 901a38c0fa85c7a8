"""Whatever files hold new patients: one table, measurements with their table of stays, or a FHIR Bundle."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from covdash.bedside.fhir import read_bundle
from covdash.bedside.fields import fields_of
from covdash.bedside.patients import Patients, read_patients
from covdash.cohort.reading import read_table
from covdash.cohort.source import Source
from covdash.errors import InputError
from covdash.modelling.model import RiskModel


def open_patients(
    model: RiskModel,
    files: Sequence[tuple[str, bytes | Path]],
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    **answers: Any,
) -> Patients:
    """`files` are names and contents, in any order. `sheet` and `answers` settle an AmbiguousInput."""
    if any(name.lower().endswith(".json") for name, _ in files):
        if len(files) > 1:
            raise InputError("Open a FHIR Bundle by itself, with no other file.")
        return read_bundle(model, files[0][1], files[0][0])
    if len(files) > (2 if model.timeline else 1):
        allowed = (
            "the measurements and, if there is one, their table of stays" if model.timeline else "one file"
        )
        raise InputError(f"{len(files)} files are too many for this model. Open {allowed}.")
    tables = [read_table(data, name, sheet) for name, data in files]
    measures = [measure.name for measure in model.timeline.measures] if model.timeline else []
    tables.sort(
        key=lambda table: (-sum(table.find(name) is not None for name in measures), -len(table.frame))
    )
    return read_patients(model, Source(tables[0], tables[1] if tables[1:] else None), columns, **answers)


def blank_sheet(model: RiskModel) -> pd.DataFrame:
    """The columns of a file that this model can read, with no rows."""
    when = [] if model.timeline is None else ["Day" if model.timeline.windowing.daily else "Hour"]
    names = [field.name for field in sorted(fields_of(model), key=lambda field: field.daily)]
    return pd.DataFrame(columns=list(dict.fromkeys(["ID", *when, *names])))
