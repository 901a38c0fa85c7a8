"""New rows, typed as a saved model's variables were in training."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from covdash.checks import Check, warning
from covdash.cohort.cells import lost_checks, misfit, typed, unit_of, unreadable
from covdash.cohort.columns import distinct, recoded
from covdash.cohort.levels import AS_ANSWER, RARE, levels
from covdash.cohort.plan import ColumnPlan, DateOrder, DecimalMark
from covdash.cohort.schema import Variable
from covdash.cohort.source import Table
from covdash.cohort.words import level_key, lines, quoted, unit_key
from covdash.errors import InputError


@dataclass(frozen=True, eq=False)
class Conformed:
    frame: pd.DataFrame
    """One column per variable, in their order, with the table's index."""
    checks: tuple[Check, ...]


def conform(
    table: Table,
    variables: Sequence[Variable],
    mapping: Mapping[str, str] | None = None,
    *,
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
) -> Conformed:
    """Columns are found by name or label, in any order or letter case. `mapping` names a variable's column.

    A row gets the same values alone as in a batch. Levels not seen in training are kept, and pointed out.
    """
    columns, checks = {}, list(table.checks)
    for variable, column in _plans(table, variables, mapping, date_order, decimal).items():
        columns[variable.name], doubted = _read(table, column, variable)
        if not table.checked:
            checks += _checks(table, doubted, column, variable, columns[variable.name].count())
    return Conformed(pd.DataFrame(columns, index=table.frame.index, copy=False), tuple(checks))


def batch_checks(
    batches: Iterable[Table],
    variables: Sequence[Variable],
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
) -> tuple[Check, ...]:
    """What `conform` would say of all these rows together. Only the doubted cells are kept meanwhile."""
    doubted: dict[Variable, list[pd.Series]] = defaultdict(list)
    filled = Counter[Variable]()
    for table in batches:
        plans = _plans(table, variables, None, date_order, decimal)
        for variable, column in plans.items():
            cells, doubts = _read(table, column, variable)
            doubted[variable].append(doubts.copy())
            filled[variable] += cells.count()
    return tuple(
        check
        for variable, parts in doubted.items()
        for check in _checks(table, pd.concat(parts), plans[variable], variable, filled[variable])
    )


def match_columns(
    table: Table, variables: Sequence[Variable], mapping: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The table's column for each variable that it has."""
    found = {
        variable.name: table.require(mapping[variable.name])
        if mapping and variable.name in mapping
        else table.find(variable.name) or table.find(variable.label)
        for variable in variables
    }
    return {name: column for name, column in found.items() if column}


def _plans(
    table: Table,
    variables: Sequence[Variable],
    mapping: Mapping[str, str] | None,
    date_order: DateOrder | None,
    decimal: DecimalMark | None,
) -> dict[Variable, ColumnPlan]:
    names = match_columns(table, variables, mapping)
    if absent := [variable.name for variable in variables if variable.name not in names]:
        raise InputError(
            f"{table.name} lacks {quoted(absent, 20)}, which the model needs. "
            "Add or rename the columns. A column may be left blank where nothing was measured."
        )
    return {
        variable: ColumnPlan(
            name=names[variable.name],
            role="predictor",
            kind=variable.kind,
            missing_codes=variable.missing_codes,
            conversions=variable.conversions,
            date_order=date_order,
            decimal=decimal,
        )
        for variable in variables
    }


def _read(table: Table, column: ColumnPlan, variable: Variable) -> tuple[pd.Series, pd.Series]:
    """The typed cells; and, as they were written, those that are unreadable or of an unknown level."""
    written = table.frame[column.name]
    if variable.kind != "categorical":
        return typed(table, column), written[unreadable(table, column)]
    trained, pool = _trained(variable), RARE in variable.levels
    codes, texts = distinct(levels(written, variable.missing_codes, known=variable.levels))
    unseen = np.array([*(level_key(text) not in trained for text in texts), False])
    spelled = [trained.get(level_key(text), RARE if pool else text) for text in texts]
    cells = recoded(codes, pd.Index(spelled, dtype="str"), written)
    cells = cells.cat.set_categories([*variable.levels, *([] if pool else texts[unseen[:-1]])])
    return cells, written[unseen[codes]]


def _trained(variable: Variable) -> dict[str, str]:
    trained = {level_key(level): level for level in variable.levels}
    for digit, answer in AS_ANSWER.items():
        if answer in trained:
            trained.setdefault(digit, trained[answer])
        elif digit in trained and set(trained) <= {*AS_ANSWER, *AS_ANSWER.values()}:
            trained[answer] = trained[digit]
    return trained


def _checks(
    table: Table, doubted: pd.Series, column: ColumnPlan, variable: Variable, filled: int
) -> list[Check]:
    if variable.kind == "categorical":
        return [_unseen_check(doubted, variable)] if len(doubted) else []
    if len(doubted) > filled:
        raise InputError(f"{misfit(column, doubted)} Correct these cells, or leave them blank.")
    unit = unit_of(table, column.name) if column.kind == "numeric" else ""
    if unit and variable.unit and unit_key(unit) != unit_key(variable.unit):
        raise InputError(
            f"“{column.name}” is in {unit}, but the model expects {variable.unit}. Convert the values."
        )
    return lost_checks(column, doubted)


def _unseen_check(written: pd.Series, variable: Variable) -> Check:
    unseen = levels(written, variable.missing_codes, known=variable.levels).cat.categories
    return warning(
        "unseen-levels",
        [variable.name],
        f"“{variable.name}” has {quoted(unseen)} on {lines(written.index)}, which the model does "
        f"not know and treats as {'a rare value' if RARE in variable.levels else 'missing'}.",
        f"It knows {quoted(variable.levels, 8)}.",
    )
