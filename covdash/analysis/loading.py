"""From files and column choices to a cohort, with one row for each patient or for each patient-day."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from covdash.cohort.build import build_cohort
from covdash.cohort.cohort import Cohort
from covdash.cohort.plan import Plan
from covdash.cohort.quality import size_checks
from covdash.cohort.schema import Timeline, Variable
from covdash.cohort.source import Source
from covdash.errors import InputError
from covdash.trajectory.follow_up import follow_up
from covdash.trajectory.patient_days import FollowUp, patient_days


def _checked(followed: FollowUp) -> Cohort:
    cohort = patient_days(followed)
    if cohort.events in (0, cohort.rows):
        raise InputError(
            f"{'Every' if cohort.events else 'No'} patient-day is followed by {cohort.outcome.label}. "
            f"Check which values of “{followed.outcome.column}” mean death, and the end time."
        )
    deaths = cohort.ids[cohort.event].nunique()
    return replace(cohort, checks=(*cohort.checks, *size_checks(deaths)))


def cohort_from(source: Source, plan: Plan) -> Cohort:
    cohort = build_cohort(source, plan) if plan.time is None else _checked(follow_up(source, plan))
    pa.default_memory_pool().release_unused()  # after a large file, Arrow holds on to a fifth as much again
    return cohort


def cohort_like(source: Source, plan: Plan, timeline: Timeline, variables: Sequence[Variable]) -> Cohort:
    """A new file's patient-days, with a saved model's measures, units, window and outcome."""
    return _checked(follow_up(source, plan, (timeline, variables)))
