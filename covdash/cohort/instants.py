"""A column as dates and times: whether the day or the month comes first, and on which clock."""

import datetime
import re
import zoneinfo

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from covdash.cohort.columns import distinct, is_text
from covdash.cohort.dates import NEVER, Dates, Instants, from_numbers, parse_dates
from covdash.cohort.plan import ColumnPlan
from covdash.cohort.quantities import numerals_in
from covdash.cohort.source import Table
from covdash.cohort.words import lines
from covdash.errors import AmbiguousInput, InputError

TABLE_ORDERS = "date orders"
"""In `Table.parsed` once the other columns have been asked."""


def dates_in(table: Table, name: str) -> Dates:
    return table.once(("dates", name), lambda: parse_dates(table.frame[name].cat.categories))


def instants(table: Table, column: ColumnPlan) -> pd.Series:
    """Times with an offset are put on the clock of `column.time_zone`, or else of UTC."""
    cells = table.frame[column.name]
    if is_datetime64_any_dtype(cells):
        if cells.dt.tz is None:
            return cells
        return cells.dt.tz_convert(_zone(column.time_zone or "UTC")).dt.tz_localize(None)
    if is_text(cells):
        values = np.append(_distinct_instants(table, column), NEVER)[cells.cat.codes.to_numpy()]
    else:
        values = from_numbers(cells.to_numpy(np.float64))
    return pd.Series(values, index=cells.index, name=column.name, copy=False)


def clocks(table: Table, name: str) -> set[str]:
    """The UTC offsets of a column's times, with "" for times that have none. Plain dates have no clock."""
    cells = table.frame[name]
    if is_datetime64_any_dtype(cells):
        if cells.dt.tz is not None:
            return {str(cells.dt.tz)}
        return {""} if _has_clock(cells.dropna().to_numpy()[:10_000]) else set()
    if not is_text(cells):
        return set()
    dates = dates_in(table, name)
    local = np.where(np.isnat(dates.day_first), dates.month_first, dates.day_first)
    if not _has_clock(local[dates.readable]):
        return set()
    return {_offset_name(minutes) for minutes in np.unique(dates.offset[dates.readable])}


def require_one_clock(found: dict[str, set[str]]) -> None:
    """`found` has the clocks of each column whose times will be compared."""
    zones = set().union(*found.values())
    if "" in zones and len(zones) > 1:
        bare = next(name for name in found if "" in found[name])
        zoned = next(name for name in found if found[name] - {""})
        raise AmbiguousInput(
            f"Some times in “{zoned}” give their time zone and some in “{bare}” do not. "
            "In which time zone are those that do not?",
            bare,
            "time_zone",
            {zone: zone for zone in sorted(zones - {""} | {"UTC"})},
        )


def _distinct_instants(table: Table, column: ColumnPlan) -> Instants:
    dates = dates_in(table, column.name)
    settled = not dates.orders and not dates.ambiguous.any()
    values = dates.day_first if settled or _order(table, column) == "day-first" else dates.month_first
    if not (dates.readable | dates.blank).all():
        serials = from_numbers(numerals_in(table, column.name).values("point"))
        values = np.where(dates.readable, values, serials)
    zoned = ~np.isnan(dates.offset)
    if not zoned.any() or not _has_clock(values[~np.isnat(values)]):
        return values
    if column.time_zone is None:
        require_one_clock({column.name: clocks(table, column.name)})
    utc = pd.DatetimeIndex(values - np.nan_to_num(dates.offset).astype("timedelta64[m]"), tz="UTC")
    return np.where(zoned, utc.tz_convert(_zone(column.time_zone or "UTC")).tz_localize(None), values)


def _order(table: Table, column: ColumnPlan) -> str:
    dates = dates_in(table, column.name)
    if len(dates.orders) == 1:
        return min(dates.orders)
    if column.date_order:
        return column.date_order
    codes, texts = distinct(table.frame[column.name])

    def shown(example: int) -> str:
        return f"“{texts[example]}” ({lines(table.frame.index[codes == example][:1])})"

    if dates.orders:
        day, month = (shown(int(dates.needs(order).argmax())) for order in ("day-first", "month-first"))
        raise AmbiguousInput(
            f"“{column.name}” has dates with the day first, such as {day}, and with the month first, such as "
            f"{month}. Correct the file, or say which order is right: dates that cannot be so count as "
            "missing.",
            column.name,
            "date_order",
            {"day-first": "The day comes first", "month-first": "The month comes first"},
        )
    elsewhere = table.once(TABLE_ORDERS, lambda: _orders(table))
    if len(elsewhere) == 1:
        return min(elsewhere)
    example = int(dates.ambiguous.argmax())
    day, month = (_in_words(values[example]) for values in (dates.day_first, dates.month_first))
    raise AmbiguousInput(
        f"In “{column.name}”, is {shown(example)} {day} or {month}? Say whether the day or the month comes "
        "first.",
        column.name,
        "date_order",
        {"day-first": f"{day}: the day comes first", "month-first": f"{month}: the month comes first"},
    )


def _orders(table: Table) -> frozenset[str]:
    parsed = [dates_in(table, name) for name in table.columns if is_text(table.frame[name])]
    return frozenset().union(*(one.orders for one in parsed if 2 * one.readable.sum() > (~one.blank).sum()))


def _in_words(instant: np.datetime64) -> str:
    day = pd.Timestamp(instant)
    return f"{day.day} {day.month_name()} {day.year}"


def _has_clock(values: Instants) -> bool:
    return bool((values != values.astype("datetime64[D]")).any())


def _offset_name(minutes: float) -> str:
    if np.isnan(minutes):
        return ""
    hours, rest = divmod(abs(int(minutes)), 60)
    return f"UTC{'-' if minutes < 0 else '+'}{hours:02}:{rest:02}" if minutes else "UTC"


def _zone(name: str) -> datetime.tzinfo:
    try:
        if fixed := re.fullmatch(r"(?:UTC)?([-+])(\d\d):(\d\d)", name):
            ahead = datetime.timedelta(hours=int(fixed[2]), minutes=int(fixed[3]))
            return datetime.timezone(-ahead if fixed[1] == "-" else ahead)
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(
            f"“{name}” is not a time zone. Give one such as Europe/London or UTC+01:00."
        ) from error
