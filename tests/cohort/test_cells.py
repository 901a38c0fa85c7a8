import numpy as np
import pandas as pd
import pytest

from covdash.cohort.cells import cell_checks, identifiers, kind_of, typed, unit_of
from covdash.cohort.plan import ColumnPlan
from covdash.cohort.reading import read_table
from covdash.cohort.source import Table
from covdash.cohort.words import capitalised, listed
from covdash.errors import AmbiguousInput, InputError
from tests.cohort.files import check, clean, load


def table_of(cells, **others):
    return Table.of(pd.DataFrame({"x": cells, **others}))


def column(kind, **settings):
    return ColumnPlan(**{"name": "x", "role": "predictor", "kind": kind, **settings})


def read(cells, kind, **settings):
    return typed(table_of(cells), column(kind, **settings)).tolist()


@pytest.mark.parametrize(
    ("text", "number"),
    {
        "<0.5": 0.5, "> 100.00": 100, "≥90": 90, "90+": 90, "35.8 ↓": 35.8, "7.2 H": 7.2, "36.6°C": 36.6,
        "95%": 95, "12 mg/L": 12, "4.1 x10^9/L": 4.1, "72 years": 72, "1,234.5": 1234.5, "1.234,5": 1234.5,
        "1,234,567": 1234567, "1 234": 1234, "1'234": 1234, "7,4": 7.4, "0,125": 0.125, "−2.5": -2.5,
        "(2.5)": -2.5, "2.5-": -2.5, "+3": 3, ".5": 0.5, "1e-3": 0.001, "1.5E+09": 1.5e9, "６４": 64,
        "1.234": 1.234,
    }.items(),
)  # fmt: skip
def test_numbers_as_they_are_written(text, number):
    assert read([text], "numeric") == [number]


@pytest.mark.parametrize(
    "text", ["50 to 59", "50-59", "4A", "1.2.3", "12 34", "1,23,4", "1e999", "haemolysed"]
)
def test_what_is_not_a_number_is_missing_and_named(text):
    table = table_of(["1.5", text, "NA", ".", "unknown", "None", ""])
    assert typed(table, column("numeric")).count() == 1
    assert f"1 cell could not be read as a number and counted as missing: “{text}” on line 2." in (
        cell_checks(table, column("numeric"))[0].evidence
    )


def test_a_number_with_two_readings_is_settled_by_its_column_then_the_user_then_the_table():
    assert read(["1,234", "2,5"], "numeric", decimal="point") == [1.234, 2.5]
    assert read(["1,234", "2.5"], "numeric") == [1234, 2.5]
    assert read(["1,234", "900"], "numeric", decimal="comma") == [1.234, 900]
    assert typed(table_of(["1,234", "900"], y=["0.5", "1"]), column("numeric")).tolist() == [1234, 900]
    assert typed(table_of(["1.234", "900"], y=["0,5", "1"]), column("numeric")).tolist() == [1234, 900]


@pytest.mark.parametrize("data", [b'x,y\n900,a\n"1,234",b\n', b"x;y\n900;a\n1.234;b\n"])
def test_otherwise_it_is_a_question(data):
    with pytest.raises(AmbiguousInput, match=r"In “x”, is “1.234” \(line 3\) the number") as asked:
        typed(read_table(data), column("numeric"))
    assert asked.value.setting == "decimal"


def test_a_workbook_s_own_number_is_never_read_as_thousands():
    assert read([1.234, "<0,5"], "numeric") == [1.234, 0.5]


def test_units_are_kept_temperatures_converted_and_other_mixtures_refused():
    table = table_of(["36.6°C", "101.3 °F", "38"])
    assert typed(table, column("numeric")).tolist() == pytest.approx([36.6, 38.5, 38])
    assert unit_of(table, "x") == "°C"
    with pytest.raises(AmbiguousInput, match=r"mixes the units “mg/L” and “mg/dL”: see line 3\."):
        read(["12 mg/L", "14 mg/l".replace("l", "L"), "1.2 mg/dL"], "numeric")


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["<50", "50-59", ">80", "<50"], "categorical"),
        ([">60", ">70", ">80"], "categorical"),
        (["001", "002", "010"], "categorical"),
        (["1", "2", "3a", "3b"], "categorical"),
        (["<0.5", "<0.5", "<0.5", "0.7"], "numeric"),
        ([*map(str, range(12)), *["see note"] * 12], "numeric"),
        (["NA", "."], "numeric"),
        (["1/2/2020", "NA", "43900"], "date"),
    ],
)
def test_the_type_is_proposed_from_the_cells(cells, kind):
    assert kind_of(table_of(cells), "x") == kind


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2020-03-15 14:05",
            "2020-03-15T14:05:00.000",
            "2020/3/15 14:05",
            "15.03.2020 14:05",
            "15/3/20 14:05",
        ),
        *("3/15/2020 2:05 PM", "15 March 2020 14:05", "Sun, 15 Mar 2020 14:05:00 GMT", "15MAR2020:14:05:00"),
        *("Mar 15, 2020, 2:05 p.m.", "2020-03-15T16:05:00+02:00", "2020-03-15 09:05-0500", "43905.586805556"),
    ],
)
def test_times_as_they_are_written(text):
    assert read([text], "date") == [pd.Timestamp("2020-03-15 14:05")]


def test_midnight_noon_and_impossible_dates():
    found = read(["1/13/2020 12:00 AM", "1/13/2020 12:30 PM", "2/30/2020", "1/13/2020 25:00"], "date")
    assert found == [pd.Timestamp("2020-01-13"), pd.Timestamp("2020-01-13 12:30"), pd.NaT, pd.NaT]


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(AmbiguousInput, match=r"“01/02/2020” \(line 2\) 1 February 2020 or 2 January 2020"):
        read(["03/03/2020", "01/02/2020"], "date")
    assert read(["01/02/2020"], "date", date_order="month-first") == [pd.Timestamp("2020-01-02")]
    assert read(["01/02/2020", "13/02/2020"], "date")[0] == pd.Timestamp("2020-02-01")
    beside = table_of(["01/02/2020"], y=["02/13/2020"])
    assert typed(beside, column("date")).tolist() == [pd.Timestamp("2020-01-02")]
    with pytest.raises(AmbiguousInput, match=r"day first, such as “13/02/2020” \(line 1\).*\(line 2\)"):
        read(["13/02/2020", "02/14/2020"], "date")


def test_some_rows_are_read_as_they_are_in_the_whole_table():
    first = table_of(["01/02/2020", "13/02/2020"]).take(np.array([0]))
    assert typed(first, column("date")).tolist() == [pd.Timestamp("2020-02-01")]


def test_times_in_mixed_zones_are_put_on_one_clock():
    before, after = read(["2020-03-29T00:30+01:00", "2020-03-29T03:30+02:00"], "date")
    assert after - before == pd.Timedelta(hours=2)
    mixed = ["2020-07-01 12:00Z", "2020-07-01 13:00"]
    with pytest.raises(AmbiguousInput, match="In which time zone"):
        read(mixed, "date")
    assert set(read(mixed, "date", time_zone="Europe/London")) == {pd.Timestamp("2020-07-01 13:00")}
    with pytest.raises(InputError, match="not a time zone"):
        read(mixed, "date", time_zone="Mars")
    assert read(["2020-03-01T00:00:00+01:00"], "date") == [pd.Timestamp("2020-03-01")]


def test_a_mistyped_year_is_pointed_out():
    frame = clean().astype({"seen": "str"})
    frame.loc[6, "seen"] = "1820-03-01"
    assert "1820-03-01 on line 7" in check(load(frame), "stray-dates").evidence
    frame.loc[6, "seen"] = "0202-03-01"
    assert "“0202-03-01” on line 7" in check(load(frame), "unreadable-cells").evidence


def test_spellings_of_one_level_merge():
    assert read(["Yes", "yes ", "Y", "Yes", "No", "no", "No", "0"], "categorical") == ["Yes"] * 4 + ["No"] * 4
    assert read(["Male", "M", "male.", "Male", "F"], "categorical") == ["Male"] * 4 + ["F"]
    assert read(["None", "Mask", "unknown", "NA", "-"], "categorical") == ["None", "Mask", *[np.nan] * 3]
    assert read(["+", "-"], "categorical") == ["+", "-"]
    assert read(["Na", "K"], "categorical", role="variable") == ["Na", "K"]


def test_identifiers_keep_leading_zeros_and_match_across_types():
    assert identifiers(table_of(["007", "7", "7.0", "a", "A"]), "x").tolist() == ["007", "7", "7", "a", "A"]
    assert identifiers(table_of([7.0, np.nan]), "x").tolist() == ["7", np.nan]


def test_phrases():
    assert listed("abc") == "a, b and c" and listed("abc", most=1) == "a and 2 more"
    assert listed(["Pulse, highest", "Age", "Sex"]) == "Pulse, highest; Age; and Sex"
    assert [*map(capitalised, ("older", "pH low", ""))] == ["Older", "pH low", ""]


@pytest.mark.parametrize("kind", [float, str])
def test_the_largest_float_is_missing_and_named(kind):
    cohort = load({"x": [*map(kind, (-3.4e38, 1e9, 1.7e308, *range(17)))], "died": [0, 1] * 10})
    assert cohort.frame["x"][:3].isna().tolist() == [True, False, True]
    assert "2 cells" in check(cohort, "unreadable-cells").evidence
