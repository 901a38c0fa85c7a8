"""Each portable form against an independent fit of the same model."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from covdash.modelling.families.lda import discriminant
from covdash.modelling.families.svm import margin_weights
from covdash.modelling.fitting import fit
from covdash.modelling.lasso_path import LassoPath
from covdash.modelling.recalibration import calibration
from covdash.modelling.recipe import Recipe
from covdash.modelling.regression import linear_score, ridge
from tests.cohorts import cohort_of, mixed_cohort

RNG = np.random.default_rng(0)
Z = RNG.normal(size=(500, 6)) @ RNG.normal(size=(6, 6)) / 2
Y = RNG.random(500) < expit(Z[:, 0] - Z[:, 1] / 2 - 1)


def test_unpenalised_logistic_regression_is_statsmodels():
    cohort = mixed_cohort(800)
    cohort = cohort.take(cohort.frame.notna().all(axis=1).to_numpy())
    design = sm.add_constant(pd.get_dummies(cohort.frame, drop_first=True, dtype=float))
    model = fit(
        cohort, Recipe(family="logistic", settings={"penalty": 0}, preparation={"skewed_scaling": "standard"})
    )
    np.testing.assert_allclose(
        model.risk(cohort.frame), sm.Logit(cohort.y, design).fit(disp=0).predict(), atol=1e-6
    )


@pytest.mark.parametrize("width", [6, 200])
def test_ridge_is_scikit_learns(width):
    z = np.column_stack([Z, np.random.default_rng(1).normal(size=(500, width - 6))])
    expected = LogisticRegression(alpha=30, tol=1e-10, max_iter=1000).fit(z, Y).predict_proba(z)[:, 1]
    np.testing.assert_allclose(
        expit(linear_score(z, ridge(z, Y, 30))), expected, atol=1e-6 if width == 6 else 2e-3
    )


def test_the_discriminant_is_that_of_r():
    # MASS::lda(y ~ a + b, d); predict(fit)$posterior[, 2], with d as below.
    z = np.array([[1, 2], [2, 1], [3, 4], [4, 3], [5, 7], [3, 5], [6, 4], [7, 8], [2, 6.0]])
    y = np.array([0, 0, 0, 1, 0, 1, 1, 1, 0], bool)
    posterior = [
        0.0617779091,
        0.2474362495,
        0.2654682164,
        0.6434500277,
        0.5760517680,
        0.1984330836,
        0.9353208688,
        0.9158820230,
        0.0472353829,
    ]
    np.testing.assert_allclose(expit(linear_score(z, discriminant(z, y, 0))), posterior, atol=1e-8)
    ranks = LinearDiscriminantAnalysis().fit(Z, Y).decision_function(Z)
    assert np.corrcoef(linear_score(Z, discriminant(Z, Y, 0)), ranks)[0, 1] == pytest.approx(1)


def test_the_lasso_is_statsmodels():
    expected = sm.Logit(Y, sm.add_constant(Z, prepend=False)).fit_regularized(
        alpha=[10] * 6 + [0], disp=0, acc=1e-12
    )
    found = LassoPath(Z.T.astype(np.float32), Y).lowered(10 / 500, tolerance=1e-12)
    np.testing.assert_allclose(found, expected.params, atol=1e-3)
    np.testing.assert_array_equal(found == 0, expected.params == 0)


def test_the_margin_is_liblinears():
    expected = LinearSVC(C=0.3, dual=False, tol=1e-10, intercept_scaling=1000).fit(Z, Y).decision_function(Z)
    np.testing.assert_allclose(linear_score(Z, margin_weights(Z, Y, 0.3)), expected, atol=1e-3)


def test_the_exported_network_scores_as_it_was_trained(monkeypatch):
    from sklearn.neural_network import MLPClassifier

    seen, original = [], MLPClassifier.fit
    monkeypatch.setattr(
        MLPClassifier, "fit", lambda self, x, y: seen.append((self, x)) or original(self, x, y)
    )
    cohort = mixed_cohort(300)
    settings = {"layers": 2, "sizes": [5], "activations": ["tanh"], "decays": [1]}
    scorer = fit(cohort, Recipe(family="neural-net", settings=settings)).scorer
    network, x = seen[-1]
    found = expit(scorer.stages[0].members[0].score(scorer.encoder.matrix(cohort.frame)))
    np.testing.assert_allclose(found, network.predict_proba(x)[:, 1], atol=1e-5)


def test_recalibration_finds_a_known_slope_and_never_reverses_a_model():
    score = np.random.default_rng(2).normal(size=20_000)
    y = np.random.default_rng(3).random(20_000) < expit(0.5 * score - 1)
    assert calibration(y, score) == pytest.approx((0.5, -1), abs=0.04)
    assert 0 < calibration(y, -score)[0] < 0.02


def test_splines_follow_a_u_shape():
    x = np.random.default_rng(4).normal(size=5000)
    cohort = cohort_of(pd.DataFrame({"x": x}), np.random.default_rng(5).random(5000) < expit(x**2 - 2))
    grid = np.linspace(-2, 2, 9)
    np.testing.assert_allclose(
        logit(fit(cohort, "gam").risk(pd.DataFrame({"x": grid}))), grid**2 - 2, atol=0.35
    )


def test_only_interactions_find_a_product():
    x = np.random.default_rng(6).normal(size=(1500, 3))
    y = np.random.default_rng(7).random(1500) < expit(2 * x[:, 0] * x[:, 1])
    cohort = cohort_of(pd.DataFrame(x, columns=list("abc")), y)
    assert roc_auc_score(y, fit(cohort, "lasso").risk(cohort.frame)) > 0.78
    assert roc_auc_score(y, fit(cohort, "logistic").risk(cohort.frame)) < 0.56


def test_a_drawn_tree_gives_the_models_own_risks():
    cohort = mixed_cohort(1500)
    model = fit(cohort, "tree")
    nodes = model.card.tree
    leaves = [node for at, node in enumerate(nodes) if all(other.parent != at for other in nodes)]
    assert sum(leaf.rows for leaf in leaves) == nodes[0].rows == 1500
    np.testing.assert_allclose(np.unique(model.risk(cohort.frame)), np.unique([leaf.risk for leaf in leaves]))
    assert nodes[0].risk == pytest.approx(model.risk(cohort.frame).mean())
    assert nodes[1].rule.startswith("age ≤ ")


def test_ensembles_name_their_members():
    cohort, candidates = mixed_cohort(400), ["tree", "logistic", "lda", "gam"]
    mixed = fit(cohort, Recipe(family="ensemble", settings={"candidates": candidates}))
    assert sorted(mixed.card.tuned["members"].split(" + ")) == ["gam", "lda", "logistic"]
    alike = fit(
        cohort, Recipe(family="ensemble", settings={"candidates": ["tree", "lda"], "kind": "homogeneous"})
    )
    assert alike.card.tuned["members"] == "lda + lda + lda"
    assert len({member.digest() for member in alike.scorer.stages[0].members}) == 3


@pytest.mark.parametrize("activation", ["relu", "logistic"])
def test_an_absurd_value_leaves_a_networks_other_contributions_sound(monkeypatch, activation):
    cohort = cohort_of(pd.DataFrame(Z, columns=list("abcdef")), Y)
    model = fit(cohort, Recipe(family="neural-net", settings={"activations": [activation]}))
    rows = cohort.frame[:3].assign(a=[0, -500, 1e8])
    found = model.explain(rows).contributions
    monkeypatch.setattr("covdash.forms.network.USUAL", 0)
    np.testing.assert_allclose(found, model.explain(rows).contributions, atol=1e-5)
