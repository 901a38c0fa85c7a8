"""New measurements over time, read as a saved model's training file was. No outcome or end is needed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd

from covdash.checks import Check
from covdash.cohort.cells import cell_checks, kind_of
from covdash.cohort.conform import conform
from covdash.cohort.plan import ColumnPlan, DateOrder, DecimalMark, Plan, Role
from covdash.cohort.schema import Timeline, TimeUnit, Variable
from covdash.cohort.source import Source, Table, require_column
from covdash.cohort.words import name_key, name_words, named, quoted
from covdash.errors import InputError
from covdash.trajectory.days import DAILY_ENTRY_REFUSED
from covdash.trajectory.matching import matched_values, may_hold
from covdash.trajectory.measured import Measured, long_rows, wide_column
from covdash.trajectory.roster import differing, first_filled, picked
from covdash.trajectory.stays import Stays, stays_of
from covdash.trajectory.timing import Timing, timing_of

USUAL_NAMES: dict[Role, str] = {
    "id": r"(stay|patient|subject|encounter|admission|case|visit|hadm)( (id|no|number))?|id|mrn",
    "time": r"(chart|measurement|observation|result|obs)? ?(time|date|date ?time|timestamp)"
    r"|(hours?|days?|minutes?)( (since admission|of stay|number))?",
    "start": r"admitted|(admission|admit|start)( ?(date|time|date ?time))?",
    "variable": r"variable|test|code|measurement|parameter",
    "value": r"value|result|numeric value",
}


def _roles(source: Source, timeline: Timeline, given: Mapping[str, str]) -> dict[Role, str]:
    """The column for each role: as the caller says, as in training, or else by a usual name."""
    roles: dict[Role, str] = {}
    for role in cast(list[Role], [*USUAL_NAMES, "end"]):
        tables = source.tables if role in ("start", "end") else (source.table,)
        trained = (table.find(timeline.columns.get(role, "")) for table in tables)
        usual = (
            name
            for table in tables
            for name in table.columns
            if re.fullmatch(USUAL_NAMES.get(role, "(?!)"), name_words(name)) and name not in roles.values()
        )
        if role in given:
            roles[role] = require_column(given[role], *tables)
        elif name := next(filter(None, trained), None):
            roles[role] = name
        elif len(names := list(dict.fromkeys(usual))) > 1 and role in ("id", "time"):
            raise InputError(
                f"Either of {quoted(names)} could be the {role} column. "
                f"Name the right one “{timeline.columns.get(role, role)}”, as in the model's training file."
            )
        elif names:
            roles[role] = names[0]
    if "time" not in roles:
        raise InputError(
            f"This model reads measurements over time, but {source.name} has no column "
            f"“{timeline.columns.get('time', 'time')}”. Add it, or a column “Day” that counts from 1."
        )
    long = "variable" in roles and "value" in roles
    return {role: name for role, name in roles.items() if long or role not in ("variable", "value")}


def _static(
    timing: Timing, long: Sequence[Measured], variables: Sequence[Variable], answers: Mapping[str, Any]
) -> tuple[pd.DataFrame, list[Check]]:
    """Each stay's first value of each static variable, typed as in training."""
    roster, columns, checks, absent = timing.roster, {}, list[Check](), []
    in_rows = {name_key(measured.name): measured for measured in long}
    for variable in variables:
        if name := next(filter(None, (table.find(variable.name) for table in roster.source.tables)), None):
            table, stay = roster.holding(name)
            first = first_filled(table.frame[name], stay, len(roster))
            if roster.plan.named("id") is None and differing(table.frame[name], stay, first).any():
                raise InputError(
                    f"“{name}” changes, so the file seems to hold several patients. Add a column “ID”."
                )
            table, place = table.take(first[first >= 0]), np.where(first >= 0, np.cumsum(first >= 0) - 1, -1)
        elif measured := in_rows.get(name_key(variable.name)):
            table, place = Table.of(measured.per_stay(timing).to_frame()), np.arange(len(roster))
        else:
            absent.append(variable.name)
            continue
        conformed = conform(table, [variable], date_order=answers["date_order"], decimal=answers["decimal"])
        columns[variable.name] = picked(conformed.frame[variable.name], place)
        checks += conformed.checks
    if absent:
        raise InputError(
            f"The model also needs {quoted(absent, 12)} for each stay. Add these columns, blank where "
            "they are not known, or give the table of stays as well."
        )
    return pd.DataFrame(columns, index=range(len(roster))), checks


def one_value_a_day(stays: Stays, timing: Timing) -> bool:
    on_the_day = timing.by_day or (stays.values["hour"] % 24 == 0).all()
    return bool(on_the_day and not stays.values.duplicated(["measure", "stay", "hour"]).any())


def stays_like(timing: Timing, timeline: Timeline, variables: Sequence[Variable]) -> Stays:
    """The file's stays with a model's measures, in its units, and its static variables."""
    table, plan = timing.roster.source.table, timing.roster.plan
    planned = {column.name: column for column in plan.columns}
    answers = plan.having("time")[0].model_dump(include={"date_order", "decimal", "time_zone"})
    long, wide, checks = long_rows(timing), [], list(timing.checks)
    for name in table.columns:
        measure = next((measure for measure in timeline.measures if may_hold(name, measure)), None)
        column = planned.get(name, ColumnPlan(name=name, role="predictor", kind="numeric", **answers))
        if measure and column.role in ("predictor", "left_out"):
            wide.append(column.model_copy(update={"kind": "categorical" if measure.levels else "numeric"}))
    checks += [check for column in (*wide, *plan.having("value")) for check in cell_checks(table, column)]
    found = [*(wide_column(timing, column) for column in wide), *long]
    values, matching = matched_values(found, timeline.measures, timing)
    static, conforming = _static(timing, long, [v for v in variables if not v.measure], answers)
    stays = stays_of(timing.roster.ids, static, values, timeline.measures, end=timing.end)
    if not timeline.windowing.daily and one_value_a_day(stays, timing):
        raise InputError(DAILY_ENTRY_REFUSED)
    every = dict.fromkeys((*table.checks, *checks, *matching, *conforming, *stays.checks))
    return replace(stays, admitted=timing.admitted, checks=tuple(every))


def read_stays(
    source: Source,
    timeline: Timeline,
    variables: Sequence[Variable],
    columns: Mapping[str, str] | None = None,
    *,
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    time_zone: str | None = None,
) -> Stays:
    """`variables` are the model's. `columns` names the column for a role where it differs from training."""
    roles = _roles(source, timeline, columns or {})
    answers: dict[str, Any] = {"date_order": date_order, "decimal": decimal, "time_zone": time_zone}

    def planned(role: Role, name: str) -> ColumnPlan:
        kind = kind_of(next(table for table in source.tables if name in table.frame), name)
        return ColumnPlan(name=name, role=role, kind=kind, **answers)

    plan = Plan(columns=tuple(planned(role, name) for role, name in roles.items()))
    if name_key(roles["time"]) == name_key(timeline.columns.get("time", "")):
        timing = timing_of(source, plan, timeline.unit, timeline.first_day)
    else:
        units: dict[TimeUnit, str] = {"days": "days?", "minutes": "minutes?|mins?"}
        timing = timing_of(source, plan, next((u for u in units if named(roles["time"], units[u])), "hours"))
    return stays_like(timing, timeline, variables)
