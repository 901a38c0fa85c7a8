"""What happened against what was predicted: in groups, as a smooth curve, and in fixed bands of risk."""

import numpy as np
import pandas as pd
from scipy.special import expit

from covdash.cohort.cohort import distinct
from covdash.evaluation.calibration import Counts
from covdash.evaluation.held_out import HeldOut
from covdash.evaluation.intervals import bands, proportion
from covdash.evaluation.logistic import fit_logistic
from covdash.evaluation.resampling import Resamples
from covdash.evaluation.tally import Numbers, midpoints, numbered, ratio, summed

GROUPS = 10
FEWEST_FOR_CURVE = 20
RISK_BANDS = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1)


def _balanced_share(risk: Numbers, totals: Numbers) -> Numbers:
    """Quantiles that weigh expected events and expected non-events alike, and never see the outcome.

    Plain tenths of a rare outcome put eight groups near zero and all the high risks in one.
    """
    return (midpoints(risk * totals) + midpoints((1 - risk) * totals)) / 2


def binned(held: HeldOut, resamples: Resamples) -> pd.DataFrame:
    counted, totals = held.tally, held.tally.totals
    group = numbered(np.floor(GROUPS * _balanced_share(counted.scores, totals)))
    rows, events = summed(group, totals), summed(group, counted.events)
    drawn, others = resamples.by_outcome(held, group)
    observed, low, high = proportion(events, rows, ratio(drawn, drawn + others), held.patients / held.rows)
    predicted = summed(group, counted.scores * totals) / rows
    columns = {"predicted": predicted, "observed": observed, "low": low, "high": high}
    return pd.DataFrame({"kind": "binned", **columns, "rows": rows, "events": events})


def smooth(observed: Counts, drawn: Counts, fewest: int) -> pd.DataFrame:
    """A logistic fit on a restricted cubic spline of the log-odds, where there are events enough for one."""
    x, totals = observed.log_odds, observed.events + observed.others
    share = _balanced_share(expit(x), totals)
    knots = np.unique(np.interp(np.linspace(0.05, 0.95, 3 if fewest < 100 else 5), share, x))
    if fewest < FEWEST_FOR_CURVE or len(x) < 5 or len(knots) < 3:
        return pd.DataFrame()
    design = _spline(x, knots)
    # Too slight to bend the curve; it keeps a tail without events finite.
    ridge = np.r_[0, 0, np.full(len(knots) - 2, 1e-3)]

    def fitted(counts: Counts, start: Numbers) -> Numbers:
        totals = counts.events + counts.others
        return fit_logistic(
            design, counts.events, totals, start=start, possible=counts.overlap(), ridge=ridge
        )

    coefficients = fitted(observed, np.zeros(len(knots)))
    if np.isnan(coefficients).any():
        return pd.DataFrame()
    shown = (share > 0.005) & (share < 0.995)
    curve = design[shown] @ coefficients
    low, high = bands(curve, np.tensordot(design[shown], fitted(drawn, coefficients), 1))
    columns = {"predicted": x[shown], "observed": curve, "low": low, "high": high}
    return pd.DataFrame({"kind": "smooth", **{name: expit(values) for name, values in columns.items()}})


def _spline(x: Numbers, knots: Numbers) -> Numbers:
    """Cubic between the knots, straight beyond them."""
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones_like(x), x, (slopes[:, :-1] - slopes[:, -1:]) / (knots[-1] - knots[0])])


def risk_bands(held: HeldOut) -> pd.DataFrame:
    """Each row once, by its first prediction, so the counts are whole and add up to the cohort."""
    once, count = held.one_each(), len(RISK_BANDS) - 1
    band = np.digitize(held.tally.scores, RISK_BANDS[1:-1]).astype(np.int8)[held.tally.rank[once]]
    rows, patient = np.bincount(band, minlength=count), held.patient[once]
    alone = held.patients == held.rows
    return pd.DataFrame(
        {
            "low": np.array(RISK_BANDS[:-1], dtype=float),
            "high": RISK_BANDS[1:],
            "rows": rows,
            "patients": rows if alone else [distinct(patient[band == which]) for which in range(count)],
            "events": np.bincount(band[held.event[once]], minlength=count),
        }
    )
