"""Where unknown outcomes gather in recent dates, the recent rows that are known are the quick deaths."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cells import typed
from covdash.cohort.outcomes import outcome_codes
from covdash.cohort.plan import Plan, RowFilter
from covdash.cohort.review import Override
from covdash.cohort.rows import Rows


@dataclass(frozen=True)
class CutOff:
    column: str
    last_day: pd.Timestamp
    unknown_before: float
    unknown_after: float
    rows_after: int

    @property
    def day(self) -> str:
        return f"{self.last_day.day} {self.last_day.month_name()} {self.last_day.year}"

    @property
    def where(self) -> RowFilter:
        return RowFilter(column=self.column, comparison="<=", values=(self.last_day.date().isoformat(),))

    def make_override(self) -> Override:
        return Override(
            code="recent-unknown-outcomes",
            column=self.column,
            statement=(
                f"Rows with “{self.column}” after {self.day} were kept by choice. The outcome is not known "
                f"for {self.unknown_after:.0%} of them, against {self.unknown_before:.0%} of earlier rows, "
                "so those whose outcome is known are not typical."
            ),
        )


def propose_cut_off(rows: Rows, plan: Plan) -> CutOff | None:
    """For one row per patient. Over time, an open stay keeps its earlier days, so nothing need be cut."""
    if plan.outcome is None or plan.time or plan.index_date is None:
        return None
    unknown = (outcome_codes(rows.table, plan.outcome) < 0).to_numpy()
    if unknown.sum() < 10:
        return None
    dates = typed(rows.table, plan.column(plan.index_date))
    return _cut_off(plan.index_date, dates.dt.normalize(), unknown)


def _cut_off(name: str, days: pd.Series, unknown: NDArray[np.bool_]) -> CutOff | None:
    """The last day before the run of days on which unknown outcomes most exceed their usual share."""
    daily = pd.Series(unknown, days.index).groupby(days).agg(["sum", "size"])
    if len(daily) < 2:
        return None
    open_by, rows_by = daily["sum"].cumsum().to_numpy(), daily["size"].cumsum().to_numpy()
    half = np.searchsorted(rows_by, rows_by[-1] / 2)
    tolerated = open_by[half] / rows_by[half] + 0.05
    last = int(np.argmin((open_by - tolerated * rows_by)[:-1]))
    open_after, rows_after = open_by[-1] - open_by[last], rows_by[-1] - rows_by[last]
    before, after = open_by[last] / rows_by[last], open_after / rows_after
    if open_after < 10 or after < max(0.2, 3 * before):
        return None
    return CutOff(name, daily.index[last], float(before), float(after), int(rows_after))
