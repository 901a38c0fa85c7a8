"""SPSS, Stata and SAS files, with their labels, date formats and measurement levels."""

import io
from dataclasses import dataclass
from typing import Any

import pandas as pd

from covdash.checks import Check, warning
from covdash.cohort.columns import as_text
from covdash.cohort.limits import require_shape
from covdash.cohort.read_errors import translate_read_errors
from covdash.cohort.statistical_dates import Software, convert_times, get_time_unit
from covdash.cohort.value_labels import apply_value_labels, find_missing_codes
from covdash.cohort.words import counted, lines, listed
from covdash.errors import InputError

XPORT_RECORD_SIZE = 80
NOMINAL_CODE_COUNTS = range(3, 13)
"""SPSS marks many measurements nominal by default, so the mark is trusted only for this many codes."""

_SOFTWARE: dict[str, Software] = {
    "read_sav": "spss",
    "read_dta": "stata",
    "read_sas7bdat": "sas",
    "read_xport": "sas",
}


@dataclass(frozen=True, eq=False)
class StatisticalFile:
    frame: pd.DataFrame
    """Indexed by row number, from 1."""
    column_labels: dict[str, str]
    nominal_columns: frozenset[str]
    checks: list[Check]


def read_statistical(data: bytes, name: str, reader_name: str) -> StatisticalFile:
    """Read `data` with the pyreadstat function `reader_name`. Declared user-missing values are missing."""
    if reader_name == "read_xport" and len(data) % XPORT_RECORD_SIZE:
        # The format stores no row count, so pyreadstat would return the rows before the truncation.
        raise InputError(
            f"{name} is damaged, cut short or padded: its size is not a multiple of {XPORT_RECORD_SIZE} "
            "bytes, as that of a SAS transport file must be. Export it again."
        )
    _, metadata = _call_reader(data, name, reader_name, metadataonly=True)
    require_shape(name, max(metadata.number_rows or 0, 0), metadata.number_columns or 0)
    frame, metadata = _call_reader(data, name, reader_name, disable_datetime_conversion=True)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    software = _SOFTWARE[reader_name]
    columns, nominal_columns, checks = {}, set(), list[Check]()
    for column, cells in frame.items():
        storage_type = metadata.readstat_variable_types.get(column)
        if storage_type != "string" and cells.dtype == object:  # integers with missing values
            cells = cells.astype("float64")
        cells, labels = _mask_missing_codes(cells, metadata.variable_value_labels.get(column, {}), checks)
        time_unit = get_time_unit(software, metadata.original_variable_types.get(column))
        if time_unit and storage_type != "string":
            converted = convert_times(cells, software, time_unit)
            checks += _check_date_range(cells[converted.isna()].dropna())
            cells = converted
        elif labels:
            cells = apply_value_labels(cells, labels)
        elif metadata.variable_measure.get(column) == "nominal" and _has_nominal_codes(cells):
            nominal_columns.add(column)
        if storage_type == "float" and cells.dtype == "float64" and not time_unit:
            cells = cells.astype("float32")  # 36.6 would otherwise be 36.599998
        columns[column] = cells
    column_labels = {column: label for column, label in metadata.column_names_to_labels.items() if label}
    return StatisticalFile(
        pd.DataFrame(columns, copy=False), column_labels, frozenset(nominal_columns), checks
    )


def _call_reader(data: bytes, name: str, reader_name: str, **options: bool) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    read = getattr(pyreadstat, reader_name)
    error_types = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)
    with translate_read_errors(name, error_types):
        try:
            return read(io.BytesIO(data), **options)
        except UnicodeDecodeError as error:
            raise InputError(
                f"{name} declares no text encoding and contains text that is not UTF-8. Export it with "
                "UTF-8 encoding, or as CSV."
            ) from error


def _mask_missing_codes(
    cells: pd.Series, labels: dict[Any, str], checks: list[Check]
) -> tuple[pd.Series, dict[Any, str]]:
    """Return `cells` and `labels` without the codes labelled as missing, and append a note to `checks`."""
    missing_codes = find_missing_codes(labels)
    if missing_codes and (missing_mask := cells.isin(missing_codes)).any():
        found = listed(f"{as_text(code)} (“{labels[code]}”)" for code in cells[missing_mask].unique())
        checks.append(
            Check(
                code="labelled-missing",
                status="passed",
                columns=(str(cells.name),),
                evidence=f"In “{cells.name}”, {counted(int(missing_mask.sum()), 'value')} counted as missing "
                f"because of the value label: {found}.",
            )
        )
        cells = cells.mask(missing_mask)
    return cells, {code: label for code, label in labels.items() if label and code not in missing_codes}


def _check_date_range(invalid_cells: pd.Series) -> list[Check]:
    if invalid_cells.empty:
        return []
    return [
        warning(
            "unreadable-cells",
            [invalid_cells.name],
            f"“{invalid_cells.name}” has a date format, but its values on {lines(invalid_cells.index)} are "
            "outside the years 1 to 9999 and counted as missing.",
            "Check the variable's display format.",
        )
    ]


def _has_nominal_codes(cells: pd.Series) -> bool:
    if not pd.api.types.is_numeric_dtype(cells):
        return False
    codes = cells.dropna().unique()
    are_repeated = cells.count() >= 2 * len(codes)
    return len(codes) in NOMINAL_CODE_COUNTS and bool(are_repeated and (codes == codes.round()).all())
