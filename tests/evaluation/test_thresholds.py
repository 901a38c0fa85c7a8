import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from covdash.evaluation.findings import at_threshold, threshold_finding
from covdash.evaluation.results import evaluate
from tests.evaluation.made import calibrated, predictions_of

Y, _, NOISY = calibrated(600)
RISK = NOISY.round(2)


@pytest.fixture(scope="module")
def judged():
    return evaluate(predictions_of(Y, {"m": RISK}))


def test_net_benefit_of_a_worked_example_counts_a_risk_on_the_threshold_as_flagged():
    y, risk = np.repeat([1, 0, 1, 0], [24, 91, 81, 554]), np.repeat([0.1, 0.01], [115, 635])
    judged = evaluate(predictions_of(y, {"m": risk}))
    curve = judged.decision.set_index("threshold").loc[[0.05, 0.1]]
    assert list(curve["net_benefit"]) == pytest.approx([0.0256140351, 0.0185185185], abs=1e-9)
    assert list(curve["treat_all"]) == pytest.approx([0.0947368421, 0.0444444444], abs=1e-9)
    assert not curve["clearly_better"].any()
    assert threshold_finding(judged, "m", 0.1) == (
        "A risk of 10% or more flags 15.3% of patients and finds 24 of 105 events; "
        "20.9% of its alarms are right."
    )
    assert threshold_finding(judged, "m", 0.11) == "A risk of 11% or more flags no one."
    assert np.isnan(at_threshold(judged, "m", 0.11).ppv)


@pytest.mark.parametrize("threshold", [0.01, 0.07, 0.29, 0.57])
def test_measures_at_a_threshold(judged, threshold):
    line, flagged = at_threshold(judged, "m", threshold), threshold <= RISK
    expected = {
        "sensitivity": metrics.recall_score(Y, flagged),
        "specificity": metrics.recall_score(Y, flagged, pos_label=0),
        "ppv": metrics.precision_score(Y, flagged),
        "npv": metrics.precision_score(Y, flagged, pos_label=0),
        "accuracy": metrics.accuracy_score(Y, flagged),
        "f1": metrics.f1_score(Y, flagged),
    }
    assert {name: getattr(line, name) for name in expected} == pytest.approx(expected)
    wilson = proportion_confint(flagged[Y == 1].sum(), Y.sum(), method="wilson")
    assert (line.sensitivity_low, line.sensitivity_high) == pytest.approx(wilson)


def test_sensitivity_at_a_specificity_is_the_best_that_a_real_threshold_gives(judged):
    alarms, found, _ = metrics.roc_curve(Y, RISK, drop_intermediate=False)
    assert list(judged.operating["target"]) == [0.8, 0.9, 0.95, 0.99]
    for line in judged.operating.itertuples():
        assert line.sensitivity == pytest.approx(found[1 - alarms >= line.target].max())
        assert line.sensitivity == pytest.approx((RISK[Y == 1] >= line.threshold).mean())
        assert line.specificity == pytest.approx((RISK[Y == 0] < line.threshold).mean())
        assert line.low < line.sensitivity < line.high


def test_bands_count_rows_people_and_events():
    y, risk, patient = [0, 0, 1, 0, 1], [0, 0.005, 0.01, 0.75, 1], [0, 0, 1, 2, 3]
    bands = evaluate(predictions_of(y, {"m": risk}, patient=patient)).bands.set_index("low")
    counts = bands[["rows", "patients", "events"]]
    assert counts.loc[[0, 0.01, 0.02, 0.75]].to_numpy().tolist() == [
        [2, 1, 0],
        [1, 1, 1],
        [0, 0, 0],
        [2, 2, 1],
    ]


def test_groups_and_histograms_hold_every_row(judged):
    groups = judged.calibration[judged.calibration["kind"] == "binned"]
    assert (groups["rows"].sum(), groups["events"].sum()) == (600, Y.sum())
    assert (groups["rows"] * groups["predicted"]).sum() == pytest.approx(RISK.sum())
    assert list(judged.distribution[["events", "others"]].sum()) == [Y.sum(), 600 - Y.sum()]


def test_the_smooth_curve_finds_a_bend():
    rng = np.random.default_rng(0)
    x = rng.normal(-1, 1.2, 20_000)

    def truth(x):
        return expit(x - 0.15 * (x + 1) ** 2)

    table = evaluate(
        predictions_of(rng.random(len(x)) < truth(x), {"m": expit(x)}), replicates=200
    ).calibration
    curve = table[table["kind"] == "smooth"]
    true = truth(logit(curve["predicted"]))
    assert (curve["observed"] - true).abs().median() < 0.01 < (curve["predicted"] - true).abs().median()
    assert true.between(curve["low"], curve["high"]).mean() > 0.8
