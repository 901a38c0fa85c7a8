"""Which patient-days exist, and what each one's label is."""

import numpy as np
import pandas as pd
import pytest

from covdash.analysis.opening import load_cohort
from covdash.clusters.subjects import subjects_of
from covdash.cohort.describe_people import people_of
from covdash.errors import InputError
from tests.cohort.files import rows_of, workbook
from tests.trajectory.ward import cohort, labels, table

ROWS = """
    id,time,pulse
    a,1,80
    a,30,90
    b,2,70
    b,60,75
    c,3,99
    d,5,60
    d,50,65
    e,0,88
    e,80,85
"""
STAYS = """
    id,end,outcome
    a,72,died
    b,73,alive
    c,24,died
    d,80,transferred
    e,,
    f,50,hospice
"""


def flow(found):
    return {step.step: step.count for step in found.flow}


def test_landmarks_labels_and_unknown_outcomes():
    found = cohort(ROWS, STAYS)
    # `a` dies at exactly 72 hours: within the horizon of day 2, and too soon for a landmark on day 3.
    assert labels(found) == {"a": [0, 1], "b": [0, 0, 0], "d": [0, 0], "e": [0, 0], "f": [0, 0]}
    assert found.outcome.label == "death in the next 24 hours"
    assert flow(found)["Deaths before the first landmark"] == 1
    assert flow(found)["Left out: the outcome is not known"] == 2
    assert found.frame["pulse__count"][found.ids == "f"].tolist() == [0, 0]


def test_the_user_says_which_end_states_are_death():
    assert labels(cohort(ROWS, STAYS, deaths=("died", "hospice")))["f"] == [0, 1]


def test_a_longer_horizon():
    found = labels(cohort(ROWS, STAYS, horizon_hours=48))
    assert (found["a"], found["b"], found["d"]) == ([1, 1], [0, 0, 0], [0])


def test_a_gap_leaves_out_stays_that_end_within_it():
    found = cohort(ROWS, STAYS, gap_hours=24)
    assert (labels(found)["a"], labels(found)["b"]) == ([1], [0, 0])
    assert found.outcome.label == "death 24 to 48 hours from now"


def test_death_in_this_stay():
    found = cohort(ROWS, STAYS, target="stay")
    assert labels(found) == {"a": [1, 1], "b": [0, 0, 0], "f": [0, 0]}
    assert found.outcome.label == "death in this stay"
    measured = cohort(ROWS, STAYS, target="stay", measured_days_only=True)
    assert list(zip(measured.ids, measured.days["day"], strict=True)) == [
        ("a", 1),
        ("a", 2),
        ("b", 1),
        ("b", 3),
    ]


def test_no_end_time_gives_no_next_day_labels():
    stays = "id,outcome\na,died\nb,alive"
    with pytest.raises(InputError, match="no end time"):
        cohort(ROWS, stays)
    assert labels(cohort(ROWS, stays, target="stay")) == {"a": [1], "b": [0, 0]}


@pytest.mark.parametrize(
    ("start", "days", "end", "unit"),
    [
        ("2021-03-01", ["2021-03-01", "2021-03-02", "2021-03-03"], "2021-03-03", "hours"),
        ("2021-03-01 15:00", ["2021-03-01", "2021-03-02", "2021-03-03"], "2021-03-03", "hours"),
        (
            "2021-03-01 15:00",
            ["2021-03-01 16:00", "2021-03-02 23:00", "2021-03-03 02:00"],
            "2021-03-03",
            "hours",
        ),
        ("2021-03-01", ["2021-03-01", "2021-03-02", "2021-03-03"], "2021-03-03 04:00", "hours"),
        (None, [1, 2, 3], 3, "days"),
        (None, [0, 1, 2], 2, "days"),
        (11, [11, 12, 13], 13, "days"),
    ],
)
def test_with_whole_days_the_day_of_death_is_never_an_input(start, days, end, unit):
    rows = pd.DataFrame({"id": "a", "time": days, "end": end, "pulse": [80, 90, 0], "outcome": "died"})
    found = cohort(rows if start is None else rows.assign(start=start), unit=unit)
    assert found.frame["pulse__last"].tolist() == [80, 90]
    assert found.y.tolist() == [0, 1]


def test_times_in_minutes():
    rows = "id,time,end,pulse,outcome\na,1440,4000,80,died\na,1441,4000,90,died"
    assert cohort(rows, unit="minutes").frame["pulse__last"].tolist() == [80, 90]


def test_a_death_may_be_marked_on_the_last_day_only():
    rows = "id,time,end,pulse,outcome\na,3,3,70,died\na,1,3,80,alive\na,2,3,90,alive"
    assert labels(cohort(rows, unit="days")) == {"a": [0, 1]}
    with pytest.raises(InputError, match="died, on line 1, and later"):
        cohort(rows.replace("a,3,3", "a,0,3"), unit="days")


READMITTED = """
    id,start,end,time,pulse,outcome
    a,2021-01-01 08:00,2021-01-02 20:00,2021-01-01 09:00,70,alive
    a,2021-01-01 08:00,2021-01-02 20:00,2021-01-02 09:00,75,alive
    a,2021-01-04 08:00,2021-01-05 20:00,2021-01-04 09:00,120,died
    b,2021-01-04 08:00,2021-01-05 20:00,2021-01-04 09:00,60,alive
"""


@pytest.mark.parametrize("two_tables", [False, True])
def test_a_readmission_is_a_new_stay_of_the_same_person(two_tables):
    sheet = pd.DataFrame([line.strip().split(",") for line in READMITTED.strip().splitlines()])
    sheet = sheet[1:].set_axis(sheet.iloc[0].tolist(), axis=1)
    stays = sheet[["id", "start", "end", "outcome"]].drop_duplicates()
    found = cohort(sheet[["id", "time", "pulse"]], stays) if two_tables else cohort(sheet)
    assert labels(found) == {"a": [0], "a (stay 2)": [1], "b": [0]}
    assert found.person.tolist() == [0, 0, 1]
    assert found.frame["pulse__min"].tolist() == [70, 120, 60]


def test_a_person_column_links_stays_and_blanks_link_none():
    stays = "id,person,end,outcome\na,1,30,alive\nb,1,30,died\nd,,30,alive\ne,,30,alive"
    assert cohort(ROWS, stays).person.tolist() == [0, 0, 1, 2]


def test_a_test_done_once_is_not_known_before_it_was_done():
    rows = """
        id,time,end,age,pulse,biopsy,outcome
        a,1,80,70,80,,died
        a,60,80,70,85,9,died
        b,1,30,50,80,2,alive
    """
    found = cohort(rows)
    assert found.frame["age"].tolist() == [70, 70, 70, 50]
    np.testing.assert_array_equal(found.frame["biopsy__last"], [np.nan, np.nan, 9, 2])


def test_a_changing_score_is_judged_at_its_latest_value():
    rows = "id,time,end,pulse,score,outcome\na,5,80,80,0.1,died\na,48,80,85,0.2,died\na,73,80,90,0.9,died"
    assert cohort(rows).context["score"].tolist() == [0.1, 0.2, 0.2]


def test_a_mistyped_year_is_refused_with_its_line():
    rows = READMITTED.replace("b,2021-01-04 08:00,2021", "b,2021-01-04 08:00,2031")
    with pytest.raises(InputError, match=r"“b” would last 3,65\d days.* mistyped year .* on line 4"):
        cohort(rows)


def test_too_many_patient_days_are_refused_before_they_are_made():
    stays = pd.DataFrame({"id": ["a", *map(str, range(8000))], "end": 700 * 24, "outcome": "died"})
    with pytest.raises(InputError, match="limit of 5,000,000 patient-days"):
        cohort(ROWS, stays)


def test_doubtful_stays_are_pointed_out():
    stays = "id,end,outcome\na,72,died\nb,8800,alive\nc,-5,alive\nd,,died"
    codes = {check.code for check in cohort(ROWS, stays, untimed_deaths="censor").checks}
    assert {"long-silence", "end-before-start", "death-without-time", "lines-outside-stays"} <= codes


@pytest.mark.parametrize(
    ("rows", "stays", "message"),
    [
        (ROWS, STAYS + "a,90,alive", "lists “a” more than once, on lines 1 and 7"),
        (ROWS, "id,end,outcome\nx,50,died", "No measurement falls within a stay"),
        (ROWS, "id,end,outcome\na,20,died\nb,61,alive\nd,9,alive", "No patient-day is followed by death"),
        (ROWS, "id,end,outcome\na,2021-01-01,died", "needs the date of admission"),
        ("id,time,end,pulse,outcome\na,1,50,80,died\na,2,60,85,died", None, "changes for “a” on line 2"),
        ("id,time,end,pulse,outcome\na,1,5,80,died\na,2,5,85,died", None, "read as hours"),
        ("id,time,end,pulse,outcome\na,early,5,80,died\na,late,5,85,died", None, "must hold dates"),
    ],
)
def test_bad_input_names_the_cause(rows, stays, message):
    with pytest.raises(InputError, match=message):
        cohort(rows, stays)


def warned(found):
    return {check.code for check in found.checks if check.status == "warning"}


MIXED = pd.DataFrame(
    {
        "id": "a",
        "start": "2021-03-01 00:00",
        "time": ["2021-03-01 09:00", "2021-03-02", "2021-03-03"],
        "end": "2021-03-03 20:00",
        "pulse": [80, 90, 0],
        "outcome": "died",
    }
)


@pytest.mark.parametrize("typed", [False, True])
def test_one_clock_time_among_dates_does_not_let_the_day_of_death_in(typed):
    found = cohort(MIXED.assign(time=pd.to_datetime(MIXED["time"], format="ISO8601")) if typed else MIXED)
    assert (found.frame["pulse__last"].tolist(), found.y.tolist()) == ([80, 90], [0, 1])
    assert "dates-among-times" in warned(found)


def test_a_midnight_that_is_written_out_is_midnight_and_many_are_pointed_out():
    found = cohort(MIXED.assign(time=["2021-03-01 09:00", "2021-03-02 00:00", "2021-03-03 00:00"]))
    assert found.frame["pulse__last"].tolist() == [90, 0]
    assert "midnight-times" in warned(found)


def test_a_date_of_death_among_times_of_discharge_is_not_its_first_minute():
    rows = """
        id,time,pulse
        a,2021-03-01 16:00,80
        a,2021-03-02 16:00,90
        a,2021-03-03 02:00,0
        b,2021-03-01 16:00,70
    """
    stays = """
        id,start,end,outcome
        a,2021-03-01 15:00,2021-03-03,died
        b,2021-03-01 15:00,2021-03-03 11:00,alive
    """
    found = cohort(rows, stays)
    assert labels(found) == {"a": [0, 1], "b": [0, 0]}
    assert found.frame["pulse__last"].tolist() == [80, 90, 70, 70]


def test_a_survivor_with_no_end_is_pointed_out():
    assert "survivor-without-end" not in warned(cohort(ROWS, STAYS))
    assert "survivor-without-end" in warned(cohort(ROWS, STAYS.replace("b,73", "b,")))


def test_a_summary_of_the_whole_stay_is_left_out():
    stays = table("id,end,outcome,age,max_hr\na,72,died,70,90\nb,73,alive,60,75").frame
    found = load_cohort(table(ROWS).frame, stays=stays, id="id", time="time", end="end")
    assert "age" in found.frame and "max_hr" not in found.frame


def test_stays_whose_identifiers_differ_in_case_are_one_person():
    found = cohort(ROWS.replace("b,", "A,"), STAYS.replace("b,", "A,"))
    assert found.patients == cohort(ROWS, STAYS).patients - 1
    assert "ids-differ-in-case" in warned(found)


@pytest.mark.parametrize(
    ("times", "last"),
    [
        (["2021-03-01 09:00", "2021-03-02", "2021-03-02 09:00"], [90, 0]),
        (["2021-03-01 09:00", "2021-03-02", "2021-03-03"], [80, 90]),
    ],
)
def test_a_workbooks_midnights_are_dates_only_where_they_are_most_of_the_column(tmp_path, times, last):
    rows = MIXED.assign(time=pd.to_datetime(times, format="ISO8601"))
    rows = pd.concat([rows, rows.assign(id="b", outcome="alive")])
    (tmp_path / "rows.xlsx").write_bytes(workbook({"Rows": rows_of(rows)}))
    found = load_cohort(tmp_path / "rows.xlsx", **{role: role for role in ("id", "time", "start", "end")})
    assert found.frame["pulse__last"].tolist() == 2 * last


def test_open_and_transferred_stays_are_not_survivors_in_table_one_or_the_clusters():
    found = cohort(ROWS, STAYS)
    assert people_of(found).group.tolist() == [1, 0, 0]
    assert subjects_of(found).cohort.ids.tolist() == ["a", "b", "f"]
