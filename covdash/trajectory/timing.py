"""When each line of a file was known and when each stay ended, in hours since admission."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.checks import Check, warning
from covdash.cohort.cells import cell_checks, typed
from covdash.cohort.cohort import FlowStep
from covdash.cohort.columns import MOSTLY_MIDNIGHT
from covdash.cohort.plan import Plan
from covdash.cohort.schema import TimeUnit
from covdash.cohort.source import Source
from covdash.cohort.words import counted, lines, quoted
from covdash.errors import InputError
from covdash.trajectory.clock import (
    Clock,
    Mask,
    at_midnight,
    dates_alone,
    first_day_of,
    is_clock,
)
from covdash.trajectory.roster import Roster, first_filled, picked, roster_of
from covdash.trajectory.stays import MAX_STAY_DAYS

LONG_SILENCE_DAYS = 90
FEW_DATES = 0.05
F = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Timing:
    roster: Roster
    clock: Clock
    hour: F
    """For each line of the main table; NaN where it has no time or no stay."""
    usable: NDArray[np.bool_]
    """The lines that fall within their stay."""
    end: F
    alive_until: F
    admitted: pd.Series | None
    by_day: bool
    """Whether the lines have dates or day numbers only."""
    flow: tuple[FlowStep, ...]
    checks: tuple[Check, ...]


def _ends_by_day(roster: Roster, end: pd.Series | None, unit: TimeUnit) -> Mask:
    if end is None:
        return np.zeros(len(roster), bool)
    table, stay = roster.holding(str(end.name))
    written = table.frame[end.name]
    return dates_alone(end, picked(written, first_filled(written, stay, len(roster))), unit)


def _start(roster: Roster, time: pd.Series, end_by_day: Mask, checks: list[Check]) -> pd.Series | None:
    start = roster.start if roster.start is not None else roster.per_stay("start")
    if start is None and is_clock(time):
        start = time.groupby(roster.stay).min().reindex(range(len(roster)))
        evidence = "With no admission time, each stay is taken to begin at its first measurement."
        checks.append(
            warning("start-assumed", [time.name], evidence, "Choose the start column if there is one.")
        )
    if start is not None and is_clock(start) and end_by_day.any():
        # The hour of death is not known, so landmarks fall at midnight and none is on the day itself.
        # If only deaths had such days, their timing would give them away, so then all stays have them.
        start = start.mask(end_by_day | (end_by_day.mean() > FEW_DATES), start.dt.normalize())
    return start


def _require_possible(roster: Roster, length: F, names: list[object]) -> None:
    if (too_long := length > 24 * MAX_STAY_DAYS).any():
        table, stay = roster.holding(str(names[-1]))
        raise InputError(
            f"The stay of {quoted(roster.ids[too_long])} would last {np.nanmax(length) / 24:,.0f} days, "
            f"and the limit is {MAX_STAY_DAYS}. Look for a mistyped year or a wrong unit of time in "
            f"{quoted(names)}, on {lines(table.frame.index[np.isin(stay, np.flatnonzero(too_long))])}."
        )


def _doubts(roster: Roster, end: F, latest: F, end_name: str | None) -> list[Check]:
    checks = []
    if (backwards := end < 0).any():
        evidence = f"The stay of {quoted(roster.ids[backwards])} ends before it begins, and is left out."
        checks.append(warning("end-before-start", [end_name], evidence, "Correct its dates."))
    if (silent := end - latest > 24 * LONG_SILENCE_DAYS).any():
        evidence = (
            f"The stay of {quoted(roster.ids[silent])} goes on for over {LONG_SILENCE_DAYS} days after its "
            "last measurement, and each of those days is a row."
        )
        checks.append(warning("long-silence", [end_name], evidence, "Look for a mistyped year."))
    return checks


def _mixture_checks(times: pd.Series | None, days: Mask) -> list[Check]:
    """For a column that has dates among its clock times, or may have."""
    if times is None or not is_clock(times) or days.all():
        return []
    if days.any():
        evidence = (
            f"“{times.name}” has {counted(int(days.sum()), 'date')} with no clock time among its times. "
            "Each is placed at the end of its day."
        )
        return [warning("dates-among-times", [times.name], evidence, "Add the times where they are known.")]
    midnight = at_midnight(times)
    count, known = int(midnight.sum()), times.count()
    if count <= FEW_DATES * known:
        return []
    commonest = (times - times.dt.normalize())[~midnight].value_counts().max()
    if count <= MOSTLY_MIDNIGHT * known and count < max(10, 3 * commonest):
        return []
    evidence = f"{count:,} of {known:,} times in “{times.name}” are midnight, and are taken as exactly that."
    remedy = "If they are dates without a time, they are up to a day early: give them as 23:59."
    return [warning("midnight-times", [times.name], evidence, remedy)]


def timing_of(source: Source, plan: Plan, unit: TimeUnit, first_day: Literal[0, 1] | None = None) -> Timing:
    name = plan.named("time")
    if name is None:
        raise InputError("Choose the column with the time of each measurement.")
    timed = [column for column in plan.columns if column.role in ("time", "start", "end")]
    if words := [column.name for column in timed if column.kind == "categorical"]:
        raise InputError(f"{quoted(words)} must hold dates, clock times or numbers. Choose another column.")
    name = source.table.require(name)
    time = typed(source.table, plan.column(name))
    by_day = dates_alone(time, source.table.frame[name], unit)
    clock = Clock(unit, first_day_of(time, unit) if first_day is None else first_day)
    # A date stands for its whole day, so it belongs to a stay that began at any hour of it.
    late_in_day = time.mask(by_day, time + pd.Timedelta(days=1, microseconds=-1)) if is_clock(time) else time
    roster = roster_of(source, plan, late_in_day)
    checks = [check for column in timed for check in cell_checks(roster.holding(column.name)[0], column)]
    ending = roster.per_stay("end")
    end_by_day = _ends_by_day(roster, ending, unit)
    start, stay = _start(roster, time, end_by_day, checks), roster.stay
    hour = clock.hours(time, None if start is None else picked(start, stay), by_day)
    hour = np.where(stay >= 0, hour, np.nan)
    end = np.full(len(roster), np.nan) if ending is None else clock.hours(ending, start, end_by_day)
    dropped = {
        "they belong to no stay": stay < 0,
        "they have no time, or their stay has no start": (stay >= 0) & np.isnan(hour),
        "they are from before admission": np.where(by_day, hour <= 0, hour < 0),
        "they are from after the end of the stay": np.where(by_day, hour - 24 >= end[stay], hour > end[stay]),
    }
    usable, flow = np.ones(len(hour), bool), []
    for reason, rows in dropped.items():
        if (rows := rows & usable).any():
            flow.append(FlowStep(step=f"Measurements left out: {reason}", count=rows.sum(), unit="lines"))
            evidence = f"{counted(int(rows.sum()), 'line')} of measurements left out, as {reason}"
            where = lines(source.table.frame.index[rows])
            checks.append(warning("lines-outside-stays", [name], f"{evidence}: {where}.", ""))
            usable &= ~rows
    if not usable.any():
        raise InputError(
            f"No measurement falls within a stay. {checks[-1].evidence} Check the columns chosen."
        )
    # Someone seen on a date was there for a part of it only.
    hours = pd.DataFrame({"known": hour, "present": hour - 24 * by_day})[usable]
    latest, present = hours.groupby(stay[usable]).max().reindex(range(len(roster))).to_numpy().T
    _require_possible(roster, np.where(np.isnan(end), latest, end), [column.name for column in timed])
    checks += _mixture_checks(time, by_day) + _mixture_checks(ending, end_by_day)
    return Timing(
        roster,
        clock,
        hour,
        usable,
        end,
        alive_until=np.where(np.isnan(end), present, end - 24 * end_by_day),
        admitted=start.reset_index(drop=True) if start is not None and is_clock(start) else None,
        by_day=bool(by_day.all()),
        flow=tuple(flow),
        checks=(*checks, *_doubts(roster, end, latest, plan.named("end"))),
    )
