"""Each result in a plain sentence or two."""

from typing import Any

import numpy as np
import pandas as pd

from covdash.cohort.describe_words import share_text
from covdash.cohort.words import counted, listed
from covdash.evaluation.comparisons import main_comparisons
from covdash.evaluation.tables import Evaluation, of
from covdash.evaluation.tolerances import (
    SLIGHT_LEAD,
    calibration_state,
    clearly_off,
    doubtful_places,
    stray_places,
    useful_thresholds,
)
from covdash.evaluation.words import called, event_name, figure, metric_name, threshold_text, with_interval

HELD_OUT = {
    "kfold": "cross-validation",
    "repeated": "repeated random splits",
    "temporal": "training on earlier patients and testing on later ones",
    "forecast": "forecasting the last days of the cohort",
    "site": "leaving out one site at a time",
}


def main_auroc(evaluation: Evaluation, model: str) -> Any:
    """The macro average where the model has one, else that of the worst level."""
    area = evaluation.metric(model, "auroc")
    return evaluation.metric(model, evaluation.worst_auroc) if np.isnan(area.estimate) else area


def auroc_words(evaluation: Evaluation, model: str) -> str:
    area = main_auroc(evaluation, model)
    name = (
        metric_name(area.metric, evaluation)
        .replace("Macro", "macro")
        .replace(", worst level", " for the worst level")
    )
    return f"{name} {with_interval(area, spelt=True)}"


def headline(evaluation: Evaluation) -> str:
    """Who leads, and whether the lead is more than chance."""
    best, *others = evaluation.models
    area, words = main_auroc(evaluation, best), auroc_words(evaluation, best)
    if np.isnan(area.estimate):
        return f"No model can be judged. {area.reason}"
    if np.isnan(area.low):
        return f"{called(best, 'The')} has {words}. {area.reason}"
    if area.low <= 0.5:
        return (
            f"{called(best, 'The')}{', the highest,' if others else ''} is not shown to rank patients "
            f"better than chance: {words}."
        )
    if not others:
        return f"{called(best, 'The')} ranks patients with {words}."
    pairs = main_comparisons(evaluation.comparisons, best)
    if ahead := list(pairs.loc[pairs["high"] < 0, "other"]):
        return (
            f"{called(best, 'The')} tops the table with {words}, but "
            f"{listed(map(called, ahead), most=3)} did "
            "better in a paired comparison."
        )
    level = list(pairs.loc[~(pairs["low"] > 0), "other"])
    nearest = pairs.sort_values("estimate").iloc[0]
    if level:
        lead = f"but is not clearly ahead of {listed(map(called, level), most=3)}"
    elif nearest["estimate"] < SLIGHT_LEAD:
        lead = (
            f"but leads {called(nearest['other'])} by only "
            f"{figure(max(nearest['estimate'], 0.001))}{' or less' * bool(nearest['estimate'] < 0.001)}"
        )
    else:
        lead = f"and is clearly ahead of {called(others[0]) if len(others) == 1 else 'the others'}"
    return f"{called(best, 'The')} ranks patients best, with {words}, {lead}."


def basis(evaluation: Evaluation, model: str, validation: str = "") -> str:
    """What the figures rest on. `validation` says how rows were held out, more exactly than the scheme."""
    row = evaluation.metric(model, "auroc")
    rows = "" if row.rows == row.patients else f"{counted(row.rows, evaluation.row_name)} of "
    made_here = model not in evaluation.points and evaluation.candidates.get(model) != ()
    validation = validation or HELD_OUT.get(evaluation.scheme, "")
    how = f", by {validation}" if made_here and validation else ""
    events = (
        f"{row.events:,} at level {event_name(evaluation)}"
        if evaluation.several_levels
        else counted(row.events, "event")
    )
    return f"Judged on {rows}{counted(row.patients, 'patient')} with {events}{how}."


def roc_finding(evaluation: Evaluation, model: str) -> str:
    area = evaluation.metric(model, evaluation.worst_auroc)
    if np.isnan(area.estimate):
        return area.reason
    what = "score" if model in evaluation.points else "risk"
    return (
        f"Of two {evaluation.unit(model)}s, one with the outcome and one without, {called(model)} "
        "gives the first "
        f"the higher {what} {area.estimate:.1%} of the time."
    )


def pr_finding(evaluation: Evaluation, model: str) -> str:
    area = evaluation.metric(model, evaluation.worst_auroc.replace("roc", "prc"))
    if np.isnan(area.estimate):
        return area.reason
    return (
        f"Averaged over thresholds, {area.estimate:.0%} of {called(model)}'s alarms are right "
        "(AUPRC), against "
        f"{share_text(area.events / area.rows)} for alarms raised at random."
    )


def _worst(places: pd.DataFrame) -> str:
    """A group is quoted before the curve, as its share is a count and not a fit."""
    if places.empty:
        return ""
    gaps = (places["observed"] - places["predicted"]).abs() + (places["kind"] == "binned")
    place = places.iloc[gaps.argmax()]
    seen = "observed" if place["kind"] == "binned" else "on the smooth curve"
    return f" ({share_text(place['observed'])} {seen} where {share_text(place['predicted'])} was predicted)"


def calibration_finding(evaluation: Evaluation, model: str) -> str:
    slope, ratio = (evaluation.metric(model, name) for name in ("calibration_slope", "observed_expected"))
    state = calibration_state(evaluation, model)
    if state == "unknown":
        return f"Calibration cannot be judged. {slope.reason or ratio.reason}"
    faults = []
    if clearly_off(ratio):
        faults.append(f"too {'low' if ratio.estimate > 1 else 'high'} overall")
    if clearly_off(slope):
        faults.append("too close to the average" if slope.estimate > 1 else "too extreme")
    if state == "off" and not faults:
        faults.append(f"wrong in places{_worst(stray_places(evaluation, model))}")
    doubt = _worst(doubtful_places(evaluation, model))
    opening = {
        "off": f"The risks are {listed(faults)}",
        "uncertain": f"The data leave it open whether the risks are right{doubt}",
        "good": "The risks agree with what happened",
    }[state]
    return (
        f"{opening}: calibration slope {with_interval(slope)} and observed / expected "
        f"{with_interval(ratio)}, where 1 is ideal."
    )


def decision_finding(evaluation: Evaluation, model: str) -> str:
    if model in evaluation.points:
        return "A points score gives no risk, so it has no decision curve."
    span = useful_thresholds(evaluation, model)
    if span is None:
        return (
            f"Acting on {called(model)} is not shown to beat acting on everyone or on no one, "
            "over any range of thresholds."
        )
    low, high = map(threshold_text, span)
    return (
        f"Acting on {called(model)} clearly beats acting on everyone or on no one at thresholds from "
        f"{low} to {high}."
    )


def at_threshold(evaluation: Evaluation, model: str, threshold: float) -> Any:
    """The line of `thresholds` nearest to this one, as a named tuple."""
    table = of(evaluation.thresholds, model)
    return next(table.iloc[[(table["threshold"] - threshold).abs().argmin()]].itertuples())


def threshold_finding(evaluation: Evaluation, model: str, threshold: float) -> str:
    line, points = at_threshold(evaluation, model, threshold), model in evaluation.points
    flagged, counts = line.true_alarms + line.false_alarms, evaluation.metric(model, "auroc")
    opening = (
        f"A {'score' if points else 'risk'} of {threshold_text(line.threshold, points=points)} or more flags"
    )
    if not flagged:
        return f"{opening} no one."
    return (
        f"{opening} {share_text(flagged / counts.rows)} of {evaluation.unit(model)}s and finds "
        f"{line.true_alarms:,.0f} of {counted(counts.events, 'event')}; "
        f"{share_text(line.ppv)} of its alarms are right."
    )


def comparison_finding(evaluation: Evaluation, model: str) -> str:
    pairs = main_comparisons(evaluation.comparisons, model)
    standings = {
        "is ahead of": pairs["low"] > 0,
        "is behind": pairs["high"] < 0,
        "is not clearly different from": (pairs["low"] <= 0) & (pairs["high"] >= 0),
        "cannot be compared with": pairs["low"].isna(),
    }
    parts = [
        f"{words} {listed(pairs.loc[which, 'other'])}" for words, which in standings.items() if which.any()
    ]
    return (
        f"By AUROC on the same patients, {called(model)} {'; it '.join(parts)}."
        if parts
        else "There is no other model to compare."
    )


def splits_finding(evaluation: Evaluation, model: str) -> str:
    metric, table = main_auroc(evaluation, model).metric, of(evaluation.splits, model)
    table = table[table["metric"] == metric]
    known = table.dropna(subset="estimate").sort_values("estimate")
    if known.empty:
        return "No split has the events and non-events needed to judge it alone."
    name, lowest, highest = metric_name(metric, evaluation), known.iloc[0], known.iloc[-1]
    lost = f" It is not estimable in {len(table) - len(known)} more." if len(known) < len(table) else ""
    if len(known) == 1:
        return (
            f"{name} of {called(model)} is {figure(lowest['estimate'])} in one split "
            f"({lowest['label']}).{lost}"
        )
    return (
        f"Over {len(known)} splits, {name} of {called(model)} averages "
        f"{figure(known['estimate'].mean())}, from "
        f"{figure(lowest['estimate'])} ({lowest['label']}) to {figure(highest['estimate'])} "
        f"({highest['label']}).{lost}"
    )


def levels_finding(evaluation: Evaluation, model: str) -> str:
    table = of(evaluation.levels, model)
    areas = table[table["metric"] == "auroc"].dropna(subset="estimate").sort_values("estimate")
    if areas.empty:
        return (
            f"{called(model, 'The')} cannot be judged level by level. "
            f"{evaluation.metric(model, 'auroc').reason}"
        )
    hardest, easiest = areas.iloc[0], areas.iloc[-1]
    return (
        f"{called(model, 'The')}'s most likely level is right for "
        f"{evaluation.metric(model, 'accuracy').estimate:.0%} of {evaluation.unit(model)}s. "
        f"It tells “{easiest['level']}” from the rest best (AUROC {figure(easiest['estimate'])}) and "
        f"“{hardest['level']}” worst ({figure(hardest['estimate'])})."
    )
