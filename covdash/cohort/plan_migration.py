"""Column choices of format version 1, migrated so that they give the cohort that they gave then."""

from covdash.cohort.outcomes import (
    OUTCOME_NAME,
    PLAIN_NAME,
    SURVIVAL_NAME,
    grade,
    meaning,
    value_key,
)
from covdash.cohort.plan import OutcomePlan, Plan
from covdash.cohort.words import named

_VERSION_1_DEATH_NAME = (
    r"(died|deaths?|dead|deceased|expired?|fatal(ity)?|mortality|mort"
    r"|exitus|obito|dod)(\d+[a-z]*)?"
)


def migrate_plan(plan: Plan, version: int) -> Plan:
    """Version 1 inferred no codes or ranges, applied no cut-off, and censored deaths that had no time."""
    if version > 1:
        return plan
    outcome = plan.outcome
    if outcome and (plan.time or len(outcome.levels) == 2):
        outcome = outcome.model_copy(update={"label": "death" if plan.time or _was_death(outcome) else ""})
    return plan.model_copy(
        update={
            "columns": tuple(column.model_copy(update={"as_recorded": True}) for column in plan.columns),
            "outcome": outcome,
            "keep_recent": True,
            "untimed_deaths": "censor" if plan.time else None,
        }
    )


def _was_death(outcome: OutcomePlan) -> bool:
    """Version 1 took any outcome with a generic name for death."""
    best, worst = ({meaning(value) for value in level} for level in outcome.levels)
    if "died" in best | worst:
        return "died" in worst
    if "survived" in worst or grade(outcome.levels[-1][0]) >= 0:
        return False
    name = outcome.column
    names_death, names_survival = named(name, _VERSION_1_DEATH_NAME), named(name, SURVIVAL_NAME)
    if {value_key(value) for level in outcome.levels for value in level} != {"yes", "no"}:
        return names_death or names_survival or named(name, f"{OUTCOME_NAME}|{PLAIN_NAME}|status")
    is_yes = value_key(outcome.levels[-1][0]) == "yes"
    if names_death != names_survival and not named(name, "non?|not"):
        return is_yes if names_death else not is_yes and named(name, r"surviv\w+|alive\w*|living")
    return names_death or names_survival or named(name, f"{OUTCOME_NAME}|{PLAIN_NAME}")
