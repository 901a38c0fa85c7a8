"""From a source and its plan to a Cohort with one row per line."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from covdash.checks import Check
from covdash.cohort.cells import cell_checks, misfit, typed, unit_of, unreadable
from covdash.cohort.cohort import Cohort, FlowStep, LeftOut
from covdash.cohort.levels import pooled
from covdash.cohort.limits import MAX_LEVELS
from covdash.cohort.outcomes import outcome_codes, outcome_of, outcome_values, require_levels
from covdash.cohort.people import people
from covdash.cohort.plan import ColumnPlan, OutcomePlan, Plan
from covdash.cohort.quality import date_checks, missing_check, plan_checks, size_checks
from covdash.cohort.rows import select_rows
from covdash.cohort.schema import Variable
from covdash.cohort.source import ORIGIN, Source, Table
from covdash.cohort.words import counted, label_and_unit, listed
from covdash.errors import AmbiguousInput, InputError

_ROLE_REASONS = {
    "id": "It is the identifier.",
    "person": "It identifies the person, and keeps readmissions together.",
    "start": "It is the start of the stay.",
    "end": "It is the end of the stay, known only once the outcome is.",
}


@dataclass(frozen=True, eq=False)
class Predictors:
    frame: pd.DataFrame
    """With the table's index."""
    variables: tuple[Variable, ...]
    checks: tuple[Check, ...]


def build_cohort(source: Source, plan: Plan) -> Cohort:
    if plan.outcome is None:
        raise InputError("No column is the outcome. Choose the column that says who died.")
    rows = select_rows(source, plan)
    codes, outcome = outcome_codes(rows.table, plan.outcome), outcome_of(plan.outcome)
    known = (codes >= 0).to_numpy()
    table, y = rows.table.take(known), codes.to_numpy()[known]
    require_levels(y, outcome)
    chosen = predictors(table, plan.having("predictor"))
    ids, person, people_checks = people(table, plan, chosen.frame)
    unknown_steps, unknown_check = _unknown_outcomes(rows.table.take(~known), plan.outcome)
    events = int(np.count_nonzero(y == len(outcome.levels) - 1))
    return Cohort(
        name=source.name,
        frame=chosen.frame.reset_index(drop=True),
        variables=chosen.variables,
        y=y,
        outcome=outcome,
        person=person,
        context=context_of(table, plan).reset_index(drop=True),
        ids=ids,
        left_out=left_out_of(plan),
        flow=(*rows.flow, *unknown_steps, FlowStep(step="In the cohort", count=len(y))),
        checks=(
            *plan_checks(source, plan),
            unknown_check,
            *size_checks(events),
            *people_checks,
            missing_check(chosen.frame),
            *chosen.checks,
            *rows.checks,
        ),
        synthetic=source.synthetic,
        review=plan.build_review(),
    )


def predictors(table: Table, columns: Sequence[ColumnPlan]) -> Predictors:
    typed_columns, variables, checks = {}, [], []
    for column in columns:
        own = column.called(table.require(column.name))
        cells = typed(table, own)
        _require_readable(table, own, cells)
        checks += cell_checks(table, own)
        if column.kind == "date":
            checks += date_checks(column.name, cells)
        if column.kind == "categorical":
            cells = _few_enough(column.name, cells, checks)
        label, unit = label_and_unit(table.labels.get(own.name, column.name))
        variables.append(
            Variable(
                name=column.name,
                label=label,
                kind=column.kind,
                unit=(unit_of(table, own.name) or unit) if column.kind == "numeric" else "",
                levels=tuple(cells.cat.categories) if column.kind == "categorical" else (),
                missing_codes=column.missing_codes,
                conversions=column.conversions if column.kind == "numeric" else (),
            )
        )
        typed_columns[column.name] = cells
    return Predictors(
        pd.DataFrame(typed_columns, index=table.frame.index, copy=False), tuple(variables), tuple(checks)
    )


def _require_readable(table: Table, column: ColumnPlan, cells: pd.Series) -> None:
    if cells.count() == 0 and (lost := unreadable(table, column)).any():
        raise InputError(
            f"{misfit(column, table.frame[column.name][lost])} Change its type, or leave it out."
        )


def _few_enough(name: str, cells: pd.Series, checks: list[Check]) -> pd.Series:
    fewer = pooled(cells)
    before, after = len(cells.cat.categories), len(fewer.cat.categories)
    if after > MAX_LEVELS:
        raise InputError(
            f"“{name}” has {after:,} levels, and a predictor may have {MAX_LEVELS:,}. Group them, or leave "
            "it out."
        )
    if after < before:
        evidence = (
            f"“{name}” has {before:,} different values. The {before - after + 1:,} rarest share one level."
        )
        checks.append(Check(code="rare-levels-pooled", status="passed", columns=(name,), evidence=evidence))
    return fewer


def context_of(table: Table, plan: Plan) -> pd.DataFrame:
    """The table's columns that are neither predictors nor identifiers, with its index."""
    columns = {}
    for column in plan.columns:
        name = table.find(column.name)
        if name and name != ORIGIN and column.role in ("left_out", "start", "end"):
            # A column that no one has asked for is no reason to stop.
            with suppress(AmbiguousInput):
                columns[column.name] = typed(table, column.called(name))
    return pd.DataFrame(columns, index=table.frame.index, copy=False)


def left_out_of(plan: Plan) -> tuple[LeftOut, ...]:
    return tuple(
        LeftOut(
            column=column.name, reason=column.reason or _ROLE_REASONS.get(column.role, "It was left out.")
        )
        for column in plan.columns
        if column.role == "left_out" or column.role in _ROLE_REASONS
    )


def _unknown_outcomes(table: Table, plan: OutcomePlan) -> tuple[list[FlowStep], Check]:
    """`table` has the rows whose outcome is not one of the levels."""
    total = len(table.frame)
    counts = outcome_values(table, table.require(plan.column), plan.dates)
    counts["blank or unknown"] = total - sum(counts.values())
    counts = {value: count for value, count in counts.items() if count}
    steps = [FlowStep(step=f"Left out: “{plan.column}” is {value}", count=n) for value, n in counts.items()]
    found = listed(f"{value} ({count:,})" for value, count in counts.items())
    return steps, Check(
        code="unknown-outcomes",
        status="warning" if total else "passed",
        columns=(plan.column,),
        evidence=f"{counted(total, 'row')} had no known outcome and {'was' if total == 1 else 'were'} left "
        f"out: {found}."
        if total
        else "Every row has a known outcome.",
        remedy="The results hold for patients like those who remain." if total else "",
    )
