"""DeLong's variance of an AUROC, and of a difference between two on the same rows."""

import math

import numpy as np

from covdash.evaluation.held_out import HeldOut
from covdash.evaluation.intervals import FEWEST_FOR_INTERVAL, Estimate, Interval, Z, one_sided
from covdash.evaluation.ranking import area_under_roc
from covdash.evaluation.tally import Numbers, midpoints, summed


def influence(held: HeldOut) -> Numbers:
    """Each person's share of the AUROC's error, by patient number: the squares add up to its variance.

    With one row each this is DeLong's variance; with several it is Obuchowski's extension to clusters.
    """
    counted, event = held.tally, held.event
    area = area_under_roc(counted.events, counted.others)
    on_event, on_other = (
        (placement - area) / side.sum() * math.sqrt(people / (people - 1))
        for placement, side, people in (
            (midpoints(counted.others), counted.events, held.people_with),
            (1 - midpoints(counted.events), counted.others, held.people_without),
        )
    )
    shares = on_other[counted.rank]
    shares[event] = on_event[counted.rank[event]]
    return summed(held.patient, shares)


def delong_interval(held: HeldOut) -> Interval:
    """For rows that were predicted once each."""
    if reason := one_sided(held):
        return Interval(np.nan, reason=reason)
    area = float(area_under_roc(held.tally.events, held.tally.others))
    error = 0.0 if held.fewest < FEWEST_FOR_INTERVAL else math.sqrt(np.square(influence(held)).sum())
    if error < 1e-12:
        return Estimate(area, np.zeros(1)).interval(held.fewest)
    return Interval(area, max(area - Z * error, 0), min(area + Z * error, 1))


def delong_test(difference: float, first: Numbers, second: Numbers) -> tuple[Interval, float]:
    """The interval and two-sided p-value of a difference in AUROC, from the two influences."""
    error = math.sqrt(np.square(first - second).sum())
    if error < 1e-12:
        return Interval(difference, difference, difference), 1.0 if abs(difference) < 1e-12 else np.nan
    interval = Interval(difference, difference - Z * error, difference + Z * error)
    return interval, math.erfc(abs(difference) / error / math.sqrt(2))
