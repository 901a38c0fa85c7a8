"""Outcomes with several levels: each level against the rest, their averages, and the confusion matrix."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from covdash.evaluation.held_out import HeldOut
from covdash.evaluation.intervals import Estimate, one_sided, undefined
from covdash.evaluation.ranking import rank_estimates, ranked
from covdash.evaluation.resampling import Resamples, deviations
from covdash.evaluation.tally import Numbers, ratio, summed

MACRO = "Macro average"
CLASS_MEASURES = ("precision", "recall", "f1")
AVERAGES = ("accuracy", *(f"{how}_{what}" for how in ("macro", "weighted") for what in CLASS_MEASURES))
GRID = np.linspace(0, 1, 201)


@dataclass(frozen=True, eq=False)
class Level:
    held: HeldOut
    estimates: dict[str, Estimate]
    curve: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Levels:
    each: tuple[Level, ...]
    averages: dict[str, Estimate]
    confusion: Numbers
    """Observed levels down, the most likely level across."""


def _class_measures(confusion: Numbers) -> dict[str, Numbers]:
    right = np.einsum("ii...->i...", confusion)
    observed, named = confusion.sum(axis=1), confusion.sum(axis=0)
    return {
        "precision": ratio(right, named),
        "recall": ratio(right, observed),
        "f1": ratio(2 * right, observed + named),
    }


def _averages(confusion: Numbers) -> dict[str, Numbers]:
    """A level that is never predicted has no precision. It counts as 0, so as not to flatter the average."""
    observed = confusion.sum(axis=1)
    found = {"accuracy": ratio(np.einsum("ii...", confusion), observed.sum(axis=0))}
    for how, weight in (("macro", observed > 0), ("weighted", observed)):
        for what, values in _class_measures(confusion).items():
            found[f"{how}_{what}"] = ratio((np.nan_to_num(values) * weight).sum(axis=0), weight.sum(axis=0))
    return found


def _macro(parts: list[Estimate]) -> Estimate:
    if any(np.isnan(part.value) for part in parts):
        return undefined("Not estimable: a level has no patients.")
    moves = [part.moves for part in parts if part.moves is not None]
    return Estimate(float(np.mean([part.value for part in parts])), np.mean(moves, axis=0) if moves else None)


def judge_levels(held: HeldOut, resamples: Resamples | None) -> Levels:
    assert held.chances is not None
    count = held.chances.shape[1]
    cell = held.level.astype(np.int32) * count + held.chances.argmax(axis=1)
    confusion = summed(cell, held.weight, count**2).reshape(count, count)
    measures, averages = _class_measures(confusion), _averages(confusion)
    moves: dict[str, Numbers] = {}
    if resamples is not None:
        drawn = resamples.totals(held, cell, count**2)
        drawn = drawn.reshape(count, count, *drawn.shape[1:])
        moves = {
            name: deviations(values) for name, values in (_class_measures(drawn) | _averages(drawn)).items()
        }
    each = []
    for level in range(count):
        one = held.against_rest(level)
        steps = ranked(one, resamples) if resamples is not None and not one_sided(one) else None
        estimates = rank_estimates(one, steps)
        for name, values in measures.items():
            cause = "this level is never the most likely" if name == "precision" else "no patients"
            reason = f"Not estimable: {cause}." if np.isnan(values[level]) else ""
            estimates[name] = Estimate(float(values[level]), moves[name][level] if moves else None, reason)
        each.append(Level(one, estimates, pd.DataFrame() if steps is None else steps.curve()))
    summary = {name: _macro([level.estimates[name] for level in each]) for name in ("auroc", "auprc")}
    summary |= {name: Estimate(float(averages[name]), moves.get(name)) for name in AVERAGES}
    return Levels(tuple(each), summary, confusion)


def level_curves(levels: Levels, names: tuple[str, ...]) -> pd.DataFrame:
    """Each level's curve, and their mean at each sensitivity, whose areas are the macro averages."""
    curves = [
        level.curve.assign(level=name)
        for level, name in zip(levels.each, names, strict=True)
        if len(level.curve)
    ]
    if len(curves) == len(names):
        means = {
            "specificity": [np.interp(GRID, curve["sensitivity"], curve["specificity"]) for curve in curves],
            "precision": [
                curve["precision"].to_numpy()[curve["sensitivity"].searchsorted(GRID)] for curve in curves
            ],
            "prevalence": [curve["prevalence"].iloc[0] for curve in curves],
        }
        macro = pd.DataFrame(
            {"sensitivity": GRID} | {name: np.mean(part, axis=0) for name, part in means.items()}
        )
        ends = macro.iloc[[0]].assign(specificity=1.0), macro, macro.iloc[[-1]].assign(specificity=0.0)
        curves.append(pd.concat(ends).assign(level=MACRO))
    return pd.concat(curves) if curves else pd.DataFrame()


def confusion_table(levels: Levels, names: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "observed": np.repeat(names, len(names)),
            "predicted": np.tile(names, len(names)),
            "rows": levels.confusion.ravel(),
            "share": ratio(levels.confusion, levels.confusion.sum(axis=1, keepdims=True)).ravel(),
        }
    )
