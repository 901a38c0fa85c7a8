"""How large a file may be. Each limit is tested before the memory that it guards is spent."""

from covdash.errors import InputError

MAX_BYTES = 1_000_000_000
"""Of a file, and of what a zipped file unpacks to."""
MAX_PARQUET_BYTES = 4_000_000_000
"""Of a Parquet file's columns once unpacked, which need no parsing."""
MAX_ROWS = 50_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 400_000_000
MAX_SHEET_CELLS = 30_000_000
"""Lower, because a workbook's cells are each a Python object while it is read."""
MAX_LEVELS = 1_000
"""Of one categorical predictor."""
LARGEST = 1e30
"""Larger numbers, such as 3.4e38, are a program's mark for a missing value, and overflow when squared."""


def require_bytes(name: str, size: int, unpacked: bool = False, parquet: bool = False) -> None:
    limit = MAX_PARQUET_BYTES if parquet else MAX_BYTES
    if size > limit:
        raise InputError(
            f"{name} {'unpacks to' if unpacked else 'is'} more than {limit / 1e6:,.0f} MB, the most that "
            "covdash reads. Export fewer rows or columns."
        )


def require_shape(name: str, rows: int, columns: int, sheet: bool = False) -> None:
    cells = MAX_SHEET_CELLS if sheet else MAX_CELLS
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, cells, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"{name} has {count:,} {what}, and covdash reads at most {limit:,}. Export fewer rows or "
                "columns."
            )
