from dataclasses import replace

import numpy as np
import pytest

from covdash.forms.links import expit
from covdash.modelling.boosting import Boosting
from covdash.modelling.learning import prepare
from covdash.modelling.recipe import Recipe
from covdash.modelling.training import Training
from tests.cohorts import mixed_cohort

PARAMETERS = {"max_depth": 3, "eta": 0.1}


@pytest.fixture(scope="module")
def training():
    cohort, recipe = mixed_cohort(1500), Recipe()
    prepared = prepare(cohort, recipe, 0)
    return Training(prepared.x, cohort.event, cohort.person, prepared.encoder, recipe.preparation, 0)


def test_an_inner_folds_outcomes_do_not_reach_its_held_out_scores(training):
    own, y = training.folds[0][1], training.y.copy()
    y[own] = np.random.default_rng(0).permutation(y[own])
    shuffled = replace(training, y=y)
    shuffled.__dict__["folds"] = training.folds
    before, after = (Boosting(one).tried(PARAMETERS, 5).held_out for one in (training, shuffled))
    np.testing.assert_allclose(before[: len(own)], after[: len(own)], atol=1e-6)
    assert np.abs(before[len(own) :] - after[len(own) :]).max() > 0.05


@pytest.mark.parametrize("stride", [1, 3])
def test_the_final_fit_has_every_row_and_the_rounds_that_the_trial_stands_for(training, stride):
    boosting = Boosting(training)
    trial = boosting.tried(PARAMETERS, 12, stride)
    form = boosting.final(trial).form
    start = expit(form.intercept)
    assert form.members[0].cover[0] / (start * (1 - start)) == pytest.approx(1500, rel=1e-4)
    assert trial.rounds == len(form.members[0].roots) == 12
