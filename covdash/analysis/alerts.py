"""What it would be like to raise an alert whenever a patient's risk reaches a threshold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cohort import Cohort
from covdash.errors import InputError
from covdash.evaluation.intervals import wilson
from covdash.evaluation.predictions import Predictions
from covdash.evaluation.tally import ratio
from covdash.evaluation.words import threshold_text

THRESHOLDS = (0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5)


def stay_days(cohort: Cohort) -> pd.DataFrame:
    if cohort.days is None:
        raise InputError("This needs measurements over time, and the cohort has one row for each patient.")
    return cohort.days


def _point_thresholds(scores: NDArray[np.float64]) -> list[float]:
    distinct = np.unique(scores)
    if len(distinct) > 22:
        distinct = np.unique(np.quantile(scores, 1 - np.geomspace(0.005, 0.8, 12), method="lower"))
    return distinct.tolist()


def alert_table(
    predictions: Predictions, cohort: Cohort, model: str, thresholds: Sequence[float] | None = None
) -> pd.DataFrame:
    """One line for each threshold, from held-out risks. A risk at or above it is an alert.

    A death is caught if an alert was raised on a day whose outcome is that death. Its lead time runs from the
    start of the unbroken run of daily alerts that caught it, so an alert that had lapsed earns nothing.
    `patients_per_death` counts the stays with any alert. Repeated splits are pooled.
    """
    days = stay_days(cohort)
    lines = predictions.of(model).dropna(subset="risk")
    row = lines["row"].to_numpy()
    stay, day = pd.factorize(cohort.ids)[0][row], days["day"].to_numpy()[row]
    course = lines["repeat"].to_numpy(np.int64) * cohort.rows + stay
    order = np.lexsort((day, course))
    row, stay, day, course, risk = (x[order] for x in (row, stay, day, course, lines["risk"].to_numpy()))
    event, hours_to_end = cohort.event[row], days["hours_to_end"].to_numpy()[row]
    follows = np.r_[False, (np.diff(course) == 0) & (np.diff(day) == 1)][: len(row)]
    deaths, courses_to_death = len(np.unique(stay[event])), len(np.unique(course[event]))
    if thresholds is None:
        thresholds = _point_thresholds(risk) if model in predictions.points else THRESHOLDS
    table = []
    for threshold in thresholds:
        alert = risk >= threshold
        run_began = np.maximum.accumulate(np.where(follows & np.roll(alert, 1), 0, np.arange(len(row))))
        hits = np.flatnonzero(alert & event)
        hits = hits[np.unique(course[hits], return_index=True)[1]]
        lead = pd.Series(hours_to_end[run_began[hits]]).quantile([0.5, 0.25, 0.75]).to_numpy()
        caught = ratio(len(hits), courses_to_death)
        low, high = wilson(caught, np.asarray(deaths, float))
        table.append(
            {
                "model": model,
                "threshold": threshold,
                "alerts_per_100_days": 100 * float(ratio(alert.sum(), len(row))),
                "deaths": deaths,
                "deaths_caught": float(caught),
                "caught_low": float(low),
                "caught_high": float(high),
                "patients_per_death": float(ratio(len(np.unique(course[alert])), len(hits))),
                "alerts_per_death": float(ratio(alert.sum(), len(hits))),
                "lead_hours": lead[0],
                "lead_lower_quartile": lead[1],
                "lead_upper_quartile": lead[2],
                "reason": "" if len(hits) else "No death was caught." if deaths else "There were no deaths.",
            }
        )
    return pd.DataFrame(table)


def alert_finding(alerts: pd.DataFrame, threshold: float, *, points: bool = False) -> str:
    line = alerts.loc[(alerts["threshold"] - threshold).abs().idxmin()]
    shown = threshold_text(line["threshold"], points=points)
    level = f"{shown} points" if points else f"a risk of {shown}"
    start = f"Alerting at {level} raises {line['alerts_per_100_days']:.1f} alerts per 100 patient-days"
    if line["reason"]:
        return f"{start}. {line['reason']}"
    lead = "" if np.isnan(line["lead_hours"]) else f", a median of {line['lead_hours']:.0f} hours ahead"
    return (
        f"{start} and catches {line['deaths_caught']:.0%} of {line['deaths']:,} deaths{lead}, "
        f"with {line['patients_per_death']:.1f} patients to review for each."
    )


def usual_threshold(alerts: pd.DataFrame) -> float:
    """A place to start, not advice: the threshold that comes nearest to one alert in ten patient-days."""
    return float(alerts["threshold"][(alerts["alerts_per_100_days"] - 10).abs().idxmin()])
