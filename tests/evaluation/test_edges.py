"""Whatever the predictions, each figure is finite, or is NaN with a reason, and every view can be made."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covdash.charts.calibration import calibration_chart, distribution_chart
from covdash.charts.decisions import decision_chart
from covdash.charts.discrimination import pr_chart, roc_chart
from covdash.charts.estimates import interval_chart
from covdash.errors import InputError
from covdash.evaluation import findings, printed
from covdash.evaluation.results import evaluate
from covdash.evaluation.tables import COLUMNS
from covdash.evaluation.verdict import verdict
from tests.cohorts import cohort_of
from tests.evaluation.made import calibrated, predictions_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
Y = np.arange(40) % 2
CASES = {
    "no events": (0 * Y, np.linspace(0, 1, 40)),
    "only events": (0 * Y + 1, np.linspace(0, 1, 40)),
    "one patient": ([1], [0.3]),
    "perfect": (Y, Y),
    "perfectly wrong": (Y, 1 - Y),
    "constant": (Y, 0 * Y + 0.2),
    "all zero": (Y, 0 * Y),
    "all missing": (Y, np.nan * Y),
}


def require_sound(judged):
    for name, columns in COLUMNS.items():
        table = getattr(judged, name)
        assert list(table.columns) == ["model", *columns]
        assert not np.isinf(table.select_dtypes("number")).any(axis=None)
    for table in (judged.metrics, judged.levels, judged.operating):
        assert (table.loc[table["low"].isna(), "reason"] != "").all()
        assert not (table["low"] > table["high"]).any()


@pytest.mark.parametrize("points", [frozenset(), frozenset("m")], ids=["risk", "points"])
@pytest.mark.parametrize("case", CASES)
def test_degenerate_predictions(case, points):
    y, risk = CASES[case]
    judged = evaluate(predictions_of(y, {"m": risk}, points=points), replicates=100)
    require_sound(judged)
    sentences = [findings.headline(judged), verdict(judged, "m", cohort_of(pd.DataFrame({"x": y}), y))]
    for name in ("roc", "pr", "calibration", "decision", "splits", "comparison"):
        sentences.append(getattr(findings, f"{name}_finding")(judged, "m"))
    charts = [roc_chart(judged.roc, synthetic=True), pr_chart(judged.pr, synthetic=True)]
    if not points:
        charts += [
            calibration_chart(judged.calibration, "m", synthetic=True, magnified=True),
            decision_chart(judged.decision, synthetic=True),
        ]
    if case != "all missing":
        sentences.append(findings.threshold_finding(judged, "m", 0.2))
        charts.append(distribution_chart(judged.distribution, "m", synthetic=True, threshold=0.2))
    assert all(sentence.endswith(".") and "nan" not in sentence for sentence in sentences)
    assert all(chart.layout.annotations[-1].text == "Synthetic data" for chart in charts)
    assert "nan" not in printed.leaderboard(judged).to_string()


@settings(derandomize=True, deadline=None, max_examples=20, database=None)
@given(st.integers(2, 80), st.integers(1, 4), st.integers(1, 3), st.integers(2, 3), st.integers(0, 99))
def test_any_small_sample_is_sound(rows, each, repeats, levels, seed):
    rng = np.random.default_rng(seed)
    row = np.tile(np.arange(rows), repeats)
    chances = rng.dirichlet([0.3] * levels, len(row)).round(1)
    risks = {"m": chances if levels > 2 else chances[:, 0], "gaps": np.where(row % 3, chances[:, 1], np.nan)}
    predictions = predictions_of(
        rng.integers(levels, size=rows)[row],
        risks,
        row=row,
        patient=row // each,
        split=np.arange(repeats).repeat(rows),
        levels=tuple("abc"[:levels]),
    )
    judged = evaluate(predictions, replicates=100)
    require_sound(judged)
    assert judged.metric("m", "auroc").rows == rows


def test_risks_of_exactly_zero_and_one_give_finite_results_and_a_note():
    y, risk, _ = calibrated(300)
    y[:6], risk[:6] = [0, 1, 0, 1, 0, 1], [0, 0, 1, 1, 0.1, 0.1]
    judged = evaluate(predictions_of(y, {"m": risk}))
    assert np.isfinite(judged.metrics[["estimate", "low", "high"]]).all(axis=None)
    assert np.isfinite(judged.decision["net_benefit"]).all()
    assert "extreme-risks" in set(judged.notes["code"])


def test_a_perfect_sample_does_not_claim_certainty_or_a_slope():
    judged = evaluate(predictions_of(Y, {"m": 0.2 + 0.5 * Y}))
    area = judged.metric("m", "auroc")
    assert (area.estimate, area.low) == pytest.approx((1, 0.025 ** (1 / 20)))
    assert "part the outcomes completely" in judged.metric("m", "calibration_slope").reason


def test_a_few_events_give_no_interval():
    area = evaluate(predictions_of(np.arange(50) % 13 == 0, {"m": np.linspace(0.1, 0.2, 50)})).metric(
        "m", "auroc"
    )
    assert area.estimate > 0 and np.isnan(area.low) and area.reason.startswith("Too few events")


def test_a_risk_outside_zero_to_one_is_refused_by_name_and_row():
    with pytest.raises(InputError, match=r"'vendor' must hold risks from 0 to 1, but 2 rows .*first: 2, 3"):
        evaluate(predictions_of([0, 1, 0], {"vendor": [0.5, 12, -1]}))


def test_users_names_stay_text_in_charts():
    y, risk, _ = calibrated(100)
    judged = evaluate(predictions_of(y, {"<b>%{x}": risk}), replicates=100)
    for chart in (
        roc_chart(judged.roc, synthetic=False),
        pr_chart(judged.pr, synthetic=False),
        decision_chart(judged.decision, synthetic=False),
    ):
        assert "&lt;b&gt;%&#123;x}" in [trace.name for trace in chart.data]
    assert interval_chart(judged.metrics, "auroc", synthetic=False).layout.yaxis.ticktext == (
        "&lt;b&gt;%&#123;x}",
    )
