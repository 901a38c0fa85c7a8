"""A model's card in words and tables: its outcome, population, validation and limits."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from covdash.cohort.words import listed
from covdash.evaluation.printed import LEADING
from covdash.evaluation.tolerances import ENOUGH_EVENTS
from covdash.evaluation.words import NAMES, NOT_ESTIMABLE, figure, with_interval
from covdash.modelling.card import CardMetric
from covdash.modelling.model import RiskModel

FIGURES = {name: NAMES[name] for name in LEADING}


def card_metric(model: RiskModel, name: str) -> CardMetric | None:
    return next((found for found in model.card.metrics if found.metric == name), None)


def figure_words(model: RiskModel, name: str) -> str:
    """ "0.864 (0.851 to 0.877)"."""
    found = card_metric(model, name)
    if found is None:
        return NOT_ESTIMABLE if model.card.validation else "not validated"
    return figure(found.estimate, name) if None in (found.low, found.high) else with_interval(found)


def population(model: RiskModel) -> str:
    card = model.card
    unit = "patient-days" if model.timeline else "rows"
    rows = f"{card.rows:,} {unit} of " if card.rows != card.patients else ""
    who = "synthetic patients" if model.synthetic else "patients"
    return f"{rows}{card.patients:,} {who}, with {card.events:,} events ({card.prevalence:.1%})"


def card_sentence(model: RiskModel) -> str:
    opening = f"This model gives the risk of {model.outcome.label}. It learned from {population(model)}"
    if card_metric(model, "auroc") is None:
        return f"{opening}, and has no validated AUROC."
    averaged = ", averaged over the outcome's levels," if len(model.outcome.levels) > 2 else ""
    return f"{opening}. Its AUROC on patients it had not seen{averaged} was {figure_words(model, 'auroc')}."


def _describe_review(model: RiskModel) -> dict[str, str]:
    labels = ("Prediction time", "Predictors confirmed", "Defaults overridden")
    review = model.card.review
    if review is None:
        return dict.fromkeys(labels, "not recorded")
    overridden = listed(dict.fromkeys(override.column for override in model.overrides)) or "none"
    return dict(
        zip(labels, (review.prediction_time, "yes" if review.confirmed else "no", overridden), strict=True)
    )


def facts(model: RiskModel) -> dict[str, str]:
    card = model.card
    timing = "once for each patient"
    if model.timeline:
        windowing = model.timeline.windowing
        values = "one value a day" if windowing.daily else "every value"
        timing = f"on each day of a stay, from {values} over the last {windowing.window_days} days"
    return {
        "Risk of": model.outcome.label,
        "Outcome levels": ", ".join(model.outcome.levels),
        "Used": timing,
        **_describe_review(model),
        "Cohort": card.cohort,
        "Population": population(model),
        "Family": model.recipe.family,
        "Variables": f"{len(model.variables):,}",
        "Validation": card.validation or "none",
        "Made": f"{card.created[:10]}, seed {card.seed}",
        "Data fingerprint": card.fingerprint[:12],
    }


def limits(model: RiskModel) -> list[str]:
    card, found = model.card, []
    if model.synthetic:
        found.append("It learned from simulated patients. Its risks say nothing about real ones.")
    found += [override.statement for override in model.overrides]
    if card.review and not card.review.confirmed:
        found.append(
            "Its predictors were not confirmed as known at the prediction time, so one may be a leak."
        )
    if card.validation:
        found.append(
            "It was validated only within the cohort it learned from. Check it before using it elsewhere."
        )
    else:
        found.append("It has not been validated, so nothing is known of how well it does.")
    if card.events < ENOUGH_EVENTS:
        found.append(f"It learned from only {card.events} events, so its risks and figures are imprecise.")
    slope = card_metric(model, "calibration_slope")
    if slope and slope.low is not None and slope.high is not None and not slope.low <= 1 <= slope.high:
        fault = "extreme" if slope.high < 1 else "cautious"
        found.append(f"In validation its risks were too {fault}: slope {figure_words(model, slope.metric)}.")
    if model.timeline and model.timeline.windowing.target == "horizon":
        found.append("Its risk is for a short time ahead. It is not a prognosis for the stay.")
    if model.timeline and not model.timeline.windowing.daily:
        found.append("It needs every measurement with its time, and refuses one value a day.")
    found.append("It has seen no values outside the ranges listed under its variables.")
    return found


def variable_table(model: RiskModel) -> pd.DataFrame:
    """Every variable, those that the model leans on most first. `share` is of the summed mean |SHAP|."""
    card = model.card
    rows = [
        (
            v.label,
            v.unit,
            *card.ranges.get(v.name, (np.nan, np.nan)),
            ", ".join(v.levels),
            card.importance.get(v.name),
        )
        for v in model.variables
    ]
    table = pd.DataFrame(rows, columns=["variable", "unit", "lowest", "highest", "levels", "share"])
    table["share"] = table["share"].astype(float) / (sum(card.importance.values()) or np.nan)
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def comparison(models: Mapping[str, RiskModel]) -> pd.DataFrame:
    """Cards side by side: a row for each fact and figure, and a column for each model."""
    columns = {
        name: {words: figure_words(model, metric) for metric, words in FIGURES.items()} | facts(model)
        for name, model in models.items()
    }
    return pd.DataFrame(columns).rename_axis("Item")


def comparison_sentence(models: Mapping[str, RiskModel]) -> str:
    settings = {(model.card.fingerprint, model.card.validation) for model in models.values()}
    if len(settings) > 1:
        return (
            "These models were validated on different cohorts or in different ways, so their figures do not "
            "say which is better. To find out, judge them on one cohort on the External page."
        )
    aurocs = {
        name: found.estimate for name, model in models.items() if (found := card_metric(model, "auroc"))
    }
    if len(aurocs) < len(models):
        return "Not all of these models have a validated AUROC, so they cannot be ranked."
    if len({figure(auroc) for auroc in aurocs.values()}) == 1:
        return f"On the same cohort, each of these models has an AUROC of {figure(max(aurocs.values()))}."
    best = max(aurocs, key=aurocs.__getitem__)
    return (
        "These models were validated on the same cohort in the same way. "
        f"The highest AUROC is that of {best}: {figure_words(models[best], 'auroc')}. "
        "Whether it is truly ahead takes the paired test on the Results page."
    )
