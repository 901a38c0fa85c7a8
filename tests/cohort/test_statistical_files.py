"""Date formats, value labels and measurement levels of SPSS, Stata and SAS files."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from covdash.cohort.reading import read_table
from tests.cohort.files import check, load

WRITERS = {"spss": pyreadstat.write_sav, "stata": pyreadstat.write_dta, "sas": pyreadstat.write_xport}
DATE, TIMESTAMP = "2020-09-14", "2020-09-14 13:45:10"
DAYS_SINCE_1960 = 22_172
SECONDS_SINCE_1960 = DAYS_SINCE_1960 * 86_400 + 49_510
SPSS_DATE = 13_819_420_800


@pytest.fixture
def write_file(tmp_path):
    def write(software, columns, **options):
        WRITERS[software](pd.DataFrame(columns), tmp_path / "file", **options)
        return (tmp_path / "file").read_bytes()

    return write


@pytest.mark.parametrize(
    ("software", "display_formats", "value", "expected"),
    [
        ("stata", "%td %tdDD/NN/CCYY %-td %tdMon_dd,_CCYY %d %dD_m_Y %-dCY-N-D", DAYS_SINCE_1960, DATE),
        ("stata", "%tdnn/dd/YY", -3_653, "1949-12-31"),
        ("stata", "%tc %tcDDmonCCYY_HH:MM:SS %-tc %tcHH:MM", SECONDS_SINCE_1960 * 1000, TIMESTAMP),
        ("stata", "%tC %tCCCYY-NN-DD_HH:MM", (SECONDS_SINCE_1960 + 27) * 1000, TIMESTAMP),
        ("stata", "%tw", 60 * 52 + 2, "2020-01-15"),
        ("stata", "%tm %tmCCYY-NN", 60 * 12 + 8, "2020-09-01"),
        ("stata", "%tq", 60 * 4 + 2, "2020-07-01"),
        ("stata", "%th", -1, "1959-07-01"),
        ("spss", "DATE11 ADATE10 EDATE8 SDATE10 JDATE7 MOYR8 QYR8 WKYR10", SPSS_DATE, DATE),
        ("spss", "DATETIME20 DATETIME23.2 YMDHMS19", SPSS_DATE + 49_510, TIMESTAMP),
        ("sas", "DATE9. DDMMYY10. YYMMDDN8. MONYY7. WORDDATE18. E8601DA10. NLDATE20.", DAYS_SINCE_1960, DATE),
        ("sas", "YYQ6. JULIAN7. EURDFDD10. YYMMN6. DATE", DAYS_SINCE_1960, DATE),
        ("sas", "DATETIME20. DTDATE9. E8601DT19. E8601DN10. NLDATM30.", SECONDS_SINCE_1960, TIMESTAMP),
    ],
)
def test_a_date_format_gives_the_stored_date(software, display_formats, value, expected, write_file):
    formats = {f"v{index}": text for index, text in enumerate(display_formats.split())}
    columns = {"id": [1, 2]} | {name: [float(value), np.nan] for name in formats}
    frame = read_table(write_file(software, columns, variable_format=formats)).frame
    actual = {text: frame[name].tolist() for name, text in formats.items()}
    assert actual == {text: [pd.Timestamp(expected), pd.NaT] for text in formats.values()}


@pytest.mark.parametrize(
    ("software", "display_format", "values", "expected"),
    [
        ("spss", "TIME8", [49_510, 60], ["13:45:10", "00:01:00"]),
        ("stata", "%tcHH:MM:SS", [49_510_000, 60_000], ["13:45:10", "00:01:00"]),
        ("sas", "TIME8.", [180_000, 5_400], [50, 1.5]),
        ("spss", "DTIME11", [180_000, 5_400], [50, 1.5]),
        ("stata", "%ty", [2020, 2021], [2020, 2021]),
        ("spss", "MONTH3", [9, 10], [9, 10]),
        ("sas", "DOLLAR8.", [22_172, 5], [22_172, 5]),
    ],
)
def test_times_durations_and_numbers_are_not_dates(software, display_format, values, expected, write_file):
    data = write_file(software, {"v": np.array(values, float)}, variable_format={"v": display_format})
    assert read_table(data).frame["v"].tolist() == expected


def test_an_out_of_range_date_is_missing_with_a_warning(write_file):
    table = read_table(write_file("stata", {"v": [22_172.0, 1e12]}, variable_format={"v": "%td"}))
    assert table.frame["v"].tolist() == [pd.Timestamp(DATE), pd.NaT]
    assert "line 2" in check(table, "unreadable-cells").evidence


@pytest.mark.parametrize("software", ["spss", "stata"])
@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([45, 67, 81, 90, 90, 90], {90: "90 or older"}),
        ([90], {90: "90 or older"}),
        ([3, 8, 13, 14, *[15] * 90], {3: "Deep coma", 15: "Fully alert"}),
        ([0, 1, 2, 3, 4], {0: "None"}),
        ([0, 1], {0: "None"}),
        (range(1, 10), {1: "Very fit", 9: "Terminally ill"}),
        ([1, 2, 3], {1: "Low", 3: "High"}),
        (range(1, 6), {1: "Poor", 3: "Fair", 5: "Excellent"}),
        (range(7), {0: "No symptoms", 6: "Dead"}),
    ],
)
def test_a_partly_labelled_measurement_stays_numeric(software, values, labels, write_file):
    values = list(values) * 2
    data = write_file(software, {"v": values}, variable_value_labels={"v": labels})
    assert read_table(data).frame["v"].tolist() == values


@pytest.mark.parametrize("software", ["spss", "stata"])
@pytest.mark.parametrize(
    "label", ["Unknown", "REFUSED", "Don’t know / refused", "99. Not measured", "N/A", "Prefer not to say"]
)
def test_a_code_labelled_as_missing_is_missing(software, label, write_file):
    labels = {"age": {99: label}, "sex": {1: "Male", 2: "Female", 99: label}}
    table = read_table(
        write_file(software, {"age": [50, 99, 70], "sex": [1, 2, 99]}, variable_value_labels=labels)
    )
    np.testing.assert_array_equal(table.frame["age"], [50, np.nan, 70])
    assert table.frame["sex"].dropna().tolist() == ["Male", "Female"]
    assert f"99 (“{label}”)" in check(table, "labelled-missing").evidence


@pytest.mark.parametrize("label", ["None", "Na", "Unknown primary", "Refused surgery", "Not missing", "-"])
def test_a_category_resembling_a_missing_label_is_retained(label, write_file):
    data = write_file("spss", {"v": [1, 2]}, variable_value_labels={"v": {1: "K", 2: label}})
    assert read_table(data).frame["v"].tolist() == ["K", label]


def test_declined_is_missing_unless_it_describes_the_clinical_course(write_file):
    labels = {"course": {1: "Improved", 9: "Declined"}, "children": {9: "Declined"}}
    frame = read_table(write_file("spss", dict.fromkeys(labels, (1, 9)), variable_value_labels=labels)).frame
    assert frame["course"].tolist() == ["Improved", "Declined"]
    np.testing.assert_array_equal(frame["children"], [1, np.nan])


def test_spss_user_missing_values_are_missing(write_file):
    data = write_file(
        "spss",
        {"crp": [5, 999, -8, 7], "ward": ["A", "X", "B", "B"]},
        missing_ranges={"crp": [999, {"lo": -9, "hi": -1}], "ward": ["X"]},
        variable_value_labels={"crp": {999: "Haemolysed"}},
    )
    frame = read_table(data).frame
    np.testing.assert_array_equal(frame["crp"], [5, np.nan, np.nan, 7])
    assert frame["ward"].isna().tolist() == [False, True, False, False]


def test_stata_extended_missing_values_are_missing(write_file):
    data = write_file(
        "stata",
        {"v": [5, "a", 7]},
        missing_user_values={"v": ["a"]},
        variable_value_labels={"v": {"a": "Haemolysed"}},
    )
    np.testing.assert_array_equal(read_table(data).frame["v"], [5, np.nan, 7])


def test_stata_floats_keep_their_decimal_value(tmp_path):
    frame = pd.DataFrame({"temp": np.float32([36.6, 38.1, 37.2] * 2), "died": [0, 1] * 3})
    frame.to_stata(tmp_path / "file", write_index=False)
    assert load((tmp_path / "file").read_bytes()).frame["temp"].tolist() == [36.6, 38.1, 37.2] * 2


def test_an_unlabelled_code_among_categories_is_a_level(write_file):
    labels = {1: "Medical", 2: "Surgical", 3: "Trauma"}
    data = write_file("spss", {"v": [1, 2, 3, 7]}, variable_value_labels={"v": labels})
    assert read_table(data).frame["v"].tolist() == ["Medical", "Surgical", "Trauma", "Code 7"]


@pytest.mark.parametrize(
    ("values", "labels", "expected"),
    [
        ([0, 1], {1: "Alive"}, ["Code 0", "Alive"]),
        ([0, 1], {0: "Yes"}, ["Yes", "Code 1"]),
        ([0, 1, 9], {0: "Dead", 1: "Alive"}, ["Dead", "Alive", "Code 9"]),
    ],
)
def test_a_partly_labelled_outcome_keeps_its_direction(values, labels, expected, write_file):
    data = write_file("spss", {"status": values}, variable_value_labels={"status": labels})
    assert read_table(data).frame["status"].tolist() == expected


def test_only_a_few_unlabelled_integer_codes_are_nominal(write_file):
    values = {
        "admission_type": range(1, 7),
        "ward": [1, 2, 3, 9],
        "binary": [0, 1],
        "age": range(40, 70),
        "dose": [0.5, 1, 1.5],
        "frailty": range(1, 10),
        "stage": range(1, 5),
        "site": list("ABC"),
    }
    data = write_file(
        "spss",
        {name: np.resize(list(codes), 90) for name, codes in values.items()},
        variable_measure=dict.fromkeys(values, "nominal") | {"stage": "ordinal"},
        variable_value_labels={"frailty": {1: "Very fit", 9: "Terminally ill"}, "ward": {9: "Unknown"}},
    )
    assert read_table(data).nominal_columns == {"admission_type", "ward"}
