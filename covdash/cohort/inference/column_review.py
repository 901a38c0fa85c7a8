"""The review of a plan's free columns: how each is read, whether it is a predictor, and what is in doubt."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import pandas as pd

from covdash.cohort.cells import read_column
from covdash.cohort.choices import Choices
from covdash.cohort.cut_off import propose_cut_off
from covdash.cohort.inference import predictors
from covdash.cohort.inference.categories import MAX_CODE_COUNT, is_coded, is_non_monotonic
from covdash.cohort.inference.chronology import Chronology, build_chronology, find_day_numbers
from covdash.cohort.inference.leakage import Screening, screen_column
from covdash.cohort.inference.names import is_baseline_measurement
from covdash.cohort.inference.recorded_values import ColumnReading, infer_readings
from covdash.cohort.inference.screening_rows import ScreeningRows, select_screening_rows
from covdash.cohort.plan import ColumnPlan, Plan
from covdash.cohort.questions import Question
from covdash.cohort.review import Override
from covdash.cohort.rows import Rows, select_rows
from covdash.cohort.source import Source
from covdash.errors import AmbiguousInput, InputError


@dataclass(frozen=True, eq=False)
class Proposal:
    plan: Plan
    """It assumes the cautious answer to each of `questions`."""
    questions: tuple[Question, ...] = ()
    screenings: Mapping[str, Screening] = field(default_factory=dict)


def review_columns(
    source: Source, plan: Plan, choices: Choices, selection: predictors.PredictorChoices
) -> Proposal:
    """In `plan`, every column without a structural role is still a predictor."""
    rows = select_rows(source, plan)
    fixed_kinds = {*map(rows.spelled, choices.kinds), *selection.saved_columns}
    groups = _group_by_table(rows, plan)
    readings = {
        reading.column.name: reading
        for table_rows, columns in groups
        for reading in infer_readings(
            table_rows, [c for c in columns if c.kind == "numeric"], choices, fixed_kinds
        )
    }
    plan = _replace_columns(plan, {name: reading.column for name, reading in readings.items()})
    plan, overrides = _infer_index_date_and_cut_off(rows, plan, groups[0][0])
    if plan.cut_off:
        rows = select_rows(source, plan)
        groups = _group_by_table(rows, plan)

    columns = {column.name: column for column in plan.columns}
    screenings, questions = {}, list[Question]()
    for table_rows, table_columns in groups:
        dates = _read_dates(table_rows, plan) or _read_day_numbers(table_rows, plan)
        chronology = _build_chronology(table_rows, plan, dates)
        for name in (column.name for column in table_columns if column.role == "predictor"):
            column, exclusion = columns[name], selection.find_exclusion(name)
            reading = readings.get(name, ColumnReading(column))
            is_optional = bool(exclusion) or choices.used_columns is not None
            screening = screenings[name] = _screen(table_rows, reading, column, chronology, is_optional)
            finding = screening.finding
            if exclusion is None and finding:
                exclusion = finding.evidence
                if finding.category == "suspect":
                    questions.append(
                        predictors.make_suspect_question(name, finding, plan.describe_prediction_time())
                    )
                elif finding.category == "mixed-units":
                    questions.append(predictors.make_mixed_units_question(name, finding))
            elif not exclusion:
                if finding:
                    overrides.append(predictors.make_override(name, finding, bool(plan.prediction_time)))
                if name not in fixed_kinds and _is_probably_nominal(table_rows, column, screening):
                    questions.append(predictors.make_category_question(name))
                    column = column.model_copy(update={"kind": "categorical"})
            role = "left_out" if exclusion else "predictor"
            columns[name] = column.model_copy(update={"role": role, "reason": exclusion or ""})
    plan = _replace_columns(plan, columns)

    used_names = {column.name for column in plan.columns if column.role in ("predictor", "value")}
    if choices.used_columns is not None:
        used_names = {rows.spelled(name) for name in choices.used_columns if rows.has(name)}
        questions = []
        overrides = [override for override in overrides if override.code == "recent-unknown-outcomes"]
    for name, reading in readings.items():
        if name in used_names:
            questions += reading.questions
            overrides += reading.overrides
    return Proposal(plan.model_copy(update={"overrides": tuple(overrides)}), tuple(questions), screenings)


def _group_by_table(rows: Rows, plan: Plan) -> list[tuple[ScreeningRows, list[ColumnPlan]]]:
    """Returns each table's free columns."""
    free_columns = [column for column in plan.columns if column.role in ("predictor", "value")]
    return [
        (select_screening_rows(rows, plan, table), [c for c in free_columns if rows.holding(c.name) is table])
        for table in rows.tables
    ]


def _replace_columns(plan: Plan, replacements: Mapping[str, ColumnPlan]) -> Plan:
    return plan.model_copy(update={"columns": tuple(replacements.get(c.name, c) for c in plan.columns)})


def _read_columns(rows: ScreeningRows, columns: Iterable[ColumnPlan]) -> dict[str, pd.Series]:
    """Returns the sampled cells of those `columns` that are in `rows.table`, by the table's own names."""
    cells_by_name = {}
    for column in columns:
        if name := rows.table.find(column.name):
            with suppress(AmbiguousInput):  # It is asked about later, if the column is used.
                cells_by_name[name] = read_column(rows.sample, column)
    return cells_by_name


def _read_dates(rows: ScreeningRows, plan: Plan) -> dict[str, pd.Series]:
    columns = (column for column in plan.columns if column.kind == "date" and column.role != "time")
    return _read_columns(rows, (column.model_copy(update={"role": "predictor"}) for column in columns))


def _read_day_numbers(rows: ScreeningRows, plan: Plan) -> dict[str, pd.Series]:
    columns = (
        column
        for column in plan.having("predictor")
        if column.kind == "numeric" and not is_baseline_measurement(column.name)
    )
    return find_day_numbers(_read_columns(rows, columns))


def _build_chronology(rows: ScreeningRows, plan: Plan, dates: dict[str, pd.Series]) -> Chronology:
    index_date = plan.named("start") or plan.index_date
    return build_chronology(dates, index_date and rows.table.find(index_date))


def _infer_index_date_and_cut_off(
    rows: Rows, plan: Plan, table_rows: ScreeningRows
) -> tuple[Plan, list[Override]]:
    """Returns the plan with its index date, and with the cut-off for recent open cases if it needs one."""
    if plan.time:
        return plan, []
    if plan.index_date and plan.column(plan.index_date).kind != "date":
        raise InputError(f"The index date “{plan.index_date}” must be a column of dates.")
    chronology = _build_chronology(table_rows, plan, _read_dates(table_rows, plan))
    plan = plan.model_copy(update={"index_date": chronology.index_date})
    cut_off = propose_cut_off(rows, plan)
    if cut_off and plan.keep_recent:
        return plan, [cut_off.make_override()]
    return plan.model_copy(update={"cut_off": cut_off and cut_off.where}), []


def _screen(
    rows: ScreeningRows, reading: ColumnReading, column: ColumnPlan, chronology: Chronology, is_optional: bool
) -> Screening:
    """With `is_optional`, a column that cannot be read without an answer is not screened."""
    own_column = column.called(rows.table.require(column.name))
    key = ("screening", rows.key, own_column, chronology.index_date, chronology.later_dates)
    try:
        screening = rows.table.once(key, lambda: screen_column(rows, own_column, chronology))
    except AmbiguousInput:
        if not is_optional:
            raise
        return Screening(None)
    if screening.finding is None and reading.mixed_units:
        return Screening(predictors.make_mixed_units_finding(reading.mixed_units), screening.strength)
    return screening


def _is_probably_nominal(rows: ScreeningRows, column: ColumnPlan, screening: Screening) -> bool:
    strength = screening.strength
    if column.kind != "numeric" or strength is None or len(strength.value_counts) > MAX_CODE_COUNT:
        return False
    return is_coded(read_column(rows.sample, column)) and is_non_monotonic(column.name, strength)
