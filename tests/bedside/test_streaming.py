"""`covdash predict` prints the same for a Parquet file read in batches as for the file read whole."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from covdash import load_cohort
from covdash.bedside import scoring
from covdash.cli import main
from covdash.modelling.fitting import fit
from covdash.modelling.model_file import dumps

ROWS, BATCH = 60, 25


def patients(count=ROWS):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "Patient ID": np.arange(count) + 100,
            "age": rng.integers(30, 90, count),
            "CRP [mg/L]": rng.uniform(1, 200, count).round(1),
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 12, count), "D"),
            "ward": rng.choice(["A", "B"], count),
            "grade": rng.integers(0, 3, count),
            "BP": [f"{high}/{high - 40}" for high in rng.integers(100, 160, count)],
            "remark": "none",
        }
    )


@pytest.fixture(scope="module")
def model():
    rows = patients(300).assign(died=lambda rows: (rows["age"] + np.arange(300) % 40 > 85).astype(int))
    return fit(load_cohort(rows, outcome="died", kinds={"grade": "categorical"}), "logistic")


@pytest.fixture
def predict(tmp_path, model, monkeypatch):
    """The result, once it has proved the same both ways, and whether the file was read whole after all."""
    (tmp_path / "model.json").write_bytes(dumps(model))
    monkeypatch.setattr(scoring, "BATCH_CELLS", BATCH * (len(model.variables) + 10))

    def run(rows, *options, damage=lambda data: data):
        file, opened, whole = tmp_path / "rows.parquet", [], scoring.open_patients
        rows.to_parquet(file, row_group_size=17, write_page_checksum=True, compression=None)
        file.write_bytes(damage(file.read_bytes()))
        command = ["predict", str(tmp_path / "model.json"), str(file), *options]
        with monkeypatch.context() as patch:
            patch.setattr(scoring, "open_patients", lambda *a, **k: opened.append(1) or whole(*a, **k))
            result, read_whole = CliRunner().invoke(main, command, catch_exceptions=False), bool(opened)
            patch.setattr(scoring, "survey", lambda *_: None)
            expected = CliRunner().invoke(main, command, catch_exceptions=False)
        for part in ("exit_code", "stdout", "stderr"):
            assert getattr(result, part) == getattr(expected, part)
        return result, read_whole

    return run


def column(name, usual, *last, dtype=None):
    return patients().assign(**{name: pd.Series([usual] * (ROWS - len(last)) + list(last), dtype=dtype)})


CRP = "CRP [mg/L]"
STREAMED = {
    "clean": patients(),
    "a late comma settles the mark": column(CRP, "1.234", "2,5"),
    "a late day settles the order": column("seen", "01/02/2020", "13/01/2020"),
    "a late month settles the order": column("seen", "01/02/2020", "01/13/2020"),
    "a last batch of words": column(CRP, "12", *["clotted", "lost"] * 6),
    "a late number ends yes and no": column(CRP, "0", "yes", *["1"] * 20, "7"),
    "unseen levels": column("ward", "A", *["icu"] * 3, *["ICU"] * 9, "icu", "C", None),
    "unseen numbers": column("grade", 1, 7, *[1] * 12, 8, None, dtype="Int64"),
    "yes among grades": column("grade", "1", *["yes"] * 11, "1"),
    "a late plus makes minus a level": column("ward", "-", "+"),
    "numbers that are no dates": column("seen", 43840, 5, *[43840] * 12, None, dtype="Int32"),
    "late pressures": column("BP", None, "120/80", "n/a", "130/85"),
    "late decimals": column(CRP, None, Decimal("1.1"), Decimal("1e31")),
    "an empty column": column("ward", None),
    "truth values": column("ward", True, None, False),
    "a late synthetic row": column("data_origin", "real", "synthetic"),
    "no identifier": patients().drop(columns="Patient ID"),
    "repeated and blank text ids": column("Patient ID", "007", "=1+1", None, " ", "8.0"),
    "long ids": column("Patient ID", 2**63 + 1, None, dtype="UInt64"),
    "categories and other spellings": patients().astype({"ward": "category"}).rename(columns=str.upper),
}


@pytest.mark.parametrize("case", STREAMED)
def test_batches_are_read_as_the_whole(predict, case):
    result, read_whole = predict(STREAMED[case], "--json", "--explain")
    assert not read_whole
    assert len(json.loads(result.stdout)["predictions"]) == ROWS


@pytest.mark.parametrize("options", [[], ["--explain"], ["--csv", "--explain"], ["--id", "AGE"]])
def test_checks_count_the_cells_of_every_batch(predict, options):
    rows = column(CRP, "12", "lost", *["12"] * 30, *["clotted"] * 6)
    result, read_whole = predict(rows, *options)
    assert (result.exit_code, read_whole) == (0, False)
    assert "7 cells" in result.stderr and "lines 24, 55, 56, 57, 58 and 2 more" in result.stderr


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (column(CRP, "12", *["clotted"] * 31), "should hold numbers"),
        (column(CRP, "12", "3 mg/dL"), "expects mg/L"),
        (column(CRP, "12 mg/L", "3 mg/dL"), "line 60"),
        (column("seen", "13/01/2020", "01/13/2020"), "line 60"),
        (column(CRP, "1,234"), "and 55 more"),
        (patients().drop(columns="age"), "lacks “age”"),
    ],
)
def test_a_late_fault_stops_before_anything_is_printed(predict, rows, words):
    result, _ = predict(rows, "--csv")
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_late_damage_in_an_unused_column_stops_before_anything_is_printed(predict):
    rows = column("remark", "a", "marker", "z")
    result, read_whole = predict(rows, "--csv", damage=lambda data: data.replace(b"marker", b"market"))
    assert (result.exit_code, result.stdout, read_whole) == (2, "", False)


def test_a_file_that_needs_its_other_columns_is_read_whole(predict):
    settled_elsewhere = column(CRP, "1.234").assign(remark="2,5")
    merged = patients(ROWS // 3).iloc[np.arange(ROWS) // 3].reset_index(drop=True)
    merged["Patient ID"] = merged["Patient ID"].where(np.arange(ROWS) % 3 == 0)
    for rows in (settled_elsewhere, merged, column("grade", 1, 2**60 + 1, None, dtype="Int64")):
        result, read_whole = predict(rows, "--json")
        assert (result.exit_code, read_whole) == (0, True)
    assert not predict(settled_elsewhere, "--decimal", "comma")[1]
