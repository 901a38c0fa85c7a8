"""What acting on a risk would do. A row is flagged when its risk is at or above the threshold."""

import numpy as np
import pandas as pd
from scipy.special import expit

from covdash.evaluation.calibration import log_odds
from covdash.evaluation.held_out import HeldOut
from covdash.evaluation.intervals import FEWEST_FOR_INTERVAL, bands, proportion
from covdash.evaluation.resampling import Resamples
from covdash.evaluation.tally import Numbers, at_or_above, midpoints, ratio, summed

THRESHOLDS = np.r_[1:10, 10:50:5, 50:1000:10] / 1000
MEASURES = ("sensitivity", "specificity", "ppv", "npv", "accuracy", "f1")
HISTOGRAM_BINS = 40


def net_benefit(*, true: Numbers, false: Numbers, rows: Numbers | float, threshold: Numbers) -> Numbers:
    """True alarms per row, less false ones at the exchange rate that the threshold implies."""
    return ratio(true - false * threshold / (1 - threshold), rows)


def _cuts(held: HeldOut) -> Numbers:
    """Fixed risks; for a points score, its own values."""
    if not held.points:
        return THRESHOLDS
    scores = held.tally.scores
    if len(scores) <= len(THRESHOLDS):
        return scores
    return scores[np.unique(np.floor(100 * midpoints(held.tally.totals)), return_index=True)[1]]


def _cells(events: Numbers, others: Numbers) -> tuple[Numbers, ...]:
    """True and false alarms, then missed events and rightly quiet rows, from counts between thresholds."""
    above = (at_or_above(side)[1:] for side in (events, others))
    return (*above, *(np.cumsum(side, axis=0)[:-1] for side in (events, others)))


def _fractions(
    true: Numbers, false: Numbers, missed: Numbers, quiet: Numbers
) -> dict[str, tuple[Numbers, Numbers]]:
    return {
        "sensitivity": (true, true + missed),
        "specificity": (quiet, quiet + false),
        "ppv": (true, true + false),
        "npv": (quiet, quiet + missed),
        "accuracy": (true + quiet, true + false + missed + quiet),
        # F1 is 2j / (1 + j) of this share, so it takes its limits from the share's.
        "f1": (true, true + false + missed),
    }


def threshold_tables(held: HeldOut, resamples: Resamples) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The measures at every threshold, and the decision curve (empty for a points score)."""
    cuts, counted = _cuts(held), held.tally
    group, count = np.searchsorted(cuts, counted.scores, side="right").astype(np.int32), len(cuts) + 1
    cells = _cells(*(summed(group, side, count) for side in (counted.events, counted.others)))
    drawn = _cells(*resamples.by_outcome(held, group, count))
    table = {
        "threshold": cuts,
        **dict(zip(("true_alarms", "false_alarms", "missed", "true_negatives"), cells, strict=True)),
    }
    people_per_row = dict.fromkeys(MEASURES, held.patients / held.rows) | {
        "sensitivity": held.people_with / max(held.events, 1),
        "specificity": held.people_without / max(held.rows - held.events, 1),
    }
    drawn_fractions = _fractions(*drawn)
    for name, (hits, total) in _fractions(*cells).items():
        values = proportion(hits, total, ratio(*drawn_fractions[name]), people_per_row[name])
        for suffix, value in zip(("", "_low", "_high"), values, strict=True):
            table[name + suffix] = 2 * value / (1 + value) if name == "f1" else value
    return pd.DataFrame(table), pd.DataFrame() if held.points else _decision(held, cells, drawn)


def _decision(held: HeldOut, cells: tuple[Numbers, ...], drawn: tuple[Numbers, ...]) -> pd.DataFrame:
    def benefits(counts: tuple[Numbers, ...], threshold: Numbers) -> tuple[Numbers, Numbers]:
        true, false, missed, quiet = counts
        rows = true + false + missed + quiet
        return (
            net_benefit(true=true, false=false, rows=rows, threshold=threshold),
            net_benefit(true=true + missed, false=false + quiet, rows=rows, threshold=threshold),
        )

    model, everyone = benefits(cells, THRESHOLDS)
    drawn_model, drawn_everyone = benefits(drawn, THRESHOLDS[:, None, None])
    low, high = bands(model, drawn_model)
    over_all = bands(model - everyone, drawn_model - drawn_everyone)[0]
    enough = held.fewest >= FEWEST_FOR_INTERVAL
    return pd.DataFrame(
        {
            "threshold": THRESHOLDS,
            "net_benefit": model,
            "low": low if enough else np.nan,
            "high": high if enough else np.nan,
            "treat_all": everyone,
            "clearly_better": enough & (low > 1e-12) & (over_all > 1e-12),
        }
    )


def distribution(held: HeldOut) -> pd.DataFrame:
    """A histogram for each outcome: of risks in equal steps of log-odds, of points in equal steps."""
    counted = held.tally
    if held.points:
        x, span = counted.scores, counted.scores[-1] - counted.scores[0]
        whole = span <= HISTOGRAM_BINS and bool((x % 1 == 0).all())
        edges = (
            np.arange(x[0] - 0.5, x[-1] + 1) if whole else np.histogram_bin_edges(x[[0, -1]], HISTOGRAM_BINS)
        )
        ends = edges
    else:
        x = log_odds(np.clip(counted.scores, 1e-4, 1 - 1e-4))
        edges = np.histogram_bin_edges(x[[0, -1]], HISTOGRAM_BINS)
        ends = expit(edges)
    group = np.digitize(x, edges[1:-1])
    events, others = (summed(group, side, len(edges) - 1) for side in (counted.events, counted.others))
    return pd.DataFrame(
        {"low": ends[:-1], "high": ends[1:], "events": events, "others": others, "points": held.points}
    )
