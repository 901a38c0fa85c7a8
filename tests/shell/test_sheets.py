import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from covdash.errors import InputError
from covdash.report import sheets
from covdash.report.sheets import csv_bytes, workbook_bytes

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1+1", "\t=1"]
HARMLESS = [
    "> 65",
    "*CRP*",
    "![x](y)",
    "<b>",
    "007",
    "-3.5",
    "+12%",
    "-",
    "{=1+1}",
    "https://example.org",
    "µmol/L",
]


def as_text(data):
    return pd.read_csv(io.BytesIO(data), dtype=str, keep_default_na=False, encoding="utf-8-sig")


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_csv_disarms_formulas_and_nothing_else(dtype):
    table = pd.DataFrame({"=1+1": pd.Series([*FORMULAS, *HARMLESS, None], dtype=dtype), "n": -1.5})
    read = as_text(csv_bytes(table, synthetic=False))
    assert list(read) == ["'=1+1", "n"]
    assert read["'=1+1"].tolist() == [*(f"'{cell}" for cell in FORMULAS), *HARMLESS, ""]
    assert set(read["n"]) == {"-1.5"}
    assert table.iloc[0, 0] == "=1+1"


def test_excel_keeps_text_as_text_and_numbers_as_numbers():
    cells = [*FORMULAS[:4], *HARMLESS]
    data = workbook_bytes({"t": pd.DataFrame({"=1+1": cells, "{=2}": 0.1 + 0.2})}, synthetic=False)
    read = pd.read_excel(io.BytesIO(data), engine="calamine", dtype={"=1+1": str})
    assert read["=1+1"].tolist() == cells
    assert read["{=2}"].to_numpy() == pytest.approx(0.3)
    sheet = zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet


def test_gaps_dates_infinities_and_tuples_are_written():
    table = pd.DataFrame(
        {
            "x": [np.nan, np.inf],
            "when": pd.to_datetime(["2020-03-01", None]),
            "names": [("=a", "b"), ()],
        }
    )
    read = pd.read_excel(io.BytesIO(workbook_bytes({"t": table}, synthetic=False)), engine="calamine")
    assert np.array_equal(read["x"], [np.nan, np.inf], equal_nan=True)
    assert read["when"][0] == pd.Timestamp("2020-03-01")
    assert read["names"][0] == as_text(csv_bytes(table, synthetic=False))["names"][0] == "('=a', 'b')"


def test_synthetic_tables_say_so_and_a_named_index_is_kept():
    table = pd.DataFrame({"n": [1, 2]}, index=pd.Index(["a", "b"], name="ward"))
    expected = {"ward": ["a", "b"], "n": ["1", "2"], "data_origin": ["synthetic"] * 2}
    assert as_text(csv_bytes(table, synthetic=True)).to_dict("list") == expected
    book = io.BytesIO(workbook_bytes({"t": table}, synthetic=True))
    assert pd.read_excel(book, engine="calamine", dtype=str).to_dict("list") == expected


def test_any_names_become_distinct_sheets():
    names = ["CRP [mg/L]", "x" * 40, "x" * 41, "", "History"]
    data = workbook_bytes(dict.fromkeys(names, pd.DataFrame({"n": [1]})), synthetic=False)
    found = list(pd.read_excel(io.BytesIO(data), sheet_name=None, engine="calamine"))
    assert found == ["CRP  mg L", "x" * 27, "x" * 27 + " 2", "Table", "History 2"]


def test_a_table_too_long_for_excel_is_refused_not_cut(monkeypatch):
    monkeypatch.setattr(sheets, "EXCEL_ROWS", 2)
    with pytest.raises(InputError, match="Download it as CSV"):
        workbook_bytes({"t": pd.DataFrame({"n": [1, 2, 3]})}, synthetic=False)
