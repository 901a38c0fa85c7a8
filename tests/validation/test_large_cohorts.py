"""Cohorts with more rows than one fit holds, with that limit lowered to a few hundred."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from covdash.evaluation.splits import Splits
from covdash.evaluation.validation import validate
from covdash.modelling import learning
from covdash.modelling.fitting import fit
from covdash.modelling.recipe import Recipe
from tests.cohorts import cohort_of, mixed_cohort

COHORT = mixed_cohort(6000)


def hold_only(monkeypatch, rows):
    monkeypatch.setattr(learning, "MAX_ROWS", rows)
    monkeypatch.setattr(learning, "STREAMED_ROWS", 1700)


@pytest.mark.parametrize("levels", [("Survived", "Died"), ("Mild", "Severe", "Critical")])
def test_streamed_logistic_regression_is_that_of_all_training_rows(monkeypatch, levels):
    cohort = mixed_cohort(6000, levels=levels)
    recipes, splits = (
        [Recipe(family="logistic", settings={"penalty": 0}, preparation={"skewed_scaling": "standard"})],
        Splits(folds=2),
    )
    in_memory = validate(cohort, recipes, splits).predictions.table
    hold_only(monkeypatch, 400)
    streamed = validate(cohort, recipes, splits)
    chances = in_memory.filter(regex=r"^(risk|p\d)$").columns
    np.testing.assert_allclose(streamed.predictions.table[chances], in_memory[chances], atol=2e-3)
    assert [(check.code, check.status) for check in streamed.checks] == [("trained-on-a-sample", "passed")]


def test_streamed_boosting_learns_from_every_row(monkeypatch):
    hold_only(monkeypatch, 400)
    model, later = (
        fit(COHORT, Recipe(family="xgboost", settings={"row_share": 1})),
        mixed_cohort(4000, seed=1),
    )
    form = model.scorer.stages[0]
    start = expit(form.intercept)
    assert form.members[0].cover[0] / (start * (1 - start)) == pytest.approx(6000, rel=1e-4)
    assert roc_auc_score(later.y, model.risk(later.frame)) > 0.785


def test_a_family_that_learns_from_a_sample_says_so(monkeypatch):
    hold_only(monkeypatch, 400)
    found = validate(COHORT, [Recipe(family="lda"), Recipe(family="logistic")], Splits(folds=2))
    (check,) = found.checks
    assert (
        check.status == "warning" and "about 400 rows" in check.evidence and check.evidence.endswith(": lda.")
    )
    assert len(found.predictions.of("lda")) == 6000


def test_streamed_trees_send_missing_values_where_they_were_trained_to_go(monkeypatch):
    rng = np.random.default_rng(0)
    x = np.where(rng.random((6000, 2)) < 0.3, np.nan, rng.normal(size=(6000, 2)))
    truth = expit(-1 + 2 * (np.isnan(x[:, 0]) | (x[:, 0] > 0)) - 2 * (np.isnan(x[:, 1]) | (x[:, 1] < 0)))
    cohort = cohort_of(pd.DataFrame(x, columns=["a", "b"]), rng.random(6000) < truth)
    hold_only(monkeypatch, 1000)
    assert np.abs(fit(cohort, "xgboost").risk(cohort.frame) - truth).mean() < 0.04
