"""One sheet of an Excel or OpenDocument workbook as a grid of cells."""

import io
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from covdash.cohort.archives import ZIP_SIGNATURE, iter_member_blocks, open_zip
from covdash.cohort.limits import require_shape
from covdash.cohort.open_document import CellRange, scan_content
from covdash.cohort.read_errors import translate_read_errors
from covdash.cohort.words import counted, folded, quoted
from covdash.errors import AmbiguousInput, InputError

_CALAMINE_ERRORS = (CalamineError, OSError)


def read_grid(data: bytes, name: str, sheet: str | None) -> tuple[pd.DataFrame, str]:
    """The cells, with blanks missing and the row's number as the index, and the sheet that they are from."""
    ods_ranges = _scan_archive(data, name)
    with translate_read_errors(name, _CALAMINE_ERRORS):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    chosen = _choose_sheet(book, name, sheet, load_merged_cells=ods_ranges is None)
    require_shape(name, chosen.height, chosen.width, sheet=True)
    top, left = chosen.start or (0, 0)
    with translate_read_errors(name, _CALAMINE_ERRORS):
        rows = chosen.to_python()
    cells = np.array(rows, dtype=object).reshape(chosen.height, chosen.width)
    del rows
    merged_ranges = chosen.merged_cell_ranges if ods_ranges is None else ods_ranges.get(chosen.name, [])
    for (row, column), (last_row, last_column) in merged_ranges:
        inside = 0 <= row - top < len(cells) and 0 <= column - left < cells.shape[1]
        # A cell merged downwards belongs to each row. One merged across is a heading, and is said once.
        if inside and last_column >= column:
            cells[row - top : last_row - top + 1, column - left] = cells[row - top, column - left]
    cells[(cells == "") | (cells == " ")] = None
    return pd.DataFrame(cells, index=pd.RangeIndex(top + 1, top + 1 + len(cells)), dtype=object), chosen.name


def _choose_sheet(
    book: CalamineWorkbook, name: str, requested_sheet: str | None, load_merged_cells: bool
) -> CalamineSheet:
    def load_sheet(sheet_name: str) -> CalamineSheet:
        with translate_read_errors(name, _CALAMINE_ERRORS):
            return book.get_sheet_by_name(sheet_name, load_merged_cells=load_merged_cells)

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if requested_sheet is not None:
        for sheet in sheets:
            if folded(sheet.name) == folded(requested_sheet):
                return load_sheet(sheet.name)
        raise InputError(
            f"{name} has no sheet “{requested_sheet}”. Choose among {quoted([s.name for s in sheets], 20)}."
        )
    visible = [load_sheet(sheet.name) for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    tables = [sheet for sheet in visible if sheet.height > 1 and sheet.width > 1]
    tables = tables or [sheet for sheet in visible if sheet.height][:1]
    if not tables:
        raise InputError(f"{name} is empty. Choose a file with a row of column names and a row per patient.")
    if len(tables) > 1:
        raise AmbiguousInput(
            f"{name} has several sheets with data: {quoted([s.name for s in tables], 20)}. Which one should "
            "be read?",
            None,
            "sheet",
            {s.name: f"{s.name} ({counted(s.height, 'row')}, {counted(s.width, 'column')})" for s in tables},
        )
    return tables[0]


def _scan_archive(data: bytes, name: str) -> dict[str, list[CellRange]] | None:
    """Enforce the sheet size limits. Return each sheet's merged ranges for OpenDocument, otherwise None.

    A sheet is loaded as a full rectangle, so one distant cell could exhaust memory.
    """
    if not data.startswith(ZIP_SIGNATURE):
        return None
    with open_zip(data, name) as archive:
        if "content.xml" in archive.namelist():
            return scan_content(iter_member_blocks(archive, "content.xml", name), name)
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                _require_sheet_extent(iter_member_blocks(archive, member, name), name)
    return None


def _require_sheet_extent(blocks: Iterable[bytes], name: str) -> None:
    rows, columns, tail = 0, 0, b""
    for block in blocks:
        # Empty cells that are only formatted close themselves, and are not loaded.
        cells = re.findall(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>', tail + block)
        for letters in {letters for letters, _ in cells}:
            columns = max(
                columns, sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
            )
        rows = max([rows, *map(int, {row for _, row in cells})])
        require_shape(name, rows, columns, sheet=True)
        tail = block[-200:]
