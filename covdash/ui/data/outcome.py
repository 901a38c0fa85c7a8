"""Confirming the outcome, what its values mean, and who each row is."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from covdash.cohort.choices import NONE
from covdash.cohort.outcome_proposal import find_unknown_values, may_be_death
from covdash.cohort.outcomes import grade_order, meaning
from covdash.cohort.plan import OutcomePlan, Plan, Role
from covdash.cohort.quality import describe_event
from covdash.cohort.source import Source
from covdash.cohort.words import quoted
from covdash.errors import AmbiguousInput
from covdash.ui.data.draft import Draft
from covdash.ui.widgets import text

_DEATH, _ORDERED = "An event or none", "Ordered levels"


def column_names(source: Source, plan: Plan | None) -> list[str]:
    if plan:
        return [column.name for column in plan.columns]
    return list(dict.fromkeys(name for table in source.tables for name in table.columns))


def outcome_row(draft: Draft, source: Source, plan: Plan | None) -> None:
    names = column_names(source, plan)
    outcome = plan.outcome if plan else None
    chosen = outcome.column if outcome else draft.choices.outcome
    if draft.asking and draft.asking.setting in ("positive", "levels"):
        chosen = draft.asking.column

    def change(name: str) -> None:
        freed = {role: None for role in ("id", "person") if getattr(draft.choices, role) == name}
        include = tuple(other for other in draft.choices.include if other != name)
        draft.change(
            outcome=name, outcome_label=None, positive=(), levels=(), unknown=None, include=include, **freed
        )

    first, second, third = st.columns(3, vertical_alignment="bottom")
    first.selectbox(
        "Outcome", names, names.index(chosen) if chosen in names else None, **draft.bound("outcome", change)
    )
    if outcome:
        with second:
            _values_button(draft, outcome)
    with third:
        role_box(draft, names, plan, "id", "Stay" if plan and plan.time else "Patient identifier")


def role_box(
    draft: Draft, names: list[str], plan: Plan | None, role: Role, label: str, help: str | None = None
) -> None:
    def change(name: str) -> None:
        include = tuple(other for other in draft.choices.include if other != name)
        draft.change(**{role: name}, include=include)

    options = [NONE, *names]
    chosen = (plan.named(role) if plan else getattr(draft.choices, role)) or NONE
    st.selectbox(
        label,
        options,
        options.index(chosen) if chosen in options else 0,
        format_func=lambda name: name or "None",
        help=help,
        **draft.bound(role, change),
    )


def _values_button(draft: Draft, outcome: OutcomePlan) -> None:
    ordered = len(outcome.levels) > 2
    levels = [value for level in outcome.levels for value in level]
    event = describe_event(outcome)
    label = " < ".join(levels) if ordered else f"{' or '.join(outcome.levels[-1])} means {event}"
    with st.popover(text(label), width="stretch", icon=":material/edit:", key=draft.key("values")):
        offered = {value: value for value in (*levels, *outcome.unknown)}
        chosen = levels if ordered else outcome.levels[-1]
        values_form(
            draft,
            offered,
            ordered=ordered,
            chosen=chosen,
            unknown=outcome.unknown,
            label=event.removesuffix("the event"),
            key="edit",
        )


def guess_event(draft: Draft, column: str | None) -> str:
    """Returns the event's name as it is offered. The user states it by answering."""
    return draft.choices.outcome_label or ("death" if column and may_be_death(column) else "")


def _input_event_name(label: str, **options: Any) -> str:
    help = "What the risk is of, such as death or relapse. Left blank, it is named after the column."
    return st.text_input(
        "The event", label, max_chars=60, placeholder="For example: death", help=help, **options
    ).strip()


def ask_event_value(draft: Draft, question: AmbiguousInput) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = _input_event_name(guess_event(draft, question.column), key=draft.key("event name"), width=200)
        for value, words in question.choices.items():
            st.button(
                text(f"{words} means {label or 'the event'}"),
                draft.key(f"answer {value}"),
                on_click=draft.change,
                kwargs={"positive": (value,), "levels": (), "outcome_label": label or None},
            )


def values_form(
    draft: Draft,
    offered: dict[str, str],
    *,
    ordered: bool,
    chosen: Sequence[str] = (),
    unknown: Sequence[str] | None = None,
    label: str = "",
    key: str = "ask",
) -> None:
    """`offered` has words for each of the outcome's values."""
    values, was_ordered = list(offered), ordered
    if len(values) > 2:
        kind = st.radio(
            "The outcome is", (_DEATH, _ORDERED), int(ordered), horizontal=True, key=draft.key(f"{key} kind")
        )
        ordered = kind == _ORDERED
    if ordered != was_ordered or not chosen:
        chosen = grade_order(values) if ordered else [value for value in values if meaning(value) == "died"]
    default_unknown = find_unknown_values(values)
    with st.form(draft.key(f"{key} form {ordered}"), border=False):
        title = (
            "Levels, from the best to the worst" if ordered else f"Values that mean {label or 'the event'}"
        )
        picked = st.multiselect(
            text(title), values, list(chosen), format_func=offered.__getitem__, select_all=False
        )
        if ordered:
            st.caption("Pick them in order. Rows with any other value are left out.")
        elif len(values) > 2:
            default = list(default_unknown if unknown is None else unknown)
            unknown = st.multiselect("Values that mean the outcome is not known", values, default)
        if not ordered:
            label = _input_event_name(label)
        if st.form_submit_button("Use these values", type="primary") and picked:
            if not ordered and (both := set(picked) & set(unknown or ())):
                conflict = f"{quoted(sorted(both))} cannot be both an outcome and not known."
                st.error(text(f"{conflict} Remove it from one list."))
                return
            if ordered:
                draft.change(levels=picked, positive=(), unknown=None)
            else:
                draft.change(
                    outcome_label=label or None,
                    positive=picked,
                    levels=(),
                    unknown=None if list(unknown or ()) == default_unknown else unknown,
                )
            st.rerun()
