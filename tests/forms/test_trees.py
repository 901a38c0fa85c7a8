import numpy as np
import pytest
import shap
import xgboost
from pydantic import ValidationError
from sklearn.ensemble import RandomForestRegressor

from covdash.forms.tree_exports import from_xgboost, joined
from covdash.forms.trees import Trees


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    x = np.column_stack(
        [rng.normal(size=(400, 3)).round(1), rng.integers(0, 3, 400), rng.normal(1e9, 1e3, 400)]
    )
    y = (x[:, 0] * x[:, 1] + x[:, 3] + (x[:, 4] > 1e9) + rng.normal(size=400) > 1.5).astype(float)
    x[rng.random(x.shape) < 0.15] = np.nan
    return x, y


def from_sklearn(estimators):
    trees = [
        {
            "feature": np.maximum(tree.feature, -1),
            "threshold": tree.threshold,
            "missing_left": tree.missing_go_to_left,
            "left": tree.children_left,
            "right": tree.children_right,
            "value": tree.value[:, 0, 0],
            "cover": tree.weighted_n_node_samples,
        }
        for tree in (estimator.tree_ for estimator in estimators)
    ]
    return joined(trees, estimators[0].n_features_in_)


def on_thresholds(trees, x):
    """Rows with a value exactly on a threshold, and one float32 either side of it."""
    inner = np.flatnonzero((trees.feature >= 0) & (np.abs(trees.threshold) < 1e30))[:150]
    rows = []
    for row, node in zip(x, inner, strict=False):
        edge = np.float32(trees.threshold[node])
        for value in (
            trees.threshold[node],
            np.nextafter(edge, np.float32(np.inf)),
            np.nextafter(edge, np.float32(-np.inf)),
        ):
            rows.append(np.where(np.arange(len(row)) == trees.feature[node], value, row))
    return np.vstack([x, rows])


def test_a_forest_scores_and_explains_as_scikit_learn_and_shap_do(data):
    x, y = data
    forest = RandomForestRegressor(5, min_samples_leaf=2, random_state=0).fit(x, y)
    trees = from_sklearn(forest.estimators_)
    rows = on_thresholds(trees, x)
    np.testing.assert_allclose(trees.score(rows) / 5, forest.predict(rows), atol=1e-12)
    explainer = shap.TreeExplainer(forest)
    base, values = trees.explain(x[:40])
    np.testing.assert_allclose(values / 5, explainer.shap_values(x[:40]), atol=1e-9)
    assert base / 5 == pytest.approx(explainer.expected_value[0])


def test_boosted_trees_score_and_explain_as_xgboost_does(data):
    x, y = data
    parameters = {"objective": "binary:logistic", "base_score": 0.5, "max_depth": 5, "nthread": 1}
    booster = xgboost.train(parameters, xgboost.DMatrix(x, y), 20)
    trees = from_xgboost(booster)
    rows = on_thresholds(trees, x)
    np.testing.assert_allclose(
        trees.score(rows), booster.predict(xgboost.DMatrix(rows), output_margin=True), atol=1e-5
    )
    base, values = trees.explain(rows)
    expected = booster.predict(xgboost.DMatrix(rows), pred_contribs=True)
    np.testing.assert_allclose(np.column_stack([values, np.full(len(rows), base)]), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("field", "value"),
    [("left", 0), ("left", 10**6), ("right", 1), ("feature", 99), ("cover", 0), ("value", np.inf)],
)
def test_arrays_that_are_not_a_forest_are_refused(data, field, value):
    good = from_sklearn(
        RandomForestRegressor(2, max_depth=3, random_state=0).fit(*data).estimators_
    ).model_dump()
    good[field][0] = value
    with pytest.raises(ValidationError):
        Trees(**good)
