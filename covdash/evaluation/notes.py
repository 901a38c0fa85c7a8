"""Says where a result left rows out, weighted them, or worked on groups or bins."""

import pandas as pd

from covdash.evaluation.calibration import MOST_BINS, MOST_RISKS, NEAREST
from covdash.evaluation.intervals import FEWEST_FOR_INTERVAL
from covdash.evaluation.metrics import Judged
from covdash.evaluation.resampling import GROUPS

FEW = 50


def note_table(judged: Judged, rows_offered: int) -> pd.DataFrame:
    held, counted = judged.held, judged.held.tally
    notes = {}
    if held.rows < rows_offered:
        notes["missing-risks"] = (
            f"No value for {rows_offered - held.rows:,} of {rows_offered:,} rows. Its figures describe the "
            "other rows, which may differ from the rest; comparisons use shared rows."
        )
    if FEWEST_FOR_INTERVAL <= held.fewest < FEW:
        notes["few-events"] = (
            f"With only {held.fewest} patients on the rarer side of the outcome, "
            "intervals are somewhat too narrow."
        )
    if held.repeated:
        notes["repeated-rows"] = (
            "Rows were predicted in several splits. Each counts once, shared among its predictions, and "
            "intervals are as wide as for one prediction a row."
        )
    if judged.resamples is not None and judged.resamples.grouped:
        notes["grouped-resampling"] = (
            f"For intervals, patients were dealt at random into {GROUPS:,} groups, which were resampled."
        )
    if judged.ranked is not None and not judged.ranked.exact:
        notes["merged-steps"] = (
            "Curves are thinned, and the spread of AUROC, AUPRC and sensitivity comes from binned risks. "
            "The estimates use every row."
        )
    if held.rows and not held.points:
        if len(counted.scores) > MOST_BINS:
            notes["binned-resamples"] = (
                "The smooth calibration curve, and the spread of the slope and intercept, come from "
                f"up to {MOST_BINS} bins of risk."
            )
        if len(counted.scores) > MOST_RISKS:
            notes["binned-calibration"] = f"Calibration was fitted on {MOST_RISKS:,} bins of log-odds."
        if counted.scores[0] < NEAREST or counted.scores[-1] > 1 - NEAREST:
            notes["extreme-risks"] = (
                f"Risks at or next to 0 or 1 were moved to {NEAREST:.8f} from it for calibration and "
                "log loss, where they can weigh heavily."
            )
    return pd.DataFrame(list(notes.items()), columns=["code", "note"])
