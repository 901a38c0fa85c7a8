from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covdash.errors import InputError
from covdash.evaluation.splits import Splits, split_checks, split_rows
from tests.cohorts import cohort_of


def readmitted(seed=0, rows=500):
    rng = np.random.default_rng(seed)
    seen = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 200, rows), unit="D")
    context = pd.DataFrame(
        {
            "seen": seen,
            "resolved": seen + pd.to_timedelta(rng.integers(0, 20, rows), unit="D"),
            "site": pd.Categorical(rng.choice(["A", "B", "C"], rows)),
        }
    )
    person = rng.integers(0, 2 * rows, rows)
    return cohort_of(
        pd.DataFrame({"x": rng.normal(size=rows)}), rng.random(rows) < 0.2, person, context=context
    )


SCHEMES = [
    Splits(folds=4, repeats=2),
    Splits(scheme="repeated", repeats=3, test_share=0.3),
    Splits(scheme="temporal", column="seen"),
    Splits(scheme="forecast", column="seen", outcome_date="resolved", days_ahead=(10, 12)),
    Splits(scheme="site", column="site"),
]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from(SCHEMES))
def test_no_person_is_on_both_sides(seed, splits):
    cohort = readmitted(seed)
    for split in split_rows(cohort, splits, seed):
        assert split.train.size and split.test.size
        assert not set(cohort.person[split.train]) & set(cohort.person[split.test])


def test_folds_hold_out_each_row_once_with_the_events_shared_evenly():
    cohort = cohort_of(pd.DataFrame({"x": np.zeros(103)}), np.arange(103) < 11)
    found = split_rows(cohort, Splits(repeats=2))
    assert (np.sum([split.judged for split in found[:5]], axis=0) == 1).all()
    assert sorted(cohort.y[split.test].sum() for split in found[:5]) == [2, 2, 2, 2, 3]
    assert found[0].test.tolist() != found[5].test.tolist()


def test_random_splits_have_the_stated_share_of_patients_and_of_events():
    cohort = cohort_of(pd.DataFrame({"x": np.zeros(200)}), np.arange(200) < 20)
    for split in split_rows(cohort, Splits(scheme="repeated", repeats=4)):
        assert (len(split.test), cohort.y[split.test].sum()) == (40, 4)


def test_forecasts_train_only_on_outcomes_known_at_the_cut():
    cohort = readmitted()
    splits = Splits(scheme="forecast", column="seen", outcome_date="resolved")
    found, last = split_rows(cohort, splits), cohort.context["seen"].max()
    assert [split.label for split in found] == [f"{k} days" for k in range(7, 31)]
    for k, split in enumerate(found, start=7):
        cut = last - pd.Timedelta(days=k - 1)
        assert cohort.context["resolved"][split.train].max() < cut <= cohort.context["seen"][split.test].min()
    assert "retrospective-split" not in [check.code for check in split_checks(cohort, splits, found)]


def test_without_outcome_dates_the_result_is_labelled_retrospective():
    cohort, splits = readmitted(), Splits(scheme="temporal", column="seen", cut=date(2020, 6, 1))
    assert splits.in_words(cohort) == "a retrospective temporal split at 2020-06-01"
    assert split_checks(cohort, splits, split_rows(cohort, splits))[0].code == "retrospective-split"


def test_outcome_dates_for_deaths_alone_are_refused():
    cohort = readmitted()
    cohort.context.loc[~cohort.event, "resolved"] = pd.NaT
    with pytest.raises(InputError, match="would bias every risk"):
        split_rows(cohort, Splits(scheme="temporal", column="seen", outcome_date="resolved"))


@pytest.mark.parametrize(
    ("splits", "message"),
    [
        (Splits(scheme="site"), "needs a column with each patient's site"),
        (Splits(scheme="temporal", column="site"), '"site" does not hold dates'),
        (Splits(scheme="temporal", column="seen", cut=date(2030, 1, 1)), "Choose an earlier cut"),
        (Splits(scheme="temporal", column="seen", cut=date(2020, 1, 2)), "needs at least 5"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(splits, message):
    with pytest.raises(InputError, match=message):
        split_rows(readmitted(), splits)
