"""Every accepted format, from files produced by other programs."""

from pathlib import Path

import pytest

from covdash.cohort import batches, reading, statistical_files, typed_files, workbooks
from covdash.cohort.reading import EXTENSIONS, read_table
from covdash.cohort.source import Source
from covdash.errors import AmbiguousInput, InputError
from tests.cohort.files import assert_is, clean, load

FIXTURE_DIRECTORY = Path(__file__).parent / "formats"
COHORT_PATHS = sorted(
    path
    for path in FIXTURE_DIRECTORY.iterdir()
    if path.name.startswith(("cohort.", "write_table.", "print_"))
)
BINARY_PATHS = [path for path in COHORT_PATHS if path.suffix not in (".csv", ".tsv", ".txt")]


def get_name(path):
    return path.name


def test_every_accepted_extension_has_a_fixture():
    assert {path.suffix[1:] for path in COHORT_PATHS} == set(EXTENSIONS)


@pytest.mark.parametrize("path", COHORT_PATHS, ids=get_name)
def test_each_format_gives_the_written_values(path):
    assert_is(load(path.read_bytes()), clean())


@pytest.mark.parametrize("file_name", ["merged.ods", "merged.xls"])
def test_vertically_merged_cells_fill_their_rows(file_name):
    frame = read_table(FIXTURE_DIRECTORY / file_name, sheet="Vitals").frame
    assert list(frame) == ["id", "pulse", "temp", "outcome"]
    assert frame.index.tolist() == [5, 6, 7, 8]
    assert frame["id"].tolist() == ["A", "A", "A", "B"]
    assert frame["outcome"].tolist() == ["Died", "Died", "Died", "Survived"]


def test_merged_ranges_apply_only_to_their_ods_sheet():
    with pytest.raises(AmbiguousInput, match="“Vitals” and “Cohort”"):
        read_table(FIXTURE_DIRECTORY / "merged.ods")
    assert_is(load(Source(read_table(FIXTURE_DIRECTORY / "merged.ods", sheet="cohort"))), clean())


def test_an_oversized_ods_sheet_is_rejected_before_loading():
    with pytest.raises(InputError, match="1,001,001,001 cells"):
        read_table(FIXTURE_DIRECTORY / "distant_cell.ods")


@pytest.mark.parametrize("path", BINARY_PATHS, ids=get_name)
def test_a_truncated_file_is_reported_as_damaged(path):
    data = path.read_bytes()
    with pytest.raises(InputError, match="damaged, cut short"):
        read_table(data[: len(data) * 2 // 3 + 1])


def test_a_sas_transport_file_that_is_not_utf8_is_rejected_for_its_encoding():
    data = (FIXTURE_DIRECTORY / "cohort.xpt").read_bytes()
    with pytest.raises(InputError, match="not UTF-8"):
        read_table(data.replace("Zürich".encode(), "Zürich ".encode("latin-1")))


@pytest.mark.parametrize("error_type", [ValueError, OSError, KeyError])
@pytest.mark.parametrize(
    ("module", "function_name", "file_name"),
    [
        (reading, "find_table", "cohort.zip"),
        (reading, "_is_table", "cohort.zip"),
        (workbooks, "require_shape", "cohort.xlsx"),
        (workbooks, "require_shape", "cohort.ods"),
        (typed_files, "require_shape", "cohort.parquet"),
        (statistical_files, "convert_times", "cohort.dta"),
    ],
)
def test_an_internal_error_is_not_reported_as_damage(
    module, function_name, file_name, error_type, monkeypatch
):
    def raise_error(*args, **kwargs):
        raise error_type("internal error")

    monkeypatch.setattr(module, function_name, raise_error)
    with pytest.raises(error_type, match="internal error"):
        read_table(FIXTURE_DIRECTORY / file_name)


def test_an_internal_error_in_a_parquet_batch_is_not_reported_as_damage(monkeypatch):
    def raise_error(cells):
        raise OSError("internal error")

    monkeypatch.setattr(batches, "held", raise_error)
    file = batches.Surveyed(FIXTURE_DIRECTORY / "cohort.parquet", 10, {"age": "age"}, ("age",))
    with pytest.raises(OSError, match="internal error"):
        next(file.read(["age"], 10))
