from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from covdash.modelling.selection import METHODS, Selection, diversity, rank, select
from tests.cohorts import cohort_of, mixed_cohort

LEVELS = ("Mild", "Moderate", "Severe", "Critical")


@pytest.mark.parametrize("levels", [("Survived", "Died"), LEVELS])
@pytest.mark.parametrize("method", ["elimination", "importance"])
def test_the_planted_variables_come_first(method, levels):
    assert rank(mixed_cohort(2500, levels=levels), method)[:3] == ("age", "CRP [mg/L]", "sex")


@pytest.mark.parametrize("method", METHODS)
def test_a_selection_is_the_head_of_the_ranking_whatever_the_column_order(method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(size=(200, 20))).add_prefix("x")
    cohort = cohort_of(frame, rng.random(200) < frame["x3"] / (frame["x3"] + frame["x7"]))
    ranking = rank(cohort, method)
    assert sorted(ranking) == sorted(frame)
    assert rank(replace(cohort, variables=cohort.variables[::-1]), method) == ranking
    for size in (2, 13, 17, 99):
        assert set(select(cohort, Selection(method=method, size=size))) == set(ranking[:size])


def test_diversities_have_their_known_values_in_any_unit():
    y = np.repeat([0, 1, 2, 3], 20)
    frame = pd.DataFrame(
        {
            "crp": np.array([10.0, 20, 30, 60])[y],
            "copd": np.where(np.tile(np.arange(20), 4) < np.array([2, 2, 2, 10])[y], "yes", "no"),
            "rare": np.where(np.arange(80) == 79, "yes", "no"),
            "flag": (np.arange(80) == 79) * 1.0,
        }
    )
    cohort = cohort_of(frame.assign(scaled=frame["crp"] * 1000), y, levels=LEVELS)
    first, second = diversity(cohort, "diversity-1"), diversity(cohort, "diversity-2")
    assert first["crp"] == pytest.approx(np.sqrt(350) / 30) == first["scaled"]
    assert second["crp"] == pytest.approx(40 / 40) == second["scaled"]
    assert second["copd"] == pytest.approx(0.4 / 0.3)
    assert second["rare"] < 0.06 and second["flag"] == 0


@pytest.mark.parametrize("method", METHODS)
def test_empty_and_constant_columns_come_last_and_dates_are_ranked(method):
    cohort = mixed_cohort(300)
    frame = cohort.frame[["age"]].assign(
        empty=np.nan,
        blank=pd.Categorical([None] * 300),
        constant=0.0,
        day=pd.Timestamp("2020-03-01") + pd.to_timedelta(cohort.frame["age"], unit="D"),
    )
    assert set(rank(cohort_of(frame, cohort.y), method)[:2]) == {"age", "day"}
