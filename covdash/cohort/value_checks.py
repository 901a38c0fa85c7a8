"""The counts of values that were set to missing or converted."""

import pandas as pd

from covdash.checks import Check, warning
from covdash.cohort.cells import read_column
from covdash.cohort.plan import Plan
from covdash.cohort.rows import Rows
from covdash.cohort.words import counted, lines, listed

CLEANING_CODES = ("records-merged", "missing-codes", "labelled-missing", "unit-converted")
"""Checks that pass, but that changed rows or values, and so are always shown."""


def build_value_checks(rows: Rows, plan: Plan) -> list[Check]:
    coded, converted, impossible = {}, {}, {}
    for column in plan.having("predictor") + plan.having("value"):
        if column.kind == "date" or not (column.missing_codes or column.plausible):
            continue
        cells = read_column(
            rows.holding(column.name), column.strip_value_rules().model_copy(update={"kind": "numeric"})
        )
        is_code = cells.isin(column.missing_codes)
        if is_code.any():
            codes = ", ".join(f"{code:g}" for code in sorted(cells[is_code].unique()))
            coded[column.name] = f"{codes} in “{column.name}” ({counted(int(is_code.sum()), 'row')})"
        if column.kind != "numeric" or column.plausible is None:
            continue
        low, high = column.plausible
        outside: pd.Series = cells[~is_code & ((cells < low) | (cells > high))]
        for conversion in column.conversions:
            if (is_converted := outside.between(*conversion.limits)).any():
                converted[column.name] = (
                    f"{counted(int(is_converted.sum()), 'value')} of "
                    f"“{column.name}” from {conversion.source} "
                    f"to {conversion.target}"
                )
                outside = outside[~is_converted]
        if len(outside):
            impossible[column.name] = (
                f"{len(outside):,} of “{column.name}” outside {low:g} to {high:g} ({lines(outside.index)})"
            )
    checks = []
    if coded:
        evidence = f"Codes for “not measured” were treated as missing: {listed(coded.values(), most=30)}."
        checks.append(Check(code="missing-codes", status="passed", columns=tuple(coded), evidence=evidence))
    if converted:
        evidence = f"Converted {listed(converted.values(), most=30)}."
        checks.append(
            Check(code="unit-converted", status="passed", columns=tuple(converted), evidence=evidence)
        )
    if impossible:
        evidence = f"Implausible values were treated as missing: {listed(impossible.values(), most=30)}."
        checks.append(
            warning("implausible-values", impossible, evidence, "Correct them in the file if you can.")
        )
    return checks
