from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from covdash.clusters.fitting import divide, fit_clusters
from covdash.clusters.forest import unsupervised_forest
from covdash.clusters.kmeans import Space, project
from covdash.clusters.medoids import build, swap
from covdash.clusters.proximity import Proximity
from covdash.clusters.settings import TRIED, ClusterSettings
from covdash.errors import InputError
from covdash.forms.routed import leaf_indicators
from tests.clusters.planted import planted
from tests.cohorts import cohort_of


def pam(dissimilarity, k):
    return swap(dissimilarity, build(dissimilarity, k))


# x <- (1:30 * 37) %% 101; y <- ((1:30)^2 * 13) %% 89
# d <- sqrt(outer(x, x, "-")^2 + 1.1 * outer(y, y, "-")^2); sort(cluster::pam(as.dist(d), k)$id.med)
@pytest.mark.parametrize(
    "from_r", [[2, 20], [2, 14, 23], [13, 14, 16, 23], [6, 13, 14, 16, 23], [6, 13, 14, 15, 16, 23]]
)
def test_medoids_agree_with_r(from_r):
    i = np.arange(1, 31)
    x, y = i * 37 % 101, i**2 * 13 % 89
    d = np.sqrt(np.subtract.outer(x, x) ** 2 + 1.1 * np.subtract.outer(y, y) ** 2)
    assert (pam(d, len(from_r)) + 1).tolist() == from_r


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 4))
def test_no_exchange_improves_on_pam_even_with_ties_and_asymmetry(seed, k):
    d = np.random.default_rng(seed).integers(1, 6, (9, 9)) * (1.0 - np.eye(9))
    medoids = set(pam(d, k))
    neighbours = [other for other in combinations(range(9), k) if len(medoids - set(other)) == 1]
    assert len(medoids) == k
    assert d[:, list(medoids)].min(axis=1).sum() <= min(d[:, other].min(axis=1).sum() for other in neighbours)


@pytest.fixture(scope="module")
def small_forest():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(90, 3))
    x[rng.random(x.shape) < 0.1] = np.nan
    forest = unsupervised_forest(x, np.arange(3), np.full(300, 0.05), rng)
    leaves = forest.leaves(x)
    return forest, x, (leaves[:, None] == leaves).sum(axis=2)


def test_dissimilarities_and_silhouettes_match_the_full_matrix(small_forest):
    forest, x, shared = small_forest
    proximity, rows = Proximity.of(forest, forest.leaves(x)), np.arange(90)
    assert proximity.dissimilarity(rows, rows) == pytest.approx(1 - shared / 300)
    labels = np.r_[3, np.arange(89) % 3]
    expected = silhouette_samples(1 - shared / 300, labels, metric="precomputed")
    assert proximity.silhouettes(labels, 4) == pytest.approx(expected)


def test_settling_is_k_means_on_the_leaves(small_forest):
    forest, x, _ = small_forest
    reached, start = forest.leaves(x), np.arange(90) % 3
    z = leaf_indicators(forest, reached).toarray()
    centres = np.array([z[start == c].mean(axis=0) for c in range(3)])
    expected = KMeans(3, init=centres, n_init=1, tol=0).fit_predict(z)
    assert Proximity.of(forest, reached).settled(start, 3).tolist() == expected.tolist()


def test_the_published_normalisation_divides_by_each_rows_other_proximities(small_forest):
    forest, x, shared = small_forest
    others = shared * (1 - np.eye(90))
    expected = (1 - others / others.sum(axis=1, keepdims=True)) * (1 - np.eye(90))
    proximity, rows = Proximity.of(forest, forest.leaves(x), normalised=True), np.arange(90)
    assert proximity.dissimilarity(rows, rows) == pytest.approx(expected)
    assert proximity.silhouettes(rows % 3, 3) == pytest.approx(
        silhouette_samples(expected, rows % 3, metric="precomputed")
    )


def test_the_forest_splits_on_linked_variables_and_not_on_a_categorys_own_columns():
    rng = np.random.default_rng(0)
    linked = rng.normal(size=(2000, 1)) + 0.3 * rng.normal(size=(2000, 2))
    x = np.hstack([linked, rng.normal(size=(2000, 4)), np.eye(3)[rng.integers(3, size=2000)]])
    forest = unsupervised_forest(x, np.array([0, 1, 2, 3, 4, 5, 6, 6, 6]), np.full(200, 0.05), rng)
    splits = np.bincount(forest.feature[forest.feature >= 0])
    assert splits[:2].min() > 1.3 * max(splits[2:6].max(), splits[6:].sum())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "design",
    [
        {},
        {"noise": 8},
        {"in_line": True, "numbers": 2, "noise": 0},
        {"rows": 150},
        {"shares": (0.5, 0.3, 0.2)},
    ],
    ids=str,
)
def test_three_planted_groups_are_recovered_without_being_told_three(design, seed):
    cohort, group = planted(seed=seed, **design)
    clusters = fit_clusters(cohort, seed=seed)
    assert clusters.k == 3
    assert adjusted_rand_score(group, clusters.assign(cohort.frame)) >= 0.8


@pytest.mark.parametrize("method", ["forest", "paper", "k-means"])
def test_each_method_finds_the_groups_and_never_sees_the_outcome(method):
    cohort, group = planted()
    shuffled = replace(cohort, y=np.random.default_rng(1).permutation(cohort.y))
    first, second = (divide(c, ClusterSettings(method=method), TRIED) for c in (cohort, shuffled))
    assert adjusted_rand_score(group, first.labels) >= 0.8
    assert adjusted_rand_score(first.labels, second.labels) == 1


def test_a_large_uniform_group_is_not_cut_into_slices():
    cohort, group = planted(shares=(0.6, 0.3, 0.1), seed=10)
    labels = fit_clusters(cohort).assign(cohort.frame)
    assert np.bincount(labels[group == 0]).max() > 0.9 * (group == 0).sum()


def test_patients_are_not_grouped_by_which_tests_they_had():
    cohort, group = planted(900, noise=0)
    rng = np.random.default_rng(0)
    panel = pd.DataFrame(rng.normal(size=(900, 5)), columns=list("vwxyz"))
    panel[rng.random(900) < 0.4] = np.nan
    cohort = cohort_of(cohort.frame.join(panel), cohort.y)
    assert adjusted_rand_score(group, fit_clusters(cohort).assign(cohort.frame)) >= 0.8


def test_a_chosen_k_gives_the_clusters_that_the_search_gave_it():
    cohort, _ = planted()
    assert fit_clusters(cohort, k=3).digest() == fit_clusters(cohort).digest()
    assert fit_clusters(cohort, k=5).k == 5


def test_k_means_and_the_projection_agree_with_scikit_learn():
    cohort, _ = planted()
    division = divide(cohort, ClusterSettings(method="k-means", k=3), [3])
    z = Space.fit(division.x, division.encoder.owners).place(division.x)
    assert adjusted_rand_score(KMeans(3, n_init=10, random_state=1).fit_predict(z), division.labels) > 0.99
    points, share = project(division.x, division.encoder.owners)
    pca = PCA(2).fit(z)
    assert np.abs(points) == pytest.approx(np.abs(pca.transform(z)))
    assert share == pytest.approx(pca.explained_variance_ratio_.sum())


@pytest.mark.parametrize("method", ["forest", "k-means"])
@pytest.mark.parametrize(
    ("frame", "chosen", "message"),
    [
        ({"a": np.arange(39)}, {}, "at least 40 patients, and there are 39"),
        ({"a": np.ones(60), "b": np.nan}, {}, "too alike in “a” and “b” to fill 2"),
        ({"a": np.arange(60) % 2}, {"k": 3}, "to fill 3 clusters. Choose fewer"),
        ({"a": np.arange(60)}, {"variables": ("b",)}, "Cannot cluster on “b”"),
    ],
)
def test_what_cannot_be_clustered_is_refused_with_the_reason(frame, chosen, message, method):
    frame = pd.DataFrame(frame)
    with pytest.raises(InputError, match=message):
        divide(cohort_of(frame, frame.index % 2), ClusterSettings(method=method, **chosen), TRIED)
