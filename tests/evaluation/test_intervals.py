"""Intervals resample people, and a row that is predicted many times still counts once."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn import metrics

from covdash.evaluation.calibration import recalibration
from covdash.evaluation.ranking import bootstrap_auroc
from covdash.evaluation.resampling import resample
from covdash.evaluation.results import evaluate, metric_table
from tests.evaluation.made import calibrated, predictions_of


def widths(table):
    return (table["high"] - table["low"]).set_axis(table["metric"]).drop("auroc_delong", errors="ignore")


def tables(evaluation):
    return {name: table for name, table in vars(evaluation).items() if isinstance(table, pd.DataFrame)}


@pytest.mark.parametrize("digits", [2, 6])
def test_each_resample_is_what_a_plain_loop_over_drawn_people_gives(digits):
    y, _, risk = calibrated(300)
    risk, patient = risk.round(digits).clip(0.01, 0.99), np.arange(300) // 3
    counts = resample(patient, seed=4, replicates=100).counts.astype(int)
    assert (counts.sum(axis=0) == 100).all()
    drawn = [np.repeat(np.arange(300), times[patient]) for times in counts.T]
    looped = {
        "auroc": [metrics.roc_auc_score(y[rows], risk[rows]) for rows in drawn],
        "auprc": [metrics.average_precision_score(y[rows], risk[rows]) for rows in drawn],
        "brier": [np.mean((y[rows] - risk[rows]) ** 2) for rows in drawn],
        "observed_expected": [y[rows].sum() / risk[rows].sum() for rows in drawn],
        "calibration_slope": [recalibration(event=y[rows], risk=risk[rows])[1] for rows in drawn],
    }
    assert bootstrap_auroc(event=y, risk=risk, patient=patient, seed=4, replicates=100) == pytest.approx(
        looped["auroc"]
    )
    table = metric_table(predictions_of(y, {"m": risk}, patient=patient), seed=4, replicates=100).set_index(
        "metric"
    )
    for name, values in looped.items():
        # With many distinct risks, resampled slopes are fitted on bins.
        near = 0.03 * np.std(values) if (name, digits) == ("calibration_slope", 6) else 1e-6
        assert list(table.loc[name, ["low", "high"]]) == pytest.approx(
            np.quantile(values, [0.025, 0.975]), abs=near
        )


def test_copies_of_each_persons_row_do_not_narrow_an_interval():
    y, risk, _ = calibrated(200)
    copies = np.repeat(np.arange(200), 10)
    once = evaluate(predictions_of(y, {"m": risk}))
    often = evaluate(predictions_of(y[copies], {"m": risk[copies]}, patient=copies))
    assert widths(often.metrics).to_numpy() == pytest.approx(widths(once.metrics).to_numpy(), rel=1e-4)
    assert (often.metric("m", "auroc").patients, often.metric("m", "auroc").rows) == (200, 2000)
    for limit in ("sensitivity_low", "specificity_high", "ppv_low"):
        assert often.thresholds[limit][:60].to_numpy() == pytest.approx(once.thresholds[limit][:60], abs=0.03)
    assert often.splits["low"].iloc[0] == pytest.approx(once.splits["low"].iloc[0])


def test_repeating_a_validation_changes_no_estimate_interval_or_count():
    y, risk, _ = calibrated(200)
    row, split = np.tile(np.arange(200), 7), np.arange(7).repeat(200)
    once = evaluate(predictions_of(y, {"m": risk}))
    again = evaluate(predictions_of(y[row], {"m": risk[row]}, row=row, split=split))
    for name in ("roc", "bands", "decision", "thresholds", "operating", "distribution", "calibration"):
        pd.testing.assert_frame_equal(getattr(again, name), getattr(once, name), atol=1e-5)
    pd.testing.assert_frame_equal(again.metrics, once.metrics.iloc[:-1], atol=1e-5)
    assert set(again.notes["code"]) - set(once.notes["code"]) == {"repeated-rows"}


def test_repeats_that_disagree_are_not_averaged_into_a_better_model_or_a_narrower_interval():
    y, true, _ = calibrated(500)
    row, split = np.tile(np.arange(500), 20), np.arange(20).repeat(500)
    risk = expit(logit(true)[row] + np.random.default_rng(1).normal(0, 3, len(row)))
    table = metric_table(predictions_of(y[row], {"m": risk}, row=row, split=split))
    each = [metrics.roc_auc_score(y, one) for one in risk.reshape(20, -1)]
    assert table["estimate"].iloc[0] == pytest.approx(np.mean(each), abs=0.002)
    one = metric_table(predictions_of(y, {"m": risk[:500]}))
    assert widths(table)["auroc"] == pytest.approx(widths(one)["auroc"], rel=0.12)


def test_overlapping_forecasts_weigh_each_row_once():
    y, risk, _ = calibrated(300)
    starts = (250, 150, 0)
    row = np.concatenate([np.arange(start, 300) for start in starts])
    split = np.repeat([0, 1, 2], [300 - start for start in starts])
    risk = risk[row] ** (1 + split / 4)
    judged = evaluate(predictions_of(y[row], {"m": risk}, row=row, split=split, labels=("7", "8", "9")))
    area = judged.metric("m", "auroc")
    assert area.estimate == pytest.approx(
        metrics.roc_auc_score(y[row], risk, sample_weight=1 / np.bincount(row)[row])
    )
    assert (area.patients, area.events) == (300, y.sum())
    assert list(judged.bands[["rows", "patients", "events"]].sum()) == [300, 300, y.sum()]
    by_split = judged.splits[judged.splits["metric"] == "auroc"]
    assert list(zip(by_split["label"], by_split["rows"], strict=True)) == [("7", 50), ("8", 150), ("9", 300)]
    assert list(by_split["estimate"]) == pytest.approx(
        [metrics.roc_auc_score(y[row][split == k], risk[split == k]) for k in range(3)]
    )


def test_intervals_cover_the_truth_about_95_times_in_100():
    y, risk, _ = calibrated(400_000, seed=999)
    truth = pd.Series(
        {
            "auroc": metrics.roc_auc_score(y, risk),
            "brier": np.mean(risk * (1 - risk)),
            "calibration_slope": 1,
            "observed_expected": 1,
        }
    )
    covered = 0
    for seed in range(100):
        y, risk, _ = calibrated(300, seed)
        table = (
            metric_table(predictions_of(y, {"m": risk}), seed=seed, replicates=200)
            .set_index("metric")
            .loc[truth.index]
        )
        covered += (table["low"] <= truth) & (truth <= table["high"])
    assert covered.between(88, 99).all(), covered


def test_the_seed_alone_fixes_the_result_whatever_the_order_of_lines_or_the_other_models():
    y, risk, other = calibrated(200)
    predictions = predictions_of(y, {"a": risk, "b": other}, split=np.arange(200) % 3)
    first = evaluate(predictions, seed=3, replicates=100)
    shuffled = replace(predictions, table=predictions.table.sample(frac=1, random_state=0))
    for name, table in tables(evaluate(shuffled, seed=3, replicates=100)).items():
        pd.testing.assert_frame_equal(table, getattr(first, name), atol=1e-6)
    for name, table in tables(evaluate(predictions, seed=3, replicates=100)).items():
        assert table.equals(getattr(first, name))
    alone = predictions_of(y, {"a": risk})
    assert metric_table(alone, seed=3, replicates=100).equals(first.metrics.iloc[:10])
    assert not metric_table(alone, seed=4, replicates=100).equals(first.metrics.iloc[:10])
