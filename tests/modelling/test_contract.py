"""What every family promises. A new module in `families` is tested here with no change to this file."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from covdash.modelling.family import registry
from covdash.modelling.fitting import fit
from covdash.modelling.model_file import dumps, loads
from covdash.modelling.recipe import Recipe
from tests.cohorts import cohort_of, mixed_cohort

pytestmark = pytest.mark.parametrize("family", registry())
COHORT, LATER = mixed_cohort(1500), mixed_cohort(6000, seed=1)
ODD = pd.DataFrame(
    {
        "age": [np.nan, 1e9, 70, 70],
        "CRP [mg/L]": [np.nan, -1e9, 50, 50],
        "noise": [np.nan, 1e300, 0, 0],
        "sex": pd.Categorical([None, "M", "F", "F"]),
        "ward": pd.Categorical([None, "<50", "Z", None]),
    }
)


@cache
def model_of(family):
    return fit(COHORT, family)


def test_it_learns_and_is_calibrated_on_new_patients(family):
    risk = model_of(family).risk(LATER.frame)
    _, slope = sm.Logit(LATER.y, sm.add_constant(logit(risk))).fit(disp=0).params
    assert roc_auc_score(LATER.y, risk) > 0.75
    assert 0.8 < slope < 1.25
    assert risk.mean() == pytest.approx(LATER.y.mean(), rel=0.12)


def test_contributions_add_up_to_the_risk(family):  # faults 3 and 5
    rows = pd.concat([LATER.frame[:20], ODD], ignore_index=True)
    explained = model_of(family).explain(rows)
    np.testing.assert_allclose(
        expit(explained.base + explained.contributions.sum(axis=1)), explained.risk, atol=1e-6
    )
    np.testing.assert_array_equal(explained.risk, model_of(family).risk(rows))
    assert next(iter(model_of(family).card.importance)) == "age"


def test_an_unseen_level_counts_as_missing(family):
    risk = model_of(family).risk(ODD)
    assert ((risk >= 0) & (risk <= 1)).all()
    assert risk[2] == pytest.approx(risk[3], abs=1e-12)


def test_a_row_alone_gets_what_it_gets_in_a_batch_with_any_column_order(family):  # faults 9 and 10
    model = model_of(family)
    batch = model.explain(LATER.frame[:30])
    alone = model.explain(LATER.frame.iloc[[7], ::-1].astype({"sex": "str"}))
    assert alone.risk[0] == pytest.approx(batch.risk[7], abs=1e-12)
    np.testing.assert_allclose(alone.contributions.loc[7], batch.contributions.loc[7], atol=1e-10)


def test_saved_and_opened_it_gives_the_same_risks(family):
    opened = loads(dumps(model_of(family)))
    np.testing.assert_array_equal(opened.risk(LATER.frame[:200]), model_of(family).risk(LATER.frame[:200]))
    assert opened.card == model_of(family).card


def test_a_refit_is_the_same_whatever_the_order_of_the_columns(family):
    small = mixed_cohort(150)
    reversed_columns = replace(small, frame=small.frame.iloc[:, ::-1], variables=small.variables[::-1])
    np.testing.assert_array_equal(
        fit(small, family).risk(small.frame), fit(reversed_columns, family).risk(small.frame)
    )


def test_ordered_levels_get_probabilities_that_sum_to_one(family):
    levels = ("Mild", "Severe", "Critical")
    model, later = fit(mixed_cohort(400, levels=levels), family), mixed_cohort(1000, seed=1, levels=levels)
    chances = model.probabilities(later.frame)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    np.testing.assert_array_equal(chances[:, -1], model.risk(later.frame))
    np.testing.assert_allclose(chances.mean(axis=0), np.bincount(later.y) / 1000, atol=0.06)
    assert roc_auc_score(later.y == 0, chances[:, 0]) > 0.68


def test_two_events_an_empty_column_and_a_constant_are_enough(family):  # fault 12
    frame = pd.DataFrame(
        {"age": np.arange(40.0), "empty": np.nan, "same": 1.0, "sex": ["M", "F", None, "M"] * 10}
    )
    cohort = cohort_of(frame, np.isin(np.arange(40), [30, 38]))
    risk = loads(dumps(fit(cohort, family))).risk(cohort.frame)
    assert ((risk > 0) & (risk < 1)).all()
    assert 0.01 < risk.mean() < 0.2


def test_its_other_settings_are_valid_and_described(family):
    entry = registry()[family]
    for settings in (entry.paper, *entry.variants):
        assert isinstance(Recipe(family=family, settings=dict(settings)).checked(), entry.settings)
    assert all(field.description for field in entry.settings.model_fields.values())
