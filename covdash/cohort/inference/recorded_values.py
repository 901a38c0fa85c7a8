"""How each numeric column is read: its missing codes, its possible range, and whether it is a category."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from covdash.cohort.catalogue import Range
from covdash.cohort.cells import read_column, unit_of
from covdash.cohort.choices import Choices
from covdash.cohort.inference.categories import is_category_name, is_coded
from covdash.cohort.inference.missing_codes import MissingCodes, find_missing_codes
from covdash.cohort.inference.ranges import Scale, infer_scale
from covdash.cohort.inference.screening_rows import ScreeningRows
from covdash.cohort.plan import ColumnPlan
from covdash.cohort.questions import Answer, Question
from covdash.cohort.review import Override
from covdash.cohort.words import counted, listed
from covdash.errors import AmbiguousInput


@dataclass(frozen=True)
class ColumnReading:
    column: ColumnPlan
    questions: tuple[Question, ...] = ()
    overrides: tuple[Override, ...] = ()
    mixed_units: tuple[str, ...] = ()


def infer_readings(
    rows: ScreeningRows, columns: list[ColumnPlan], choices: Choices, fixed_kinds: set[str]
) -> Iterator[ColumnReading]:
    """`columns` are numeric columns of `rows.table`. Those named in `fixed_kinds` stay numeric."""
    recorded: dict[str, pd.Series] = {}
    for column in columns:
        with suppress(AmbiguousInput):  # It is asked about later, if the column is used.
            recorded[column.name] = read_column(rows.sample, column.strip_value_rules())
    codes = find_missing_codes({name: cells.to_numpy() for name, cells in recorded.items()})
    for column in columns:
        if column.name in recorded:
            column_codes = codes.get(column.name, MissingCodes())
            if choices.accept_missing_codes:
                column_codes = MissingCodes(evident=(*column_codes.evident, *column_codes.doubtful))
            yield _infer_reading(
                rows, column, recorded[column.name], column_codes, column.name in fixed_kinds
            )


def _infer_reading(
    rows: ScreeningRows, column: ColumnPlan, cells: pd.Series, codes: MissingCodes, has_fixed_kind: bool
) -> ColumnReading:
    own_name = rows.table.require(column.name)
    settled_codes = {*column.missing_codes, *column.real_values}
    doubtful_codes = tuple(code for code in codes.doubtful if code not in settled_codes)
    new_codes = tuple(code for code in (*codes.evident, *doubtful_codes) if code not in settled_codes)
    uncoded = cells.mask(cells.isin((*column.missing_codes, *new_codes)))
    # A measurement over time gets its range, and its unit, as a Measure.
    is_static = column.role != "value" and not rows.is_time_varying(cells)
    scale = Scale()
    if is_static:
        scale = infer_scale(column.name, uncoded.dropna().to_numpy(), unit_of(rows.table, own_name))
    likely_codes = set(codes.evident) - set(column.missing_codes)
    if column.as_recorded:
        values = cells[~cells.isin((*column.missing_codes, *likely_codes))].dropna()
        is_exceeded = scale.plausible and not values.between(*scale.plausible).all()
        overrides = _make_kept_value_overrides(column, likely_codes, scale.plausible if is_exceeded else None)
        return ColumnReading(column, overrides=overrides)

    changes: dict[str, object] = {"missing_codes": (*column.missing_codes, *sorted(new_codes))}
    if column.plausible is None:
        changes |= {"plausible": scale.plausible, "conversions": scale.conversions}
    is_nominal = own_name in rows.table.nominal_columns or is_category_name(column.name)
    if is_static and is_nominal and not has_fixed_kind and not scale.plausible and is_coded(uncoded):
        changes["kind"] = "categorical"
    questions = (_make_code_question(column.name, doubtful_codes, cells, uncoded),) if doubtful_codes else ()
    overrides = _make_kept_value_overrides(column, likely_codes & set(column.real_values))
    return ColumnReading(
        column.model_copy(update=changes), questions, overrides, mixed_units=scale.mixed_units
    )


def _make_kept_value_overrides(
    column: ColumnPlan, kept_codes: set[float], exceeded_range: Range | None = None
) -> tuple[Override, ...]:
    problems = [f"the likely missing code {code:g}" for code in sorted(kept_codes)]
    if exceeded_range:
        problems.append(f"values outside {exceeded_range[0]:g} to {exceeded_range[1]:g}")
    if not problems:
        return ()
    statement = f"“{column.name}” was used as recorded, with {listed(problems)}."
    # Naming one number as real is the user's knowledge of the data. Keeping a whole column is not.
    return (
        Override(
            code="likely-missing-codes",
            column=column.name,
            statement=statement,
            risks_bias=column.as_recorded,
        ),
    )


def _make_code_question(
    name: str, codes: tuple[float, ...], cells: pd.Series, uncoded: pd.Series
) -> Question:
    row_count = int(np.isin(cells, codes).sum())

    def list_arguments(option: str) -> tuple[str, ...]:
        return tuple(word for code in codes for word in (option, f"{name}={code:g}"))

    return Question(
        name,
        f"Does {' or '.join(f'{code:g}' for code in codes)} in “{name}” mean “not measured”? It is on "
        f"{counted(row_count, 'row')}, and the other values run from "
        f"{uncoded.min():.4g} to {uncoded.max():.4g}.",
        (
            Answer("It is missing", list_arguments("--missing-code"), {"missing_codes": {name: codes}}),
            Answer("It is a real value", list_arguments("--real-value"), {"real_values": {name: codes}}),
        ),
    )
