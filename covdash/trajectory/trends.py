"""The mean course of a measurement in those who survived and those who died."""

from typing import Literal

import numpy as np
import pandas as pd

from covdash.cohort.cohort import Cohort
from covdash.cohort.schema import Measure
from covdash.cohort.words import in_sentence
from covdash.trajectory.days import day_label
from covdash.trajectory.patient_days import DIED, SURVIVED, FollowUp
from covdash.trajectory.windows import window_days

Anchor = Literal["admission", "end"]
FEWEST_PEOPLE = 5
"""A mean of fewer says little, and comes close to showing one patient's values."""


def mean_trajectory(
    followed: FollowUp, measure: Measure, anchor: Anchor = "admission", days: int = 14
) -> pd.DataFrame:
    """`group`, `day`, `mean`, `low`, `high`, `stays` and `reason`, from one value for each stay and day.

    From admission, day 1 is the first 24 hours; back from the end, day -1 is the last 24. The 95% interval
    allows for a person's having several stays.
    """
    from scipy.special import stdtrit

    end = np.full(len(followed.stays), 24.0 * days) if anchor == "admission" else followed.stays.end
    numbers = np.arange(1, days + 1) if anchor == "admission" else np.arange(-days, 0)
    tables = []
    for group, state in zip(followed.outcome.levels, (SURVIVED, DIED), strict=True):
        stay = np.flatnonzero((followed.state == state) & ~np.isnan(end))
        at = pd.DataFrame({"stay": stay, "hour": end[stay]})
        values = pd.DataFrame(window_days(followed.stays, at, [measure], days)[0])
        count, mean = values.count(), values.mean()
        by_person = (values - mean).groupby(followed.person[stay]).sum(min_count=1)
        people = by_person.count().where(lambda people: people >= FEWEST_PEOPLE)
        error = np.sqrt((by_person**2).sum() * people / (people - 1)) / count
        half = stdtrit(people - 1, 0.975) * error
        tables.append(
            pd.DataFrame(
                {
                    "group": group,
                    "day": numbers,
                    "mean": mean.where(people.notna()),
                    "low": mean - half,
                    "high": mean + half,
                    "stays": count,
                    "reason": np.where(
                        people.isna(), f"Fewer than {FEWEST_PEOPLE} patients had a value.", ""
                    ),
                }
            )
        )
    return pd.concat(tables, ignore_index=True)


def trajectory_finding(trajectory: pd.DataFrame, measure: Measure) -> str:
    """The two groups' means on the first day or in the last 24 hours, or as near as there are values."""
    means = trajectory.pivot(index="day", columns="group", values="mean").dropna()
    if means.empty:
        return f"Too few patients had {in_sentence(measure.label)} measured to compare the two groups."
    day = int(min(means.index, key=abs))
    when = {1: "On the first day", -1: "In the last 24 hours of the stay"}.get(
        day, f"On day {day}" if day > 0 else f"{-day} days before the end of the stay"
    )
    unit = measure.unit if measure.unit in ("", "%") else f" {measure.unit}"
    groups = list(trajectory["group"].unique())
    without_event, with_event = (
        np.format_float_positional(means.loc[day, group], precision=3, fractional=False, trim="-")
        for group in groups
    )
    fates = ("died", "survived") if groups[-1] == "Died" else ("had the event", "did not")
    return (
        f"{when}, {in_sentence(day_label(measure))} averaged {with_event}{unit} in patients who {fates[0]} "
        f"and {without_event}{unit} in those who {fates[1]}."
    )


def measure_table(followed: FollowUp) -> pd.DataFrame:
    """For each measure: how much of it there is, what was set aside, and the range that was applied."""
    stays = followed.stays
    by_measure = stays.values.groupby("measure", observed=False)
    aside = stays.implausible["measure"].value_counts()
    measures = followed.timeline.measures
    names = [measure.name for measure in measures]
    return pd.DataFrame(
        {
            "column": names,
            "measurement": [measure.label for measure in measures],
            "unit": [measure.unit for measure in measures],
            "daily_value": [measure.rule for measure in measures],
            "values": by_measure.size()[names].to_numpy(),
            "stays": by_measure["stay"].nunique()[names].to_numpy(),
            "median": by_measure["value"].median()[names].where([not m.levels for m in measures]).to_numpy(),
            "implausible": aside[names].to_numpy(),
            "plausible_range": ["{:g} to {:g}".format(*m.plausible) if m.plausible else "" for m in measures],
        }
    )


def patient_days_finding(cohort: Cohort) -> str:
    return (
        f"{cohort.ids.nunique():,} stays give {cohort.rows:,} patient-days, of which {cohort.events:,} "
        f"({cohort.events / cohort.rows:.1%}) are followed by {cohort.outcome.label}."
    )


def implausible_finding(measures: pd.DataFrame) -> str:
    """`measures` is a `measure_table`."""
    aside, ranged = int(measures["implausible"].sum()), int((measures["plausible_range"] != "").sum())
    total = int(measures["values"].sum()) + aside
    return (
        f"{aside:,} of {total:,} values {'was' if aside == 1 else 'were'} implausible and set aside. "
        f"A range applies to {ranged} of the {len(measures)} measurements."
    )
