"""Agreement with R (oracles/expected.R made oracles/expected.json), scikit-learn and statsmodels."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn import metrics

from covdash.evaluation.calibration import recalibration
from covdash.evaluation.ranking import auroc
from covdash.evaluation.results import evaluate, metric_table
from covdash.evaluation.tables import of
from tests.evaluation.made import calibrated, predictions_of

ORACLES = Path(__file__).parent / "oracles"
EXPECTED = json.loads((ORACLES / "expected.json").read_text())
DATA = pd.read_csv(ORACLES / "predictions.csv")
MODELS = ("risk_a", "risk_b")


@pytest.fixture(scope="module")
def judged():
    return evaluate(predictions_of(DATA["died"], {name: DATA[name] for name in MODELS}))


@pytest.mark.parametrize("model", MODELS)
def test_measures_match_r(judged, model):
    found = of(judged.metrics, model).set_index("metric")["estimate"].to_dict()
    delong = judged.metric(model, "auroc_delong")
    found |= {"auroc_delong_low": delong.low, "auroc_delong_high": delong.high}
    found["net_benefit_at_0.1"] = of(judged.decision, model).set_index("threshold").loc[0.1, "net_benefit"]
    assert {name: found[name] for name in EXPECTED[model]} == pytest.approx(EXPECTED[model], abs=1e-6)


def test_delong_test_matches_r(judged):
    line = judged.comparisons.set_index("metric").loc["auroc"]
    assert line["method"] == "delong"
    assert line["p_value"] == pytest.approx(EXPECTED["delong_p"], abs=1e-6)


@pytest.mark.parametrize("model", MODELS)
def test_measures_match_scikit_learn(judged, model):
    y, risk = DATA["died"], DATA[model]
    expected = {
        "auprc": metrics.average_precision_score(y, risk),
        "log_loss": metrics.log_loss(y, risk),
        "scaled_brier": metrics.r2_score(y, risk),
    }
    assert {name: judged.metric(model, name).estimate for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("model", MODELS)
def test_the_areas_under_the_curves_are_the_measures(judged, model):
    roc, pr = of(judged.roc, model), of(judged.pr, model)
    assert np.trapezoid(roc["sensitivity"], 1 - roc["specificity"]) == pytest.approx(EXPECTED[model]["auroc"])
    steps = (pr["sensitivity"].diff() * pr["precision"]).sum()
    assert steps == pytest.approx(judged.metric(model, "auprc").estimate)
    assert pr["prevalence"].to_numpy() == pytest.approx(DATA["died"].mean())


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=30))
def test_ties_count_half(pairs):
    event, score = np.array([(False, 2), (True, 2), *pairs]).T
    area = auroc(event=event, risk=score)
    assert area == pytest.approx(metrics.roc_auc_score(event, score))
    assert auroc(event=event, risk=-np.exp(score)) == pytest.approx(1 - area)


@pytest.mark.parametrize(("shift", "stretch"), [(0, 1), (-6, 0.2), (3, 2), (0, -1), (2, 0.001)])
def test_recalibration_matches_statsmodels_however_wrong_the_risks(shift, stretch):
    y, true, _ = calibrated(400)
    x = shift + stretch * logit(true)
    joint = sm.GLM(y, sm.add_constant(x), sm.families.Binomial()).fit(tol=1e-12).params
    assert recalibration(event=y, risk=expit(x)) == pytest.approx(joint, rel=1e-6)
    alone = sm.GLM(y, np.ones(400), sm.families.Binomial(), offset=x).fit(tol=1e-12).params[0]
    table = metric_table(predictions_of(y, {"m": expit(x)}), replicates=100).set_index("metric")
    assert table.loc["calibration_intercept", "estimate"] == pytest.approx(alone, abs=1e-6)


def test_a_large_cohort_keeps_exact_estimates_in_small_tables_and_says_where_it_bins():
    y, risk, _ = calibrated(210_000)
    judged = evaluate(predictions_of(y, {"m": risk}), replicates=200)
    assert judged.metric("m", "auroc").estimate == pytest.approx(metrics.roc_auc_score(y, risk), abs=1e-12)
    slope = sm.Logit(y, sm.add_constant(logit(risk))).fit(disp=0).params[1]
    assert judged.metric("m", "calibration_slope").estimate == pytest.approx(slope, abs=1e-6)
    assert max(len(table) for table in vars(judged).values() if isinstance(table, pd.DataFrame)) < 500
    assert set(judged.notes["code"]) == {
        "grouped-resampling",
        "merged-steps",
        "binned-resamples",
        "binned-calibration",
    }
    for point in judged.roc.iloc[1::60].itertuples():
        assert point.sensitivity == pytest.approx((risk[y == 1] >= point.threshold).mean())
        assert point.specificity == pytest.approx((risk[y == 0] < point.threshold).mean())
    drawn, exact = judged.metric("m", "auroc"), judged.metric("m", "auroc_delong")
    assert drawn.high - drawn.low == pytest.approx(exact.high - exact.low, rel=0.2)
