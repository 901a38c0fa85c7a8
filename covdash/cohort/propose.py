"""From a file and what the user has said about it to a full plan."""

from dataclasses import replace

from covdash.cohort.choices import Choices
from covdash.cohort.drafting import draft_plan, over_saved, saved_columns
from covdash.cohort.inference.column_review import Proposal, review_columns
from covdash.cohort.inference.predictors import PredictorChoices
from covdash.cohort.instants import clocks, require_one_clock
from covdash.cohort.outcome_proposal import propose_column, propose_outcome
from covdash.cohort.outcomes import OUTCOME_NAME, value_key
from covdash.cohort.plan import ColumnPlan, OutcomePlan, Plan, Role, TimePlan
from covdash.cohort.questions import OpenQuestions
from covdash.cohort.redcap import find_record_column
from covdash.cohort.rows import Rows, select_rows
from covdash.cohort.source import Source
from covdash.cohort.structure import propose_structure, time_plan_for
from covdash.cohort.words import named, quoted
from covdash.errors import InputError

__all__ = ["Choices", "Proposal", "build_proposal", "propose"]

_NOTHING = Choices()
_KINDS = dict.fromkeys(("id", "person", "outcome", "variable"), "categorical") | {"value": "numeric"}


def propose(source: Source, choices: Choices = _NOTHING, saved: Plan | None = None) -> Plan:
    """The user's choices come first, then those of a saved plan, then covdash's own proposals.

    Raises AmbiguousInput where the file has two readings or a column is in doubt.
    """
    proposal = build_proposal(source, choices, saved)
    if proposal.questions:
        raise OpenQuestions(proposal.questions)
    return proposal.plan


def build_proposal(source: Source, choices: Choices = _NOTHING, saved: Plan | None = None) -> Proposal:
    """As `propose`, but questions about single columns are returned, so that a page can list them."""
    draft = draft_plan(source, choices, saved)
    rows = select_rows(source, draft)
    choices = over_saved(choices, saved, rows) if saved else choices
    outcome_name = rows.spelled(choices.outcome or propose_column(rows.tables[::-1]))
    selection = _collect_predictor_choices(source, rows, draft, choices, saved, outcome_name)
    plan = _propose_roles(rows, draft, choices, saved, selection, outcome_name)
    proposal = review_columns(source, plan, choices, selection)

    predictor_names = {column.name for column in proposal.plan.having("predictor")}
    saved_predictors = {
        name for name, column in selection.saved_columns.items() if column.role == "predictor"
    }
    stays_confirmed = (
        saved is not None
        and saved.confirmed
        and selection.has_saved_outcome
        and predictor_names <= saved_predictors
        and plan.prediction_time == saved.prediction_time
    )
    confirmed = not proposal.questions and (
        choices.confirm_predictors or selection.is_exhaustive or stays_confirmed
    )
    return replace(proposal, plan=proposal.plan.model_copy(update={"confirmed": confirmed}))


def _collect_predictor_choices(
    source: Source, rows: Rows, draft: Plan, choices: Choices, saved: Plan | None, outcome_name: str
) -> PredictorChoices:
    before = saved_columns(saved, rows)
    include = frozenset(map(rows.spelled, (*choices.include, *choices.predictors)))
    exclude = frozenset(rows.spelled(name) for name in choices.exclude if not saved or rows.has(name))
    if both := include & exclude:
        raise InputError(f"{quoted(sorted(both))} cannot be both included and left out. Choose one.")
    unsaved_names = {column.name for column in draft.columns if saved and column.name not in before}
    if saved and len(draft.joins) > len(saved.joins):
        unsaved_names &= set(source.table.columns)
    return PredictorChoices(
        include=include,
        exclude=exclude,
        is_exhaustive=bool(choices.predictors),
        saved_columns=before,
        has_saved_outcome=outcome_name in before and before[outcome_name].role == "outcome",
        unsaved_names=frozenset(unsaved_names),
    )


def _propose_roles(
    rows: Rows,
    draft: Plan,
    choices: Choices,
    saved: Plan | None,
    selection: PredictorChoices,
    outcome_name: str,
) -> Plan:
    """Returns the plan with its outcome and its structural roles. Every other column is a predictor."""
    structure = propose_structure(rows, choices, {outcome_name, *selection.include})
    roles = _roles(structure | {"outcome": outcome_name}, set(selection.include))
    time = _time_plan(rows, draft, structure, choices.time_plan or (saved.time if saved else None))
    record_column = None if time or (saved and not saved.record_column) else find_record_column(rows.table)
    outcome = propose_outcome(
        rows.holding(outcome_name),
        outcome_name,
        choices,
        saved.outcome if saved and selection.has_saved_outcome else None,
        structure.get("id") if time else record_column,
    )
    if time and outcome.label is None and len(outcome.levels) == 2 and _is_stay_outcome(outcome):
        outcome = outcome.model_copy(update={"label": "death"})

    def assign_role(column: ColumnPlan) -> ColumnPlan:
        role = roles.get(column.name)
        return (
            column.model_copy(update={"role": role, "kind": _KINDS.get(role, column.kind)})
            if role
            else column
        )

    settings = {
        name: getattr(saved or draft, name) if getattr(choices, name) is None else getattr(choices, name)
        for name in ("prediction_time", "index_date", "keep_recent", "untimed_deaths")
    }
    index_date = settings["index_date"]
    settings["index_date"] = (
        rows.spelled(index_date) if choices.index_date or rows.has(index_date or "") else None
    )
    settings |= {"outcome": outcome, "time": time, "record_column": record_column}
    return draft.model_copy(update={"columns": tuple(map(assign_role, draft.columns)), **settings})


def _is_stay_outcome(outcome: OutcomePlan) -> bool:
    """Beside an end time, coded values under `outcome` or `status` say whether the stay ended in death."""
    is_coded = all(value_key(value) in ("yes", "no") or value.isdigit() for value in outcome.levels[-1])
    return is_coded and named(outcome.column, f"{OUTCOME_NAME}|^status$")


def _roles(structure: dict[Role, str], include: set[str]) -> dict[str, Role]:
    roles: dict[str, Role] = {}
    for role, name in structure.items():
        if name in roles or name in include:
            other = f"the {roles[name]} column" if name in roles else "a predictor"
            raise InputError(f"“{name}” cannot be both the {role} column and {other}. Choose one.")
        roles[name] = role
    return roles


def _time_plan(
    rows: Rows, draft: Plan, structure: dict[Role, str], given: TimePlan | None
) -> TimePlan | None:
    if "time" not in structure:
        if rows.stays:
            raise InputError(
                f"A table of stays goes with measurements over time. For one row per patient, join "
                f"{rows.stays.name} by a key instead."
            )
        return None
    times = [name for role, name in structure.items() if role in ("time", "start", "end")]
    if not any(draft.column(name).time_zone for name in times):
        tables = {name: rows.holding(name) for name in times if draft.column(name).kind == "date"}
        require_one_clock({name: clocks(table, table.require(name)) for name, table in tables.items()})
    return given or time_plan_for(structure["time"])
