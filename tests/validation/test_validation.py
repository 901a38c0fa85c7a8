from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from covdash.analysis.run import Protocol, run_analysis
from covdash.errors import InputError
from covdash.evaluation.splits import Splits
from covdash.evaluation.validation import validate
from covdash.modelling.preparation import Preparation
from covdash.modelling.recipe import Recipe
from covdash.modelling.selection import Selection
from tests.cohorts import cohort_of, mixed_cohort

MAIN = [Recipe(family=family) for family in ("logistic", "forest", "xgboost", "recommended")]


def aurocs(validation):
    table = validation.predictions.table
    return {model: roc_auc_score(rows["outcome"], rows["risk"]) for model, rows in table.groupby("model")}


def test_a_random_outcome_gives_an_auroc_near_a_half():
    outcomes = np.random.default_rng(1).integers(0, 2, (4, 800), np.int8)
    found = pd.DataFrame(
        aurocs(validate(replace(mixed_cohort(800), y=y), MAIN, Splits(folds=3))) for y in outcomes
    )
    np.testing.assert_allclose(found.mean(), [0.5] * len(MAIN), atol=0.03)


def test_repeated_rows_of_one_patient_leak_nothing():  # fault 1
    rng = np.random.default_rng(0)
    person = np.arange(100).repeat(10)
    frame, y = (
        pd.DataFrame(rng.normal(size=(100, 5))[person]).add_prefix("x"),
        rng.integers(0, 2, 100)[person],
    )
    assert max(aurocs(validate(cohort_of(frame, y, person), MAIN, Splits(folds=3))).values()) < 0.62
    # The test can fail: told that the rows are different people, a forest remembers them.
    assert aurocs(validate(cohort_of(frame, y), MAIN[1:2], Splits(folds=3)))["forest"] > 0.9


def test_nothing_about_the_held_out_rows_reaches_their_model():
    cohort, splits = mixed_cohort(400), Splits(scheme="temporal", column="on")
    on = pd.DataFrame({"on": pd.date_range("2020-01-01", periods=400)})
    preparation = Preparation(imputation="mice", max_correlation=0.9, max_missing=0.15)
    recipes = [Recipe(preparation=preparation, selection=Selection(size=3))]
    before = validate(replace(cohort, context=on), recipes, splits).predictions.table
    frame, y = cohort.frame.copy(), cohort.y.copy()
    frame.loc[330:, ["age", "noise", "CRP [mg/L]"]] = [500, 1e4, np.nan]
    y[before["row"]] = 1 - y[before["row"]]
    after = validate(replace(cohort, frame=frame, y=y, context=on), recipes, splits).predictions.table
    untouched = before["row"] < 330
    assert untouched.sum() >= 10
    np.testing.assert_allclose(after["risk"][untouched], before["risk"][untouched], atol=1e-12)


def test_the_same_seed_gives_the_same_result_on_any_number_of_cores():
    cohort, splits = mixed_cohort(250), Splits(folds=3)
    one, three = (validate(cohort, MAIN, splits, seed=4, cores=cores).predictions.table for cores in (1, 3))
    pd.testing.assert_frame_equal(one, three, check_exact=True)
    assert not one["risk"].equals(validate(cohort, MAIN, splits, seed=5).predictions.table["risk"])


def test_existing_scores_are_judged_on_the_same_rows_and_alone_train_nothing():
    cohort = mixed_cohort(300)
    context = pd.DataFrame({"points": cohort.frame["age"] // 10, "vendor": cohort.frame["age"] / 200})
    alone = validate(cohort, [], scores=dict(context), refit=True)
    assert (alone.models, alone.predictions.points) == ({}, {"points"})
    assert aurocs(alone)["vendor"] == roc_auc_score(cohort.y, cohort.frame["age"])
    percents = validate(cohort, [], scores=dict.fromkeys(["Risk (%)", "SpO2 (%)"], context["vendor"] * 100))
    np.testing.assert_allclose(percents.predictions.of("Risk (%)")["risk"], context["vendor"])
    assert percents.predictions.points == {"SpO2 (%)"}
    beside = validate(
        cohort, MAIN[:1], Splits(scheme="repeated"), scores={"points": context["points"]}
    ).predictions
    assert beside.of("points")["row"].tolist() == beside.of("logistic")["row"].tolist()


def test_a_models_card_has_its_out_of_sample_figures():
    steps = []
    analysis = run_analysis(mixed_cohort(400), Protocol(recipes=MAIN[:1]), lambda done, _: steps.append(done))
    card, rows = analysis.models["logistic"].card, analysis.predictions.table
    (auroc,) = (metric for metric in card.metrics if metric.metric == "auroc")
    assert auroc.low < auroc.estimate == pytest.approx(roc_auc_score(rows["outcome"], rows["risk"]))
    assert card.validation == "5-fold cross-validation by person"
    assert sum(band.events for band in card.bands) == card.events == analysis.cohort.events
    assert steps == sorted(steps) and steps[-1] == 1


def test_too_few_events_and_twin_names_are_refused():
    with pytest.raises(InputError, match="has 3 patients with the outcome"):
        validate(cohort_of(pd.DataFrame({"x": np.arange(50)}), np.arange(50) < 3), MAIN)
    with pytest.raises(InputError, match='Two models are called "logistic"'):
        validate(mixed_cohort(100), MAIN[:1] * 2)
