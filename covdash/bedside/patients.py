"""The patients of a new file, read as a model's training file was."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from covdash.bedside.patient import Patient
from covdash.checks import Check, warning
from covdash.cohort.cells import identifiers
from covdash.cohort.conform import conform
from covdash.cohort.redcap import find_record_column, merge_records
from covdash.cohort.source import Source, Table
from covdash.cohort.structure import ID_NAME, is_identifier
from covdash.cohort.words import named
from covdash.errors import InputError
from covdash.modelling.model import RiskModel
from covdash.trajectory.features import features_at
from covdash.trajectory.landmarks import times_so_far
from covdash.trajectory.reading import read_stays
from covdash.trajectory.stays import Stays


@dataclass(frozen=True, eq=False)
class Patients:
    """A patient, or a stay, is named by its position."""

    ids: pd.Series
    static: pd.DataFrame
    stays: Stays | None = None
    checks: tuple[Check, ...] = ()
    synthetic: bool = False

    @classmethod
    def of(cls, stays: Stays, synthetic: bool = False) -> Patients:
        checks = stays.checks
        if ended := int(np.count_nonzero(~np.isnan(stays.end))):
            evidence = f"{ended:,} of {len(stays):,} stays had ended. Their risks stop at the last full day."
            checks += (warning("stays-ended", (), evidence),)
        return cls(pd.Series(stays.ids), stays.static, stays, checks, synthetic)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def times(self) -> pd.DataFrame:
        """`stay` and `hour` of every risk so far, stay by stay. Without time, each patient has one."""
        if self.stays is None:
            return pd.DataFrame({"stay": np.arange(len(self)), "hour": np.int8(24)})
        return times_so_far(self.stays)

    @cached_property
    def latest(self) -> pd.DataFrame:
        """Each patient's last line of `times`."""
        return self.times if self.stays is None else self.times.drop_duplicates("stay", keep="last")

    def head(self, count: int) -> Patients:
        stays = self.stays.take(np.arange(min(count, len(self)))) if self.stays else None
        return Patients(self.ids.head(count), self.static.head(count), stays, (), self.synthetic)

    def features(self, model: RiskModel, times: pd.DataFrame) -> pd.DataFrame:
        if self.stays is None or model.timeline is None:
            return self.static.iloc[times["stay"].to_numpy()].reset_index(drop=True)
        return features_at(self.stays, times, model.timeline)

    def patient(self, position: int) -> Patient:
        name, static = str(self.ids.iloc[position]), self.static.iloc[position].dropna().to_dict()
        if self.stays is None:
            return Patient(name, static, synthetic=self.synthetic)
        values = self.stays.values[self.stays.values["stay"] == position]
        admitted = None if self.stays.admitted is None else self.stays.admitted.iloc[position]
        patient = Patient(
            name,
            static,
            values[["hour", "measure", "value"]].astype({"measure": "str"}),
            admitted=None if pd.isna(admitted) else admitted,
            synthetic=self.synthetic,
        )
        return patient.until(float(self.latest["hour"].iloc[position]))


def read_patients(
    model: RiskModel, source: Source, columns: Mapping[str, str] | None = None, **answers: Any
) -> Patients:
    """`columns` names the file's column for a role (id, time, start, end) where it would not be found.

    `answers` settle an AmbiguousInput: `date_order`, `decimal`, and over time `time_zone`.
    """
    if source.table.frame.empty:
        raise InputError(f"{source.name} has column names but no patients. Add a row for each.")
    if model.timeline:
        stays = read_stays(source, model.timeline, model.variables, columns, **answers)
        return Patients.of(stays, source.synthetic)
    table = source.table
    if record_name := find_record_column(table):
        table = merge_records(table, record_name)
    conformed = conform(
        table, model.variables, date_order=answers.get("date_order"), decimal=answers.get("decimal")
    )
    ids = _ids(table, model, (columns or {}).get("id"))
    frame = conformed.frame.reset_index(drop=True)
    return Patients(ids.reset_index(drop=True), frame, None, conformed.checks, source.synthetic)


def _ids(table: Table, model: RiskModel, given: str | None) -> pd.Series:
    """A row with no identifier goes by its line in the file."""
    used = {table.find(variable.name) for variable in model.variables}
    others = sorted(
        (name for name in table.columns if name not in used), key=lambda name: not named(name, ID_NAME)
    )
    name = (
        table.require(given) if given else next((name for name in others if is_identifier(table, name)), None)
    )
    lines = table.frame.index.to_series()
    if name is None:
        return lines
    ids = identifiers(table, name)
    return ids.astype("str").fillna("line " + lines[ids.isna()].astype("str")) if ids.hasnans else ids
