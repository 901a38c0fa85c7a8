import numpy as np
import pandas as pd
import pytest

from covdash.cohort.filters import parse_filter
from covdash.cohort.overview import flow_table
from covdash.cohort.plan import Join, RowFilter
from covdash.cohort.rows import select_rows
from covdash.cohort.source import Source, Table
from covdash.errors import InputError
from tests.cohort.files import check, clean, load, plan_of

CLEAN = clean()


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("age>=60", "age >= 60"),
        ("AGE < 60", "age < 60"),
        ("crp<=50.5", "crp <= 50.5"),
        ("crp!=NA", "crp == crp"),
        ('town=évry,"St Mary, East"', "town != 'Zürich'"),
        ("town!=Zürich", "town != 'Zürich'"),
        ("seen<=2020-04-15", "seen < '2020-04-16'"),
        ("seen>15/04/2020", "seen >= '2020-04-16'"),
    ],
)
def test_a_filter_keeps_the_rows_that_pandas_would(text, query):
    timed = CLEAN.assign(seen=CLEAN["seen"] + pd.Timedelta(hours=9))
    cohort, expected = load(timed, where=[parse_filter(text)]), timed.query(query)
    assert cohort.ids.tolist() == expected["patient_id"].tolist()
    assert flow_table(cohort)["Count"].tolist() == [40, 40 - len(expected), len(expected)]


def test_quotes_keep_a_name_whole():
    assert parse_filter('"> 65"=1') == RowFilter(column="> 65", values=("1",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age", "not a row filter"),
        ("age>old", "needs a number"),
        ("seen<01/02/2020", "needs a date such as 2020-03-15"),
        ("town>A", "needs a column of numbers or dates"),
        ("age>200", "No row is left after keeping those where “age” is over 200"),
        ("ward=A", "no column “ward”"),
    ],
)
def test_a_bad_filter_says_what_is_wrong(text, message):
    with pytest.raises(InputError, match=message):
        load(CLEAN, where=[parse_filter(text)])


def test_a_filter_that_does_nothing_is_pointed_out():
    assert check(load(CLEAN, where=[parse_filter("town!=Zurik")]), "idle-filter").columns == ("town",)


def test_a_filter_on_stays_drops_their_measurements():
    stays = pd.DataFrame({"stay_id": ["1", "2", "3"], "age": [70, 12, 50], "end_hour": 60, "died": [1, 0, 0]})
    measured = pd.DataFrame({"stay_id": [1, 1, 2, 2, 3], "hour": [1, 2, 1, 2, 1], "pulse": range(80, 85)})
    source = Source(Table.of(measured), Table.of(stays))
    rows = select_rows(source, plan_of(source, where=[parse_filter("age>=18")]))
    assert rows.table.frame["pulse"].tolist() == [80, 81, 84]
    assert (rows.flow[-1].count, rows.flow[-1].unit) == (1, "stays")


def joined(*others):
    return Source(Table.of(CLEAN), joined=tuple(Table.of(pd.DataFrame(other), "lookup") for other in others))


def test_tables_are_joined_by_name_or_by_their_values_and_unmatched_keys_listed():
    towns = {"Town": ["ZÜRICH", "Évry ", "Paris", "Évry"], "density": [4700, 6300, 20_000, 6300]}
    days = pd.date_range("2020-03-01", periods=90)
    weather = {"Day of reading": days.strftime("%d/%m/%Y"), "temperature": np.arange(90) / 4}
    cohort = load(joined(towns, weather))
    np.testing.assert_array_equal(cohort.frame["density"], CLEAN["town"].map({"Zürich": 4700, "Évry": 6300}))
    np.testing.assert_array_equal(cohort.frame["temperature"], (CLEAN["seen"] - days[0]).dt.days / 4)
    assert [(found.status, found.evidence) for found in cohort.checks if found.code == "unmatched-keys"] == [
        ("warning", "lookup has no row for 1 value of “town”, on 13 rows: “St Mary, East”."),
        ("passed", "Every value of “seen” was found in lookup."),
    ]


def test_a_joined_column_never_replaces_one_of_the_cohort_s():
    source = joined({"place": ["Zürich", "Évry"], "income": [1, 2]})
    cohort = load(source, joins=[Join(key="town", other="place")])
    assert cohort.frame["income"].tolist() == CLEAN["income"].tolist()
    assert cohort.frame["income (2)"].count() == 27


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (
            {"town": ["Évry", "Évry"], "density": [1, 2]},
            "same key on rows that differ: “Évry” on lines 1 and 2",
        ),
        ({"patient_id": [1, 2], "bmi": [20, 30]}, "the first has “0001”"),
        ({"place": ["Oslo"], "density": [1]}, "not clear which column"),
    ],
)
def test_a_join_that_could_mislead_is_refused(other, message):
    with pytest.raises(InputError, match=message):
        load(joined(other))
