import numpy as np
import pandas as pd
import pytest

from covdash.cohort.overview import column_table
from covdash.cohort.source import Source, Table
from covdash.errors import AmbiguousInput, InputError
from covdash.modelling.fitting import fit
from covdash.modelling.recipe import Recipe
from tests.cohort.files import check, clean, csv, load, plan_of, source_of

ROWS = 400
RNG = np.random.default_rng(0)
AGE = RNG.integers(20, 95, ROWS)
DIED = RNG.random(ROWS) < 1 / (1 + np.exp((75 - AGE) / 3))
DAY = pd.Timestamp("2020-03-01") + pd.to_timedelta(RNG.integers(0, 60, ROWS), "D")
BASE = pd.DataFrame({"patient_id": np.arange(ROWS) + 1000, "age": AGE, "died": DIED.astype(int)})
COIN = RNG.integers(0, 2, ROWS)

LEFT_OUT = {
    "followup_days": (np.arange(ROWS) % 28, "follow-up time"),
    "sent on": (
        np.where(~DIED & (np.arange(ROWS) % 3 > 0), np.where(COIN, "Flat", "Rehab"), None),
        "only for patients without",
    ),
    "autopsy": (
        np.where(DIED & (COIN == 1), np.resize(["y", "n"], ROWS), None),
        "only for patients with the",
    ),
    "record number": (RNG.permutation(ROWS) * 7, "identifier"),
    "n": (np.arange(ROWS), "identifier"),
    "Surname": (np.resize(["Ng", "Roy"], ROWS), "identifies the patient"),
    "date_of_death": (DAY.where(DIED), "end date"),
    "Discharge date": (DAY, "end date"),
    "cause of death": (np.where(DIED, "Sepsis", None), "only for those who died"),
    "recov": (~DIED & (COIN == 1), "restates the outcome"),
    "went to": (np.where(DIED, "Mortuary", np.where(COIN, "Flat", "Rehab")), "Its values restate"),
    "q12": (np.where(DIED, AGE / 7, np.nan), "Whether it is filled in"),
    "bill": (DIED * 100 + RNG.random(ROWS), "separates the outcomes perfectly"),
    "notes": ([f"Seen by team {n}" for n in range(ROWS)], "free text"),
    "country": ("Canada", "same value"),
    "lactate": (np.nan, "empty"),
    "vendor_risk": (RNG.random(ROWS), "existing risk"),
    "hospital": (np.arange(ROWS) % 40, "40 places"),
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_what_would_flatter_a_model_is_left_out_with_its_reason(name):
    cells, reason = LEFT_OUT[name]
    cohort = load(BASE.assign(**{name: cells}), outcome="died")
    assert list(cohort.frame) == ["age"]
    assert reason in {left.column: left.reason for left in cohort.left_out}[name]
    assert name in cohort.context


def test_strong_honest_predictors_and_look_alikes_stay_in():
    honest = {
        "ID consult": COIN,
        "Living alone": COIN,
        "Family history of sudden death": COIN,
        "Admission": np.resize(["Emergency", "Elective", "Transfer"], ROWS),
        "Episode date": DAY,
        "dementia": np.where(COIN, "Yes", None),
    }
    cohort = load(BASE.assign(**honest))
    assert np.mean(AGE[DIED][:, None] > AGE[~DIED]) > 0.95
    assert list(cohort.frame) == ["age", *honest]
    assert (cohort.patients, check(cohort, "known-later").status) == (ROWS, "passed")


def test_columns_known_later_are_excluded_unless_included():
    given = BASE.assign(ever_in_icu=COIN, LOS=AGE % 9, prior_icu=COIN)
    assert list(load(given).frame) == ["age", "prior_icu"]
    cohort = load(given, include=["ever_in_icu", "LOS"])
    assert check(cohort, "known-later").columns == ("ever_in_icu", "LOS")
    assert list(cohort.frame) == ["age", "ever_in_icu", "LOS", "prior_icu"]


def test_the_user_has_the_last_word_and_is_warned():
    given = BASE.assign(recov=~DIED, sex=COIN)
    cohort = load(given, outcome="died", include=["RECOV"], exclude=["age"])
    assert list(cohort.frame) == ["recov", "sex"]
    assert check(cohort, "doubtful-predictors").columns == ("recov",)
    with pytest.raises(InputError, match="both the outcome column and a predictor"):
        load(given, outcome="died", include=["died"])
    with pytest.raises(InputError, match="“sex” should hold dates"):
        load(given, kinds={"sex": "date"})


def test_a_patient_s_rows_are_one_person_whatever_else_numbers_them():
    repeated = BASE.loc[BASE.index[:100].repeat(10)].assign(crp=np.repeat(RNG.random(100), 10))
    assert load(repeated.assign(row_id=np.arange(1000), visit_no=np.tile(np.arange(10), 100))).patients == 100
    assert load(repeated.assign(row_id=np.arange(1000)), id="row_id").patients == 100
    assert load(repeated.drop(columns="patient_id")).patients == 100
    assert load(BASE.drop(columns="patient_id")).patients == ROWS


def test_readmissions_are_linked_even_where_the_person_is_sometimes_blank():
    given = {"stay_id": list("aabcd"), "patient_id": ["p", None, "p", "q", None], "died": [0, 0, 1, 0, 1]}
    assert load(given | {"age": range(5)}).person.tolist() == [0, 0, 0, 1, 2]


def test_gaps_and_an_empty_column_work_and_are_reported():
    """Fault 12."""
    data = b"sex,lactate,age,died\nM,,50,0\nF,,61,1\n,,72,0\nM,,83,1\n"
    cohort = load(data)
    assert cohort.frame["sex"].tolist() == ["M", "F", np.nan, "M"]
    assert "“sex” (1 of 4)" in check(cohort, "missing-values").evidence
    table = column_table(plan_of(data), cohort).set_index("Column")
    assert (table.at["sex", "Missing"], table.at["lactate", "Notes"]) == (0.25, "It is empty.")


def test_names_and_levels_are_kept_as_written():
    """Faults 8 and 24."""
    names = ["CRP [mg/L]", "> 65", "*CRP*", "![x](y)", "<b>", "=1+1"]
    given = BASE.assign(**dict.fromkeys(names, AGE), band=np.resize(["50-59", "<50", "≥60"], ROWS))
    variables = {
        one.name: one for one in fit(load(csv(given), include=names), Recipe(family="xgboost")).variables
    }
    assert [variables[name].label for name in names] == names
    assert (variables["CRP [mg/L]"].unit, variables["band"].levels) == ("mg/L", ("<50", "50-59", "≥60"))


def test_one_corrected_outcome_in_55_000_rows_is_another_cohort():
    """Fault 20."""
    frame = pd.DataFrame({"age": np.arange(55_000) % 70, "died": np.arange(55_000) % 11 // 10})
    first = source_of(csv(frame))
    frame.loc[31_337, "died"] ^= 1
    second = source_of(csv(frame))
    assert first.digest != second.digest
    assert load(first).fingerprint != load(second).fingerprint
    assert load(second).fingerprint == load(csv(frame)).fingerprint


def test_rare_values_of_a_column_with_many_share_a_level():
    cells = [f"rare {n}" if n < 40 else f"common {n % 3}" for n in range(ROWS)]
    levels = load(BASE.assign(illness=cells)).variables[1].levels
    assert levels == ("common 0", "common 1", "common 2", "Other (rare)")


def test_too_many_levels_are_refused_even_by_choice():
    given = {
        "code": [f"c{n // 5}" for n in range(6000)],
        "died": np.arange(6000) % 2,
        "age": np.arange(6000) % 7,
    }
    assert list(load(given).frame) == ["age"]
    with pytest.raises(InputError, match="1,200 levels"):
        load(given, include=["code"])


def coded(values, code, every=20):
    return np.where(np.arange(ROWS) % every == 0, code, values)


def test_likely_codes_for_missing_are_applied_unless_the_values_are_kept():
    given = BASE.assign(
        SpO2=coded(RNG.integers(70, 101, ROWS), 0),
        x=coded(RNG.normal(140, 4, ROWS).round(), 0),
        crp=coded(RNG.lognormal(3, 1, ROWS), -1),
        weight=coded(RNG.normal(80, 15, ROWS).round(), 999),
        children=coded(RNG.integers(0, 6, ROWS), 99),
        smoker=coded(COIN, 9),
        oldest=coded(AGE[::-1], 99),
        pack_years=coded(RNG.integers(1, 60, ROWS), 0, every=2),
        base_excess=RNG.integers(-12, 12, ROWS),
        trend=RNG.integers(-1, 2, ROWS),
    )
    source = source_of(given)
    codes = {"SpO2": 0, "x": 0, "crp": -1, "weight": 999, "children": 99, "smoker": 9}
    with pytest.raises(AmbiguousInput) as asked:
        load(source)
    assert [question.column for question in asked.value.questions] == ["x"]
    kept, accepted = load(source, keep_values=list(codes)), load(source, accept_missing_codes=True)
    assert not kept.frame.isna().any(axis=None)
    assert check(kept, "likely-missing-codes").columns == ("SpO2", "crp", "weight", "children", "smoker")
    assert accepted.frame.isna().sum().loc[lambda n: n > 0].to_dict() == dict.fromkeys(codes, 20)
    assert {one.name: one.missing_codes[0] for one in accepted.variables if one.missing_codes} == codes


def roles(plan):
    return {
        column.role: column.name for column in plan.columns if column.role not in ("predictor", "left_out")
    }


STAYS = pd.DataFrame({"stay_id": [1, 2], "patient_id": ["p", "p"], "end_day": [3, 2], "died": [0, 1]})
MEASURED = pd.DataFrame(
    {"stay_id": [1, 1, 2, 2], "day": [1, 2, 1, 2], "test": ["Na", "K"] * 2, "value": [1, 2, 3, 4]}
)


def test_measurements_over_time_are_recognised():
    expected = {"id": "stay_id", "time": "day", "variable": "test", "value": "value", "person": "patient_id"}
    expected |= {"end": "end_day", "outcome": "died"}
    for source in (Source(Table.of(MEASURED), Table.of(STAYS)), source_of(MEASURED.merge(STAYS))):
        plan = plan_of(source)
        assert (roles(plan), plan.time.unit) == (expected, "days")
    assert plan_of(MEASURED.merge(STAYS), over_time=False).time is None


def test_one_row_per_patient_with_dates_is_not_taken_for_measurements():
    plan = plan_of(clean().assign(admitted=DAY[:40], discharged=DAY[:40]))
    assert (roles(plan), plan.time) == ({"id": "patient_id", "outcome": "outcome"}, None)


def test_times_with_a_zone_are_not_compared_with_times_without_one():
    measured = Table.of(
        pd.DataFrame({"id": [1, 1], "time": ["2020-03-01 10:00+01:00", "2020-03-02 10:00+01:00"]})
    )
    stays = Table.of(pd.DataFrame({"id": [1, 2], "end": "2020-03-05 09:00", "died": [0, 1]}))
    with pytest.raises(AmbiguousInput) as asked:
        plan_of(Source(measured, stays))
    assert list(asked.value.choices) == ["UTC", "UTC+01:00"]
    assert plan_of(Source(measured, stays), time_zone="UTC+01:00").column("time").time_zone == "UTC+01:00"


def test_copies_under_row_numbers_or_other_capitals_are_one_patient():
    """Fault 1, in a file whose identifier hides it."""
    repeated = BASE.loc[BASE.index[:100].repeat(10)].assign(crp=np.repeat(np.linspace(0, 9, 100), 10))
    numbered = load(repeated.assign(patient_id=np.arange(1000)))
    assert (numbered.patients, check(numbered, "repeated-patients").status) == (100, "warning")
    spelt = load(repeated.assign(patient_id=np.resize(["p", "P"], 1000) + repeated["patient_id"].astype(str)))
    assert spelt.patients == 100 and "100 identifiers" in check(spelt, "ids-differ-in-case").evidence


def test_patients_who_agree_because_little_was_measured_stay_apart():
    labs = {
        name: np.where(np.arange(ROWS) < 100, np.arange(ROWS) ** 0.5, np.nan)
        for name in ("crp", "ldh", "alt")
    }
    assert load(BASE.assign(**labs)).patients == ROWS


@pytest.mark.parametrize("last_line_only", [False, True])
def test_over_time_columns_are_screened_by_how_the_stay_ended(last_line_only):
    days = BASE.loc[BASE.index.repeat(3)].assign(day=np.tile([1, 2, 3], ROWS), end_day=3)
    dead, last = days["died"] == 1, days["day"] == 3
    days = days.assign(
        pulse=np.where(dead & last, 0, 60 + np.arange(len(days)) % 40), wing=np.where(dead, "M", "W")
    )
    days = days.assign(died=days["died"].where(last)) if last_line_only else days
    plan = plan_of(days, time="day", real_values={"pulse": [0]})
    assert [plan.column(name).role for name in ("pulse", "wing")] == ["predictor", "left_out"]
