"""A cohort at a glance: one sentence, its columns, and how its rows came to be in it."""

import numpy as np
import pandas as pd

from covdash.cohort.cohort import Cohort
from covdash.cohort.plan import Plan
from covdash.cohort.schema import Kind, Variable
from covdash.cohort.words import counted, listed

KIND_WORDS: dict[Kind, str] = {"numeric": "Number", "categorical": "Category", "date": "Date"}
_COLUMNS = ["Column", "Type", "Missing", "Notes"]


def cohort_sentence(cohort: Cohort) -> str:
    patients, share = (
        counted(cohort.patients, "patient"),
        f"{cohort.events:,} ({cohort.events / cohort.rows:.1%})",
    )
    label = cohort.outcome.label
    if cohort.timeline:
        days = counted(cohort.rows, "patient-day")
        return f"{patients} give {days}, of which {share} were followed by {label}."
    if cohort.rows != cohort.patients:
        return f"{patients} give {counted(cohort.rows, 'row')}, of which {share} record {label}."
    return f"{patients}, of whom {share} {'died' if label == 'death' else f'had {label}'}."


def flow_table(cohort: Cohort) -> pd.DataFrame:
    return pd.DataFrame([(s.step, s.count, s.unit) for s in cohort.flow], columns=["Step", "Count", "Of"])


def level_table(cohort: Cohort) -> pd.DataFrame:
    counts = np.bincount(cohort.y, minlength=len(cohort.outcome.levels))
    return pd.DataFrame({"Level": cohort.outcome.levels, "Rows": counts, "Share": counts / cohort.rows})


def column_table(plan: Plan, cohort: Cohort) -> pd.DataFrame:
    """Every column of the files. `Missing` is a predictor's share of the cohort's rows, and NaN for the rest.

    For something measured over time, it is the share of patient-days with no value in their window.
    """
    variables = {v.measure or v.name: v for v in cohort.variables if v.statistic in (None, "last")}
    rows = []
    for column in plan.columns:
        variable = variables.get(column.name) if column.role == "predictor" else None
        cells = cohort.frame[variable.name] if variable else None
        notes = [f"{_values(variable, cells)}." if variable and cells is not None else column.reason]
        if column.missing_codes:
            notes.append(f"Counted as missing: {listed(f'{code:g}' for code in column.missing_codes)}.")
        rows.append(
            (
                column.name,
                KIND_WORDS[column.kind],
                np.nan if cells is None else 1 - cells.count() / len(cells),
                " ".join(notes),
            )
        )
    return pd.DataFrame(rows, columns=_COLUMNS)


def _values(variable: Variable, cells: pd.Series) -> str:
    if not cells.count():
        return "No values"
    if variable.kind == "categorical":
        return listed(variable.levels, most=3)
    if variable.kind == "date":
        return f"{cells.min().date()} to {cells.max().date()}"
    low, high = (
        f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}" for value in (cells.min(), cells.max())
    )
    return f"{low} to {high} {variable.unit}".strip()
