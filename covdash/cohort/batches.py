"""A long Parquet file as Tables of a few rows, each read as it would be in the whole.

How a text is read depends on its column's distinct texts, and not on its rows. So a first pass gathers those
texts, a second checks the cells, and only then is a batch handed out, with the categories of the whole.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from covdash.checks import Check
from covdash.cohort.columns import PRESSURES, held, is_text, split_pressure, unique_names
from covdash.cohort.conform import batch_checks
from covdash.cohort.instants import TABLE_ORDERS
from covdash.cohort.plan import DateOrder, DecimalMark
from covdash.cohort.quantities import TABLE_MARKS
from covdash.cohort.read_errors import translate_read_errors
from covdash.cohort.reading import bytes_of
from covdash.cohort.schema import Variable
from covdash.cohort.source import ORIGIN, Table
from covdash.cohort.structure import HEAD
from covdash.cohort.typed_files import PARQUET, iter_parquet_batches, open_parquet, parquet_cells
from covdash.cohort.unmerging import may_be_merged
from covdash.cohort.words import name_key
from covdash.errors import AmbiguousInput


@dataclass(frozen=True, eq=False)
class Surveyed:
    path: Path
    size: int
    """The rows of a batch."""
    stored: dict[str, str]
    """The file's own name for each column."""
    needed: tuple[str, ...]
    texts: dict[str, pd.Index] = field(default_factory=dict)
    """The distinct texts of each needed column that has any."""
    parts: dict[str, Sequence[tuple[str, pd.Series]]] = field(default_factory=dict)
    """Those texts as a Table holds them: in one column, or as two pressures."""
    checks: tuple[Check, ...] = ()
    synthetic: bool = False
    parsed: dict[Hashable, Any] = field(default_factory=dict)

    def head(self) -> Table:
        """Every column of the first rows, among which to look for an identifier."""
        table = self._table(next(self.read(self.stored, HEAD)))
        # The other columns have the categories of these rows only, so what is parsed here is not shared.
        return replace(table, parsed=dict(self.parsed))

    def batches(self, *more: str) -> Iterator[Table]:
        """The needed columns, and `more` that are only taken as text."""
        names = [name for name in self.stored if name in (*self.needed, *more)]
        return map(self._table, self.read(names, self.size))

    def read(self, names: Collection[str], size: int) -> Iterator[dict[str, pd.Series]]:
        """These columns, indexed by line. Text has the categories of its own batch."""
        with _open_file(self.path) as source:
            reader, line = open_parquet(source, self.path.name)[0], 1
            stored = [self.stored[name] for name in names]
            for rows in _evenly(iter_parquet_batches(reader, self.path.name, stored, size), size):
                lines = pd.RangeIndex(line, line := line + len(rows))
                arrays = (rows.column(rows.column_names.index(column)) for column in stored)
                cells = (held(parquet_cells(array, self.path.name).set_axis(lines)) for array in arrays)
                yield dict(zip(names, cells, strict=True))

    def _table(self, batch: dict[str, pd.Series]) -> Table:
        columns = [part for name, cells in batch.items() for part in self._as_in_whole(name, cells)]
        names = unique_names(name for name, _ in columns)
        frame = pd.DataFrame(dict(zip(names, (cells for _, cells in columns), strict=True)), copy=False)
        return Table(self.path.name, frame, "", checks=self.checks, checked=True, parsed=self.parsed)

    def _as_in_whole(self, name: str, cells: pd.Series) -> list[tuple[str, pd.Series]]:
        if name not in self.texts:
            # With no value in it, a batch of any type looks like text.
            return [(name, cells.astype("float64") if name in self.needed and is_text(cells) else cells)]
        codes = cells.cat.set_categories(self.texts[name]).cat.codes.to_numpy()
        return [
            (part, pd.Series(texts.array.take(codes, allow_fill=True), cells.index))
            for part, texts in self.parts[name]
        ]


def survey(
    path: Path,
    variables: Sequence[Variable],
    size: int,
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
) -> Surveyed | None:
    """Refuses what `conform` would. None for a file that is not Parquet, is short, or must be read whole."""
    if bytes_of(path, len(PARQUET)) != PARQUET:
        return None
    with _open_file(path) as source:
        reader, names = open_parquet(source, path.name)
        rows = reader.metadata.num_rows
    stored = dict(zip(unique_names(names), names, strict=True))
    wanted = {name_key(name) for one in variables for name in (one.name, one.label, ORIGIN)}
    needed = tuple(
        name
        for name in stored
        if wanted & {name_key(name), *(name_key(f"{name} {part}") for part in PRESSURES)}
    )
    if rows <= size or not needed or not (file := _with_texts(Surveyed(path, size, stored, needed), rows)):
        return None
    try:
        checks = batch_checks(file.batches(), variables, date_order, decimal)
    except AmbiguousInput:
        return None  # another column may settle it; if none does, the question cites lines from all over
    if TABLE_MARKS in file.parsed or TABLE_ORDERS in file.parsed:
        return None
    return replace(file, checks=checks, synthetic=next(file.batches()).synthetic)


def _open_file(path: Path) -> pa.NativeFile:
    with translate_read_errors(path.name, (OSError,)):
        return pa.OSFile(str(path))


def _with_texts(file: Surveyed, rows: int) -> Surveyed | None:
    """Every column is read, so that damage anywhere is found before anything is printed."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    first, filled, typed = next(iter(file.stored)), 0, set()
    for batch in file.read(file.stored, file.size):
        filled += batch[first].count()
        for name in file.needed:
            if is_text(cells := batch[name]):
                found[name].update(dict.fromkeys(cells.cat.categories.tolist()))
            else:
                typed.add(name)
    texts = {name: pd.Index(list(seen), dtype="str") for name, seen in found.items() if seen}
    # Very long whole numbers are text beside a blank, and numbers elsewhere.
    if may_be_merged(first, filled / rows) or typed & set(texts):
        return None
    parts = {
        name: split_pressure(name, pd.Series(pd.Categorical(seen, seen))) for name, seen in texts.items()
    }
    return replace(file, texts=texts, parts=parts)


def _evenly(batches: Iterator[pa.RecordBatch], size: int) -> Iterator[pa.Table]:
    """Arrow also ends a batch with each row group, and a sum's last digit can depend on a row's place."""
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        rows = pa.Table.from_batches([*waiting, batch])
        if len(rows) >= size:
            yield rows.slice(0, size)
            rows = rows.slice(size)
        waiting = [part for part in rows.to_batches() if len(part)]
    if waiting:
        yield pa.Table.from_batches(waiting)
