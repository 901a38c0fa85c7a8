"""Dates and times as exports write them, read both day-first and month-first."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from covdash.cohort.words import BLANK_QUANTITIES

Instants = NDArray[np.datetime64]
NEVER = np.datetime64("NaT", "us")

_CLOCK = (
    r"(?:(?:[t_:]|,? +|,? at )(?P<hour>\d{1,2})[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap])?(?:\.?m\.?)? ?(?P<zone>(?:z|utc|gmt)?(?:[-+]\d\d?(?::?\d\d)?)?))?$"
)
_WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = (
    r"^(?P<year>\d{4})[-/.年](?P<month>\d\d?|[a-z]{3})[-/.月](?P<day>\d\d?)日?",
    rf"{_WEEKDAY}(?P<first>\d\d?)(?:[-/]|\. ?)(?P<next>\d\d?)(?:[-/]|\. ?){_YEAR}",
    rf"{_WEEKDAY}(?P<day>\d\d?)(?:st|nd|rd|th)?[-/. ]*(?P<month>[a-z]{{3,9}})[-/., ]*{_YEAR}",
    rf"{_WEEKDAY}(?P<month>[a-z]{{3,9}})[-/. ]+(?P<day>\d\d?)(?:st|nd|rd|th)?[-/, ]+{_YEAR}",
)
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name: float(month)
    for month, full in enumerate(_MONTH_NAMES.split(), 1)
    for name in (full, full[:3], full[:4])
}


@dataclass(frozen=True)
class Dates:
    """Each of a column's distinct texts on its own clock, NaT where it cannot be read in that order."""

    day_first: Instants
    month_first: Instants
    offset: NDArray[np.float64]
    """Minutes ahead of UTC, NaN where the text gives none."""
    blank: NDArray[np.bool_]

    @cached_property
    def readable(self) -> NDArray[np.bool_]:
        return ~(np.isnat(self.day_first) & np.isnat(self.month_first))

    @cached_property
    def ambiguous(self) -> NDArray[np.bool_]:
        return (self.day_first < self.month_first) | (self.day_first > self.month_first)

    def needs(self, order: str) -> NDArray[np.bool_]:
        """The texts that can be read in this order only."""
        return self.readable & np.isnat(self.month_first if order == "day-first" else self.day_first)

    @cached_property
    def orders(self) -> frozenset[str]:
        return frozenset(order for order in ("day-first", "month-first") if self.needs(order).any())


def parse_dates(texts: pd.Index) -> Dates:
    lower = texts.astype("str").str.lower()
    cells = pa.array(lower, pa.large_string())
    day_first, month_first = np.full(len(cells), NEVER), np.full(len(cells), NEVER)
    offset = np.full(len(cells), np.nan)
    rest = np.arange(len(cells))
    for form in _FORMS:
        matched = pc.extract_regex(cells.take(rest), form + _CLOCK)
        valid = np.asarray(matched.is_valid(), dtype=bool)
        found, rest = rest[valid], rest[~valid]
        if not len(found):
            continue
        part = {field.name: matched.drop_null().field(field.name) for field in matched.type}
        year, clock = _each(part["year"], _year), _clock(part)
        offset[found] = _each(part["zone"], _offset)
        if "first" in part:
            first, second = _each(part["first"], float), _each(part["next"], float)
            day_first[found] = _instants(year, second, first, clock)
            month_first[found] = _instants(year, first, second, clock)
        else:
            month, day = _each(part["month"], _month), _each(part["day"], float)
            day_first[found] = month_first[found] = _instants(year, month, day, clock)
    return Dates(day_first, month_first, offset, np.asarray(lower.isin(BLANK_QUANTITIES)))


def from_numbers(numbers: NDArray[np.float64]) -> Instants:
    """Excel's serial days from 1927 to 2119, and dates written as 20200315. Anything else is NaT."""
    serial = (numbers >= 10_000) & (numbers < 80_000)
    seconds = np.round(np.where(serial, numbers, 0) * 86_400).astype("timedelta64[s]")
    instants = np.where(serial, np.datetime64("1899-12-30", "us") + seconds, NEVER)
    packed = (numbers >= 1900_00_00) & (numbers < 2200_00_00) & (numbers == np.floor(numbers))
    days = numbers[packed]
    instants[packed] = _instants(days // 10_000, days // 100 % 100, days % 100, np.zeros(len(days)))
    return instants


def _each(texts: pa.Array, read: Callable[[str], float]) -> NDArray[np.float64]:
    encoded = texts.dictionary_encode()
    return np.array([read(text) for text in encoded.dictionary.to_pylist()])[np.asarray(encoded.indices)]


def _year(text: str) -> float:
    """Two digits are 1969 to 2068, as in POSIX."""
    return int(text) if len(text) == 4 else int(text) + (2000 if int(text) < 69 else 1900)


def _month(text: str) -> float:
    return float(text) if text.isdigit() else _MONTHS.get(text, np.nan)


def _offset(text: str) -> float:
    if not text:
        return np.nan
    signed = text.lstrip("zutcgm")
    digits = signed[1:].replace(":", "") or "0"
    minutes = int(digits) * 60 if len(digits) <= 2 else int(digits[:-2]) * 60 + int(digits[-2:])
    return -minutes if signed.startswith("-") else minutes


def _clock(part: dict[str, pa.Array]) -> NDArray[np.float64]:
    """Seconds since midnight, NaN for a time that no clock shows."""
    hour, minute, second = (
        _each(part[unit], lambda text: float(text.replace(",", ".") or 0))
        for unit in ("hour", "minute", "second")
    )
    afternoon = _each(part["half"], lambda text: {"a": 0.0, "p": 12.0}.get(text, np.nan))
    hour = np.where(np.isnan(afternoon) | (hour > 12), hour, hour % 12 + afternoon)
    seconds = hour * 3600 + minute * 60 + second
    return np.where((seconds <= 86_400) & (minute < 60) & (second < 61), seconds, np.nan)


def _instants(
    year: NDArray[np.float64],
    month: NDArray[np.float64],
    day: NDArray[np.float64],
    clock: NDArray[np.float64],
) -> Instants:
    valid = (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1) & ~np.isnan(clock)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype(np.int64)
    valid &= days.astype("datetime64[M]") == months
    return np.where(valid, days + np.round(np.nan_to_num(clock) * 1e6).astype("timedelta64[us]"), NEVER)
