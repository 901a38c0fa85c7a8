"""The first half of a plan: joins, filters and how each column is read. No column has its role yet."""

from collections.abc import Mapping
from typing import Any

from covdash.cohort.cells import kind_of
from covdash.cohort.choices import NONE, Choices
from covdash.cohort.joining import propose_join
from covdash.cohort.plan import ColumnPlan, Plan
from covdash.cohort.rows import Rows, joined_rows
from covdash.cohort.source import Source, Table
from covdash.cohort.structure import ROLES, SITE_NAME
from covdash.cohort.words import named, quoted
from covdash.errors import InputError


def draft_plan(source: Source, choices: Choices, saved: Plan | None = None) -> Plan:
    earlier = saved or Plan(columns=())
    order, joins = choices.date_order or earlier.date_order, choices.joins or earlier.joins
    tables = Rows(source.table, source.stays).tables
    joins += tuple(propose_join(tables, other, order) for other in source.joined[len(joins) :])
    rows = joined_rows(source, joins, order)
    before = saved_columns(saved, rows)
    kinds, codes = _respelled(choices.kinds, rows), _respelled(choices.missing_codes, rows)
    real_values = _respelled(choices.real_values, rows)
    kept_names = {rows.spelled(name) for name in choices.keep_values if not saved or rows.has(name)}
    answers = choices.model_dump(include={"date_order", "decimal", "time_zone"}, exclude_none=True)
    columns = []
    for name in dict.fromkeys(rows.spelled(name) for table in rows.tables for name in table.columns):
        column = before.get(name) or _read_as(rows.holding(name), name)
        kind, missing = kinds.get(name, column.kind), codes.get(name, column.missing_codes)
        changes: dict[str, Any] = {"name": name, "role": "predictor", "reason": "", "kind": kind}
        declared_real = (*column.real_values, *real_values.get(name, ()))
        changes["real_values"] = tuple(sorted(set(declared_real) - set(codes.get(name, ()))))
        changes["missing_codes"] = tuple(code for code in missing if code not in changes["real_values"])
        if name in kept_names:
            changes |= {"as_recorded": True, "plausible": None, "conversions": ()}
        columns.append(column.model_copy(update=changes | answers))
    where = (
        one.model_copy(update={"column": rows.spelled(one.column)}) for one in earlier.where + choices.where
    )
    return Plan(
        columns=tuple(columns), where=tuple(dict.fromkeys(where)), joins=joins, sheet=source.table.sheet
    )


def saved_columns(saved: Plan | None, rows: Rows) -> dict[str, ColumnPlan]:
    """What a saved plan says of each column that these tables have, under their spelling of its name."""
    return {rows.spelled(c.name): c for c in (saved.columns if saved else ()) if rows.has(c.name)}


def over_saved(choices: Choices, saved: Plan, rows: Rows) -> Choices:
    """The saved roles become choices, so that none is proposed afresh."""
    unneeded_roles = ("left_out", "predictor") if choices.predictors else ("left_out",)
    needed = [c.name for c in saved.columns if c.role not in unneeded_roles and c.name not in choices.exclude]
    if absent := [name for name in needed if not rows.has(name)]:
        raise InputError(
            f"The saved column choices use {quoted(absent, 12)}, which {rows.table.name} does not have. "
            "Add or rename the columns in the file, or choose the columns afresh."
        )
    spoken = {getattr(choices, role) for role in (*ROLES, "outcome")} | {
        *choices.include,
        *choices.predictors,
    }
    kept = {role: saved.named(role) or NONE for role in (*ROLES, "outcome") if getattr(choices, role) is None}
    if choices.over_time and not saved.time:
        kept = {role: name for role, name in kept.items() if name}
    return choices.but(**{role: NONE if name in spoken else name for role, name in kept.items()})


def _respelled[T](by_column: Mapping[str, T], rows: Rows) -> dict[str, T]:
    return {rows.spelled(name): value for name, value in by_column.items()}


def _read_as(table: Table, name: str) -> ColumnPlan:
    kind = kind_of(table, table.require(name))
    # Ward 7 is not more than ward 6.
    if kind == "numeric" and named(name, rf"^({SITE_NAME})( (id|code|no|number))?$"):
        kind = "categorical"
    return ColumnPlan(name=name, role="predictor", kind=kind)
