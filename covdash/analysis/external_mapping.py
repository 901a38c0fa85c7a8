"""A second file's columns under a saved model's names, spellings and units."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat

from covdash.checks import Check
from covdash.cohort.catalogue import convert, recognise, stated_unit
from covdash.cohort.cells import cell_checks, typed, unit_of
from covdash.cohort.columns import distinct, recoded
from covdash.cohort.plan import ColumnPlan, Plan
from covdash.cohort.review import PREDICTOR_OVERRIDE_CODES
from covdash.cohort.rows import Rows
from covdash.cohort.schema import Measure, Variable
from covdash.cohort.source import Table, require_column
from covdash.cohort.words import label_and_unit, level_key, quoted, unit_key
from covdash.errors import InputError
from covdash.modelling.model import RiskModel
from covdash.trajectory.matching import may_hold
from covdash.values import Value

ABSENT = ""
"""As a column's name: the second file does not record this, so it is missing for every patient."""
Need = Variable | Measure


class ColumnMap(Value):
    """Each is keyed by the model's name for a variable or, over time, for a measure."""

    columns: dict[str, str] = Field(default_factory=dict)
    """The file's column, or ABSENT. Columns with the model's own names need no entry."""
    values: dict[str, dict[str, str]] = Field(default_factory=dict)
    """From the file's spelling of a level to the model's."""
    factors: dict[str, PositiveFloat] = Field(default_factory=dict)
    """What to multiply the file's numbers by to reach the model's unit."""


@dataclass(frozen=True, eq=False)
class Mapped:
    rows: Rows
    plan: Plan
    """With the model's inputs as its only predictors."""
    absent: tuple[str, ...]
    checks: tuple[Check, ...]


def needs(model: RiskModel) -> dict[str, Need]:
    """What the model reads from a file: its static variables, and the measures behind the others."""
    measures = {measure.name: measure for measure in model.timeline.measures} if model.timeline else {}
    found = (measures[v.measure] if v.measure else v for v in model.variables)
    return {need.name: need for need in found}


def offered(rows: Rows, plan: Plan) -> list[str]:
    """The columns that could be an input, and with long rows the names of what was measured."""
    names = [column.name for column in plan.columns if column.role in ("predictor", "left_out", "start")]
    return [*names, *_row_names(rows, plan)]


def _row_names(rows: Rows, plan: Plan) -> list[str]:
    name = plan.named("variable")
    return list(distinct(rows.table.frame[name])[1]) if name else []


def matches(model: RiskModel, rows: Rows, plan: Plan) -> dict[str, str | None]:
    """What each input is read from when no one says otherwise."""
    names = offered(rows, plan)
    by_name = Table("", pd.DataFrame(columns=list(dict.fromkeys(names))), "")
    return {
        name: by_name.find(name)
        or by_name.find(need.label)
        or next((other for other in names if isinstance(need, Measure) and may_hold(other, need)), None)
        for name, need in needs(model).items()
    }


def mapped(model: RiskModel, rows: Rows, plan: Plan, mapping: ColumnMap) -> Mapped:
    needed, in_rows = needs(model), _row_names(rows, plan)
    named = {*mapping.columns, *mapping.values, *mapping.factors}
    if strange := sorted(named - set(needed)):
        raise InputError(f"The model has no variable {quoted(strange)}. It has {quoted(needed, 20)}.")
    found = matches(model, rows, plan) | mapping.columns
    if lacking := [
        name for name, need in needed.items() if found[name] is None and isinstance(need, Variable)
    ]:
        raise InputError(
            f"{rows.table.name} has no column for {quoted(lacking, 20)}, which the model needs. "
            "Map each to a column, or say that it was not recorded."
        )
    if not any(found.values()):
        raise InputError(f"{rows.table.name} has none of the model's variables. Map them to its columns.")
    added: list[dict[str, pd.Series]] = [{} for _ in rows.tables]
    planned, gone, renamed, checks = {}, set[str](), dict[str, str](), list[Check]()
    for name, need in needed.items():
        column = found[name]
        if isinstance(need, Measure) and name not in named:
            continue  # The reader of measurements finds these itself, and converts their units.
        gone |= {own for own in (*_free_columns(plan), *in_rows) if _stands_for(own, need)}
        if column in in_rows:
            if name in mapping.factors or name in mapping.values or _other_unit(column, "", need):
                raise InputError(
                    f"“{column}” is in long rows, so bring its unit and values into line in the file."
                )
            renamed[column] = name
        elif column:
            table = rows.holding(column)
            source = plan.column(require_column(column, *rows.tables))
            if source.role in ("outcome", "end"):
                raise InputError(f"“{column}” is the {source.role} column, so it cannot stand for “{name}”.")
            planned[name], added[rows.tables.index(table)][name] = _read(table, source, need, mapping, checks)
            gone |= {source.name} if source.role != "start" else set()
        elif isinstance(need, Variable):
            planned[name] = ColumnPlan(name=name, role="predictor", kind=need.kind)
            added[-1][name] = pd.Series(np.nan, index=rows.tables[-1].frame.index)
    if variable := plan.named("variable"):
        cells = rows.table.frame[variable]
        codes, texts = distinct(cells)
        spelled = [renamed.get(text, f"{text} (not used)" if text in gone else text) for text in texts]
        added[0][variable] = recoded(codes, pd.Index(spelled, dtype="str"), cells)
    tables = [_with(table, gone, new, mapping) for table, new in zip(rows.tables, added, strict=True)]
    aside = {"role": "left_out", "reason": "The model does not use it."}
    others = [
        column.model_copy(update=aside) if column.role == "predictor" and not plan.time else column
        for column in plan.columns
        if column.name not in gone
    ]
    overrides = tuple(o for o in plan.overrides if o.code not in PREDICTOR_OVERRIDE_CODES)
    return Mapped(
        replace(rows, table=tables[0], stays=tables[1] if rows.stays else None),
        plan.model_copy(
            update={
                "columns": (*others, *planned.values()),
                "where": (),
                "joins": (),
                "cut_off": None,
                "record_column": None,
                "overrides": overrides,
            }
        ),
        tuple(name for name in needed if not found[name]),
        tuple(checks),
    )


def _free_columns(plan: Plan) -> list[str]:
    return [column.name for column in plan.columns if column.role in ("predictor", "left_out")]


def _stands_for(column: str, need: Need) -> bool:
    """Whether a reader would take this column for the input, though the user has named another."""
    return may_hold(
        column, need if isinstance(need, Measure) else Measure(name=need.name, label=need.name, concept="")
    )


def _with(table: Table, gone: set[str], added: dict[str, pd.Series], mapping: ColumnMap) -> Table:
    kept = {name: table.frame[name] for name in table.columns if name not in gone}
    digest = hashlib.sha256((table.digest + mapping.digest()).encode()).hexdigest()
    units = {name: unit for name, unit in table.units.items() if name in kept and name not in added}
    frame = pd.DataFrame(kept | added, copy=False)
    return replace(table, frame=frame, digest=digest, units=units, parsed={}, checks=())


def _other_unit(column: str, in_cells: str, need: Need) -> str:
    """The column's unit, where it is stated and is not the model's."""
    unit = in_cells or stated_unit(column) or label_and_unit(column)[1]
    return unit if unit and need.unit and unit_key(unit) != unit_key(need.unit) else ""


def _read(
    table: Table, source: ColumnPlan, need: Need, mapping: ColumnMap, checks: list[Check]
) -> tuple[ColumnPlan, pd.Series]:
    """The column's plan and cells under the model's name."""
    kind = need.kind if isinstance(need, Variable) else "categorical" if need.levels else "numeric"
    codes = tuple(dict.fromkeys((*source.missing_codes, *need.missing_codes)))
    own = source.model_copy(update={"name": table.require(source.name), "kind": kind, "missing_codes": codes})
    plan, cells = (
        own.model_copy(update={"name": need.name, "role": "predictor", "reason": ""}),
        table.frame[own.name],
    )
    spellings, factor = mapping.values.get(need.name), mapping.factors.get(need.name)
    if (spellings and kind != "categorical") or (factor and kind != "numeric"):
        raise InputError(
            f"“{need.name}” is {kind}, so it cannot be {'recoded' if spellings else 'multiplied'}."
        )
    if spellings:
        if strange := [to for to in spellings.values() if level_key(to) not in map(level_key, need.levels)]:
            raise InputError(
                f"“{need.name}” has no level {quoted(strange)}. It has {quoted(need.levels, 12)}."
            )
        to, (positions, texts) = {level_key(k): v for k, v in spellings.items()}, distinct(cells)
        return plan, recoded(
            positions, pd.Index([to.get(level_key(t), t) for t in texts], dtype="str"), cells
        )
    unit = _other_unit(own.name, unit_of(table, own.name), need) if kind == "numeric" else ""
    if not (factor or unit):
        return plan, cells
    checks += cell_checks(table, own)
    concept = recognise(need.name)
    if factor:
        cells, evidence = typed(table, own) * factor, f"“{own.name}” was multiplied by {factor:g}."
    elif concept and concept.unit(unit) and concept.unit(need.unit):
        cells = convert(typed(table, own), concept.key, unit, need.unit)
        evidence = f"“{own.name}” was converted from {unit} to {need.unit}."
    else:
        raise InputError(
            f"“{own.name}” is in {unit}, but the model expects “{need.name}” in {need.unit}. "
            "Give the factor to multiply it by (1 if they are the same), or convert it in the file."
        )
    checks.append(Check(code="unit-converted", status="passed", columns=(own.name,), evidence=evidence))
    return plan.strip_value_rules(), cells
