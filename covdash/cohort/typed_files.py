"""Parquet files, whose columns keep their types and are never parsed as text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from covdash.cohort.limits import require_bytes, require_shape
from covdash.cohort.read_errors import translate_read_errors

PARQUET = b"PAR1"
PARQUET_ERRORS = (pa.ArrowException, OSError, UnicodeDecodeError)
_EXACT = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def read_parquet(data: bytes, name: str) -> pd.DataFrame:
    reader, names = open_parquet(pa.BufferReader(data), name)
    columns = {}
    for column in names:
        with translate_read_errors(name, PARQUET_ERRORS):
            values = reader.read([column]).column(0)
        columns[column] = parquet_cells(values, name)
    return pd.DataFrame(columns, copy=False)


def open_parquet(source: pa.NativeFile, name: str) -> tuple[Any, list[str]]:
    """A reader that gives each distinct text once, and the columns that hold cells."""
    from pyarrow import parquet

    with translate_read_errors(name, PARQUET_ERRORS):
        file = parquet.ParquetFile(source)
        metadata = file.metadata
        byte_count = sum(
            metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups)
        )
        field_types = [(field.name, field.type) for field in file.schema_arrow]
    require_shape(name, metadata.num_rows, metadata.num_columns)
    require_bytes(name, byte_count, unpacked=True, parquet=True)
    # Nested columns cannot be table cells, and pandas' index columns are not data.
    names = [
        column
        for column, field_type in field_types
        if not pa.types.is_nested(field_type) and not column.startswith("__index_level_")
    ]
    with translate_read_errors(name, PARQUET_ERRORS):
        reader = parquet.ParquetFile(
            source,
            read_dictionary=names,
            page_checksum_verification=True,
            pre_buffer=False,
            buffer_size=1 << 20,
        )
    return reader, list(dict.fromkeys(names))


def iter_parquet_batches(reader: Any, name: str, columns: list[str], size: int) -> Iterator[pa.RecordBatch]:
    with translate_read_errors(name, PARQUET_ERRORS):
        yield from reader.iter_batches(size, columns=columns, use_threads=False)


def parquet_cells(values: pa.ChunkedArray, name: str) -> pd.Series:
    types_mapper = _EXACT.get if values.null_count else None
    with translate_read_errors(name, PARQUET_ERRORS):
        values.validate(full=True)
        return values.to_pandas(date_as_object=False, types_mapper=types_mapper)
