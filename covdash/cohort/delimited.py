"""CSV, TSV and their kin as a grid of text."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from covdash.checks import Check, warning
from covdash.cohort.columns import distinct, held, recoded
from covdash.cohort.limits import require_shape
from covdash.cohort.space_delimited import convert_to_tabs, is_space_delimited
from covdash.cohort.words import lines, named
from covdash.errors import InputError

UNICODE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
LEGACY_ENCODINGS = {
    "cp1252": "Windows-1252 (Western European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1254": "Windows-1254 (Turkish)",
    "gb18030": "GB18030 (Simplified Chinese)",
    "cp932": "Shift-JIS (Japanese)",
}
"""Display names by codec. Windows-1252 also decodes Latin-1, and GB18030 also decodes GBK.

Without Windows-1254 as a candidate, chardet often reports mostly numeric Windows-1252 tables as Windows-1251.
"""
DELIMITERS = "\t;,|"
MAX_UNEVEN_ROWS = 200_000


def read_grid(data: bytes, name: str) -> tuple[pd.DataFrame, str, list[Check]]:
    """The cells, with blanks missing and the row's number as the index; the delimiter; and any doubts."""
    text, encoding_checks = _decode_text(data, name)
    if is_space_delimited(text[:500_000]):
        delimiter, (text, width) = "\t", convert_to_tabs(text, name)
    else:
        for delimiter in ",;":  # after a space, a quotation mark would be part of the cell
            text = text.replace(f'{delimiter} "', f'{delimiter}"')
        delimiter, width = _dialect(text[:500_000])
    grid, uneven = _parse(text.encode() + b"\n", delimiter, width, name)
    _require_closed_quotes(grid, delimiter, name)
    grid, checks = _with_uneven(grid, uneven, delimiter, name) if uneven else (grid, [])
    return grid, delimiter, checks + encoding_checks


def _decode_text(data: bytes, name: str) -> tuple[str, list[Check]]:
    """Return the text of `data`, and a warning if its encoding is not Unicode."""
    encoding = chardet.detect(
        data,
        max_bytes=len(data) or 1,
        include_encodings=(*UNICODE_ENCODINGS, *LEGACY_ENCODINGS),
        compat_names=False,
    )["encoding"]
    message = f"{name} is not text that covdash can read. Save it as CSV UTF-8, Excel or Parquet."
    if encoding is None:
        raise InputError(message)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(message) from error
    if (null_index := text.find("\0")) >= 0:
        raise InputError(f"{message} Line {text.count('\n', 0, null_index) + 1} contains a NUL character.")
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    if encoding not in LEGACY_ENCODINGS or not (first := re.search(r"[^\x00-\x7f]", text)):
        return text, []
    before = re.split(r'[\t;,|"\r\n]', text[max(first.start() - 20, 0) : first.start()])[-1]
    after = re.split(r'[\t;,|"\r\n]', text[first.start() : first.start() + 20])[0]
    check = warning(
        "not-unicode",
        (),
        f"{name} is not saved as Unicode. Its encoding was detected as {LEGACY_ENCODINGS[encoding]}, "
        f"which gives “{before}{after}”.",
        "If that text is wrong, save the file as CSV UTF-8 or Excel.",
    )
    return text, [check]


def _dialect(head: str) -> tuple[str, int]:
    """The delimiter that parts the most rows into the same number of cells, and that number."""
    best = (0.0, ",", 1)
    shape = re.sub(r'[^\t;,|\r\n"]+', "x", head)
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(shape, newline=""), delimiter=delimiter)
        try:
            widths = Counter(len(row) for row in islice(reader, 300) if len(row) > 1)
        except csv.Error:
            continue
        if widths:
            width = max(widths, key=lambda width: (widths[width], width))
            # Decimal commas also part rows evenly, but not the header, and into fewer cells.
            score = widths[width] + widths.total() + (width / (width + 1) if delimiter != "," else 0)
            if score > best[0]:
                best = (score, delimiter, width)
    return best[1], best[2]


def _parse(data: bytes, delimiter: str, width: int, name: str) -> tuple[pd.DataFrame, dict[int, str]]:
    uneven: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip" if len(uneven) <= MAX_UNEVEN_ROWS else "error"

    require_shape(name, max(data.count(b"\n"), data.count(b"\r")) - 2, width)
    names = [str(place) for place in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
            ),
        )
    except pa.ArrowInvalid as error:
        where = f", first at {lines(list(uneven)[:3])}" if uneven else ""
        raise InputError(
            f"The rows of {name} do not all have {width} cells{where}. Look for a quotation mark that is "
            "never "
            "closed, or export the file again."
        ) from error
    numbers = np.delete(np.arange(1, table.num_rows + len(uneven) + 1), np.array(list(uneven), dtype=int) - 1)
    frame = table.to_pandas().set_axis(numbers)
    return pd.DataFrame({int(place): held(frame[place]) for place in frame}, copy=False), uneven


def _require_closed_quotes(grid: pd.DataFrame, delimiter: str, name: str) -> None:
    """An open quotation mark swallows the rows after it into one cell."""
    swallowed = rf"[\r\n](?:[^\r\n{delimiter}]*[{delimiter}]){{{min(max(grid.shape[1] - 1, 2), 50)}}}"
    for _, cells in grid.items():
        texts = cells.cat.categories
        if len(texts) and (suspect := texts.str.contains(swallowed)).any():
            raise _open_quote(name, cells.index[cells.isin(texts[suspect])][0])


def _open_quote(name: str, line: int) -> InputError:
    return InputError(f"A quotation mark on line {line} of {name} is never closed. Close it or remove it.")


def _with_uneven(
    grid: pd.DataFrame, uneven: dict[int, str], delimiter: str, name: str
) -> tuple[pd.DataFrame, list[Check]]:
    """Short rows end in blanks. A long row has cells in the wrong columns, and is refused."""
    rows = {}
    for line, text in uneven.items():
        try:
            rows[line] = next(csv.reader([text], delimiter=delimiter, strict="\n" in text), [])
        except csv.Error as error:
            raise _open_quote(name, line) from error
    reach = {
        line: max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0)
        for line, row in rows.items()
    }
    full = grid.index[grid.notna().sum(axis=1) > grid.shape[1] / 2]
    start = full[0] if len(full) else 0
    width = max([grid.shape[1], *(reach[line] for line in rows if line < start)])
    if long := [line for line in rows if reach[line] > width]:
        raise InputError(
            f"{name} has more cells than column names on {lines(long)}. A value there probably holds "
            f"“{delimiter}”: put it in quotation marks, or export the file again."
        )
    header = rows.get(start - 1, [])
    if header and len(header) == width - 1 and _has_row_names(grid, header, uneven[start - 1]):
        rows[start - 1] = ["", *header]
    require_shape(name, len(grid) + len(rows), width)
    short = [line for line, row in rows.items() if line > start and 1 < len(row) < width and reach[line] > 1]
    checks = [
        warning(
            "short-rows",
            (),
            f"{name} has fewer cells than column names on {lines(short)}. The last ones were read as blank.",
            "Check that no cell is missing from the middle, and that the file was not cut short.",
        )
    ]
    return _merged(grid, rows, width), checks if short else []


def _has_row_names(grid: pd.DataFrame, header: list[str], header_line: str) -> bool:
    """R's write.table starts each row with its name, and gives that column no place in the header."""
    names = grid.iloc[:, 0].dropna()
    numbered = names.is_unique and names.astype("str").str.isdigit().all()
    # R quotes every column name. Otherwise an identifier's name shows that the last name is the missing one.
    is_quoted = header_line.count('"') >= 2 * len(header)
    is_shifted = is_quoted or not named(header[0], "id|no|number|mrn")
    return bool(numbered and grid.iloc[:, -1].count() and is_shifted)


def _merged(grid: pd.DataFrame, rows: dict[int, list[str]], width: int) -> pd.DataFrame:
    numbers = np.concatenate([grid.index, list(rows)]).astype(np.int64)
    order = np.argsort(numbers, kind="stable")
    like = pd.Series(0, index=numbers[order])
    columns = {}
    for place in range(width):
        codes, texts = distinct(grid[place]) if place in grid else (np.full(len(grid), -1), pd.Index([]))
        added = pd.Index([row[place] if place < len(row) else "" for row in rows.values()], dtype="str")
        codes = np.concatenate([codes, len(texts) + np.arange(len(added))])
        columns[place] = held(recoded(codes[order], texts.append(added), like))
    return pd.DataFrame(columns, copy=False)
