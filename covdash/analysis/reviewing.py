"""Confirming predictors changes no figure, so a finished analysis takes the new review without a rerun."""

from dataclasses import replace

from covdash.analysis.run import Analysis
from covdash.cohort.review import PredictorReview


def apply_review(analysis: Analysis, review: PredictorReview) -> Analysis:
    """Returns `analysis` with `review` on its cohort, in its checks and on each model's card."""
    cohort = analysis.cohort.replace_review(review)
    models = {}
    for name, model in analysis.models.items():
        card = model.card.model_copy(update={"review": review.restrict_to(model.variables)})
        models[name] = model.model_copy(update={"card": card})
    validation_checks = (check for check in analysis.checks if check not in analysis.cohort.checks)
    return replace(analysis, cohort=cohort, models=models, checks=(*cohort.checks, *validation_checks))
