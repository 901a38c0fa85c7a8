"""The order of a patient's dates, which shows later dates and durations whatever they are named."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.outcomes import DEATH_NAME
from covdash.cohort.structure import END_NAME
from covdash.cohort.words import named

type Days = NDArray[np.float64]

_INDEX_NAMES = (
    r"admission|admitted|admit\w*|adm|doa|d o a|intime|arrival|presentation"
    r"|index|ingreso|aufnahme\w*|入院\w*",
    r"diagnos\w+|diag|dx|baseline|enrol\w+|entry|randomi[sz]\w+|start|report\w*|episode",
)
"""In order of preference."""
_MIN_PAIR_COUNT = 10
_MAX_ROW_COUNT = 5_000
_SERIAL_DAYS = (10_000, 60_000)
"""Recent dates, as days since 1900 (Excel), 1960 (SAS, Stata) or 1970."""
_DAYS_PER_YEAR = 365.25


@dataclass(frozen=True, eq=False)
class Chronology:
    days: Mapping[str, Days]
    """Each date column as days since 1970, on every `step`-th row."""
    step: int
    index_date: str | None
    """The date of the prediction time."""
    birth_dates: tuple[str, ...]
    later_dates: tuple[str, ...]

    def find_source_date(self, cells: pd.Series) -> str | None:
        """Returns the later date from which a numeric column is a duration, in any unit."""
        values = cells.to_numpy()[:: self.step]
        for end, start in product(self.later_dates, self.days):
            if start != end and _is_proportional(values, self.days[end] - self.days[start]):
                return end
        return None

    def ends_at_common_date(self, cells: pd.Series, event: NDArray[np.bool_]) -> bool:
        """Whether a numeric column runs from the index date to the end of the study, or to the event."""
        if self.index_date is None:
            return False
        values, start, event = cells.to_numpy()[:: self.step], self.days[self.index_date], event[:: self.step]
        is_recorded = ~np.isnan(values + start)
        censored, ended = is_recorded & ~event, is_recorded & event
        if min(censored.sum(), ended.sum()) < _MIN_PAIR_COUNT or not np.ptp(start[censored]):
            return False
        if not np.ptp(values[censored]) or np.corrcoef(values[censored], start[censored])[0, 1] > -0.95:
            return False
        residuals = values - np.polyval(np.polyfit(start[censored], values[censored], 1), start)
        return bool(np.median(residuals[ended]) < -2 * residuals[censored].std() - 1e-9)


def build_chronology(dates: Mapping[str, pd.Series], index_date: str | None = None) -> Chronology:
    """`dates` are the typed date columns of one table. `index_date` replaces the inferred one."""
    step = max((len(cells) for cells in dates.values()), default=0) // _MAX_ROW_COUNT + 1
    days = {
        name: ((cells.iloc[::step] - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy(
            np.float64, na_value=np.nan
        )
        for name, cells in dates.items()
    }
    days = {name: values for name, values in days.items() if not np.isnan(values).all()}
    birth_dates = tuple(name for name in days if _is_birth_date(name, days))
    if index_date not in days:
        index_date = _choose_index_date({name: days[name] for name in days if name not in birth_dates})
    later_dates = tuple(
        name
        for name in days
        if name != index_date
        and (
            is_end_date_name(name)
            or (index_date and _compute_share_after(days[name], days[index_date]) > 0.25)
        )
    )
    return Chronology(days, step, index_date, birth_dates, later_dates)


def find_day_numbers(columns: Mapping[str, pd.Series]) -> dict[str, pd.Series]:
    """Returns, as dates, the serial day numbers among `columns`: one always follows another closely."""
    candidates = {
        name: cells
        for name, cells in columns.items()
        if cells.min() >= _SERIAL_DAYS[0] and cells.max() <= _SERIAL_DAYS[1] and cells.nunique() >= 20
    }
    names: dict[str, None] = {}
    for start, end in permutations(list(candidates)[:20], 2):
        differences = (candidates[end] - candidates[start]).dropna()
        is_ordered = len(differences) >= _MIN_PAIR_COUNT and (differences >= 0).mean() >= 0.98
        if is_ordered and differences.median() < min(candidates[start].std(), _DAYS_PER_YEAR):
            names |= dict.fromkeys((start, end))
    return {name: pd.Timestamp(0) + pd.to_timedelta(candidates[name], "D").dt.as_unit("s") for name in names}


def is_end_date_name(name: str) -> bool:
    return named(name, f"{END_NAME}|{DEATH_NAME}")


def _compute_share_after(days: Days, reference_days: Days) -> float:
    """Returns the share of rows with both dates on which `days` falls on a later calendar day."""
    differences = np.floor(days) - np.floor(reference_days)
    differences = differences[~np.isnan(differences)]
    return float((differences > 0).mean()) if len(differences) else 0.0


def _is_birth_date(name: str, days: Mapping[str, Days]) -> bool:
    """By its name, or because it precedes another date by decades."""
    if named(name, r"dob|birth\w*|born|nacimiento|naissance|geburt\w*|nascimento|出生\w*"):
        return True
    latest_median = max(np.nanmedian(values) for values in days.values())
    return bool(latest_median - np.nanmedian(days[name]) > 20 * _DAYS_PER_YEAR)


def _choose_index_date(days: Mapping[str, Days]) -> str | None:
    """The earliest date among those with the most preferred kind of name. Most rows must have it."""
    candidates = [name for name in days if not is_end_date_name(name) and np.isnan(days[name]).mean() < 0.5]
    for pattern in _INDEX_NAMES:
        if matches := [name for name in candidates if named(name, pattern)]:
            candidates = matches
            break

    def sum_shares_after(name: str) -> float:
        return sum(_compute_share_after(days[name], days[other]) for other in candidates)

    return min(sorted(candidates), key=sum_shares_after, default=None)


def _is_proportional(values: Days, durations: Days) -> bool:
    """Ranks are compared, so that a few mistyped dates or a logarithm hide nothing."""
    pairs = pd.DataFrame({"value": values, "duration": durations}).dropna()
    if len(pairs) < _MIN_PAIR_COUNT or pairs.nunique().min() < 3:
        return False
    return bool(np.corrcoef(pairs.rank().to_numpy().T)[0, 1] > 0.95)
