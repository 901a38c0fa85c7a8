"""The columns: the shape of the rows, and how each column is read."""

import pandas as pd
import streamlit as st

from covdash.cohort.columns import as_text
from covdash.cohort.numerals import parse_numerals
from covdash.cohort.overview import KIND_WORDS
from covdash.cohort.plan import Plan, Role
from covdash.cohort.source import Source
from covdash.cohort.words import name_key
from covdash.ui.data.draft import Draft
from covdash.ui.data.outcome import column_names, role_box
from covdash.ui.trajectory.settings import time_settings
from covdash.ui.widgets import text

_ONE_ROW, _OVER_TIME = "A patient or admission", "A time at which something was measured"
_TIME_ROLES: dict[Role, tuple[str, str]] = {
    "time": ("Time measured", "A date and time, or a number of hours or days since admission."),
    "start": ("Start of the stay", "Needed where the times are dates."),
    "end": ("End of the stay", "When the patient died, left or was last seen."),
    "variable": ("Name of the test", "Only where each row holds one result."),
    "value": ("Result of the test", "Only where each row holds one result."),
}


def days_and_windows(draft: Draft, source: Source, plan: Plan) -> None:
    if (time := time_settings(source, plan).time) != plan.time:
        draft.change(time_plan=time)
        st.rerun()


def shape_of_rows(draft: Draft, source: Source, plan: Plan | None) -> None:
    names = column_names(source, plan)
    over_time = plan.time is not None if plan else bool(draft.choices.over_time or source.stays)

    def change(shape: str) -> None:
        draft.change(over_time=shape == _OVER_TIME, time_plan=None, **dict.fromkeys(_TIME_ROLES))

    shapes = (_ONE_ROW, _OVER_TIME)
    st.radio("Each row is", shapes, int(over_time), horizontal=True, **draft.bound("shape", change))
    roles = {**(_TIME_ROLES if over_time else {})}
    roles["person"] = (
        "Person",
        "Links one person's admissions, so that they stay on one side of each split.",
    )
    with st.grid(3, min_column_width=200):
        for role, (label, help) in roles.items():
            role_box(draft, names, plan, role, label, help)


def how_read(draft: Draft, source: Source, plan: Plan | None) -> None:
    if plan:
        _type_and_codes(draft, plan)
    for table in source.tables:
        st.caption(f"The first rows of {text(table.name)}, as they were read")
        head = table.frame.head(20).astype(object).map(as_text, na_action="ignore")
        st.dataframe(head.rename_axis("Line"), placeholder="", height=250)


def _type_and_codes(draft: Draft, plan: Plan) -> None:
    names = [column.name for column in plan.columns if column.role not in ("id", "person", "outcome")]
    first, second, third = st.columns(3)
    name = first.selectbox("Column", names, index=None, key="data column read")
    if name is None:
        return
    column = plan.column(name)
    second.selectbox(
        "Type",
        list(KIND_WORDS),
        list(KIND_WORDS).index(column.kind),
        format_func=KIND_WORDS.__getitem__,
        **draft.bound(f"type {name}", lambda kind: draft.change(kinds=draft.choices.kinds | {name: kind})),
    )

    def change(typed: list[str]) -> None:
        numbers = pd.Series(parse_numerals(pd.Index(typed, dtype="str")).point)
        if numbers.isna().any():
            st.toast("A code for missing must be a number, such as -1 or 999.")
        chosen_codes = tuple(numbers.dropna())
        real_values = tuple(sorted({*column.real_values, *column.missing_codes} - set(chosen_codes)))
        draft.change(
            missing_codes=draft.choices.missing_codes | {name: chosen_codes},
            real_values=draft.choices.real_values | {name: real_values},
        )

    def set_as_recorded(is_kept: bool) -> None:
        others = tuple(other for other in draft.choices.keep_values if name_key(other) != name_key(name))
        draft.change(keep_values=(*others, name) if is_kept else others)

    codes = [as_text(code) for code in column.missing_codes]
    third.multiselect(
        "Numbers that mean missing",
        list(dict.fromkeys([*codes, "0", "-1", "99", "999"])),
        codes,
        accept_new_options=True,
        disabled=column.kind == "date",
        **draft.bound(f"codes {name}", change),
    )
    if column.kind == "numeric":
        limits = (
            f" Values outside {column.plausible[0]:g} to {column.plausible[1]:g} are missing."
            if column.plausible
            else ""
        )
        st.checkbox(
            "Use its values as recorded",
            column.as_recorded,
            help=f"No missing code, range or unit is then inferred for this column.{limits}",
            **draft.bound(f"as recorded {name}", set_as_recorded),
        )
