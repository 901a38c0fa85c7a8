"""SHAP values of the other forms, against Shapley's definition worked out in full."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from covdash.forms.blend import Blend, Vote
from covdash.forms.encoder import Encoder
from covdash.forms.linear import Linear
from covdash.forms.links import expit
from covdash.forms.network import Layer, Network
from covdash.forms.scaling import Scaling
from tests.cohorts import cohort_of

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3)) @ RNG.normal(size=(3, 3)) + 5
COHORT = cohort_of(pd.DataFrame(X, columns=list("abc")), np.zeros(60))
ENCODER = Encoder.fit(COHORT.frame, COHORT.variables)
SCALING = Scaling.fit(X, ENCODER, "min-max", "min-max")


def shapley(form, row, background):
    values = np.zeros(3)
    for order in permutations(range(3)):
        mixed = background.copy()
        for j in order:
            before = form.score(mixed).mean()
            mixed[:, j] = row[j]
            values[j] += (form.score(mixed).mean() - before) / 6
    return values


def linear(*weights):
    return Linear.of(SCALING, SCALING.apply(X), -2, np.array(weights), np.array([[0, 1], [1, 2]]))


def test_interactions_are_shared_as_shapley_shares_them():
    form = linear(1, -2, 0.5, 3, -1)
    base, values = form.explain(X[:3])
    assert base == pytest.approx(form.score(X).mean())
    np.testing.assert_allclose(values, [shapley(form, row, X) for row in X[:3]], atol=1e-12)


def test_a_networks_sampled_values_are_close_to_the_exact_ones():
    layers = [
        Layer(weights=RNG.normal(0, 2, (3, 4)), bias=RNG.normal(size=4), activation="tanh"),
        Layer(weights=RNG.normal(size=(4, 1)), bias=np.zeros(1), activation="identity"),
    ]
    form = Network.of(SCALING, SCALING.apply(X), ENCODER.owners, layers)
    background = form.background * SCALING.spread + SCALING.centre
    exact = np.array([shapley(form, row, background) for row in X[:8]])
    assert np.abs(form.explain(X[:8])[1] - exact).max() < 0.1 * np.abs(exact).max()


def test_a_vote_is_the_mean_risk_and_of_one_model_is_that_model():
    first, second = linear(1, -2, 0.5, 3, -1), linear(4, 0, 1, 0, 0)
    vote = Vote(width=3, members=(first, second))
    np.testing.assert_allclose(expit(vote.score(X)), (expit(first.score(X)) + expit(second.score(X))) / 2)
    np.testing.assert_allclose(
        Vote(width=3, members=(first, first)).explain(X)[1], first.explain(X)[1], atol=1e-9
    )


def test_recalibration_keeps_values_exact():  # fault 6
    form = linear(1, -2, 0.5, 3, -1)
    recalibrated = Blend.of([form], [0.6], -1)
    assert recalibrated.exact
    np.testing.assert_allclose(
        recalibrated.explain(X[:2])[1], [shapley(recalibrated, row, X) for row in X[:2]], atol=1e-12
    )
