"""From a file of measurements over time and the user's column choices to stays with their outcomes."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.checks import Check, warning
from covdash.cohort.build import left_out_of
from covdash.cohort.cohort import FlowStep
from covdash.cohort.outcomes import outcome_codes, outcome_of
from covdash.cohort.people import case_checks, caseless
from covdash.cohort.plan import OutcomePlan, Plan
from covdash.cohort.quality import plan_checks
from covdash.cohort.rows import select_rows
from covdash.cohort.schema import Outcome, Timeline, Variable
from covdash.cohort.source import ORIGIN, Source
from covdash.cohort.words import counted, lines, quoted
from covdash.errors import AmbiguousInput, InputError
from covdash.trajectory.inputs import Inputs, from_stays_table, inputs_of
from covdash.trajectory.measured import is_static, wide_column
from covdash.trajectory.patient_days import DIED, SURVIVED, UNKNOWN, FollowUp
from covdash.trajectory.reading import stays_like
from covdash.trajectory.roster import Roster
from covdash.trajectory.timing import Timing, timing_of
from covdash.trajectory.untimed_deaths import settle_untimed_deaths


def _end_states(timing: Timing, plan: Plan) -> NDArray[np.int8]:
    """A stay's outcome is that of its latest line, so a file may mark a death on the last day only."""
    assert plan.outcome is not None
    roster = timing.roster
    table, stay = roster.holding(plan.outcome.column)
    level = outcome_codes(table, plan.outcome).to_numpy()
    code = np.select([level < 0, level == len(plan.outcome.levels) - 1], [UNKNOWN, DIED], SURVIVED)
    filled = table.frame[plan.outcome.column].notna().to_numpy() & (stay >= 0)
    hour = timing.hour if table is roster.source.table else np.zeros(len(stay))
    given = pd.DataFrame({"stay": stay, "hour": hour, "code": code})[filled]
    last = given.sort_values(["hour", "code"], na_position="first").groupby("stay")["code"].last()
    state = last.reindex(range(len(roster)), fill_value=UNKNOWN).to_numpy(np.int8)
    if (revived := filled & (code == DIED) & (state[stay] != DIED)).any():
        raise InputError(
            f"“{plan.outcome.column}” says that {quoted(roster.ids[np.unique(stay[revived])])} died, on "
            f"{lines(table.frame.index[revived])}, and later that they did not. Correct these lines."
        )
    return state


def _people(roster: Roster) -> NDArray[np.int64]:
    """Stays are one person's if they share an identifier or a person, whichever is filled in."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    patient, person = caseless(roster.patient.astype("category")), roster.per_stay("person")
    if person is None:
        return patient.astype(np.int64)
    other, size = caseless(person), len(roster) + len(person.cat.categories)
    given = other >= 0
    links = coo_array(
        (np.ones(given.sum()), (patient[given], len(roster) + other[given])), shape=(size, size)
    )
    return connected_components(links, directed=False)[1][patient].astype(np.int64)


def _context(timing: Timing, plan: Plan) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """The columns that are no predictors: those with one value for a stay, and those that change."""
    roster, fixed, changing = timing.roster, {}, {}
    for column in plan.columns:
        if column.role not in ("left_out", "start", "end") or column.name == ORIGIN:
            continue
        with suppress(AmbiguousInput):  # No one has asked for this column, so it is no reason to stop.
            if column.role != "left_out" or roster.holding(column.name)[0] is not roster.source.table:
                fixed[column.name] = from_stays_table(roster, column)
            elif is_static(measured := wide_column(timing, column), timing):
                fixed[column.name] = measured.per_stay(timing)
            else:
                changing[column.name] = measured.over_time(timing)
    return pd.DataFrame(fixed, index=range(len(roster))), changing


def _end_checks(timing: Timing, state: NDArray[np.int8], end_name: str | None) -> list[Check]:
    is_untimed = (state == SURVIVED) & np.isnan(timing.end)
    if end_name is None or not is_untimed.any():
        return []
    evidence = (
        f"{counted(int(is_untimed.sum()), 'survivor')} may still be in hospital, as “{end_name}” is blank "
        f"for {quoted(timing.roster.ids[is_untimed])}. Their last day is left out: if they had gone home, "
        "next-day risks will be too high."
    )
    return [warning("survivor-without-end", [end_name], evidence, "Fill in when these stays ended.")]


def _describe_outcome(plan: OutcomePlan) -> Outcome:
    """A stay ends at the outcome's worst level or it does not, however many levels there are."""
    outcome = outcome_of(plan)
    if outcome.label == "death" or plan.label == "death":
        return Outcome(column=plan.column, label="death", levels=("Survived", "Died"))
    return outcome.model_copy(update={"levels": (" or ".join(outcome.levels[:-1]), outcome.levels[-1])})


def follow_up(
    source: Source, plan: Plan, like: tuple[Timeline, Sequence[Variable]] | None = None
) -> FollowUp:
    """With `like`, the measures and static variables are those of a saved model, and not the plan's."""
    if plan.time is None or plan.named("id") is None:
        raise InputError(
            "Measurements over time need a column that identifies the stay, and one with the time."
        )
    if plan.outcome is None:
        raise InputError("Choose the outcome column, and which of its values mean death.")
    outcome = _describe_outcome(plan.outcome)
    rows = select_rows(source, plan)
    timing = timing_of(Source(rows.table, rows.stays), plan, plan.time.unit)
    state = _end_states(timing, plan)
    timing, overrides = settle_untimed_deaths(timing, state == DIED, plan)
    plan = plan.model_copy(update={"overrides": (*plan.overrides, *overrides)})
    if like:
        inputs = Inputs(stays_like(timing, *like), like[0], tuple(v for v in like[1] if not v.measure))
    else:
        inputs = inputs_of(timing, plan)
    context, changing_context = _context(timing, plan)
    ending = _end_checks(timing, state, plan.named("end"))
    spelling = case_checks(timing.roster.patient.astype("category").rename(plan.named("id")))
    found = (*plan_checks(source, plan), *ending, *spelling, *inputs.stays.checks, *rows.checks)
    return FollowUp(
        name=source.name,
        stays=inputs.stays,
        timeline=inputs.timeline,
        static=inputs.static,
        outcome=outcome,
        state=state,
        alive_until=timing.alive_until,
        person=_people(timing.roster),
        context=context,
        changing_context=changing_context,
        left_out=(*left_out_of(plan), *inputs.left_out),
        flow=(*rows.flow, *timing.flow, FlowStep(step="Stays in the file", count=len(state), unit="stays")),
        checks=tuple(dict.fromkeys(found)),
        synthetic=source.synthetic,
        review=plan.build_review(),
    )
