"""The rows on which columns are compared with the outcome: one for each patient or stay."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cells import identifiers
from covdash.cohort.outcomes import outcome_codes
from covdash.cohort.plan import Plan
from covdash.cohort.rows import Rows
from covdash.cohort.source import Table

MAX_SAMPLE_ROWS = 200_000


def sample_rows(table: Table) -> Table:
    """Returns at most MAX_SAMPLE_ROWS rows, evenly spread."""
    row_count = len(table.frame)
    if row_count <= MAX_SAMPLE_ROWS:
        return table
    indices = np.linspace(0, row_count - 1, MAX_SAMPLE_ROWS).astype(np.int64)
    return table.once(("sample", table.digest), lambda: table.take(indices))


@dataclass(frozen=True, eq=False)
class ScreeningRows:
    table: Table
    sample: Table
    event: NDArray[np.bool_]
    """For each row of `sample`: whether the patient, or the stay, had the worst level of the outcome."""
    is_over_time: bool
    stay: NDArray[np.int64] | None = None
    """For a table of measurements over time, the stay of each row of `sample`."""

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for rows on which every column is screened alike."""
        stay_hash = None if self.stay is None else hash(self.stay.tobytes())
        return self.table.digest, hash(self.event.tobytes()), self.is_over_time, stay_hash

    def is_time_varying(self, cells: pd.Series) -> bool:
        """False for a value that is repeated on each row of a stay, or given on its first row only."""
        if self.stay is None:
            return False
        codes = pd.factorize(cells)[0]
        filled_stays, filled_codes = self.stay[codes >= 0], codes[codes >= 0]
        stay_codes = np.full(len(self._first_rows), -1)
        stay_codes[filled_stays] = filled_codes
        if (stay_codes[filled_stays] != filled_codes).any():
            return True
        return bool((codes[self._first_rows] >= 0).sum() < 0.9 * (stay_codes >= 0).sum())

    def reduce_to_stays(self, cells: pd.Series) -> tuple[pd.Series, NDArray[np.bool_]]:
        """Returns the first value and the event of each stay, so that a long stay counts once."""
        if self.stay is None:
            return cells, self.event
        return cells.groupby(self.stay).first(), self.event[self._first_rows]

    @cached_property
    def _first_rows(self) -> NDArray[np.int64]:
        assert self.stay is not None
        return np.unique(self.stay, return_index=True)[1]


def select_screening_rows(rows: Rows, plan: Plan, table: Table) -> ScreeningRows:
    """`table` is one of `rows.tables`, and `plan` has the outcome and the structural roles."""
    assert plan.outcome is not None
    worst_level = len(plan.outcome.levels) - 1
    outcome_table = rows.holding(plan.outcome.column)
    is_over_time = plan.time is not None
    if not is_over_time:
        table = table.take(outcome_codes(table, plan.outcome) >= 0)
    sample = sample_rows(table)
    if not is_over_time or table is rows.stays is outcome_table:
        event = (outcome_codes(sample, plan.outcome) == worst_level).to_numpy()
        return ScreeningRows(table, sample, event, is_over_time)
    role_names = filter(None, (plan.named("id"), plan.named("start")))
    key_names = [name for name in role_names if table.find(name) and outcome_table.find(name)]
    if not key_names:  # Building the cohort reports that no column identifies the stay.
        return ScreeningRows(table, sample, np.zeros(len(sample.frame), bool), is_over_time)

    def build_keys(keyed: Table) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([identifiers(keyed, keyed.require(name)) for name in key_names])

    # A file may mark a death on the stay's last row only.
    event_rows = outcome_table.take(outcome_codes(outcome_table, plan.outcome) == worst_level)
    stay, stay_keys = build_keys(sample).factorize()
    event = stay_keys.isin(build_keys(event_rows).unique())[stay]
    return ScreeningRows(table, sample, event, is_over_time, stay if table is rows.table else None)
