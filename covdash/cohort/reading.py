"""From a file to a Table. The format is told from the bytes, since exports are often misnamed."""

import hashlib
import re
from pathlib import Path, PurePosixPath

import pandas as pd

from covdash.cohort import delimited, limits, typed_files
from covdash.cohort.archives import GZIP_SIGNATURE, ZIP_SIGNATURE, decompress_gzip, open_zip, read_member
from covdash.cohort.layout import find_table
from covdash.cohort.source import Table
from covdash.cohort.statistical_files import read_statistical
from covdash.cohort.words import quoted
from covdash.errors import AmbiguousInput, InputError

EXTENSIONS = (
    *("csv", "tsv", "txt", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet"),
    *("sav", "zsav", "dta", "sas7bdat", "xpt", "zip", "gz"),
)

_DOCUMENT = re.compile(rb'(?i)(\xef\xbb\xbf)?\s*(<(!doctype|html|table|\?xml)|(\[\s*)?\{\s*"|%PDF)')
_STATISTICAL = {
    b"$FL2": "read_sav",
    b"$FL3": "read_sav",
    b"<stata_dta>": "read_dta",
    **{bytes([release, order, 1, 0]): "read_dta" for release in range(110, 116) for order in (1, 2)},
    bytes(12) + b"\xc2\xea\x81\x60": "read_sas7bdat",
    b"HEADER RECORD*******LIB": "read_xport",
}


def read_table(file: Path | str | bytes, name: str = "", sheet: str | None = None) -> Table:
    """`sheet` chooses among a workbook's sheets, or among the files in a zip."""
    if not isinstance(file, bytes):
        name = name or Path(file).name
        file = bytes_of(Path(file))
    name = name or "the file"
    limits.require_bytes(name, len(file))
    data, member = _unpacked(file, name, sheet)
    return _read(data, name, None if member else sheet, member, hashlib.sha256(data).hexdigest())


def bytes_of(path: Path, count: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            limits.require_bytes(path.name, path.stat().st_size)
            return file.read(count)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the file's name.") from error


def _unpacked(data: bytes, name: str, requested_member: str | None) -> tuple[bytes, str | None]:
    """The table's own bytes, and which file of a zip they are where there was a choice."""
    if data.startswith(GZIP_SIGNATURE):
        return decompress_gzip(data, name), None
    if not data.startswith(ZIP_SIGNATURE):
        return data, None
    with open_zip(data, name) as archive:
        members = archive.namelist()
        if {"[Content_Types].xml", "content.xml"} & set(members):
            return data, None
        tables = [member for member in members if _is_table(PurePosixPath(member))]
        tables = [member for member in tables if not member.lower().endswith(".txt")] or tables
        if not tables:
            raise InputError(f"{name} holds no table. Zip one CSV, Excel or Parquet file.")
        if len(tables) > 1 and requested_member not in tables:
            raise AmbiguousInput(
                f"{name} holds several files: {quoted(tables, 20)}. Which one should be read?",
                None,
                "sheet",
                {member: member for member in tables},
            )
        member = requested_member if requested_member in tables else tables[0]
        inner = read_member(archive, member, name)
    return inner, member if len(tables) > 1 else None


def _is_table(path: PurePosixPath) -> bool:
    return path.suffix.lower()[1:] in EXTENSIONS[:-2] and not path.name.startswith((".", "~$"))


def _read(data: bytes, name: str, sheet: str | None, member: str | None, digest: str) -> Table:
    if data.startswith(typed_files.PARQUET):
        return Table.holding(_numbered(typed_files.read_parquet(data, name)), name, digest, sheet=member)
    for magic, reader in _STATISTICAL.items():
        if data.startswith(magic):
            file = read_statistical(data, name, reader)
            return Table.holding(
                file.frame,
                name,
                digest,
                *file.checks,
                sheet=member,
                labels=file.column_labels,
                nominal_columns=file.nominal_columns,
            )
    if data.startswith((ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")):
        from covdash.cohort import workbooks

        grid, sheet = workbooks.read_grid(data, name, sheet)
        frame, units, checks = find_table(grid, name)
        digest = hashlib.sha256(f"{digest} {sheet}".encode()).hexdigest()
        return Table.holding(frame, name, digest, *checks, sheet=member or sheet, units=units)
    if _DOCUMENT.match(data):
        raise InputError(f"{name} is a web page, XML, JSON or PDF, not a table. Save it as CSV or Excel.")
    grid, delimiter, doubts = delimited.read_grid(data, name)
    frame, units, checks = find_table(grid, name)
    return Table.holding(
        frame, name, digest, *checks, *doubts, sheet=member, semicolons=delimiter == ";", units=units
    )


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
