"""The extent and merged ranges of OpenDocument sheets. Calamine reports neither before loading them."""

from collections import defaultdict
from collections.abc import Iterable
from xml.parsers import expat

from covdash.cohort.limits import require_shape
from covdash.cohort.read_errors import translate_read_errors

type CellRange = tuple[tuple[int, int], tuple[int, int]]
"""The zero-based (row, column) of the first and the last cell."""


class _ContentScanner:
    def __init__(self) -> None:
        self.merged_ranges: dict[str, list[CellRange]] = defaultdict(list)
        self.extents: dict[str, tuple[int, int]] = {}
        self.sheet_name = ""
        self.row_index = self.next_row_index = self.column_index = 0

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.sheet_name, self.next_row_index = attributes.get("table:name", ""), 0
        elif tag == "table:table-row":
            self.row_index, self.column_index = self.next_row_index, 0
            self.next_row_index += _get_count(attributes, "table:number-rows-repeated")
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            if (row_span := _get_count(attributes, "table:number-rows-spanned")) > 1:
                last_column = self.column_index + _get_count(attributes, "table:number-columns-spanned") - 1
                self.merged_ranges[self.sheet_name].append(
                    ((self.row_index, self.column_index), (self.row_index + row_span - 1, last_column))
                )
            self.column_index += _get_count(attributes, "table:number-columns-repeated")
            if "office:value-type" in attributes:
                _, column_count = self.extents.get(self.sheet_name, (0, 0))
                self.extents[self.sheet_name] = (self.next_row_index, max(column_count, self.column_index))


def scan_content(blocks: Iterable[bytes], name: str) -> dict[str, list[CellRange]]:
    """Return each sheet's merged ranges in the `blocks` of content.xml, enforcing the sheet size limits."""
    scanner, parser = _ContentScanner(), expat.ParserCreate()
    parser.StartElementHandler = scanner.start_element
    for block in blocks:
        with translate_read_errors(name, (expat.ExpatError,)):
            parser.Parse(block)
        for row_count, column_count in scanner.extents.values():
            require_shape(name, row_count, column_count, sheet=True)
    return scanner.merged_ranges


def _get_count(attributes: dict[str, str], key: str) -> int:
    value = attributes.get(key, "")
    return int(value) if value.isdecimal() and len(value) < 20 else 1
