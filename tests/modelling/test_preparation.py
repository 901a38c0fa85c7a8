import numpy as np
import pandas as pd
import pytest
from sklearn.impute import KNNImputer

from covdash.errors import InputError, StoredFileError
from covdash.forms.encoder import Encoder
from covdash.forms.imputer import Imputer
from covdash.forms.scaling import Scaling
from covdash.modelling.fitting import fit
from covdash.modelling.model_file import dumps, loads
from covdash.modelling.preparation import Preparation, pruned
from covdash.modelling.recipe import Recipe
from tests.cohorts import cohort_of, mixed_cohort


def encoded(**columns):
    frame = pd.DataFrame(columns)
    cohort = cohort_of(frame, np.zeros(len(frame)))
    encoder = Encoder.fit(cohort.frame, cohort.variables)
    return encoder.matrix(cohort.frame), encoder


def test_numbers_get_their_mean_and_categories_their_mode():
    x, encoder = encoded(a=[1, 2, 6, np.nan, 3], yes=[1, 1, 0, np.nan, 1], ward=["A", "C", "C", None, "B"])
    assert Imputer.fit(x, encoder, "mean", 0).apply(x)[3].tolist() == [3, 1, 0, 0, 1]


def test_chained_equations_recover_the_conditional_mean_even_of_a_column_that_was_complete():
    rng = np.random.default_rng(0)
    a = rng.normal(size=3000)
    b = 10 + 2 * a + rng.normal(size=3000)
    x, encoder = encoded(a=a, b=np.where(a > 0.5, np.nan, b))
    filled = Imputer.fit(x, encoder, "mice", 0).apply(np.array([[1, np.nan], [np.nan, 8]]))
    np.testing.assert_allclose(filled, [[1, 12], [-0.85, 8]], atol=0.15)


def test_neighbours_are_scikit_learns_on_standardised_columns():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 3)) * [1, 100, 0.01]
    x[rng.random(x.shape) < 0.1] = np.nan
    _, encoder = encoded(a=x[:, 0], b=x[:, 1], c=x[:, 2])
    spread = np.nanstd(x, axis=0)
    expected = KNNImputer(weights="distance").fit_transform(x / spread) * spread
    np.testing.assert_allclose(Imputer.fit(x, encoder, "knn", 0).apply(x), expected, rtol=1e-6)


@pytest.mark.parametrize("imputation", ["mean", "mice", "knn", "knn-mice"])
def test_only_a_model_that_needs_patients_rows_cannot_be_saved(imputation):
    cohort = mixed_cohort(300)
    model = fit(cohort, Recipe(family="logistic", preparation=Preparation(imputation=imputation)))
    risks = model.risk(cohort.frame)
    gap = int(np.flatnonzero(cohort.frame["CRP [mg/L]"].isna())[0])
    assert model.risk(cohort.frame[gap : gap + 1])[0] == pytest.approx(risks[gap], abs=1e-9)
    if "knn" in imputation:
        with pytest.raises(StoredFileError, match="MICE"):
            dumps(model)
    else:
        np.testing.assert_array_equal(loads(dumps(model)).risk(cohort.frame), risks)


def test_scaling_is_chosen_by_the_columns_type():
    tail = np.append(np.arange(1.0, 20), 1000)
    x, encoder = encoded(even=np.arange(20.0), tail=tail, yes=np.arange(20) % 2)
    z = Scaling.fit(x, encoder, "min-max", "arctan").apply(x)
    np.testing.assert_allclose(z[:, 0], np.arange(20) / 19)
    np.testing.assert_allclose(z[:, 1], np.arctan((tail - 10.5) / 9.5) * 2 / np.pi)
    np.testing.assert_array_equal(z[:, 2], x[:, 2])
    np.testing.assert_allclose(
        Scaling.fit(x, encoder, "standard", "standard").apply(x).std(axis=0), [1, 1, 0.5]
    )


def test_pruning_keeps_the_more_complete_of_a_pair_and_drops_the_too_often_missing():
    rng = np.random.default_rng(0)
    a, place = rng.normal(size=100), np.arange(100)
    frame = pd.DataFrame(
        {
            "copy": np.where(place < 5, np.nan, -a),
            "a": a,
            "rare": np.where(place < 70, np.nan, rng.normal(size=100)),
        }
    )
    cohort = cohort_of(frame, np.zeros(100))

    def kept(**limits):
        return [variable.name for variable in pruned(frame, cohort.variables, Preparation(**limits))]

    assert kept(max_correlation=0.9) == ["a", "rare"]
    assert kept(max_missing=0.6) == ["copy", "a"]
    assert kept(max_missing=0) == ["a"]


def test_dates_are_elapsed_days_and_bands_are_ranked():
    x, encoder = encoded(
        on=pd.to_datetime(["2020-03-01", "2020-03-11", None]), age=["90 and older", "<20", "20 to 29"]
    )
    np.testing.assert_array_equal(x[:, 0] - x[0, 0], [0, 10, np.nan])
    assert encoder.inputs[-1].ranked and x[:, -1].tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (Recipe(family="forrest"), "Choose from: recommended, logistic"),
        (Recipe(family="forest", settings={"tress": 5}), 'no setting "tress". Choose from: trees'),
        (Recipe(family="forest", settings={"trees": 0}), "trees cannot be 0"),
        (Recipe(variables=("height",)), "not predictors in this cohort: height"),
    ],
)
def test_a_bad_recipe_is_named(recipe, message):
    with pytest.raises(InputError, match=message):
        fit(mixed_cohort(100), recipe)


def test_a_trend_in_time_is_not_carried_beyond_the_training_period():
    on = pd.date_range("2020-03-01", periods=300)
    model = fit(
        cohort_of(
            pd.DataFrame({"on": on}), np.random.default_rng(0).random(300) < np.linspace(0.6, 0.1, 300)
        ),
        "logistic",
    )
    first, last, years_later = model.risk(pd.DataFrame({"on": [on[0], on[-1], pd.Timestamp("2027-01-01")]}))
    assert first > 0.4 > last == years_later


def test_neighbours_fill_from_a_twin_and_otherwise_from_whoever_has_the_value():
    x, encoder = encoded(a=[1, 2, 3, 4, 9.0], b=[10, np.nan, 30, np.nan, 80.0])
    filled = Imputer.fit(x, encoder, "knn", 0).apply(np.array([[3, np.nan], [2, np.nan], [np.nan, np.nan]]))
    np.testing.assert_allclose(filled, [[3, 30], [2, (10 + 30 + 80 / 7) / (2 + 1 / 7)], [3.8, 40]])
