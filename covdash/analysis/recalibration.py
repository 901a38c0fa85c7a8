"""A saved model's risks corrected for a second cohort, and whether that helps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.analysis.run import Analysis
from covdash.cohort.schema import Outcome
from covdash.evaluation.calibration import log_odds, merged
from covdash.evaluation.comparisons import against
from covdash.evaluation.predictions import Predictions
from covdash.evaluation.printed import leaderboard
from covdash.evaluation.results import Evaluation, evaluate
from covdash.evaluation.splits import Splits, split_rows
from covdash.evaluation.tally import tally
from covdash.forms.links import expit

AS_SAVED, SHIFTED, RESCALED = "As saved", "New intercept", "New intercept and slope"
APART = (
    "Each correction is learned on four fifths of these patients and "
    "judged on the rest. It brings the slope and "
    "the average risk into line by design and leaves the ranking alone, so judge it by the Brier score. "
    "A recalibrated model is a new model: these figures are not its external validation."
)


@dataclass(frozen=True, eq=False)
class Recalibrated:
    evaluation: Evaluation
    """Of the worst level against the rest. Each correction was learned without the patients that judge it."""
    corrections: pd.DataFrame
    """model, intercept, slope, from all rows: new log-odds = intercept + slope × the model's log-odds."""


def _corrections(event: NDArray[np.bool_], risk: NDArray[np.float64]) -> dict[str, tuple[float, float]]:
    counts = merged(tally(event=event, risk=risk), widths=None)[0]
    intercept, slope = counts.line()
    return {SHIFTED: (float(counts.shift()[0]), 1.0), RESCALED: (float(intercept), float(slope))}


def cross_validated(analysis: Analysis) -> Recalibrated:
    """`analysis` is of one model, with one prediction for each row."""
    cohort, seed = analysis.cohort, analysis.protocol.seed
    risk = analysis.predictions.table["risk"].to_numpy()
    risks = {AS_SAVED: risk, SHIFTED: np.empty(cohort.rows), RESCALED: np.empty(cohort.rows)}
    fold = np.empty(cohort.rows, np.int32)
    for number, split in enumerate(split_rows(cohort, Splits(), seed)):
        fold[split.judged] = number
        for name, (intercept, slope) in _corrections(cohort.event[split.learns], risk[split.learns]).items():
            risks[name][split.judged] = expit(intercept + slope * log_odds(risk[split.judged]))
    # A slope has no estimate where the risks are all equal or part the outcomes completely.
    risks = {name: values for name, values in risks.items() if not np.isnan(values).any()}
    lines = analysis.predictions.table[["row", "patient", "model", "split", "repeat"]]
    lines = lines.assign(split=fold, outcome=cohort.event.astype(np.int8))
    table = pd.concat([lines.assign(model=name, risk=new) for name, new in risks.items()], ignore_index=True)
    best, worst = cohort.outcome.levels[:-1], cohort.outcome.levels[-1]
    outcome = Outcome(
        column=cohort.outcome.column, label=cohort.outcome.label, levels=(" or ".join(best), worst)
    )
    predictions = Predictions(
        table.astype({"model": "category"}), outcome, synthetic=analysis.evaluation.synthetic, scheme="kfold"
    )
    final = [(name, *line) for name, line in _corrections(cohort.event, risk).items() if name in risks]
    return Recalibrated(
        evaluate(predictions, seed=seed), pd.DataFrame(final, columns=["model", "intercept", "slope"])
    )


def printed_recalibration(recalibrated: Recalibrated) -> pd.DataFrame:
    shown = leaderboard(recalibrated.evaluation).drop(columns=["AUROC", "AUPRC"]).set_index("Model")
    lines = {AS_SAVED: "unchanged"} | {
        line.model: f"{line.intercept:z.3f} {line.slope:+.3f} × old".replace(" +", " + ")
        for line in recalibrated.corrections.itertuples()
    }
    return shown.loc[list(lines)].assign(**{"New log-odds": list(lines.values())}).reset_index()


def recalibration_sentence(recalibrated: Recalibrated) -> str:
    """By the Brier score, since a correction brings the slope and the average risk into line by design."""
    evaluation = recalibrated.evaluation
    pairs = against(evaluation.comparisons, AS_SAVED)
    brier = pairs[(pairs["metric"] == "brier") & (pairs["method"] == "bootstrap")]
    if brier.empty:
        return "No correction could be estimated on these patients."
    clear = brier[brier["low"] > 0]
    best = (clear if len(clear) else brier).sort_values("estimate").iloc[-1]
    before, after = (evaluation.metric(name, "brier").estimate for name in (AS_SAVED, best["other"]))
    if clear.empty:
        return (
            f"Recalibration does not clearly improve the risks: the Brier score is {before:.4f} as saved, "
            f"and at best {after:.4f} corrected."
        )
    return (
        f"A {best['other'].lower()} improves the risks: the Brier score falls from {before:.4f} to "
        f"{after:.4f} (95% interval of the fall {best.low:.2g} to {best.high:.2g})."
    )
