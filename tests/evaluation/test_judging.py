"""Riley's sample size, and the paragraph on fitness for use."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from covdash.cohort.review import Override, PredictorReview
from covdash.evaluation.findings import calibration_finding
from covdash.evaluation.results import evaluate
from covdash.evaluation.sample_size import riley, sample_size
from covdash.evaluation.tolerances import calibration_state
from covdash.evaluation.verdict import verdict
from tests.cohorts import cohort_of
from tests.evaluation.made import calibrated, predictions_of

Y, TRUE, _ = calibrated(4000)
COHORT = cohort_of(pd.DataFrame({"icu": TRUE, "ward": np.array(list("abcd"))[np.arange(4000) % 4]}), Y)


@pytest.fixture(scope="module")
def judged():
    risks = {
        "good": TRUE,
        "doubled": expit(logit(TRUE) + 1),
        "extreme": expit(2 * logit(TRUE) + 0.8),
        "noise": np.random.default_rng(5).uniform(0.1, 0.4, 4000),
        "reversed": 1 - TRUE,
        "score": (10 * TRUE).round(),
        "vendor": TRUE,
    }
    return evaluate(
        predictions_of(Y, risks, points=frozenset({"score"}), scheme="kfold", candidates={"vendor": ()}),
        replicates=200,
    )


@pytest.mark.parametrize(
    ("r_squared", "prevalence", "sizes"),
    [(0.288, 0.174, (623, 662, 221)), (0.55, 0.174, (255, 532, 221)), (0.288, 0.25, (623, 590, 289))],
)
def test_rileys_worked_examples(r_squared, prevalence, sizes):
    assert riley(parameters=24, prevalence=prevalence, r_squared=r_squared) == sizes


def test_sample_size_counts_parameters_and_uses_the_validated_r_squared(judged):
    size = sample_size(judged, "good", COHORT)
    gain = np.log(np.where(Y, TRUE / Y.mean(), (1 - TRUE) / (1 - Y.mean()))).mean()
    assert tuple(size.criteria["needed"]) == riley(
        parameters=4, prevalence=Y.mean(), r_squared=1 - np.exp(-2 * gain)
    )
    assert size.check.status == "passed"
    assert "assumed" in sample_size(judged, "noise", COHORT).check.evidence
    assert sample_size(judged, "vendor", COHORT).check.status == "not_applicable"


def test_copies_of_a_row_do_not_enlarge_the_sample(judged):
    copied = COHORT.take(np.repeat(np.arange(100), 10))
    size = sample_size(judged, "good", copied)
    assert (size.check.status, size.criteria["available"].iloc[0]) == ("warning", 100)


@pytest.mark.parametrize(
    ("model", "opening", "ground"),
    [
        ("good", "is fit to go on to testing in another cohort", "The risks agree with what happened"),
        ("doubled", "is not fit for use as it stands", "The risks are too high overall"),
        ("extreme", "is not fit for use as it stands", "too extreme"),
        ("noise", "is not fit for use: it is not shown to rank", "is not shown to beat acting on everyone"),
        ("reversed", "is not fit for use: it ranks patients the wrong way round", "0.5 is chance"),
        ("score", "can rank patients, but as a points score it gives no risk", "4,000 patients"),
        ("vendor", "holds up in this cohort", "clearly beats acting on everyone"),
    ],
)
def test_the_verdict_follows_the_figures(judged, model, opening, ground):
    paragraph = verdict(judged, model, COHORT)
    assert paragraph.startswith(f"{model} {opening}") and ground in paragraph
    assert paragraph.endswith("The data are synthetic, so this says nothing about real patients.")


def test_a_variable_known_only_later_holds_back_the_models_that_were_offered_it(judged):
    override = Override(code="known-later", column="icu", statement="“icu” was kept.")
    cohort = COHORT.replace_review(PredictorReview(confirmed=True, overrides=(override,)))
    expected = "not yet shown to be fit for use: a safeguard against bias was overridden for “icu”"
    assert expected in verdict(judged, "good", cohort)
    assert "is fit to go on" in verdict(replace(judged, candidates={"good": ("ward",)}), "good", cohort)


@pytest.mark.parametrize(("rows", "words"), [(25, "cannot be judged"), (200, "too few for a firm test")])
def test_a_true_model_is_not_passed_on_a_small_cohort(rows, words):
    small = evaluate(predictions_of(Y[:rows], {"m": TRUE[:rows]}), replicates=200)
    assert words in verdict(small, "m", COHORT.take(np.arange(rows)))


def test_a_slope_near_one_does_not_hide_a_stretch_of_wrong_risks():
    y, risk, _ = calibrated(20_000)
    y = np.where((risk > 0.13) & (risk < 0.2), np.arange(len(y)) % 3 == 0, y)
    sentence = calibration_finding(evaluate(predictions_of(y, {"m": risk}), replicates=100), "m")
    assert sentence.startswith("The risks are wrong in places")


def test_a_curve_that_flattens_at_the_highest_risks_is_never_called_good():
    states = {0.3: [], 1: []}
    for seed in range(10):
        rng = np.random.default_rng(seed)
        risk, chance = np.minimum(expit(rng.normal(-2.5, 1.2, 2000)), 0.65), rng.random(2000)
        risks = {"m": risk}
        for ceiling, found in states.items():
            evaluation = evaluate(predictions_of(chance < np.minimum(risk, ceiling), risks), replicates=200)
            found.append(calibration_state(evaluation, "m"))
    assert "good" not in states[0.3]
    assert states[1].count("good") >= 9 and "off" not in states[1]
