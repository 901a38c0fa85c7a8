"""From a file's times (clock times, dates, day numbers or elapsed time) to hours since admission.

A date or a day number stands for a whole day, so it is placed at that day's end, when its values are known.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.columns import MOSTLY_MIDNIGHT, is_text
from covdash.cohort.schema import TimeUnit
from covdash.errors import InputError

HOURS: dict[TimeUnit, float] = {"minutes": 1 / 60, "hours": 1, "days": 24}
F = NDArray[np.float64]
Mask = NDArray[np.bool_]


def is_clock(times: pd.Series) -> bool:
    return pd.api.types.is_datetime64_any_dtype(times)


def whole_days(times: pd.Series, unit: TimeUnit) -> bool:
    """Whether a column has dates without clock times, or day numbers."""
    known = times.dropna()
    if is_clock(times):
        return bool(len(known) and (known == known.dt.normalize()).all())
    return bool(unit == "days" and len(known) and (known % 1 == 0).all())


def at_midnight(times: pd.Series) -> Mask:
    return (times == times.dt.normalize()).to_numpy()


def dates_alone(times: pd.Series, written: pd.Series, unit: TimeUnit) -> Mask:
    """Which times stand for a whole day. `written` has their cells: a column may mix dates and clock times.

    A typed file holds a date as its midnight, so there only the share of midnights can tell.
    """
    if (every := whole_days(times, unit)) or not is_clock(times):
        return np.full(len(times), every)
    midnight = at_midnight(times)
    if not is_text(written):
        return midnight & (midnight.sum() > MOSTLY_MIDNIGHT * times.count())
    timed = written.cat.categories.str.contains(r"(?i):|\d(?:T\d| ?[ap]\.?m)")
    return midnight & ~np.append(timed, True)[written.cat.codes.to_numpy()]


def first_day_of(time: pd.Series, unit: TimeUnit) -> Literal[0, 1] | None:
    """Where times are day numbers, the number of the day of admission."""
    if is_clock(time) or not whole_days(time, unit):
        return None
    return 0 if (time == 0).any() else 1


@dataclass(frozen=True)
class Clock:
    unit: TimeUnit = "hours"
    first_day: Literal[0, 1] | None = None

    def hours(self, times: pd.Series, start: pd.Series | None, days: Mask) -> F:
        """`start` has the admission for each of `times`. Without it, numbers count from admission.

        `days` marks the times that stand for a whole day.
        """
        if is_clock(times):
            if start is None or not is_clock(start):
                raise InputError(
                    f"'{times.name}' has dates, so it needs the date of admission to count from. "
                    "Choose the column with the start of each stay, or give all times in hours."
                )
            return np.asarray((times.to_numpy() - start.to_numpy()) / np.timedelta64(1, "h") + 24 * days)
        elapsed = times.to_numpy(float)
        if start is not None and not is_clock(start):
            elapsed = elapsed - start.to_numpy(float) + days
        elif self.first_day == 0:
            elapsed = elapsed + days
        return elapsed * HOURS[self.unit]
