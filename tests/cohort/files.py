"""A small clean cohort, and ways to write and load it."""

import io

import numpy as np
import pandas as pd
import xlsxwriter

from covdash.cohort.build import build_cohort
from covdash.cohort.propose import Choices, propose
from covdash.cohort.reading import read_table
from covdash.cohort.source import Source, Table


def clean(rows=40, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "patient_id": [f"{number:04}" for number in range(1, rows + 1)],
            "seen": pd.Timestamp("2020-03-01") + pd.to_timedelta(rng.integers(0, 90, rows), "D"),
            "age": rng.integers(20, 95, rows),
            "town": np.resize(["Zürich", "St Mary, East", "Évry"], rows),
            "crp": np.where(
                np.arange(rows) % 9 == 4, np.nan, rng.lognormal(4, 1, rows).round(1).clip(max=900)
            ),
            "income": rng.integers(900, 90_000, rows),
            "outcome": np.where(np.arange(rows) % 4 == 1, "Died", "Survived"),
        }
    )


def csv(frame, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options).encode()


def workbook(sheets, edit=None):
    """`sheets` has each sheet's rows. `edit` is called with the first sheet."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(
        file, {"default_date_format": "yyyy-mm-dd", "strings_to_formulas": False}
    ) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 0, [None if pd.isna(cell) else cell for cell in row])
        if edit:
            edit(book.worksheets()[0])
    return file.getvalue()


def rows_of(frame):
    return [list(frame), *frame.astype(object).to_numpy().tolist()]


def source_of(given):
    if isinstance(given, Source):
        return given
    return Source(read_table(given, "cohort") if isinstance(given, bytes) else Table.of(pd.DataFrame(given)))


def plan_of(given, **choices):
    return propose(source_of(given), Choices(**choices))


def load(given, **choices):
    source = source_of(given)
    return build_cohort(source, propose(source, Choices(**choices)))


def assert_is(cohort, frame):
    """The cohort holds exactly the values of a frame from `clean`."""
    assert cohort.ids.tolist() == frame["patient_id"].tolist()
    assert cohort.event.tolist() == (frame["outcome"] == "Died").tolist()
    assert list(cohort.frame) == ["seen", "age", "town", "crp", "income"]
    assert cohort.frame["seen"].tolist() == frame["seen"].tolist()
    assert cohort.frame["town"].tolist() == frame["town"].tolist()
    np.testing.assert_array_equal(cohort.frame[["age", "crp", "income"]], frame[["age", "crp", "income"]])


def check(checked, code):
    return next(found for found in checked.checks if found.code == code)
