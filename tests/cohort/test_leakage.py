"""Columns that are not known at the prediction time: excluded, asked about, and reported if kept."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from benchmarks.leakage import measure_screening, simulate_cohort
from covdash.cohort.inference.strength import measure_strength
from covdash.cohort.overview import column_table
from covdash.cohort.predictor_table import build_predictor_table
from covdash.cohort.propose import Choices, build_proposal
from covdash.cohort.questions import OpenQuestions
from covdash.errors import InputError
from tests.cohort.files import load, plan_of, source_of

ROW_COUNT = 600
RNG = np.random.default_rng(1)
AGE = RNG.integers(20, 95, ROW_COUNT)
DIED = RNG.random(ROW_COUNT) < expit((AGE - 85) / 20)
BASE = pd.DataFrame({"age": AGE, "died": DIED.astype(int)})
FLAG = RNG.integers(0, 2, ROW_COUNT)
DAYS = RNG.integers(1, 40, ROW_COUNT)
ADMITTED = pd.Timestamp("2020-03-01") + pd.to_timedelta(RNG.integers(0, 300, ROW_COUNT), "D")
STRONG = (RNG.normal(size=ROW_COUNT) + 2 * DIED).round(2)


def test_planted_leaks_with_meaningless_names_are_caught_with_few_false_alarms():
    caught_shares, cohort_rate, _ = measure_screening(range(30))
    assert caught_shares["last-contact date"] == caught_shares["follow-up time, with both dates"] == 1
    assert caught_shares["column filled in afterwards"] >= 0.9
    # Under heavy loss to follow-up, a lone follow-up time is no stronger than an honest predictor.
    assert caught_shares["follow-up time, with no date"] >= 0.5
    assert cohort_rate <= 0.1


@pytest.mark.parametrize("seed", range(3))
def test_the_screening_does_not_depend_on_the_order_of_rows_or_columns(seed):
    cohort = simulate_cohort(seed)
    frame = cohort.baseline.join(cohort.leaks["follow-up time, with both dates"])

    def summarize(given):
        proposal = build_proposal(source_of(given))
        return {name: (s.finding, s.strength.auroc) for name, s in proposal.screenings.items()}

    assert summarize(frame) == summarize(frame.sample(frac=1, random_state=seed).iloc[:, ::-1])


def test_strength_is_the_auroc_of_the_values_or_of_their_missingness():
    strength = measure_strength(pd.Series(-STRONG), DIED)
    assert strength.rank_auroc == pytest.approx(roc_auc_score(DIED, -STRONG))
    assert strength.auroc == pytest.approx(roc_auc_score(DIED, STRONG), abs=0.01)
    is_missing = STRONG > 1
    strength = measure_strength(pd.Series(DAYS).mask(is_missing), DIED)
    assert strength.missingness_auroc == pytest.approx(roc_auc_score(DIED, is_missing))
    assert strength.auroc == pytest.approx(strength.missingness_auroc, abs=0.04)


def test_strength_is_cross_validated_so_many_levels_of_noise_score_as_chance():
    noise = pd.Series(np.random.default_rng(0).integers(0, 150, ROW_COUNT)).astype("category")
    in_sample = pd.Series(DIED).groupby(noise, observed=True).transform("mean")
    assert roc_auc_score(DIED, in_sample) > 0.8
    assert measure_strength(noise, DIED).auroc < 0.58


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *(
            (name, DAYS)
            for name in (
                "futime",
                "time",
                "OS months",
                "Days to last follow-up",
                "hosp_los",
                "lenfol",
                "days_onset_to_discharge",
            )
        ),
        *(
            (name, DAYS)
            for name in ("ICU length of stay", "Ventilator days", "crp_day7", "Peak CRP", "mrs_90d")
        ),
        *(
            (name, FLAG)
            for name in (
                "ICU",
                "Intubated",
                "Ever hospitalised",
                "readmitted_30",
                "DNR",
                "relapse",
                "intensive_care_unit",
                "aki_within_7_days",
                "re.admission.within.28.days",
            )
        ),
    ],
)
def test_later_columns_are_excluded_by_name(name, cells):
    assert list(load(BASE.assign(**{name: cells})).frame) == ["age"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *(
            (name, DAYS)
            for name in ("Thrombin time", "Days since symptom onset", "pre_icu_los_days", "Vitamin D3")
        ),
        *((name, DAYS) for name in ("Peak flow", "Diabetes duration", "Severity", "cigarettes per day")),
        *((name, FLAG) for name in ("Ever smoked", "icu_type", "Ventilated on admission", "Nasal discharge")),
        *(
            (name, FLAG)
            for name in (
                "Hospitalised in the past year",
                "ER status",
                "Complete heart block",
                "lbbb_complete",
                "Diabetes with complications",
                "copd_severity",
            )
        ),
    ],
)
def test_baseline_columns_with_similar_names_stay_in(name, cells):
    assert list(load(BASE.assign(**{name: cells})).frame) == ["age", name]


def test_dates_are_ordered_by_their_values_in_any_language():
    left = ADMITTED + pd.to_timedelta(DAYS, "D")
    born = ADMITTED - pd.to_timedelta(AGE * 365.25, "D").round("D")
    given = BASE.assign(kelt=born, felvetel=ADMITTED, tavozas=left, napok=np.log(DAYS), egyeb=DAYS[::-1])
    cohort = load(given)
    assert list(cohort.frame) == ["age", "felvetel", "egyeb"]
    assert "up to “tavozas”" in {one.column: one.reason for one in cohort.left_out}["napok"]


def test_dates_before_a_named_or_chosen_index_date_stay_in():
    onset = ADMITTED - pd.to_timedelta(DAYS, "D")
    given = BASE.assign(first=onset, second=ADMITTED, delay=DAYS)
    assert list(load(given).frame) == ["age", "first"]
    assert list(load(given, index_date="second").frame) == ["age", "first", "second", "delay"]
    assert len(load(given.rename(columns={"second": "Admission date"})).variables) == 4
    with pytest.raises(InputError, match="must be a column of dates"):
        load(given, index_date="delay")


def test_a_strong_column_is_a_question_unless_it_is_a_recognised_measurement():
    with pytest.raises(
        OpenQuestions, match=r"(?s)AUROC of 0\.9.*--exclude '指标'.*--include '指标'"
    ) as asked:
        load(BASE.assign(指标=STRONG))
    assert Choices().answering(asked.value, "指标").exclude == ("指标",)
    for name in ("Lactate on admission", "APACHE II", "Edad"):
        assert name in load(BASE.assign(**{name: STRONG + 4})).frame


def test_one_stray_cell_does_not_hide_a_column_filled_in_for_the_dead():
    is_filled = (DIED & (DAYS > 25)) | (np.arange(ROW_COUNT) == np.argmin(DIED))
    with pytest.raises(OpenQuestions, match="almost only for patients with the outcome"):
        load(BASE.assign(x=np.where(is_filled, DAYS, np.nan)))


def test_serial_day_numbers_under_meaningless_names_are_ordered_like_dates():
    start = (ADMITTED - pd.Timestamp("1899-12-30")).days
    assert list(load(BASE.assign(a=start, b=start + DAYS, c=DAYS)).frame) == ["age", "a"]


def test_a_kept_suspect_is_recorded_and_an_excluded_one_is_not():
    given = BASE.assign(x=STRONG)
    (override,) = load(given, include=["x"]).review.overrides
    assert (override.column, override.risks_bias) == ("x", True)
    assert not load(given, exclude=["x"]).review.overrides


def test_only_an_event_that_may_precede_a_stated_prediction_time_is_harmless():
    given = BASE.assign(ventilated=FLAG, los=DAYS)
    for prediction_time, expected in ((None, [True, True]), ("at ICU admission", [False, True])):
        review = load(given, include=["ventilated", "los"], prediction_time=prediction_time).review
        assert [override.risks_bias for override in review.overrides] == expected


def test_listing_the_predictors_confirms_them_and_settles_the_other_columns():
    given = BASE.assign(x=STRONG, sex=FLAG)
    cohort = load(given, predictors=["SEX", "age"])
    assert (list(cohort.frame), cohort.review.confirmed) == (["age", "sex"], True)
    assert not load(given, exclude=["x"]).review.confirmed
    with pytest.raises(OpenQuestions):
        plan_of(given, confirm_predictors=True)


def test_the_table_puts_suspects_first_and_ranks_the_rest():
    given = BASE.assign(noise=FLAG, los=DAYS, x=STRONG, ICU=FLAG, constant=1)
    proposal = build_proposal(source_of(given), Choices(include=["ICU"]))
    table = build_predictor_table(
        proposal, column_table(proposal.plan, load(given, include=["ICU"], exclude=["x"]))
    )
    assert table["Column"].tolist() == ["x", "ICU", "los", "age", "noise", "constant"]
    assert table["Use"].tolist() == [False, True, False, True, True, False]
