"""Conversion of space-delimited and fixed-width tables to tab-delimited text.

A missing or extra space shifts values between columns, so every row must match the header: none is padded.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, islice, pairwise

import numpy as np

from covdash.cohort.limits import require_shape
from covdash.cohort.words import named
from covdash.errors import InputError

MAX_TITLE_LINES = 10
SAMPLE_LINE_COUNT = 300

type Rows = list[list[str]]
type Span = tuple[int, int]

_QUOTED = r'"(?:[^"\\]|\\.|"")*+"'
_TIMESTAMP = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4} \d\d?:\d\d\S*"
_TOKEN = re.compile(rf"{_QUOTED}(?= |$)|[^ ]+")
_TOKEN_OR_TIMESTAMP = re.compile(rf"{_TIMESTAMP}|{_TOKEN.pattern}")
_FIELD = re.compile(rf"(?:^| )({_QUOTED}(?= |$)|[^ ]*)")
_NUMBER = re.compile(r"[<>≤≥+-]?\d[\d.]*(,\d[\d.]*)*")
_QUOTED_OR_UNDELIMITED = re.compile(rf'{_QUOTED}|[^\t;,|"]+|{_NUMBER.pattern}')
_RULE = re.compile(r"[ =-]*(--|==)[ =-]*")
_FOOTER = re.compile(r"[(\[]\d+ rows?\b.*|#.*|[A-Za-z]+: .*|```")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_MERGED_FIELDS = re.compile(r'  |" | "|(?:^| )-?[\d.,]*\d -?\d[\d.,]*(?: |$)')


def is_space_delimited(head: str) -> bool:
    """Whether most lines of `head` have several tokens, and no other delimiter outside quotes and numbers."""
    sample = islice(filter(str.strip, _LINE_BREAK.split(head)), SAMPLE_LINE_COUNT)
    rows = [_TOKEN.findall(line) for line in sample]
    if len(rows) < 2 or (len(rows[0]) == 1 and max(map(len, rows)) <= 2):
        return False
    matches = [len(row) > 1 and all(map(_QUOTED_OR_UNDELIMITED.fullmatch, row)) for row in rows]
    if sum(matches) > 0.8 * len(rows):
        return True
    # Some values contain unquoted commas, but the header and the other rows agree on the field count.
    field_count = len(rows[0])
    agreeing_count = sum(len(row) - field_count in (0, 1) for row in compress(rows, matches))
    return matches[0] and field_count > 2 and agreeing_count > max(3, len(rows) / 4)


def convert_to_tabs(text: str, name: str) -> tuple[str, int]:
    """Return `text` with tab delimiters and unchanged line numbers, and its column count."""
    lines = ["" if _RULE.fullmatch(line) else line for line in _LINE_BREAK.split(text)]
    indices = [index for index, line in enumerate(lines) if line.strip()]
    while len(indices) > 2 and _FOOTER.fullmatch(lines[indices[-1]]):
        indices.pop()
    if not indices:
        return "", 1
    require_shape(name, len(indices) - 1, len(_TOKEN.findall(lines[indices[-1]])))
    for start in range(min(MAX_TITLE_LINES + 1, len(indices))):
        tokens = _TOKEN.findall(lines[indices[start]])
        if start and any(map(_NUMBER.fullmatch, tokens)):
            continue  # a data row, or another title line
        if rows := _split_table([lines[index] for index in indices[start:]]):
            fields_by_index, output = dict(zip(indices[start:], rows, strict=True)), io.StringIO()
            csv.writer(output, delimiter="\t").writerows(
                map(_unquote, fields_by_index.get(index, [line])) for index, line in enumerate(lines)
            )
            return output.getvalue(), len(rows[0])
    raise _build_field_count_error(name, lines, indices)


def _split_table(lines: list[str]) -> Rows | None:
    """Return the fields of `lines`, whose first is the header, under the first dialect that fits them all."""
    sample = lines[:SAMPLE_LINE_COUNT]
    is_padded = 2 * sum("  " in line or line.startswith(" ") for line in sample) > len(sample)
    if is_padded and (aligned_rows := _split_fixed_width(lines)):
        return aligned_rows
    for pattern in (_TOKEN_OR_TIMESTAMP, _TOKEN, _FIELD):
        header, rows = pattern.findall(lines[0]), list[list[str]]()
        for line in lines[1:]:
            rows.append(pattern.findall(line))
            if len(rows[-1]) != len(rows[0]) or len(rows[0]) - len(header) not in (0, 1):
                break
        else:
            if not rows or len(rows[0]) == len(header):
                if pattern is not _FIELD or all(header[1:]):
                    return [header, *rows]
            elif _has_row_names(header, rows):
                return [["", *header], *rows]
    return None


def _has_row_names(header: list[str], rows: Rows) -> bool:
    """R's write.table starts each row with a unique name, which has no field in the header."""
    row_names = [row[0] for row in rows]
    if len(set(row_names)) < len(rows):
        return False
    is_quoted = all(field.startswith('"') for field in (*header, *row_names))
    if is_quoted or not all(map(str.isdigit, row_names)):
        return is_quoted
    return not named(header[0], "id|no|number|mrn") or len({row[1] for row in rows}) == len(rows)


@dataclass(frozen=True)
class _Segment:
    """A range of character positions with a space on both sides in every line."""

    start: int
    stop: int
    is_column: bool
    """False for one word of a name or of a value, which lacks either a header or values."""


def _split_fixed_width(lines: list[str]) -> Rows | None:
    width = max(map(len, lines))
    occupied_mask = np.zeros(width, dtype=bool)
    for line in lines:
        occupied_mask[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), np.uint32) != ord(" ")
    edges = np.flatnonzero(np.diff(occupied_mask, prepend=False, append=False)).reshape(-1, 2).tolist()
    segments: list[_Segment] = []
    for start, stop in edges:
        has_values = any(line[start:stop].strip() for line in islice(lines, 1, None))
        has_name = bool(lines[0][start:stop].strip()) or not segments  # row names have no header
        segments.append(_Segment(start, stop, has_name and has_values))
    spans: list[Span] = []
    for group in _group_adjacent(segments):
        if (group_spans := _find_column_spans(group, lines)) is None:
            return None
        spans += group_spans
    rows = [[line[start:stop].strip() for start, stop in spans] for line in lines]
    if len(spans) < 2 or not all(rows[0][1:]):
        return None
    return None if any(map(_MERGED_FIELDS.search, {field for row in rows for field in row})) else rows


def _group_adjacent(segments: list[_Segment]) -> Iterator[list[_Segment]]:
    """Yield the runs of `segments` that are separated by a single space."""
    group = segments[:1]
    for previous, segment in pairwise(segments):
        if segment.start - previous.stop > 1:
            yield group
            group = []
        group.append(segment)
    yield group


def _find_column_spans(group: list[_Segment], lines: list[str]) -> list[Span] | None:
    """Return None if a word between two columns could belong to either."""
    columns = [segment for segment in group if segment.is_column]
    if len(columns) <= 1:
        return [(group[0].start, group[-1].stop)]
    is_right_aligned = group[-1].is_column and all(
        line[column.stop - 1 : column.stop].strip() or not line[column.start : column.stop].strip()
        for column in columns
        if lines[0][column.start : column.stop].strip()  # R left-aligns row names
        for line in lines
    )
    if len(columns) < len(group) and not is_right_aligned:
        return None
    return list(pairwise([group[0].start, *(column.stop for column in columns)]))


def _unquote(field: str) -> str:
    if len(field) < 2 or field[0] != '"' or field[-1] != '"':
        return field
    return re.sub(r'["\\]"', '"', field[1:-1])


def _build_field_count_error(name: str, lines: list[str], indices: list[int]) -> InputError:
    field_counts = {index + 1: len(_TOKEN.findall(lines[index])) for index in indices}
    expected_count = Counter(field_counts.values()).most_common(1)[0][0]
    mismatches = [number for number, count in field_counts.items() if count != expected_count]
    line_number = mismatches[0] if mismatches else indices[0] + 1
    return InputError(
        f"{name} is space-delimited, but its fields do not match the column names: line {line_number} has "
        f"{field_counts[line_number]} fields and most lines have {expected_count}. Quote names and values "
        "that contain spaces and write NA for missing values, or export the file as CSV."
    )
