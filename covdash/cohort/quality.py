"""The checks on a cohort's data. Their codes are permanent, and docs/data.md lists them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from covdash.checks import Check, Status, warning
from covdash.cohort.outcomes import meaning, outcome_of
from covdash.cohort.plan import OutcomePlan, Plan
from covdash.cohort.rows import select_rows
from covdash.cohort.source import Source
from covdash.cohort.value_checks import build_value_checks
from covdash.cohort.words import counted, lines, listed, quoted

ENOUGH_EVENTS = 100
"""Fewer leave wide intervals on calibration and discrimination alike."""


def plan_checks(source: Source, plan: Plan) -> list[Check]:
    """What can be said of the column choices, for one row per patient and over time alike."""
    rows = select_rows(source, plan)
    checks = [*_outcome_checks(plan.outcome)] if plan.outcome else []
    checks += plan.build_review().build_checks()
    if all(check.code != "known-later" for check in checks):
        evidence = "No predictor is known to follow the prediction time."
        checks.append(Check(code="known-later", status="passed", evidence=evidence))
    if plan.cut_off:
        evidence = (
            f"Rows with “{plan.cut_off.column}” after {plan.cut_off.values[0]} "
            "were left out, because many of "
            "those cases are still open and the closed ones are not typical."
        )
        checks.append(warning("recent-unknown-outcomes", [plan.cut_off.column], evidence))
    return checks + build_value_checks(rows, plan)


def coding_in_words(plan: OutcomePlan) -> str:
    outcome = outcome_of(plan)
    if len(plan.levels) > 2:
        return f"The outcome is “{plan.column}”, from the best to the worst: {', '.join(outcome.levels)}."
    event = describe_event(plan)
    return f"The outcome is “{plan.column}”, where {' or '.join(plan.levels[-1])} means {event}."


def describe_event(plan: OutcomePlan) -> str:
    """Returns the word that follows "1 means"."""
    return "death" if outcome_of(plan).label == "death" else plan.label or "the event"


def _outcome_checks(plan: OutcomePlan) -> Iterator[Check]:
    doubtful = [
        value for level in plan.levels[:-1] for value in level if meaning(value) in ("died", "unknown")
    ]
    if len(plan.levels) == 2 and len(plan.levels[0]) > 1:
        doubtful = [value for value in plan.levels[0] if meaning(value) != "survived" and not plan.dates]
    evidence, remedy = coding_in_words(plan), ""
    if doubtful:
        evidence += f" Rows with {quoted(doubtful, 12)} count as a better outcome."
        remedy = "Check that none of these means death, or that the outcome is not known."
    status: Status = "warning" if doubtful else "passed"
    yield Check(
        code="outcome-coding", status=status, columns=(plan.column,), evidence=evidence, remedy=remedy
    )


def size_checks(events: int) -> list[Check]:
    enough = events >= ENOUGH_EVENTS
    return [
        Check(
            code="few-events",
            status="passed" if enough else "warning",
            evidence=f"The cohort has {counted(events, 'event')}."
            + ("" if enough else f" With fewer than {ENOUGH_EVENTS}, every figure will be uncertain."),
            remedy=""
            if enough
            else "Read the intervals rather than the estimates, and prefer few variables.",
        )
    ]


def missing_check(frame: pd.DataFrame) -> Check:
    shares = (1 - frame.count() / len(frame)).sort_values(ascending=False, kind="stable")
    gaps = shares[shares > 0]
    worst = listed(
        f"“{name}” ({len(frame) - frame[name].count():,} of {len(frame):,})" for name in gaps.index
    )
    mostly = bool((shares > 0.5).any())
    return Check(
        code="missing-values",
        status="warning" if mostly else "passed",
        columns=tuple(gaps.index),
        evidence=f"Values are missing in {worst}." if len(gaps) else "No predictor has a missing value.",
        remedy="Those patients are kept. A column that is mostly missing adds little." if mostly else "",
    )


def date_checks(name: str, dates: pd.Series) -> list[Check]:
    """A mistyped year stands far from all the other dates."""
    if dates.count() < 10:
        return []
    low, high = dates.quantile([0.05, 0.95], interpolation="nearest")
    slack = max(2 * (high - low), pd.Timedelta(days=3 * 365).as_unit("us"))
    stray = dates[np.maximum(low - dates, dates - high) > slack]
    if stray.empty:
        return []
    return [
        warning(
            "stray-dates",
            [name],
            f"“{name}” has dates years away from the others: "
            f"{listed(str(day)[:10] for day in stray.to_numpy()[:5])} on {lines(stray.index)}.",
            "Correct the year in the file if it was mistyped.",
        )
    ]
