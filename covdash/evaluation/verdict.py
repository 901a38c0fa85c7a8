"""One paragraph, built by rule from the figures, on whether a model is fit for use."""

import numpy as np

from covdash.cohort.cohort import Cohort
from covdash.cohort.review import PredictorReview
from covdash.cohort.words import quoted
from covdash.evaluation import findings
from covdash.evaluation.sample_size import sample_size
from covdash.evaluation.tables import Evaluation
from covdash.evaluation.tolerances import (
    ENOUGH_EVENTS,
    FEWEST_TO_JUDGE,
    USEFUL_AUROC,
    calibration_state,
    useful_thresholds,
)
from covdash.evaluation.words import called


def verdict(evaluation: Evaluation, model: str, cohort: Cohort) -> str:
    """The judgement first, then its grounds."""
    area, basis = findings.main_auroc(evaluation, model), findings.basis(evaluation, model)
    fewest = min(area.event_patients, area.rows - area.events)
    synthetic = ["The data are synthetic, so this says nothing about real patients."] * evaluation.synthetic
    review = _select_review(evaluation, model, cohort)
    statements = [override.statement for override in review.overrides]
    if fewest < FEWEST_TO_JUDGE or np.isnan(area.low):
        needs = f"A fair test needs about {ENOUGH_EVENTS} patients at each level of the outcome."
        return " ".join(
            [
                f"{called(model, 'The')} cannot be judged on so few patients.",
                basis,
                needs,
                *statements,
                *synthetic,
            ]
        )

    size = sample_size(evaluation, model, cohort).check
    biased_names = list(
        dict.fromkeys(override.column for override in review.overrides if override.risks_bias)
    )
    rarer = "with" if fewest == area.event_patients else "without"
    doubts = {
        "it ranks patients only weakly": area.estimate < USEFUL_AUROC,
        f"a safeguard against bias was overridden for {quoted(biased_names, 3)}": bool(biased_names),
        "its predictors have not been confirmed as known at the prediction time": not review.confirmed,
        f"{fewest} patients {rarer} the outcome are too few for a firm test": fewest < ENOUGH_EVENTS,
        "the cohort is small for this many variables": size.status == "warning",
    }
    grounds = [basis, f"It has {findings.auroc_words(evaluation, model)}, where 0.5 is chance."]
    if model not in evaluation.points:
        grounds += [
            findings.calibration_finding(evaluation, model),
            findings.decision_finding(evaluation, model),
        ]
        doubts["its calibration is uncertain"] = calibration_state(evaluation, model) in (
            "unknown",
            "uncertain",
        )
        doubts["it is not shown to improve decisions"] = useful_thresholds(evaluation, model) is None
    if size.status == "warning":
        grounds.append(size.evidence)
    judgement = _judgement(evaluation, model, "; ".join(doubt for doubt, holds in doubts.items() if holds))
    return " ".join([f"{called(model, 'The')} {judgement}.", *grounds, *statements, *synthetic])


def _judgement(evaluation: Evaluation, model: str, doubts: str) -> str:
    area, besides = findings.main_auroc(evaluation, model), doubts and f". Also, {doubts}"
    if area.high < 0.5:
        return "is not fit for use: it ranks patients the wrong way round, so check that higher means worse"
    if area.low <= 0.5:
        return "is not fit for use: it is not shown to rank patients better than chance"
    if model in evaluation.points:
        return f"can rank patients, but as a points score it gives no risk to act on{besides}"
    if calibration_state(evaluation, model) == "off":
        return f"is not fit for use as it stands: its risks need recalibrating{besides}"
    if doubts:
        return f"is not yet shown to be fit for use: {doubts}"
    if evaluation.scheme == "external" or evaluation.candidates.get(model) == ():
        return "holds up in this cohort, and is fit to go on to a prospective study"
    return "is fit to go on to testing in another cohort, which must come before any use in care"


def _select_review(evaluation: Evaluation, model: str, cohort: Cohort) -> PredictorReview:
    """Returns the part of the cohort's review that bears on `model`."""
    is_score = model in evaluation.points or model in cohort.columns
    if evaluation.scheme == "external" and not is_score:
        return cohort.review
    candidates = evaluation.candidates.get(model, () if model in evaluation.points else None)
    if candidates is None:
        return cohort.review
    review = cohort.review.restrict_to(
        variable for variable in cohort.variables if variable.name in candidates
    )
    # An existing score has no predictors to confirm.
    return review if candidates else review.model_copy(update={"confirmed": True})
