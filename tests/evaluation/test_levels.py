import numpy as np
import pytest
from sklearn import metrics

from covdash.evaluation.results import evaluate
from covdash.evaluation.tables import of
from tests.evaluation.made import predictions_of, several_levels

LEVELS = ("Mild", "Severe", "Critical")
Y, CHANCES = several_levels(400)


@pytest.fixture(scope="module")
def judged():
    score = (10 * CHANCES[:, 2]).round()
    return evaluate(
        predictions_of(Y, {"score": score, "m": CHANCES}, levels=LEVELS, points=frozenset({"score"}))
    )


def test_averages_match_scikit_learn(judged):
    named = CHANCES.argmax(axis=1)
    expected = {
        "auroc": metrics.roc_auc_score(Y, CHANCES, multi_class="ovr"),
        "auprc": metrics.average_precision_score(np.eye(3)[Y], CHANCES),
        "auroc_worst": metrics.roc_auc_score(Y == 2, CHANCES[:, 2]),
        "accuracy": metrics.accuracy_score(Y, named),
    }
    for how in ("macro", "weighted"):
        values = metrics.precision_recall_fscore_support(Y, named, average=how)
        expected |= {
            f"{how}_{what}": value for what, value in zip(("precision", "recall", "f1"), values, strict=False)
        }
    for name, value in expected.items():
        row = judged.metric("m", name)
        assert row.estimate == pytest.approx(value)
        assert row.low < value < row.high


def test_each_level_and_the_confusion_matrix(judged):
    named = CHANCES.argmax(axis=1)
    assert judged.confusion["rows"].tolist() == metrics.confusion_matrix(Y, named).ravel().tolist()
    table = judged.levels.pivot(index="level", columns="metric", values="estimate").loc[list(LEVELS)]
    assert table["f1"].to_numpy() == pytest.approx(metrics.f1_score(Y, named, average=None))
    assert table["auroc"].to_numpy() == pytest.approx(
        metrics.roc_auc_score(Y, CHANCES, multi_class="ovr", average=None)
    )


def test_the_macro_curves_have_the_macro_areas(judged):
    macro = judged.level_curves[judged.level_curves["level"] == "Macro average"]
    for column, name in (("specificity", "auroc"), ("precision", "auprc")):
        assert np.trapezoid(macro[column], macro["sensitivity"]) == pytest.approx(
            judged.metric("m", name).estimate, abs=0.003
        )


def test_a_score_is_compared_on_the_worst_level_only(judged):
    assert judged.models == ["m", "score"]
    assert judged.metric("score", "auroc").reason == "Needs a probability for each level."
    assert list(judged.comparisons["metric"]) == ["auroc_worst", "auprc_worst"]
    assert of(judged.levels, "score").empty


def test_a_level_that_is_never_predicted_has_no_precision_and_does_not_flatter_the_average():
    chances = CHANCES * [1, 1, 1e-6]
    chances /= chances.sum(axis=1, keepdims=True)
    judged = evaluate(predictions_of(Y, {"m": chances}, levels=LEVELS))
    never = judged.levels.set_index(["level", "metric"]).loc["Critical", "precision"]
    assert np.isnan(never["estimate"]) and "never the most likely" in never["reason"]
    expected = metrics.precision_score(Y, chances.argmax(axis=1), average="macro", zero_division=0)
    assert judged.metric("m", "macro_precision").estimate == pytest.approx(expected)


def test_an_absent_level_leaves_the_macro_auroc_undefined():
    judged = evaluate(predictions_of(Y[Y != 1], {"m": CHANCES[Y != 1]}, levels=LEVELS))
    assert judged.metric("m", "auroc").reason == "Not estimable: a level has no patients."
    assert judged.metric("m", "auroc_worst").estimate > 0.7
