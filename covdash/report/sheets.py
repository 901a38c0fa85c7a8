"""Tables as CSV and Excel files, in which users' text stays text and never becomes a formula."""

import io
import re
from collections.abc import Mapping

import pandas as pd

from covdash.errors import InputError

EXCEL_ROWS = 1_048_575
# What a spreadsheet would run: a leading sign or control character, unless the whole cell is a number.
_FORMULA = re.compile(r"^(?![+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?%?$)(?=[\t\r]|\s*[=+\-@].)", re.DOTALL)


def csv_bytes(table: pd.DataFrame, *, synthetic: bool) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets a leading apostrophe."""
    table = _flat(table, synthetic)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            cells = table.iloc[:, position].astype("str")
            doubtful = cells.str.contains("^[^0-9A-Za-z]", na=False)
            table.isetitem(position, cells.mask(doubtful, cells[doubtful].map(_inert)))
    return table.rename(columns=_inert).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def workbook_bytes(tables: Mapping[str, pd.DataFrame], *, synthetic: bool) -> bytes:
    """One sheet for each table, built in memory so that no patient's row touches the disk."""
    file, taken = io.BytesIO(), {"history"}  # Excel keeps that name for itself
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with pd.ExcelWriter(file, engine="xlsxwriter", engine_kwargs={"options": options}) as writer:
        heading = writer.book.add_format({"bold": True, "bottom": 1})
        for name, given in tables.items():
            if len(given) > EXCEL_ROWS:
                raise InputError(f"'{name}' has more rows than an Excel sheet holds. Download it as CSV.")
            table = _flat(given, synthetic)
            sheet = writer.book.add_worksheet(_sheet_name(name, taken))
            # Whatever its options, XlsxWriter would take "{=...}" for an array formula.
            sheet.add_write_handler(str, lambda on, *cell: on.write_string(*cell) if cell[2] else None)
            table.to_excel(writer, sheet_name=sheet.name, index=False, freeze_panes=(1, 0))
            sheet.set_row(0, None, heading)
            sheet.autofit(400)
    return file.getvalue()


def _flat(table: pd.DataFrame, synthetic: bool) -> pd.DataFrame:
    """A copy with a named index as columns, text headings, and the synthetic mark on every row."""
    named = any(name is not None and name not in table.columns for name in table.index.names)
    table = table.reset_index(drop=not named)
    table.columns = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in table]
    return table.assign(data_origin="synthetic") if synthetic else table


def _inert(cell: str) -> str:
    return _FORMULA.sub("'", cell, count=1)


def _sheet_name(name: str, taken: set[str]) -> str:
    stem = re.sub(r"[\[\]:*?/\\']", " ", name).strip()[:27] or "Table"
    chosen, copy = stem, 1
    while chosen.lower() in taken:
        copy += 1
        chosen = f"{stem} {copy}"
    taken.add(chosen.lower())
    return chosen
