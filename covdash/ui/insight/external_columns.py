"""Mapping a second file's columns, spellings and units to a model's."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from covdash.analysis.external_mapping import ABSENT, ColumnMap, Need, matches, needs, offered
from covdash.cohort.columns import distinct
from covdash.cohort.conform import conform
from covdash.cohort.describe_words import with_unit
from covdash.cohort.plan import Plan
from covdash.cohort.rows import Rows
from covdash.cohort.schema import Variable
from covdash.cohort.words import counted
from covdash.modelling.model import RiskModel
from covdash.ui.data.draft import Draft
from covdash.ui.data.folds import fold
from covdash.ui.widgets import text

MOST_SPELLINGS = 12


def map_columns(
    model: RiskModel,
    draft: Draft,
    rows: Rows,
    plan: Plan,
    mapping: ColumnMap,
    remap: Callable[[ColumnMap], None],
) -> None:
    needed, automatic = needs(model), matches(model, rows, plan)
    options = [
        ABSENT,
        *sorted(dict.fromkeys(offered(rows, plan)), key=lambda name: name in automatic.values()),
    ]
    found = automatic | {name: column for name, column in mapping.columns.items() if column in options}

    def change(part: str, name: str, value: object) -> None:
        parts = mapping.model_dump()
        if part == "columns":  # A factor or a spelling belongs to the column that it was given for.
            parts = {key: {k: v for k, v in own.items() if k != name} for key, own in parts.items()}
        parts[part] = {k: v for k, v in (parts[part] | {name: value}).items() if v not in (None, {})}
        remap(ColumnMap(**parts))

    def draw(names: list[str]) -> None:
        for name in names:
            need, column = needed[name], found[name]
            with st.container(horizontal=True, vertical_alignment="bottom"):
                st.selectbox(
                    text(with_unit(need.label, need.unit)),
                    options,
                    None if column is None else options.index(column),
                    format_func=lambda option: option or "Not recorded",
                    placeholder="Choose its column",
                    width=360,
                    **draft.bound(f"map {name}", partial(change, "columns", name)),
                )
                if column and any(table.find(column) for table in rows.tables):
                    _adjust(need, draft, rows, column, mapping, change)

    draw([name for name in needed if automatic[name] is None])
    if lacking := [name for name in needed if found[name] is None]:
        absent = mapping.model_copy(update={"columns": mapping.columns | dict.fromkeys(lacking, ABSENT)})
        st.button("The rest were not recorded", on_click=remap, args=(absent,))
    if matched := [name for name in needed if automatic[name]]:
        fold(f"Units and spellings of the {counted(len(matched), 'input')} matched by name", draw, matched)


def _adjust(
    need: Need,
    draft: Draft,
    rows: Rows,
    column: str,
    mapping: ColumnMap,
    change: Callable[[str, str, object], None],
) -> None:
    """A factor for a quantity, or the model's level for each spelling that it does not know."""
    name, table = need.name, rows.holding(column)
    if not need.levels and getattr(need, "kind", "numeric") == "numeric":
        st.number_input(
            "Multiply by",
            1e-9,
            value=mapping.factors.get(name),
            format="%g",
            placeholder="1",
            width=160,
            **draft.bound(f"factor {name}", lambda value: change("factors", name, value)),
        )
    elif need.levels:
        codes, spellings = distinct(table.frame[table.require(column)])
        variable = Variable(name=name, label=need.label, kind="categorical", levels=need.levels)
        read = conform(table, [variable], {name: column}).frame[name]
        unknown = set(codes[(read.notna() & ~read.isin(need.levels)).to_numpy()])
        chosen = mapping.values.get(name, {})

        def respell(spelling: str, level: str | None) -> None:
            change("values", name, {k: v for k, v in (chosen | {spelling: level}).items() if v})

        for spelling in [spellings[code] for code in sorted(unknown)][:MOST_SPELLINGS]:
            st.selectbox(
                text(f"“{spelling}” means"),
                need.levels,
                need.levels.index(chosen[spelling]) if chosen.get(spelling) in need.levels else None,
                placeholder="Missing",
                width=200,
                **draft.bound(f"level {name} {spelling}", partial(respell, spelling)),
            )
