"""Which stay each line of a file belongs to. One identifier with several admission times is a readmission."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cells import identifiers, typed
from covdash.cohort.plan import Plan, Role
from covdash.cohort.source import Source, Table
from covdash.cohort.words import lines, quoted
from covdash.errors import InputError
from covdash.trajectory.clock import is_clock

Positions = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Roster:
    source: Source
    plan: Plan
    patient: pd.Series
    """Each stay's identifier in the file."""
    start: pd.Series | None
    stay: Positions
    """For each line of the main table; -1 where it belongs to none."""
    listed: Positions | None
    """The same for the table of stays."""

    def __len__(self) -> int:
        return len(self.patient)

    @property
    def ids(self) -> pd.Index:
        """A second stay under one identifier is "17 (stay 2)"."""
        number = self.patient.groupby(self.patient).cumcount() + 1
        return pd.Index(
            self.patient.where(number == 1, self.patient + " (stay " + number.astype("str") + ")")
        )

    def holding(self, name: str) -> tuple[Table, Positions]:
        """The table that has this column, and the stay of each of its lines."""
        if self.source.stays and self.listed is not None and name in self.source.stays.frame:
            return self.source.stays, self.listed
        return self.source.table, self.stay

    def per_stay(self, role: Role) -> pd.Series | None:
        """The one value that each stay has in the column with this role."""
        if (name := self.plan.named(role)) is None:
            return None
        table, stay = self.holding(name)
        cells = typed(table, self.plan.column(name))
        first = first_filled(cells, stay, len(self))
        if (differs := differing(cells, stay, first)).any():
            raise InputError(
                f"“{name}” must be the same throughout a stay, but changes for "
                f"{quoted(self.ids[np.unique(stay[differs])])} on {lines(cells.index[differs])}. Correct "
                "these lines or, if they are readmissions, choose the column with the start of each stay."
            )
        return picked(cells, first)


def first_filled(cells: pd.Series, stay: Positions, stays: int) -> Positions:
    """The position of each stay's first cell that is not blank; -1 where it has none."""
    filled = np.flatnonzero(cells.notna().to_numpy() & (stay >= 0))
    first = np.full(stays, len(stay))
    np.minimum.at(first, stay[filled], filled)
    return np.where(first == len(stay), -1, first)


def differing(cells: pd.Series, stay: Positions, first: Positions) -> NDArray[np.bool_]:
    """The cells that are not the same as the first of their stay."""
    values = (cells.cat.codes if isinstance(cells.dtype, pd.CategoricalDtype) else cells).to_numpy()
    return cells.notna().to_numpy() & (stay >= 0) & (values != values[first[stay]])


def picked(cells: pd.Series, positions: Positions) -> pd.Series:
    """These cells, with a blank for -1."""
    return pd.Series(cells.array.take(positions, allow_fill=True), name=cells.name)


def _identifiers(table: Table, name: str | None) -> pd.Series:
    if name is None:
        return pd.Series(pd.Categorical.from_codes(np.zeros(len(table.frame), int), ["Patient"]))
    return identifiers(table, table.require(name)).reset_index(drop=True)


def _by_time(patient: Positions, time: pd.Series, stays: pd.DataFrame) -> Positions:
    """The stay of that patient which began last before each time; -1 where none did."""
    began = stays.dropna().rename(columns={"start": "time"}).reset_index(names="stay")
    asked = pd.DataFrame({"patient": patient, "time": time.to_numpy()}).dropna().sort_values("time")
    found = pd.merge_asof(asked, began.sort_values("time"), on="time", by="patient")["stay"]
    return found.set_axis(asked.index).reindex(range(len(patient))).fillna(-1).to_numpy(np.int64)


def roster_of(source: Source, plan: Plan, time: pd.Series) -> Roster:
    """`time` is when each line of the main table was known."""
    name, start_name = plan.named("id"), plan.named("start")
    listing = source.stays or source.table
    if source.stays and name is None and len(source.stays.frame) > 1:
        raise InputError("Choose the column that identifies the stay in both the measurements and the stays.")
    patient, known = pd.factorize(_identifiers(listing, name))
    known = pd.Index(known.astype("str"))
    start = None
    if start_name and start_name in listing.frame:
        start = typed(listing, plan.column(start_name)).reset_index(drop=True)
    keys = pd.DataFrame({"patient": patient, "start": np.nan if start is None else start})
    stays = keys[patient >= 0]
    if source.stays and (twice := stays.duplicated(keep=False)).any():
        raise InputError(
            f"The table of stays lists {quoted(known[stays['patient'][twice].unique()])} more than once, on "
            f"{lines(listing.frame.index[twice.index[twice]])}. Give each stay one line, with its own "
            "identifier or admission time."
        )
    stays = stays.drop_duplicates()
    if not source.stays:
        stays = stays[stays["start"].notna() | ~stays.duplicated("patient", keep=False)]
    stays = stays.sort_values(["patient", "start"], ignore_index=True)
    if stays.empty:
        raise InputError(f"“{name}” is blank on every line. Choose the column that identifies the stay.")
    own = pd.MultiIndex.from_frame(stays).get_indexer(pd.MultiIndex.from_frame(keys))
    if source.stays:
        measured = _identifiers(source.table, name).cat
        patient = np.append(known.get_indexer(measured.categories), -1)[measured.codes.to_numpy()]
    count = np.append(np.bincount(stays["patient"], minlength=len(known)), 0)
    stay = np.where(patient >= 0, (np.cumsum(count) - count)[patient], -1)
    if not source.stays:
        stay = np.where(own >= 0, own, stay)
    if (unsettled := (count[patient] > 1) & (True if source.stays else own < 0)).any():
        if start is None or is_clock(start) != is_clock(time):
            raise InputError(
                f"{quoted(known[np.unique(patient[unsettled])])} in “{name}” had several stays, and the "
                "times do not say which one a measurement belongs to. Give each stay its own identifier."
            )
        later = _by_time(patient[unsettled], time[unsettled], stays)
        stay[unsettled] = np.where(later >= 0, later, stay[unsettled])
    return Roster(
        source,
        plan,
        patient=pd.Series(known[stays["patient"]]),
        start=None if start is None else stays["start"].rename(start_name),
        stay=stay.astype(np.int64),
        listed=own.astype(np.int64) if source.stays else None,
    )
