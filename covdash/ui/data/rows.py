"""Row filters, and the flow from the file's rows to the cohort's."""

import streamlit as st

from covdash.cohort.cells import read_column
from covdash.cohort.cohort import Cohort
from covdash.cohort.columns import as_text
from covdash.cohort.drafting import draft_plan
from covdash.cohort.filters import COMPARISONS, DATE_COMPARISONS, in_words
from covdash.cohort.limits import MAX_LEVELS
from covdash.cohort.overview import flow_table
from covdash.cohort.plan import ColumnPlan, Plan, RowFilter
from covdash.cohort.rows import select_rows
from covdash.cohort.source import Source
from covdash.ui.data.draft import Draft
from covdash.ui.widgets import show_table, text


def row_filters(draft: Draft, source: Source, cohort: Cohort | None) -> None:
    unfiltered = draft_plan(source, draft.choices.but(where=()), draft.saved)
    _present_filters(draft, unfiltered)
    _new_filter(draft, source, unfiltered)
    if cohort:
        count = st.column_config.NumberColumn(format="localized")
        show_table(
            flow_table(cohort), "Cohort flow", synthetic=cohort.synthetic, column_config={"Count": count}
        )


def _present_filters(draft: Draft, plan: Plan) -> None:
    kinds = {column.name: column.kind for column in plan.columns}
    for place, where in enumerate(draft.choices.where):
        others = tuple(other for other in draft.choices.where if other != where)
        with st.container(horizontal=True, vertical_alignment="center"):
            words = in_words(where, kinds.get(where.column, "categorical"))
            st.markdown(f":material/filter_alt: Rows are kept where {text(words)}.")
            st.button(
                "Remove",
                draft.key(f"filter {place}"),
                on_click=draft.change,
                kwargs={"where": others},
                type="tertiary",
            )


def _new_filter(draft: Draft, source: Source, plan: Plan) -> None:
    first, second, third, fourth = st.columns([3, 2, 4, 2], vertical_alignment="bottom")
    names = [column.name for column in plan.columns]
    name = first.selectbox("Keep rows where", names, index=None, key=draft.key("filter column"))
    if name is None:
        return
    column = plan.column(name)
    words = DATE_COMPARISONS if column.kind == "date" else COMPARISONS
    offered = ["=", "!="] if column.kind == "categorical" else [">=", ">", "<=", "<", "=", "!="]
    comparison = second.selectbox(
        "Comparison", offered, format_func=words.__getitem__, key=draft.key(f"is {name}")
    )
    with third:
        values = _values(draft, source, plan, column)
    if fourth.button("Add filter", disabled=not values, width="stretch"):
        where = RowFilter.model_validate({"column": name, "comparison": comparison, "values": values})
        draft.change(where=(*draft.choices.where, where))
        st.rerun()


def _values(draft: Draft, source: Source, plan: Plan, column: ColumnPlan) -> list[str]:
    key = draft.key(f"filter values {column.name}")
    if column.kind == "numeric":
        number = st.number_input("Value", value=None, format="%g", key=key)
        return [] if number is None else [as_text(number)]
    table = select_rows(source, plan).holding(column.name)
    cells = read_column(table, column)
    if column.kind == "date":
        first, last = (cells.min().date(), cells.max().date()) if cells.count() else (None, None)
        day = st.date_input("Date", None, first, last, format="YYYY-MM-DD", key=key)
        return [] if day is None else [day.isoformat()]
    levels = [*cells.cat.categories[:MAX_LEVELS], *([""] if cells.hasnans else [])]
    return st.multiselect(
        "Values", levels, format_func=lambda level: level or "(blank)", accept_new_options=True, key=key
    )
