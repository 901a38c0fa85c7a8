"""Tables as they were read, before any column has a role or a type."""

import difflib
import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.checks import Check
from covdash.cohort.columns import held, is_text, split_pressure, unique_names
from covdash.cohort.limits import require_shape
from covdash.cohort.unmerging import fill_ids
from covdash.cohort.words import name_key, quoted
from covdash.errors import InputError

ORIGIN = "data_origin"
"""The column by which a synthetic file says so."""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame
    """Text is categorical. Numbers and dates that the file typed keep their type. The index is the line."""
    digest: str
    sheet: str | None = None
    checks: tuple[Check, ...] = ()
    """What the reader set aside or renamed."""
    semicolons: bool = False
    """Whether semicolons part the cells, so that `1.234` may well be a thousand and more."""
    labels: dict[str, str] = field(default_factory=dict)
    """The words for each column, where an SPSS, Stata or SAS file gives them."""
    units: dict[str, str] = field(default_factory=dict)
    """Each column's unit, where a row under the names gives it."""
    nominal_columns: frozenset[str] = frozenset()
    """The columns of unlabelled integer codes whose SPSS measurement level is nominal."""
    later_events: dict[str, str] = field(default_factory=dict)
    """For merged REDCap records, the event of each column that has no value at baseline."""
    repeated_columns: frozenset[str] = frozenset()
    """For merged REDCap records, the columns that come from a repeating form."""
    checked: bool = False
    """Whether these rows are a batch of a file whose cells have all been checked, as `checks` tells."""
    parsed: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    """What has been worked out from each column's distinct texts. Subsets of the rows share it."""

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str = "table") -> Self:
        """A DataFrame as a table. Its rows are numbered from 1."""
        if any(level is not None and level not in frame.columns for level in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        table = cls.holding(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), name, "")
        digest = hashlib.sha256(repr(table.frame.dtypes.astype(str).to_dict()).encode())
        for _, cells in table.frame.items():
            digest.update(pd.util.hash_pandas_object(cells, index=False).to_numpy().tobytes())
        return replace(table, digest=digest.hexdigest())

    @classmethod
    def holding(cls, frame: pd.DataFrame, name: str, digest: str, *checks: Check, **fields: Any) -> Self:
        """A table of any cells, whose index is already the line."""
        cells, notes = fill_ids(_held_frame(frame, name))
        return cls(name, cells, digest, checks=(*checks, *notes), **fields)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.frame.columns)

    def find(self, name: str) -> str | None:
        """The table's own spelling of a column's name, whatever its letter case, spaces and underscores."""
        if name in self.frame.columns:
            return name
        found = self._spellings.get(name_key(name), [])
        return found[0] if len(found) == 1 else None

    def require(self, name: str) -> str:
        return require_column(name, self)

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_] | pd.Series) -> Self:
        """These rows only, by position or mask. They keep their lines, and are read as in the whole."""
        rows = np.asarray(rows)
        if rows.dtype == bool and rows.all():
            return self
        digest = hashlib.sha256(self.digest.encode() + rows.tobytes()).hexdigest()
        return replace(self, frame=self.frame.iloc[rows], digest=digest)

    def once[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self.parsed:
            self.parsed[key] = compute()
        return self.parsed[key]

    @cached_property
    def synthetic(self) -> bool:
        name = self.find(ORIGIN)
        if name is None or not is_text(self.frame[name]):
            return False
        return bool((self.frame[name].cat.categories.str.lower() == "synthetic").any())

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.columns:
            spellings.setdefault(name_key(name), []).append(name)
        return spellings


@dataclass(frozen=True, eq=False)
class Source:
    """The files of one cohort: its main table, a table of stays, and tables to look values up in."""

    table: Table
    stays: Table | None = None
    joined: tuple[Table, ...] = ()

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def tables(self) -> tuple[Table, ...]:
        return (self.table, *([self.stays] if self.stays else []), *self.joined)

    @property
    def digest(self) -> str:
        parts = [self.table.digest, self.stays.digest if self.stays else "", *(t.digest for t in self.joined)]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()

    @property
    def synthetic(self) -> bool:
        return any(table.synthetic for table in self.tables)


def _held_frame(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """Each column under a name of its own, in one of the forms that a Table holds."""
    require_shape(name, *frame.shape)
    parts = [
        part
        for place, column in enumerate(unique_names(frame.columns))
        for part in split_pressure(column, held(frame.iloc[:, place]))
    ]
    names = unique_names(column for column, _ in parts)
    columns = {column: cells for column, (_, cells) in zip(names, parts, strict=True)}
    return pd.DataFrame(columns, index=frame.index, copy=False)


def require_column(name: str, *tables: Table) -> str:
    """The spelling of a column in the first of these tables that has it."""
    for table in tables:
        if found := table.find(name):
            return found
    names = [column for table in tables for column in table.columns]
    close = difflib.get_close_matches(name, names, n=3)
    hint = f"Did you mean {quoted(close)}?" if close else f"Choose among {quoted(names, most=20)}."
    raise InputError(f"There is no column “{name}” in {' or '.join(t.name for t in tables)}. {hint}")
