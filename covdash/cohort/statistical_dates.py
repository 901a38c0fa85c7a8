"""Conversion of SPSS, Stata and SAS numbers to dates and times, by the variable's display format.

pyreadstat's own conversion is not used: it matches few formats, has no monthly or weekly units, reads SAS
DTDATE as days, and reduces durations modulo 24 hours.
"""

import re
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

type Software = Literal["spss", "stata", "sas"]

_SECONDS_PER_DAY = 86_400
_EPOCHS = {"spss": "1582-10-14", "stata": "1960-01-01", "sas": "1960-01-01"}
_DATE_RANGE = (np.datetime64("0001-01-01", "us"), np.datetime64("10000-01-01", "us"))
_UNIT_PATTERNS: dict[Software, dict[str, str]] = {
    "spss": {
        "second": r"[AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS",
        "time": r"TIME",
        "duration": r"[DM]TIME",
    },
    "stata": {
        "day": r"%-?t?d.*",
        "time": r"%-?t[cC](?:[Hh][Hh]|MM|mm|SS|ss|[aApP]\.?[mM]|\.s+|[:._ ])+",
        "second": r"%-?tc.*",
        "utc_second": r"%-?tC.*",
        "week": r"%-?tw.*",
        "month": r"%-?tm.*",
        "quarter": r"%-?tq.*",
        "half_year": r"%-?th.*",
    },
    "sas": {
        "second": r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM\w*|[A-Z]{3}DFDT"
        r"|(E|B|IS)8601(D[TNXZ]|LX)",
        "day": r"DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]"
        r"|JULIAN|JULDAY|(YY)?WEEK[UVW]|NLDATE\w*|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)|(E|B|IS)8601DA"
        r"|YEAR|QTRR?|MONTH|MONNAME|DAY|WEEKDAY|DOWNAME|MINGUO|NENGO|H(EB)?DATE",
        "time": r"TIME|TIMEAMPM|TOD|HHMM|NLTIME|NLTIMAP|(E|B|IS)8601(T[MXZ]|LZ)",
        "duration": r"HOUR|MMSS",
    },
}
_PERIODS_PER_YEAR = {"week": 52, "month": 12, "quarter": 4, "half_year": 2}
_LEAP_SECOND_ENDS = np.sort(
    np.array(
        [f"{year}-01" for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)]
        + [f"{year}-07" for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)],
        dtype="datetime64[s]",
    )
)


def get_time_unit(software: Software, display_format: str | None) -> str | None:
    """Return the unit of a variable with `display_format`, or None if it is not a date or time."""
    format_name = display_format or ""
    if software != "stata":
        format_name = format_name.upper().rstrip("0123456789.")
    patterns = _UNIT_PATTERNS[software]
    return next((unit for unit, pattern in patterns.items() if re.fullmatch(pattern, format_name)), None)


def convert_times(cells: pd.Series, software: Software, unit: str) -> pd.Series:
    """Return `cells` as datetimes, clock times or hours. Dates outside years 1 to 9999 become NaT."""
    values = cells.to_numpy(np.float64)
    values = np.where(np.abs(values) < 1e18, values, np.nan)
    if unit == "day":
        seconds = np.floor(values) * _SECONDS_PER_DAY
    elif unit in _PERIODS_PER_YEAR:
        seconds = _compute_period_starts(values, unit)
    else:
        seconds = values / 1000 if software == "stata" else values
    epoch = np.datetime64(_EPOCHS[software], "us")
    if unit == "utc_second":
        leap_offsets = (_LEAP_SECOND_ENDS - epoch) / np.timedelta64(1, "s") + np.arange(
            _LEAP_SECOND_ENDS.size
        )
        seconds = seconds - np.searchsorted(leap_offsets, seconds, side="right")
    first, last = ((bound - epoch) / np.timedelta64(1, "s") for bound in _DATE_RANGE)
    valid_mask = (seconds >= first) & (seconds < last)
    # SPSS offsets exceed float64's integer range in microseconds, so they are rounded to milliseconds.
    offsets = np.round(np.where(valid_mask, seconds, 0) * 1000).astype("timedelta64[ms]")
    datetimes = pd.Series(epoch + offsets, cells.index).where(valid_mask)
    if unit == "time" and not ((seconds < 0) | (seconds >= _SECONDS_PER_DAY)).any():
        return datetimes.dt.strftime("%H:%M:%S")
    # A time format also displays the time part of a full timestamp, which is decades from the epoch.
    if unit == "duration" or (unit == "time" and np.nanmedian(seconds) < 3_650 * _SECONDS_PER_DAY):
        return pd.Series(seconds / 3_600, cells.index)
    return datetimes


def _compute_period_starts(periods: NDArray[np.float64], unit: str) -> NDArray[np.float64]:
    """Return the start of each Stata period, in seconds since 1960."""
    valid_mask = np.abs(periods) < 1e6
    period_count = _PERIODS_PER_YEAR[unit]
    years, indices = np.divmod(np.floor(np.where(valid_mask, periods, 0)).astype(np.int64), period_count)
    months, days = (0, 7 * indices) if unit == "week" else (indices * (12 // period_count), 0)
    epoch = np.datetime64("1960-01")
    month_starts = (epoch + (12 * years + months).astype("timedelta64[M]")).astype("datetime64[s]")
    seconds = (month_starts - epoch) / np.timedelta64(1, "s") + days * _SECONDS_PER_DAY
    return np.where(valid_mask, seconds, np.nan)
