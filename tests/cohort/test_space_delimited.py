import csv

import pandas as pd
import pytest

from covdash.cohort.reading import read_table
from covdash.errors import InputError
from tests.cohort.files import assert_is, clean, load

CLEAN = clean()
TEXT_CELLS = CLEAN.astype("str").fillna("")


def format_left_aligned(frame):
    rows = [list(frame), *frame.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


DIALECTS = {
    "single spaces with NA": CLEAN.to_csv(sep=" ", index=False, na_rep="NA"),
    "single spaces with empty fields": CLEAN.to_csv(sep=" ", index=False),
    "all fields quoted": CLEAN.to_csv(sep=" ", index=False, quoting=csv.QUOTE_ALL),
    "decimal commas": CLEAN.to_csv(sep=" ", index=False, na_rep="NA", decimal=","),
    "CRLF": CLEAN.to_csv(sep=" ", index=False, lineterminator="\r\n"),
    "title and footer": f"Ward export\n\n{CLEAN.to_csv(sep=' ', index=False)}\n(40 rows)\n",
    "right-aligned": CLEAN.to_string(index=False),
    "right-aligned with an index": CLEAN.to_string(),
    "left-aligned with blank cells": format_left_aligned(TEXT_CELLS),
    "left-aligned with a rule": format_left_aligned(TEXT_CELLS).replace("\n", "\n----  -----\n", 1),
}


def read_rows(text):
    frame = read_table(text.encode()).frame
    return [list(frame), *frame.astype(object).fillna("").to_numpy().tolist()]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_the_written_values(dialect):
    assert_is(load(DIALECTS[dialect].encode()), CLEAN)


@pytest.mark.parametrize("format_table", [format_left_aligned, lambda frame: frame.to_string(index=False)])
def test_aligned_names_and_values_may_contain_spaces(format_table):
    frame = pd.DataFrame(
        {
            "Patient ID": ["A1", "A2", "A3"],
            "Age (years)": ["60", "7", "81"],
            "admitted": ["2020-03-01 10:00", "2020-03-02 11:30", "2020-03-04 09:15"],
            "White cell count": ["4.8", "11.25", "6"],
            "Outcome": ["Died", "Still in hospital", "Survived"],
        }
    )
    assert read_rows(format_table(frame)) == [list(frame), *frame.to_numpy().tolist()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("age   died\n50 0\n 61     1\n", [["age", "died"], ["50", "0"], ["61", "1"]]),
        ("age died\n1 50 0\n2 61 1\n", [["Column 1", "age", "died"], ["1", "50", "0"], ["2", "61", "1"]]),
        (
            '"id" "note"\n"7" 101 "a \\"b\\" c"\n"9" 102 "d;e"\n',
            [["Column 1", "id", "note"], ["7", "101", 'a "b" c'], ["9", "102", "d;e"]],
        ),
        (
            '"seen" "age"\n"1" 2020-03-01 10:00:00 50\n"2" NA 61\n',
            [["Column 1", "seen", "age"], ["1", "2020-03-01 10:00:00", "50"], ["2", "NA", "61"]],
        ),
        (
            "date time age\n2020-03-01 10:00 50\n2020-03-02 11:00 61\n",
            [["date", "time", "age"], ["2020-03-01", "10:00", "50"], ["2020-03-02", "11:00", "61"]],
        ),
    ],
    ids=["unaligned runs", "unquoted row names", "escaped quotes", "timestamps", "date and time columns"],
)
def test_fields_are_assigned_to_their_columns(text, expected):
    assert read_rows(text) == expected


def test_rows_keep_their_line_numbers():
    assert read_table(b"Ward 4 audit export\n\nage died\n50 0\n\n61 1\n").frame.index.tolist() == [4, 6]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id age crp died\n1 50 5 0\n2 60 1\n3 70 9 0\n", "line 3 has 3 fields"),
        ("id town died\n1 York 0\n2 St Ives 1\n3 Bath 0\n", "line 3 has 4 fields"),
        ("Patient ID age died\n1 50 0\n2 60 1\n3 70 0\n", "line 1 has 4 fields"),
        ("Patient ID sex town outcome\n1 F York Died\n2 M Bath Alive\n", "line 1 has 5 fields"),
        ("id name died\n1 Ann Lee 0\n2 Ann Roe 1\n3 Tom Poe 0\n", "line 1 has 3 fields"),
    ],
)
def test_a_field_count_mismatch_is_rejected(text, message):
    with pytest.raises(InputError, match=message):
        read_table(text.encode())


@pytest.mark.parametrize(
    ("text", "expected_columns"),
    [
        ("Patient ID,seen\n1,2020-03-01 10:00\n2,2020-03-02 11:00\n", ("Patient ID", "seen")),
        ("Ward export\nPatient ID;age\nA 1;50\nA 2;60\n", ("Patient ID", "age")),
        ("id , age\n1 , 50\n2 , 60\n", ("id", "age")),
        ("Patient ID\tage\nA 1\t50\nA 2\t60\n", ("Patient ID", "age")),
        ("seen\n2020-03-01 10:00\n2020-03-02 11:00\n", ("seen",)),
        ("Age (years)\n50\n60\n", ("Age (years)",)),
    ],
)
def test_spaces_in_other_tables_are_not_delimiters(text, expected_columns):
    assert read_table(text.encode()).columns == expected_columns
