import numpy as np
import pytest
from scipy.stats import wilcoxon
from sklearn.metrics import roc_auc_score

from covdash.evaluation.comparisons import against
from covdash.evaluation.findings import comparison_finding, headline
from covdash.evaluation.results import evaluate
from tests.evaluation.made import calibrated, predictions_of

Y, GOOD, NOISY = calibrated(800)


def line(evaluation, method, metric="auroc"):
    return evaluation.comparisons.set_index(["metric", "method"]).loc[metric, method]


def test_people_with_several_rows_get_the_bootstrap_and_it_agrees_with_delong_on_people():
    copies = np.repeat(np.arange(800), 3)
    people = line(evaluate(predictions_of(Y, {"a": GOOD, "b": NOISY})), "delong")
    rows = evaluate(predictions_of(Y[copies], {"a": GOOD[copies], "b": NOISY[copies]}, patient=copies))
    assert set(rows.comparisons["method"]) == {"bootstrap"}
    limits = ["estimate", "low", "high"]
    assert list(line(rows, "bootstrap")[limits]) == pytest.approx(list(people[limits]), abs=0.004)
    assert 0 < line(rows, "bootstrap")["p_value"] < 0.01
    assert headline(rows).endswith("and is clearly ahead of b.")


def test_a_score_with_gaps_is_ranked_only_and_compared_on_shared_rows():
    score, split = (10 * NOISY).round(), np.arange(800) % 8
    known = GOOD > 0.1
    risks = {"m": GOOD, "score": np.where(known, score, np.nan)}
    judged = evaluate(predictions_of(Y, risks, split=split, points=frozenset({"score"})))
    assert judged.metric("score", "auroc").patients == known.sum()
    assert judged.metric("score", "brier").reason == "A points score ranks patients but gives no risk."
    assert {*judged.bands["model"], *judged.calibration["model"], *judged.decision["model"]} == {"m"}
    assert list(judged.notes["code"][judged.notes["model"] == "score"]) == ["missing-risks"]

    def gap(rows):
        return roc_auc_score(Y[rows], GOOD[rows]) - roc_auc_score(Y[rows], score[rows])

    assert line(judged, "delong")["estimate"] == pytest.approx(gap(known))
    assert line(judged, "delong")["patients"] == known.sum()
    gaps = [gap(known & (split == number)) for number in range(8)]
    assert line(judged, "wilcoxon")["p_value"] == pytest.approx(wilcoxon(gaps).pvalue)
    assert "overstates certainty" in line(judged, "wilcoxon")["reason"]
    assert "brier" not in set(judged.comparisons["metric"])


def test_a_score_that_leads_only_because_its_rows_are_easier_is_not_called_the_best():
    y, good, noisy = calibrated(6000)
    score = np.where((good < 0.08) | (good > 0.45), noisy, np.nan)
    judged = evaluate(predictions_of(y, {"m": good, "score": score}), replicates=100)
    assert judged.models == ["score", "m"]
    assert "but m did better in a paired comparison" in headline(judged)


@pytest.mark.parametrize("patient", [None, np.arange(800) // 2])
def test_a_model_does_not_differ_from_itself(patient):
    judged = evaluate(predictions_of(Y, {"a": GOOD, "b": GOOD}, patient=patient, split=np.arange(800) // 100))
    assert (judged.comparisons["estimate"] == 0).all() and (judged.comparisons["p_value"] == 1).all()
    assert headline(judged).endswith("but is not clearly ahead of b.")


def test_models_without_shared_rows_are_not_compared():
    first = np.arange(800) < 400
    judged = evaluate(
        predictions_of(Y, {"a": np.where(first, GOOD, np.nan), "b": np.where(first, np.nan, GOOD)})
    )
    assert list(judged.comparisons["reason"]) == ["Not estimable: no patients."]
    assert "cannot be compared with b" in comparison_finding(judged, "a")


def test_a_comparison_reads_both_ways():
    judged = evaluate(predictions_of(Y, {"b": NOISY, "a": GOOD}))
    ahead, behind = (against(judged.comparisons, model).iloc[0] for model in "ab")
    assert (behind["other"], behind["low"], behind["high"]) == ("a", -ahead["high"], -ahead["low"])
    assert comparison_finding(judged, "b") == "By AUROC on the same patients, b is behind a."


def test_a_sure_but_slight_lead_is_called_slight():
    y, good, noisy = calibrated(20_000)
    judged = evaluate(predictions_of(y, {"a": good, "b": good**0.8 * noisy**0.2}), replicates=100)
    assert line(judged, "delong")["low"] > 0
    assert headline(judged).endswith(f"but leads b by only {line(judged, 'delong')['estimate']:.3f}.")
