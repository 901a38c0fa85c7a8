"""A training file's predictors, each as a static variable or as a measure over time."""

from dataclasses import dataclass, replace

import pandas as pd

from covdash.cohort.build import predictors
from covdash.cohort.cells import cell_checks, typed
from covdash.cohort.cohort import LeftOut
from covdash.cohort.plan import ColumnPlan, Plan
from covdash.cohort.schema import Timeline, Variable
from covdash.cohort.source import Table
from covdash.cohort.structure import ROLES
from covdash.errors import InputError
from covdash.trajectory.matching import coded
from covdash.trajectory.measured import is_static, long_rows, long_values, unit_column, wide_column
from covdash.trajectory.measures import commonest, settled_measures, unit_checks
from covdash.trajectory.reading import one_value_a_day
from covdash.trajectory.roster import Roster, first_filled, picked
from covdash.trajectory.stays import Stays, stays_of
from covdash.trajectory.timing import Timing


@dataclass(frozen=True, eq=False)
class Inputs:
    stays: Stays
    timeline: Timeline
    static: tuple[Variable, ...]
    left_out: tuple[LeftOut, ...] = ()


def from_stays_table(roster: Roster, column: ColumnPlan) -> pd.Series:
    table, stay = roster.holding(column.name)
    cells = typed(table, column)
    return picked(cells, first_filled(cells, stay, len(roster)))


def inputs_of(timing: Timing, plan: Plan) -> Inputs:
    assert plan.time is not None
    roster, table = timing.roster, timing.roster.source.table
    columns = [column for column in plan.having("predictor") if column.name != unit_column(table, plan)]
    listed = [column for column in columns if roster.holding(column.name)[0] is not table]
    found = [*(wide_column(timing, column) for column in columns if column not in listed), *long_rows(timing)]
    forced = {measure.name for measure in plan.time.measures}
    static = {column.name: from_stays_table(roster, column) for column in listed}
    changing, left_out = [], []
    for measured in found:
        if len(measured.lines) and measured.name not in forced and is_static(measured, timing):
            static[measured.name] = measured.per_stay(timing)
        elif pd.api.types.is_datetime64_any_dtype(measured.cells):
            left_out.append(LeftOut(column=measured.name, reason="It is a date that changes during a stay."))
        else:
            changing.append(measured)
    changing, rare = commonest(changing, timing)
    if not changing:
        raise InputError(
            "No predictor changes during a stay, so there are no measurements to follow. "
            "Check the identifier and time columns, or use the file as one row for each patient."
        )
    measures = settled_measures(changing, plan.time.measures)
    tables = {measured.name: measured.over_time(timing) for measured in changing}
    for measure in measures:
        if measure.levels:
            tables[measure.name]["value"] = coded(tables[measure.name]["value"], measure)
    planned = {column.name: column for column in columns}
    kinds = [
        planned.get(name)
        or ColumnPlan(name=name, role="predictor", kind="numeric" if cells.dtype == float else "categorical")
        for name, cells in static.items()
    ]
    known = predictors(Table.of(pd.DataFrame(static, index=range(len(roster))), table.name), kinds)
    stays = stays_of(roster.ids, known.frame, long_values(tables), measures, end=timing.end)
    read = [*columns, *plan.having("value")]
    unread = [check for column in read for check in cell_checks(roster.holding(column.name)[0], column)]
    checks = (
        *timing.checks,
        *unread,
        *known.checks,
        *unit_checks(measures),
        *stays.checks,
    )
    windowing = plan.time.windowing
    if not windowing.daily and one_value_a_day(stays, timing):
        windowing = windowing.model_copy(update={"daily": True})
    timeline = Timeline(
        windowing=windowing,
        measures=measures,
        columns={column.role: column.name for column in plan.columns if column.role in ROLES},
        unit=timing.clock.unit,
        first_day=timing.clock.first_day,
    )
    stays = replace(stays, admitted=timing.admitted, checks=checks)
    return Inputs(stays, timeline, tuple(known.variables), (*left_out, *rare))
