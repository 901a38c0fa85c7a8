from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

from covdash.cohort.build import build_cohort
from covdash.cohort.cut_off import propose_cut_off
from covdash.cohort.overview import cohort_sentence, flow_table, level_table
from covdash.cohort.propose import Choices, propose
from covdash.cohort.rows import select_rows
from covdash.errors import AmbiguousInput, InputError
from tests.cohort.files import check, load, source_of


def with_outcome(values, name="outcome"):
    return {name: values, "age": np.arange(len(values)) * 3 + 40}


@pytest.mark.parametrize(
    ("name", "died", "survived"),
    [
        ("outcome", "Died", "Survived"),
        ("Outcome", "FATAL", "RESOLVED"),
        ("Died", "Yes", "no"),
        ("Survived", "no", "Yes"),
        ("alive_30d", 0, 1),
        ("hospital_expire_flag", 1, 0),
        ("death30", True, False),
        ("status", "Expired", "Alive"),
        ("group", "Non-survivor", "Survivor"),
        ("q7", "2 - Died", "1 - Discharged"),
    ],
)
def test_the_risk_is_that_of_death_however_it_is_written(name, died, survived):
    """Fault 2, with death both the rarer and the commoner value."""
    for dead in ([True, False, False], [True, True, False]):
        cohort = load(with_outcome([died if is_dead else survived for is_dead in dead], name))
        assert cohort.event.tolist() == dead
        assert (cohort.outcome.column, cohort.outcome.label) == (name, "death")


@pytest.mark.parametrize(("name", "label"), [("outcome", "“Outcome”"), ("died", "death")])
def test_for_one_and_two_the_user_must_say(name, label):
    source = source_of(with_outcome([1, 2, 2], name))
    with pytest.raises(AmbiguousInput, match=r"“1” and “2”\. Which of them means death") as asked:
        propose(source)
    for answer, events in (("1", [True, False, False]), ("2", [False, True, True])):
        cohort = build_cohort(source, propose(source, Choices().answering(asked.value, answer)))
        assert (cohort.event.tolist(), cohort.outcome.label.split()[0]) == (events, label)


@pytest.mark.parametrize(
    "name", ["status", "event", "fustat", "cens", "death_free", "vital_status", "Survival"]
)
def test_zero_and_one_under_a_name_with_no_direction_are_a_question(name):
    with pytest.raises(AmbiguousInput) as asked:
        load(with_outcome([0, 0, 1], name), outcome=name)
    assert (asked.value.setting, list(asked.value.choices)) == ("positive", ["0", "1"])


@pytest.mark.parametrize(
    ("name", "one_count", "is_asked"),
    [
        ("outcome", 110, True),
        ("outcome", 90, False),
        ("died", 160, True),
        ("died", 110, False),
        ("alive", 40, True),
    ],
)
def test_a_majority_of_deaths_is_a_question(name, one_count, is_asked):
    given = {name: [1] * one_count + [0] * (200 - one_count), "age": np.arange(200) % 7}
    with pytest.raises(AmbiguousInput, match="the other way round") if is_asked else nullcontext():
        load(given)
    assert load(given, positive=["1"]).events == one_count


@pytest.mark.parametrize("name", ["Outcome", "target", "label"])
def test_a_generic_outcome_is_death_only_if_the_user_says_so(name):
    given = with_outcome([0, 0, 1], name)
    assert "death" not in load(given).outcome.label
    assert load(given, outcome_label="death").outcome.levels == ("Survived", "Died")
    assert load(given, outcome_label="relapse").outcome.levels == ("No relapse", "Relapse")


@pytest.mark.parametrize("no_date", [None, "NA", "9999-99-99", "0000-00-00", "9999-12-31", "1900-01-01", "0"])
@pytest.mark.parametrize("name", ["DATE_DIED", "Date of death", "dod", "FECHA_DEF"])
def test_a_date_of_death_is_an_outcome(name, no_date):
    cohort = load(with_outcome(["03/05/2020", no_date, no_date, "21/06/2020", no_date], name))
    assert (cohort.y.tolist(), cohort.outcome.label) == ([1, 0, 0, 1, 0], "death")


def test_shifted_dates_are_deaths_and_an_undated_one_is_a_question():
    assert load(with_outcome(["2150-03-14", None, None], "dod")).y.tolist() == [1, 0, 0]
    with pytest.raises(AmbiguousInput, match="date not known"):
        load(with_outcome(["2020-03-14", None, "not recorded", None], "dod"))


def test_a_date_that_most_patients_have_may_be_their_discharge():
    with pytest.raises(AmbiguousInput, match="the other way round"):
        load({"DOD": ["2020-03-14"] * 80 + [None] * 20, "age": np.arange(100) % 7})


def test_a_code_for_unknown_in_the_outcome_is_not_survival():
    assert load(with_outcome([0, 1, 9, 0, 99], "died")).y.tolist() == [0, 1, 0]


def test_a_typed_date_of_death_is_an_outcome_unless_the_file_has_another():
    dates = pd.to_datetime(["2020-05-03", None, None])
    assert load(with_outcome(dates, "death_date")).y.tolist() == [1, 0, 0]
    cohort = load(with_outcome(dates, "death_date") | {"died": [1, 0, 0]})
    assert (cohort.outcome.column, list(cohort.frame)) == ("died", ["age"])


def test_another_event_is_not_called_death():
    assert load(with_outcome([0, 1], "icu"), outcome="icu").outcome.label == "“ICU”"
    survival = load(with_outcome(["Died", "Survived"]), positive=["Survived"])
    assert survival.outcome.label == "“Outcome” being Survived"
    assert check(survival, "outcome-coding").status == "warning"


def test_the_outcome_column_is_asked_for_when_none_or_two_would_do():
    with pytest.raises(AmbiguousInput, match="None seems to say who died"):
        load({"smoking status": ["Yes", "No"], "living alone": [0, 1], "age": [50, 60]})
    with pytest.raises(AmbiguousInput, match="“death_30d” or “death_90d”"):
        load({"death_30d": [0, 1, 0], "death_90d": [1, 1, 0]})
    with pytest.raises(InputError, match=r"no column “outcom” in table\. Did you mean “outcome”"):
        load(with_outcome([0, 1]), outcome="outcom")


def test_an_unknown_outcome_is_not_survival():
    given = with_outcome(["FATAL", "RESOLVED", "ACTIVE", None, "Transferred", "RESOLVED", "unknown"])
    for choices in ({}, {"positive": ["fatal"]}):
        cohort = load(given, **choices)
        assert (cohort.ids.tolist(), cohort.events) == (["1", "2", "6"], 1)
        assert flow_table(cohort)["Count"].tolist() == [7, 1, 1, 2, 3]
    assert load(given, positive=["FATAL"], unknown=["ACTIVE"]).rows == 4


def test_a_value_of_unclear_meaning_is_asked_about_and_then_pointed_out():
    given = with_outcome(["Died", "Home", "Hospice"])
    with pytest.raises(AmbiguousInput, match="Which of them means death"):
        load(given)
    assert (
        "“Hospice” count as a better outcome"
        in check(load(given, positive=["Died"]), "outcome-coding").evidence
    )
    assert load(given, positive=["Died", "Hospice"]).events == 2


@pytest.mark.parametrize(
    ("values", "choices", "message"),
    [
        ([0, 0, 0], {}, "only the value “0”"),
        (list(range(60)), {}, "60 different values"),
        (["a", "b"], {"positive": ["c"]}, "has the value “c”. Choose among “a” and “b”"),
        (["a", "b"], {"positive": ["a", "b"]}, "Leave at least one for survival"),
        (["a", "b", "c"], {"positive": ["a"], "unknown": ["A"]}, "cannot be both an outcome and not known"),
        (["a", "b"], {"levels": ["a", "a"]}, "2 to 10 different levels"),
    ],
)
def test_an_unusable_outcome_is_refused(values, choices, message):
    with pytest.raises(InputError, match=message):
        load(with_outcome(values), outcome="outcome", **choices)


def test_grades_of_severity_are_put_in_order():
    cohort = load(with_outcome(["Severe", "Mild", "Critical", "Moderate", "mild", "Mild"], "Severity"))
    assert cohort.outcome.levels == ("Mild", "Moderate", "Severe", "Critical")
    assert cohort.y.tolist() == [2, 0, 3, 1, 0, 0]
    assert level_table(cohort)["Rows"].tolist() == [3, 1, 1, 1]
    assert cohort_sentence(cohort) == "6 patients, of whom 1 (16.7%) had critical illness."


def test_other_levels_are_asked_for_and_the_rest_left_out():
    given = with_outcome(["B", "Control", "A", "C"])
    with pytest.raises(AmbiguousInput) as asked:
        load(given)
    assert asked.value.setting == "levels"
    assert load(given, levels=["C", "A", "B"]).y.tolist() == [2, 1, 0]


def registry(unknown):
    days = np.repeat(np.arange(100), 10)
    values = np.where(unknown(days), "Active", np.where(np.arange(1000) % 7 == 0, "Died", "Recovered"))
    source = source_of({"onset": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"), "outcome": values})
    plan = propose(source, Choices(keep_recent=True))
    return source, propose_cut_off(select_rows(source, plan), plan)


def test_a_cut_off_is_applied_where_unknown_outcomes_gather_in_recent_dates():
    source, cut = registry(lambda days: (days >= 80) & (np.arange(1000) % 2 == 0))
    assert (cut.day, cut.rows_after, cut.unknown_after, cut.unknown_before) == ("20 March 2020", 200, 0.5, 0)
    after = load(source)
    assert "after 2020-03-20 were left out" in check(after, "recent-unknown-outcomes").evidence
    assert (after.rows, check(after, "unknown-outcomes").status) == (800, "passed")


@pytest.mark.parametrize("seed", range(3))
def test_none_is_proposed_where_they_are_spread_evenly(seed):
    assert registry(lambda days: np.random.default_rng(seed).random(1000) < 0.2)[1] is None
