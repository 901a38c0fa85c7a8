"""Missing codes, impossible values, units, coded categories and record numbers, on fresh inputs."""

import numpy as np
import pandas as pd
import pytest

from covdash.cohort.conform import conform
from covdash.cohort.inference.missing_codes import MissingCodes, find_missing_codes
from covdash.cohort.questions import OpenQuestions
from covdash.cohort.source import Table
from tests.cohort.files import check, csv, load

ROW_COUNT = 800
RNG = np.random.default_rng(2)
DIED = (RNG.random(ROW_COUNT) < 0.2).astype(int)
BASE = pd.DataFrame({"age": RNG.integers(20, 95, ROW_COUNT), "died": DIED})


def plant(values, *codes):
    """Returns `values` with each of `codes` on 15 rows."""
    planted = np.array(values, dtype=float)
    planted[: 15 * len(codes)] = np.repeat(codes, 15)
    return planted


def draw_integers(low, high):
    return RNG.integers(low, high + 1, ROW_COUNT)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (draw_integers(1, 2), (97, 98)),
        (draw_integers(1, 2), (97, 98, 99)),
        (draw_integers(1, 2), (7, 9)),
        (draw_integers(0, 30), (88, 99)),
        (draw_integers(18, 99), (997, 998, 999)),
        (draw_integers(0, 1), (-99, -98, -97, -96, -95)),
        (RNG.lognormal(3, 1, ROW_COUNT).round(1), (-9, -8, -7, -1)),
        (RNG.normal(0, 4, ROW_COUNT).round(1), (-999,)),
        (RNG.normal(75, 12, ROW_COUNT).round(1), (999.9,)),
    ],
)
def test_families_of_codes_are_evident(values, codes):
    assert find_missing_codes({"x": plant(values, *codes)}) == {"x": MissingCodes(evident=codes)}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", draw_integers(18, 99)),
        ("x", draw_integers(-9, 12)),
        ("x", draw_integers(-1, 1)),
        ("x", draw_integers(0, 10)),
        ("weight change", np.resize([-8, -5, -3, -2, 0, 2, 3, 5], ROW_COUNT)),
        ("x", np.resize([0, 1, 5, 10, 90, 95], ROW_COUNT)),
        ("n_admissions", np.resize([0, 1, 2] * 100 + [7, 8], ROW_COUNT)),
        ("x", draw_integers(0, 10) * 10),
        ("SpO2", 100 - RNG.poisson(3, ROW_COUNT)),
        ("x", RNG.lognormal(5, 1, ROW_COUNT).round()),
        ("disability", np.where(RNG.random(ROW_COUNT) < 0.3, 0, draw_integers(10, 100))),
        ("Disability score", np.where(RNG.random(ROW_COUNT) < 0.3, 0, draw_integers(60, 90))),
        ("troponin", np.where(RNG.random(ROW_COUNT) < 0.3, 0, 5 + RNG.lognormal(3, 1, ROW_COUNT).round())),
    ],
)
def test_real_values_are_not_codes(name, values):
    assert find_missing_codes({name: values.astype(float)}) == {}


@pytest.mark.parametrize(
    ("name", "values", "codes"),
    [
        ("x", draw_integers(0, 1), (-1,)),
        ("x", draw_integers(1, 5), (7, 9)),
        ("sbp", RNG.normal(130, 20, ROW_COUNT).round(), (0,)),
    ],
)
def test_codes_that_may_be_real_are_doubtful(name, values, codes):
    assert find_missing_codes({name: plant(values, *codes)}) == {name: MissingCodes(doubtful=codes)}


def test_a_doubtful_code_is_a_question_with_both_answers():
    given = BASE.assign(x=plant(draw_integers(1, 5), 9))
    with pytest.raises(OpenQuestions, match=r"(?s)--missing-code x=9.*--real-value x=9"):
        load(given)
    assert load(given, missing_codes={"x": [9]}).frame["x"].isna().sum() == 15
    kept = load(given, real_values={"x": [9]})
    assert (kept.frame["x"].max(), kept.review.overrides) == (9, ())


@pytest.mark.parametrize(
    ("name", "values", "typo"),
    [
        ("Edad", draw_integers(20, 95), 650),
        ("admission_spo2", draw_integers(80, 100), 880),
        ("Heart rate", draw_integers(50, 130), 1100),
        ("Potassium", RNG.normal(4.2, 0.5, ROW_COUNT).round(1), 42),
        ("BMI", RNG.normal(28, 4, ROW_COUNT).round(1), 2.8),
    ],
)
def test_an_impossible_value_is_missing_and_counted_unless_kept(name, values, typo):
    given = BASE.assign(**{name: [typo, *values[1:]]})
    cohort = load(given)
    assert np.flatnonzero(cohort.frame[name].isna()).tolist() == [0]
    assert f"1 of “{name}” outside" in check(cohort, "implausible-values").evidence
    kept = load(given, keep_values=[name])
    assert (kept.frame[name][0], kept.review.overrides[0].column) == (typo, name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age_", draw_integers(0, 200)),
        ("ca", draw_integers(0, 3)),
        ("temp", RNG.normal(12, 9, ROW_COUNT).round()),
    ],
    ids=["age in months", "a count of vessels", "the weather"],
)
def test_a_column_that_only_shares_a_name_keeps_its_values(name, values):
    np.testing.assert_array_equal(load(BASE.assign(**{name: values})).frame[name], values)


@pytest.mark.parametrize("fahrenheit_share", [0.02, 0.5, 0.9])
def test_unmarked_temperatures_are_read_in_one_unit_in_training_and_in_scoring(fahrenheit_share):
    celsius = np.random.default_rng(0).normal(37.5, 0.8, ROW_COUNT).round(1)
    given = BASE.assign(
        temp=np.where(np.arange(ROW_COUNT) < fahrenheit_share * ROW_COUNT, celsius * 1.8 + 32, celsius)
    )
    cohort = load(given)
    np.testing.assert_allclose(
        cohort.frame["temp"], celsius * 1.8 + 32 if fahrenheit_share > 0.5 else celsius
    )
    for row in (0, ROW_COUNT - 1):
        scored = conform(Table.of(given.iloc[[row]]), cohort.variables)
        assert scored.frame["temp"].iloc[0] == cohort.frame["temp"][row]


def test_units_whose_ranges_overlap_are_a_question():
    grams_per_litre = RNG.normal(125, 15, ROW_COUNT).round()
    with pytest.raises(OpenQuestions, match="mix g/L and g/dL"):
        load(BASE.assign(Hb=grams_per_litre / np.resize([1, 1, 10], ROW_COUNT)))


def test_coded_categories_are_found_by_name_or_asked_about():
    codes = draw_integers(1, 5)
    assert load(BASE.assign(ethnicity=plant(codes, 99))).variables[1].levels == ("1", "2", "3", "4", "5")
    rng = np.random.default_rng(0)
    zigzag = BASE.assign(v7=codes, died=(rng.random(ROW_COUNT) < np.where(codes % 2, 0.08, 0.4)).astype(int))
    with pytest.raises(OpenQuestions, match="--kind v7=categorical"):
        load(zigzag)
    assert load(zigzag, kinds={"v7": "numeric"}).variables[1].kind == "numeric"
    rising = zigzag.assign(died=(rng.random(ROW_COUNT) < 0.08 * codes).astype(int))
    assert load(rising).variables[1].kind == "numeric"


@pytest.mark.parametrize("names", [("age", "sex"), ("v1", "v2")])
@pytest.mark.parametrize("as_text", [False, True])
def test_a_repeating_number_with_a_meaningless_name_links_patients(names, as_text):
    rng = np.random.default_rng(3)
    person = rng.integers(0, 400, ROW_COUNT)
    number = rng.permutation(90_000)[:400][person] + 10_000
    given = {
        "n": np.arange(ROW_COUNT) + 1,
        "kod": [f"K-{value}" for value in number] if as_text else number,
        names[0]: rng.integers(20, 95, 400)[person],
        names[1]: rng.choice(["a", "b"], 400)[person],
        "marker": rng.integers(1000, 1500, ROW_COUNT),
        "died": DIED,
    }
    cohort = load(given)
    assert (cohort.patients, list(cohort.frame)) == (len(set(person)), [*names, "marker"])


def test_a_patient_who_ages_between_waves_is_linked_in_a_text_file():
    person, wave = np.repeat(np.arange(300), 3), np.tile(np.arange(3), 300)
    rng = np.random.default_rng(4)
    given = {
        "RANDID": rng.permutation(10**6)[:300][person],
        "SEX": rng.integers(1, 3, 300)[person],
        "AGE": rng.integers(30, 70, 300)[person] + 6 * wave,
        "died": DIED[person],
    }
    assert load(csv(pd.DataFrame(given))).patients == 300


def test_a_measurement_named_like_a_patient_and_a_lone_predictor_merge_no_one():
    given = BASE.assign(PT=np.random.default_rng(5).normal(15, 3, ROW_COUNT).round(1))
    cohort = load(csv(given))
    assert (cohort.patients, list(cohort.frame)) == (ROW_COUNT, ["age", "PT"])
    assert load(pd.concat([given] * 4), predictors=["age"]).patients == 4 * ROW_COUNT
