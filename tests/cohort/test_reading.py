import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from covdash.cohort import limits
from covdash.cohort.columns import is_text
from covdash.cohort.reading import read_table
from covdash.cohort.source import Source, Table
from covdash.errors import AmbiguousInput, InputError
from tests.cohort.files import assert_is, check, clean, csv, load, rows_of, workbook

CLEAN = clean()
PLAIN = csv(CLEAN)
LINES = PLAIN.splitlines(keepends=True)
SERIALS = (CLEAN["seen"] - pd.Timestamp("1899-12-30")).dt.days
TOTALS = [None, CLEAN["age"].sum(), None, round(CLEAN["crp"].sum(), 1), CLEAN["income"].sum(), None]


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def totals(label):
    return ",".join("" if cell is None else str(cell) for cell in (label, *TOTALS)).encode()


SAME = {
    "plain": lambda: PLAIN,
    "tabs": lambda: csv(CLEAN, sep="\t"),
    "bars": lambda: csv(CLEAN, sep="|"),
    "semicolons and decimal commas": lambda: csv(CLEAN, sep=";", decimal=","),
    "tabs and decimal commas": lambda: csv(CLEAN, sep="\t", decimal=","),
    "quoted decimal commas": lambda: csv(CLEAN, decimal=","),
    "Excel's hint of the delimiter": lambda: b"sep=;\n" + csv(CLEAN, sep=";"),
    "Windows": lambda: PLAIN.decode().replace("\n", "\r\n").encode("cp1252"),
    "Latin-1": lambda: PLAIN.decode().encode("latin-1"),
    "UTF-8 with a mark": lambda: PLAIN.decode().encode("utf-8-sig"),
    "UTF-16": lambda: csv(CLEAN, sep="\t").decode().encode("utf-16"),
    "UTF-16 without a mark": lambda: PLAIN.decode().encode("utf-16-le"),
    "old Mac line ends": lambda: PLAIN.replace(b"\n", b"\r"),
    "a title": lambda: b"Ward 4 export\nPrinted on 1 June, by the clerk\n\n" + PLAIN,
    "a padded title": lambda: b"Ward 4 export,,,,,,\n,,,,,,\n" + PLAIN,
    "a wide title": lambda: b"Ward,4,Printed,2020-06-01,Page 1,,\n" + PLAIN,
    "group headings": lambda: b"Who,Who,Who,Who,Tests,Tests,End\n" + PLAIN,
    "a row of units": lambda: b"".join([LINES[0], b",,(years),,mg/L,,\n", *LINES[1:]]),
    "a row of units and hints": lambda: b"".join(
        [LINES[0], b"text,dd/mm/yyyy,yrs,name,mg/L,euros,0/1\n", *LINES[1:]]
    ),
    "Markdown's fences": lambda: b"```\n" + PLAIN + b"```\nAsk if anything is unclear\n",
    "a Markdown table": lambda: b"".join(
        b"| " + line + b" |\n"
        for line in csv(CLEAN, sep="|").replace(b"\n", b"\n:--|--:" + b"|---" * 5 + b"\n", 1).splitlines()
    ),
    "a space after each comma": lambda: csv(CLEAN, sep="|", quoting=2).replace(b"|", b", ") + b"\x1a",
    "empty rows": lambda: b"".join([*LINES[:5], b"\n,,,,,,\n", *LINES[5:], b"\n\n"]),
    "a totals row": lambda: PLAIN + totals("Total"),
    "a totals row with no label": lambda: PLAIN + totals(None),
    "notes below": lambda: PLAIN + b"\nSource: ward records\n(40 rows affected)\n",
    "repeated headers": lambda: b"".join([*LINES[:20], LINES[0], *LINES[20:]]),
    "a delimiter after each row": lambda: b"".join([LINES[0], *(row[:-1] + b",\n" for row in LINES[1:])]),
    "day first": lambda: csv(CLEAN, date_format="%d/%m/%Y"),
    "month first": lambda: csv(CLEAN, date_format="%m/%d/%y"),
    "named months": lambda: csv(CLEAN, date_format="%d-%b-%Y"),
    "thousands": lambda: csv(CLEAN.assign(income=CLEAN["income"].map("{:,}".format))),
    "thousands with points": lambda: csv(
        CLEAN.assign(income=CLEAN["income"].map("{:,}".format).str.replace(",", ".")), sep=";", decimal=","
    ),
    "words for missing": lambda: csv(CLEAN, na_rep="unknown"),
    "zip": lambda: zipped(
        {"export/cohort.csv": PLAIN, "README.txt": b"Hello", "__MACOSX/._cohort.csv": b"x"}
    ),
    "gzip": lambda: gzip.compress(PLAIN),
    "Parquet": lambda: CLEAN.to_parquet(),
    "Parquet with four-byte floats": lambda: CLEAN.astype({"crp": "float32"}).to_parquet(),
    "Excel": lambda: workbook({"Cohort": rows_of(CLEAN)}),
    "zipped Excel": lambda: zipped({"cohort.xlsx": workbook({"Cohort": rows_of(CLEAN)})}),
    "an untidy workbook": lambda: workbook(
        {
            "Read me": [["Exported for the audit"], ["Ask the clerk"]],
            "Cohort": [
                ["Ward 4"],
                [],
                *([None, *row] for row in rows_of(CLEAN)),
                [],
                [None, "Total", *TOTALS],
            ],
            "Empty": [],
        }
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_an_untidy_file_gives_the_values_of_the_clean_one(form):
    assert_is(load(SAME[form]()), CLEAN)


def test_excel_serials_are_dates_where_the_name_says_so():
    cohort = load(csv(CLEAN.assign(onset_date=SERIALS, cost=SERIALS)))
    assert cohort.frame["onset_date"].tolist() == CLEAN["seen"].tolist()
    assert cohort.frame["cost"].tolist() == SERIALS.tolist()


def test_rows_keep_their_line_in_the_file_and_what_is_set_aside_is_said():
    table = read_table(b"Title\n\nid,age,died\n1,50,0\n\n2,60,1\nid,age,died\n3,70,0\nTotal,180,1\n")
    assert table.frame.index.tolist() == [4, 6, 8]
    assert [found.evidence.rsplit(": ")[-1] for found in table.checks] == ["line 1.", "line 7.", "line 9."]


def test_a_last_patient_is_not_taken_for_a_totals_row():
    table = read_table(b"surgery,age,died\nPartial,50,0\nTotal,60,1\nPartial,55,0\nTotal,70,0\n")
    assert len(table.frame) == 4


def test_several_sheets_are_a_question():
    data = workbook({"March": rows_of(CLEAN), "April": rows_of(clean(seed=1))})
    with pytest.raises(AmbiguousInput, match="“March” and “April”") as asked:
        read_table(data)
    assert (asked.value.setting, list(asked.value.choices)) == ("sheet", ["March", "April"])
    assert_is(load(Source(read_table(data, sheet="april"))), clean(seed=1))
    assert read_table(data, sheet="March").digest != read_table(data, sheet="April").digest
    with pytest.raises(InputError, match="no sheet “May”"):
        read_table(data, sheet="May")


def test_several_files_in_a_zip_are_a_question():
    data = zipped({"a.csv": PLAIN, "b.csv": csv(clean(seed=1))})
    with pytest.raises(AmbiguousInput, match="several files"):
        read_table(data)
    assert_is(load(Source(read_table(data, sheet="b.csv"))), clean(seed=1))


def test_merged_cells_belong_to_each_of_their_rows_and_headings_are_skipped():
    def merge(sheet):
        sheet.merge_range(0, 0, 1, 0, "id")
        sheet.merge_range(0, 1, 0, 2, "Vitals")
        sheet.merge_range(2, 0, 4, 0, "A")

    rows = [[], [None, "pulse", "temp"], [None, 80, 37], [None, 90], [None, 99, 38], ["B", 70, 36]]
    frame = read_table(workbook({"Sheet": rows}, merge)).frame
    assert list(frame) == ["id", "pulse", "temp"]
    assert frame["id"].tolist() == ["A", "A", "A", "B"]
    assert frame["temp"].isna().tolist() == [False, True, False, False]


def test_identifiers_left_by_merged_cells_are_copied_down_only_where_other_columns_agree():
    merged = b"id,age,died,pulse\nA,70,1,80\n,70,1,90\n,,,95\nB,55,0,70\n,55,0,72\n"
    assert read_table(merged).frame["id"].tolist() == list("AAABB")
    assert read_table(merged.replace(b",55,0,72", b",61,0,72")).frame["id"].count() == 2


def test_r_s_row_names_do_not_shift_the_columns():
    frame = read_table(b'"age"\t"died"\n"1"\t50\t0\n"2"\t60\t1\n').frame
    assert frame["age"].tolist() == ["50", "60"]


def test_one_accented_letter_far_down_a_windows_file_is_read():
    data = b"id,town,died\n" + b"1,York,0\n" * 50_000 + "2,Évry,1\n".encode("cp1252")
    assert read_table(data).frame["town"].iloc[-1] == "Évry"


def test_two_columns_of_one_name_are_both_kept():
    table = read_table(b",Age,Age,Age (2)\n1,>80,89,3\n2,>60,67,1\n")
    assert table.columns == ("Column 1", "Age", "Age (3)", "Age (2)")
    assert check(table, "repeated-column-names").columns == ("Age (3)",)


def test_blood_pressure_becomes_two_columns():
    cohort = load({"BP": ["120/80", "95 / 60 mmHg", "NA", "140/90"], "died": [0, 1, 0, 1]})
    np.testing.assert_array_equal(cohort.frame["BP systolic"], [120, 95, np.nan, 140])
    np.testing.assert_array_equal(cohort.frame["BP diastolic"], [80, 60, np.nan, 90])
    assert Table.of(pd.DataFrame({"GCS": ["15/15", "12/15"]})).columns == ("GCS",)


@pytest.mark.parametrize("name", ["Patient ID", "case_no", "Record", "MRN"])
def test_numbers_with_their_year_are_not_a_blood_pressure(name):
    assert Table.of(pd.DataFrame({name: ["100/20", "100/21", "101/21"]})).columns == (name,)
    assert len(Table.of(pd.DataFrame({"Admission BP": ["100/60", "120/80"]})).columns) == 2


def test_a_databases_date_for_never_is_missing_and_named():
    seen = ["2020-03-01", "9999-12-31", "2020-03-05", "2020-03-09", "0001-01-01", "2020-04-01"]
    cohort = load({"seen": seen, "age": [60, 70, 80, 50, 55, 66], "died": [0, 1, 0, 1, 1, 0]})
    assert cohort.frame["seen"].isna().tolist() == [False, True, False, False, True, False]
    assert "9999-12-31" in check(cohort, "unreadable-cells").evidence


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_spss_and_stata_files_keep_their_labels(write, tmp_path):
    frame = pd.DataFrame({"v1": [70.0, 55, np.nan, 81], "sex": [1, 2, 2, 1], "status": [2, 1, 1, 2]})
    values = {"sex": {1: "Male", 2: "Female"}, "status": {1: "Alive", 2: "Dead"}}
    write(frame, tmp_path / "file", column_labels={"v1": "Age at onset"}, variable_value_labels=values)
    cohort = load((tmp_path / "file").read_bytes())
    assert cohort.event.tolist() == [True, False, False, True]
    assert cohort.frame["sex"].tolist() == ["Male", "Female", "Female", "Male"]
    assert cohort.variables[0].label == "Age at onset"
    np.testing.assert_array_equal(cohort.frame["v1"], frame["v1"])


def test_a_sas_transport_file_keeps_its_labels_and_dates(tmp_path):
    frame = CLEAN[["seen", "crp", "outcome"]]
    pyreadstat.write_xport(frame, tmp_path / "file", column_labels={"crp": "C-reactive protein"})
    cohort = load((tmp_path / "file").read_bytes())
    assert cohort.frame["seen"].tolist() == frame["seen"].tolist()
    np.testing.assert_allclose(cohort.frame["crp"], frame["crp"], rtol=1e-14)
    assert (cohort.variables[1].label, cohort.events) == ("C-reactive protein", 10)


def test_parquet_never_goes_through_text_and_long_ids_stay_whole():
    file = io.BytesIO()
    ids = [2**60 + 1, 2**60 + 2, None, 2**60 + 1]
    parquet.write_table(
        pa.table({"id": ids, "age": [50, 60, 70, 50], "died": [True, False, False, True]}), file
    )
    assert not is_text(read_table(file.getvalue()).frame["age"])
    cohort = load(file.getvalue())
    assert cohort.ids.tolist() == [str(ids[0]), str(ids[1]), "line 3", str(ids[0])]
    assert (cohort.patients, cohort.events) == (3, 2)


def test_a_dataframe_indexed_by_its_identifier_keeps_it():
    assert_is(load(CLEAN.set_index("patient_id")), CLEAN)
    assert_is(load(CLEAN.set_index("patient_id").to_parquet()), CLEAN)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"id,age,died\n", "no rows"),
        (b"1,50,0\n2,60,1\n3,70,0\n", "no row of column names"),
        (b"".join(LINES[1:]), "no row of column names"),
        (b"id,town,died\n1,York,0\n2,St Mary, East,1\n3,York,0\n", "more cells than column names on line 3"),
        (b'id,town,died\n1,York,0\n2,"York,1\n3,York,0\n4,York,0\n', "quotation mark on line 3"),
        (b'id,died,town\n1,0,York\n2,1,"York\n3,0,York\n4,0,York\n', "quotation mark on line 3"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01", "not text"),
        (CLEAN.to_parquet()[:-20], "damaged, cut short"),
        (workbook({"Sheet": rows_of(CLEAN)})[:2000], "damaged, cut short"),
        (b"<html><table><tr><td>1</td></tr></table></html>", "a web page"),
        (zipped({"notes.pdf": b"x"}), "holds no table"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, message):
    with pytest.raises(InputError, match=message):
        load(data)


def test_a_short_row_is_padded_with_a_warning():
    table = read_table(b"id,died,crp\n1,0,5\n2,1\n3,0,7\n")
    assert table.frame["crp"].isna().tolist() == [False, True, False]
    assert "line 3" in check(table, "short-rows").evidence


def test_a_missing_path_is_our_own_error(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("pack", [lambda data: data, gzip.compress, lambda data: zipped({"a.csv": data})])
def test_the_limit_on_bytes_holds_unpacked_too(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="the most that covdash reads"):
        read_table(pack(b"a,b\n" * 100_000))


@pytest.mark.parametrize("form", ["plain", "Parquet", "Excel"])
@pytest.mark.parametrize(("limit", "message"), [("MAX_ROWS", r"4\d rows"), ("MAX_COLUMNS", "7 columns")])
def test_the_limits_on_shape_hold_for_every_format(form, limit, message, monkeypatch):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(InputError, match=message):
        read_table(SAME[form]())


def test_a_stray_cell_in_a_far_corner_is_refused_before_the_sheet_is_loaded():
    data = workbook({"Sheet": rows_of(CLEAN)}, lambda sheet: sheet.write(1_000_000, 4_000, "x"))
    with pytest.raises(InputError, match="4,001,004,001 cells"):
        read_table(data)


def test_a_national_registry_is_within_the_limits():
    limits.require_shape("registry", 22_000_000, 18)
    with pytest.raises(InputError, match="at most 50,000,000"):
        limits.require_shape("registry", 50_000_001, 2)


@pytest.mark.parametrize("first", ["a,F,80,mg/L", "a,F,n/d,n/d", "a,F,80y,12mg/L", "a,F,,", "a,F,old,high"])
def test_a_first_patient_is_not_taken_for_a_row_of_units(first):
    assert len(read_table(f"id,sex,age,crp\n{first}\nb,M,60,5\nc,F,70,9\n".encode()).frame) == 3
