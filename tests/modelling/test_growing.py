import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor

from covdash import Recipe, fit
from covdash.modelling.growing import BINS, Grower, Rules, averaged, gini_shares
from tests.cohorts import mixed_cohort


def cases(seed, rows=1500, blank=0.15):
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.normal(size=(rows, 3)).round(1), rng.integers(0, 2, rows)])
    x[:, :2][rng.random((rows, 2)) < blank] = np.nan
    score = np.nan_to_num(x[:, 0], nan=1) - np.isnan(x[:, 1]) + x[:, 2] * x[:, 3] - 1
    return x, rng.random(rows) < expit(score)


def shares_reached(tree, x):
    return (tree.events / tree.rows)[averaged([tree], x.shape[1]).leaves(x)[:, 0]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("complexity", [0, 0.004, 0.02])
def test_a_pruned_tree_and_its_gini_shares_are_scikit_learns(seed, complexity):
    (x, y), (later, _) = cases(seed), cases(seed + 10)
    later += 0.013
    tree = Grower.of(x, y).grow(np.arange(len(y)), Rules(4, leaf=30, split=90, depth=5), seed)[0]
    expected = DecisionTreeRegressor(
        min_samples_leaf=30, min_samples_split=90, max_depth=5, ccp_alpha=complexity * y.var()
    ).fit(x, y)
    tree = tree.pruned(complexity)
    for rows in (x, later):
        np.testing.assert_allclose(shares_reached(tree, rows), expected.predict(rows))
    np.testing.assert_allclose(gini_shares([tree], 4), expected.feature_importances_)


def test_a_row_drawn_twice_weighs_twice_but_counts_once_towards_a_leaf():
    x, y = cases(0)
    rows = np.random.default_rng(0).integers(len(y), size=len(y))
    tree = Grower.of(x, y).grow(rows, Rules(4, leaf=60, depth=4), 0)[0]
    expected = DecisionTreeRegressor(max_depth=4, min_samples_leaf=60).fit(
        x, y, np.bincount(rows, minlength=len(y))
    )
    np.testing.assert_allclose(shares_reached(tree, x[rows]), expected.predict(x[rows]))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(0, 10**6),
    st.integers(2, 900),
    st.integers(1, 12),
    st.booleans(),
    st.sampled_from([0, 0.3, 1]),
)
def test_the_form_sends_rows_where_they_went_in_growing(seed, size, leaf, at_random, blank):
    rng = np.random.default_rng(seed)
    x, y = cases(seed, size, blank)
    # More values than bins, values that float32 barely tells apart, absurd ones, and a constant.
    odd = [rng.lognormal(0, 3, size), 1 + 1e-7 * rng.integers(4, size=size), 1e300 * rng.normal(size=size)]
    wide = np.column_stack([x, *odd, np.ones(size)])
    rows, rules = rng.integers(size, size=size), Rules(2, leaf, at_random=at_random)
    tree = Grower.of(wide, y).grow(rows, rules, seed)[0]
    reached, leaves = averaged([tree], 8).leaves(wide[rows])[:, 0], tree.column < 0
    np.testing.assert_array_equal(np.bincount(reached, None, len(leaves))[leaves], tree.rows[leaves])
    np.testing.assert_array_equal(np.bincount(reached, y[rows], len(leaves))[leaves], tree.events[leaves])
    distinct = np.bincount(reached[np.unique(rows, return_index=True)[1]], None, len(leaves))
    assert distinct[leaves].min() >= min(leaf, distinct.sum())
    assert ((tree.risk > 0) & (tree.risk < 1)).all()

    tree, unseen, reached = Grower.of(x, y).grow(rows, rules, seed, np.setdiff1d(np.arange(size), rows))
    np.testing.assert_array_equal(reached, averaged([tree], 4).leaves(x[unseen])[:, 0])


def test_a_rare_extreme_value_can_be_split_off():
    x = np.random.default_rng(0).lognormal(size=(100_000, 1))
    y = x[:, 0] > np.quantile(x, 0.9995)
    grower = Grower.of(x, y)
    tree = grower.grow(np.arange(len(y)), Rules(1, depth=1), 0)[0]
    assert grower.sizes[0] <= BINS and tree.events[2] >= 35 and tree.rows[2] <= 65


def test_random_cuts_are_uniform_between_the_extremes():
    x = np.arange(101.0)[:, None] ** 2
    grower, rules = Grower.of(x, np.arange(101) % 2 == 0), Rules(1, depth=1, at_random=True)
    cuts = [grower.grow(np.arange(101), rules, seed)[0].threshold[0] for seed in range(2000)]
    np.testing.assert_allclose(np.quantile(cuts, [0.1, 0.5, 0.9]), [1000, 5000, 9000], atol=300)


def test_a_forest_on_nearly_everyone_is_still_recalibrated_out_of_bag():
    cohort = mixed_cohort(300)
    nearly, usual = (
        fit(cohort, Recipe(family="forest", settings={"share": share})).risk(cohort.frame).std()
        for share in (0.9999, 0.5)
    )
    assert nearly == pytest.approx(usual, rel=0.3)
