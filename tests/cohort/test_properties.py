"""Seeded: whatever is written is read back, and whatever is damaged gives our own error."""

import contextlib
import datetime
import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covdash.cohort import plan_file
from covdash.cohort.dates import parse_dates
from covdash.cohort.numerals import parse_numerals
from covdash.cohort.propose import propose
from covdash.cohort.reading import read_table
from covdash.errors import CovdashError
from tests.cohort.files import assert_is, clean, csv, load, plan_of, rows_of, source_of, workbook

CLEAN = clean(12)


def seeded(examples):
    return settings(derandomize=True, max_examples=examples, deadline=None, database=None)


@seeded(25)
@given(
    seed=st.integers(0, 99),
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    dates=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %B %Y"]),
    blank=st.sampled_from(["", "NA", ".", "#N/A"]),
    title=st.sampled_from(["", "Audit, spring; draft\n\n"]),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_untidy_habits_in_any_combination_change_nothing(
    seed, delimiter, decimal, encoding, dates, blank, title, ending
):
    frame = clean(20, seed)
    text = title + csv(frame, sep=delimiter, decimal=decimal, date_format=dates, na_rep=blank).decode()
    assert_is(load(text.replace("\n", ending).encode(encoding)), frame)


@seeded(30)
@given(st.lists(st.floats(-1e12, 1e12), min_size=1), st.sampled_from(["{!r}", "{:,.2f}", "{:.3f}", "{:.4e}"]))
def test_numbers_are_read_back_under_either_mark(numbers, form):
    texts = [form.format(number) for number in numbers]
    expected = [float(text.replace(",", "")) for text in texts]
    assert parse_numerals(pd.Index(texts)).point.tolist() == expected
    swapped = [text.translate(str.maketrans(".,", ",.")) for text in texts]
    assert parse_numerals(pd.Index(swapped)).comma.tolist() == expected


@seeded(30)
@given(st.lists(st.datetimes(datetime.datetime(1900, 1, 1), datetime.datetime(2200, 1, 1)), min_size=1))
def test_times_are_read_back_in_either_order(times):
    times = [time.replace(microsecond=0) for time in times]
    assert parse_dates(pd.Index([f"{t:%d/%m/%Y %H:%M:%S}" for t in times])).day_first.tolist() == times
    assert parse_dates(pd.Index([f"{t:%m-%d-%Y %I:%M:%S %p}" for t in times])).month_first.tolist() == times


def damaged(data, rng):
    """Cut short, with a piece taken out, or with a few bytes overwritten."""
    place, way = rng.integers(len(data)), rng.integers(3)
    if way < 2:
        return data[:place] + (data[place + rng.integers(1, 40) :] if way else b"")
    changed = np.frombuffer(data, np.uint8).copy()
    changed[rng.integers(len(data), size=3)] = rng.integers(256, size=3)
    return changed.tobytes()


def written(write, folder):
    write(CLEAN, folder / "file")
    return (folder / "file").read_bytes()


FORMATS = {
    "csv": lambda folder: csv(CLEAN),
    "parquet": lambda folder: CLEAN.to_parquet(),
    "spss": lambda folder: written(pyreadstat.write_sav, folder),
    "stata": lambda folder: written(pyreadstat.write_dta, folder),
    "sas": lambda folder: written(pyreadstat.write_xport, folder),
    "gzip": lambda folder: gzip.compress(csv(CLEAN), mtime=0),
    "excel": lambda folder: workbook({"Sheet": rows_of(CLEAN)}),
}


@pytest.mark.parametrize("form", FORMATS)
def test_a_damaged_file_gives_a_cohort_or_our_own_error(form, tmp_path):
    data, rng, refused = FORMATS[form](tmp_path), np.random.default_rng(0), 0
    for _ in range(25):
        try:
            cohort = load(damaged(data, rng))
        except CovdashError:
            refused += 1
            continue
        assert cohort.rows <= 13 and 0 < cohort.events <= 3
        if form in ("gzip", "excel"):  # these carry checksums
            assert_is(cohort, CLEAN)
    assert refused


CELLS = st.sampled_from(["", "0", "1", "Died", "1,234", "1/2/20", "<5", "9e999", "120/80", '"', "Total", "²"])
NAMES = st.sampled_from(["id", "died", "outcome", "date", "time", "end", "value", "x", ""])


@seeded(60)
@given(
    st.lists(NAMES, min_size=1, max_size=4),
    st.lists(st.lists(CELLS | st.text(max_size=3), max_size=4), max_size=6),
)
def test_any_grid_of_cells_gives_a_cohort_or_our_own_error(names, rows):
    text = "\n".join(";".join(row) for row in [names, *rows])
    with contextlib.suppress(CovdashError):
        source = source_of(text.encode())
        assert len(source.table.frame) <= len(text.splitlines())
        assert load(source).events > 0


def test_damaged_column_choices_give_a_plan_or_our_own_error():
    data, rng, source = plan_file.dumps(plan_of(CLEAN)), np.random.default_rng(0), source_of(CLEAN)
    for _ in range(200):
        with contextlib.suppress(CovdashError):
            assert propose(source, saved=plan_file.loads(damaged(data, rng))).outcome.levels[-1] == ("Died",)


def test_row_order_changes_no_value():
    shuffled = CLEAN.sample(frac=1, random_state=0)
    assert_is(load(csv(shuffled)), shuffled)
    assert load(csv(shuffled)).variables == load(csv(CLEAN)).variables
    assert read_table(csv(shuffled)).digest != read_table(csv(CLEAN)).digest
