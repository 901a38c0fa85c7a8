"""Tables and models as members of a zip archive.

Only the library calls that decode stored bytes are guarded, so a fault in covdash is never called damage.
"""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa

from covdash.analysis.saved_schema import ModelReference, TableReference
from covdash.cohort.read_errors import ZIP_ERRORS
from covdash.errors import StoredFileError
from covdash.modelling import model_file
from covdash.modelling.model import RiskModel

DAMAGED = "This analysis file is cut short or damaged. Copy it again."


@contextmanager
def report_damage(*error_types: type[Exception]) -> Iterator[None]:
    """Wraps one decoding call. `error_types` are those that it raises for invalid bytes."""
    try:
        yield
    except error_types as error:
        raise StoredFileError(DAMAGED) from error


def open_archive(data: bytes) -> zipfile.ZipFile:
    with report_damage(*ZIP_ERRORS):
        return zipfile.ZipFile(io.BytesIO(data))


def read_member(archive: zipfile.ZipFile, member_name: str) -> bytes:
    with report_damage(KeyError, *ZIP_ERRORS):
        return archive.read(member_name)


def write_table(archive: zipfile.ZipFile, path: str, table: pd.DataFrame) -> TableReference:
    json_columns = tuple(name for name in table if table[name].dtype == object)
    table = table.assign(**{name: table[name].map(_encode_cell).astype("str") for name in json_columns})
    arrow_table = pa.Table.from_pandas(table)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, arrow_table.schema) as writer:
        writer.write_table(arrow_table)
    archive.writestr(f"{path}.arrow", memoryview(sink.getvalue()))
    return TableReference(table=f"{path}.arrow", rows=len(table), json=json_columns)


def read_table(archive: zipfile.ZipFile, reference: TableReference) -> pd.DataFrame:
    data = read_member(archive, reference.table)
    with report_damage(pa.ArrowInvalid, OSError):
        arrow_table = pa.ipc.open_file(data).read_all()
        arrow_table.validate(full=True)
    if not set(reference.json_columns) <= set(arrow_table.column_names):
        raise StoredFileError(DAMAGED)
    if not arrow_table.num_columns:
        return pd.DataFrame(index=pd.RangeIndex(reference.rows))
    table = arrow_table.to_pandas()
    for name in reference.json_columns:
        table[name] = pd.Series([_decode_cell(text) for text in table[name]], table.index, dtype=object)
    return table


def write_column(archive: zipfile.ZipFile, path: str, values: Any) -> TableReference:
    return write_table(archive, path, pd.DataFrame({"value": values}))


def read_column(archive: zipfile.ZipFile, reference: TableReference) -> pd.Series:
    table = read_table(archive, reference)
    if list(table) != ["value"]:
        raise StoredFileError(DAMAGED)
    return table["value"].rename(None)


def write_model(archive: zipfile.ZipFile, path: str, model: RiskModel) -> ModelReference | RiskModel:
    if not model.savable:
        return model
    archive.writestr(path + model_file.SUFFIX, model_file.dumps(model))
    return ModelReference(model=path + model_file.SUFFIX)


def read_model(archive: zipfile.ZipFile, stored: ModelReference | RiskModel) -> RiskModel:
    return stored if isinstance(stored, RiskModel) else model_file.loads(read_member(archive, stored.model))


def _encode_cell(cell: object) -> str:
    return json.dumps(cell, default=lambda number: number.item())


def _decode_cell(text: str) -> object:
    with report_damage(json.JSONDecodeError):
        cell = json.loads(text)
    return tuple(cell) if isinstance(cell, list) else cell
