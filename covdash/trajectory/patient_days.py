"""From followed stays to a cohort with one row for each patient-day."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.checks import Check
from covdash.cohort.cohort import Cohort, FlowStep, LeftOut
from covdash.cohort.review import PredictorReview
from covdash.cohort.schema import Outcome, Timeline, Variable, Windowing
from covdash.errors import InputError
from covdash.trajectory.features import feature_variables, features_at
from covdash.trajectory.landmarks import landmarks_before
from covdash.trajectory.stays import TICKS_PER_DAY, Stays, ticks

MAX_PATIENT_DAYS = 5_000_000
DIED, SURVIVED, UNKNOWN = 1, 0, -1


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Stays, and how each ended. Arrays and `context` have one entry for each stay."""

    name: str
    stays: Stays
    timeline: Timeline
    static: tuple[Variable, ...]
    outcome: Outcome
    """How a stay can end, without the horizon."""
    state: NDArray[np.int8]
    """DIED, SURVIVED or UNKNOWN."""
    alive_until: NDArray[np.float64]
    """The last hour at which the patient is known to have been alive and in hospital."""
    person: NDArray[np.int64]
    context: pd.DataFrame
    changing_context: dict[str, pd.DataFrame] = field(default_factory=dict)
    """For each column that changes and is no predictor: `stay`, `hour` and `value`."""
    left_out: tuple[LeftOut, ...] = ()
    flow: tuple[FlowStep, ...] = ()
    checks: tuple[Check, ...] = ()
    synthetic: bool = False
    review: PredictorReview = field(default_factory=PredictorReview)

    @property
    def died(self) -> NDArray[np.bool_]:
        return self.state == DIED


def outcome_label(windowing: Windowing, event: str = "death") -> str:
    if windowing.target == "stay":
        return f"{event} in this stay"
    gap, horizon = windowing.gap_hours, windowing.horizon_hours
    return (
        f"{event} {gap:g} to {gap + horizon:g} hours from now"
        if gap
        else f"{event} in the next {horizon:g} hours"
    )


def strip_horizon(label: str) -> str:
    """Returns the `event` from which `outcome_label` built `label`."""
    return re.sub(r" (in this stay|in the next \S+ hours|\S+ to \S+ hours from now)$", "", label)


def _measured(stays: Stays, at: pd.DataFrame) -> NDArray[np.bool_]:
    """Whether anything was measured in the 24 hours up to each landmark."""

    def days(table: pd.DataFrame) -> NDArray[np.int64]:
        return (table["stay"].to_numpy() << 32) + (ticks(table["hour"]) - 1) // TICKS_PER_DAY

    return np.isin(days(at), pd.unique(days(stays.values)))


def _labelled(followed: FollowUp, windowing: Windowing) -> tuple[pd.DataFrame, list[FlowStep]]:
    """The landmarks that have a label (`y`), and the count of each kind that has none."""
    end = followed.stays.end
    if windowing.target == "horizon" and np.isnan(end).all():
        raise InputError(
            "The file has no end time, so it cannot say on which day a patient died. Choose the column with "
            "the time of death or discharge, or predict death in this stay in place of next-day death."
        )
    closed = ~np.isnan(end)
    # An open stay was still open at its last entry, so a landmark at that very moment counts.
    until = np.where(closed, end, followed.alive_until + 1e-6)
    if np.nansum(until) / 24 > MAX_PATIENT_DAYS:
        raise InputError(
            f"The stays add up to more than the limit of {MAX_PATIENT_DAYS:,} patient-days. "
            "Check the unit of time, or use a part of the cohort."
        )
    at = landmarks_before(until)
    stay, hour = at["stay"].to_numpy(), at["hour"].to_numpy()
    state, ended, known_end = followed.state[stay], ticks(np.nan_to_num(end[stay])), closed[stay]
    early = np.bincount(stay, minlength=len(end)) == 0
    flow = [
        FlowStep(step="Over before the first landmark, at 24 hours", count=early.sum(), unit="stays"),
        FlowStep(step="Deaths before the first landmark", count=(early & followed.died).sum(), unit="deaths"),
    ]
    if windowing.target == "stay":
        y, dropped = state == DIED, {"Left out: the outcome is not known": state == UNKNOWN}
    else:
        opens = hour + windowing.gap_hours
        closes = ticks(opens + windowing.horizon_hours)
        watched = closes <= ticks(np.nan_to_num(followed.alive_until[stay]))
        y = (state == DIED) & known_end & (ended <= closes)
        dropped = {
            "Left out: the outcome is not known": ~((state != UNKNOWN) & known_end) & ~watched,
            "Left out: the stay ended within the gap": known_end & (ended <= ticks(opens)),
        }
    if windowing.measured_days_only:
        dropped["Left out: nothing was measured that day"] = ~_measured(followed.stays, at)
    keep = np.ones(len(at), bool)
    for step, rows in dropped.items():
        if count := (rows & keep).sum():
            flow.append(FlowStep(step=step, count=count, unit="patient-days"))
        keep &= ~rows
    return at.assign(y=y)[keep].reset_index(drop=True), flow


def _context(followed: FollowUp, at: pd.DataFrame, windowing: Windowing) -> pd.DataFrame:
    """A column that changes, such as another model's score, takes its latest value in the window."""
    context = followed.context.iloc[at["stay"].to_numpy()].reset_index(drop=True)
    asked = at[["stay", "hour"]].sort_values("hour", kind="stable")
    for name, column in followed.changing_context.items():
        found = pd.merge_asof(
            asked,
            column.sort_values("hour", kind="stable"),
            on="hour",
            by="stay",
            tolerance=24.0 * windowing.window_days,
        )
        context[name] = found["value"].set_axis(asked.index)
    return context


def patient_days(followed: FollowUp, windowing: Windowing | None = None) -> Cohort:
    """One row at 24, 48, ... hours after admission, while the stay is open and the label is known."""
    windowing = windowing or followed.timeline.windowing
    timeline = followed.timeline.model_copy(update={"windowing": windowing})
    at, flow = _labelled(followed, windowing)
    if at.empty:
        raise InputError(
            "No stay has a day to predict from: each ended within 24 hours or has no known outcome. "
            f"Times that are plain numbers were read as {timeline.unit}; if they are not, choose their unit."
        )
    stay = at["stay"].to_numpy()
    flow += [
        FlowStep(step="Stays in the cohort", count=at["stay"].nunique(), unit="stays"),
        FlowStep(step="Patient-days in the cohort", count=len(at), unit="patient-days"),
    ]
    days = pd.DataFrame(
        {
            "day": (at["hour"] // 24).astype(np.int64),
            "hours_to_end": followed.stays.end[stay] - at["hour"],
            "died_in_stay": np.where(followed.state == UNKNOWN, np.nan, followed.died)[stay],
        }
    )
    return Cohort(
        name=followed.name,
        frame=features_at(followed.stays, at, timeline),
        variables=(*followed.static, *feature_variables(timeline)),
        y=at["y"].to_numpy(np.int8),
        outcome=followed.outcome.model_copy(
            update={"label": outcome_label(windowing, followed.outcome.label)}
        ),
        person=pd.factorize(followed.person[stay])[0].astype(np.int64),
        context=_context(followed, at, windowing),
        ids=pd.Series(followed.stays.ids[stay]),
        days=days,
        timeline=timeline,
        left_out=followed.left_out,
        flow=(*followed.flow, *flow),
        checks=followed.checks,
        synthetic=followed.synthetic,
        review=followed.review,
    )
