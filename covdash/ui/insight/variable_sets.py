"""Naming sets of variables to compare. They are kept for as long as the cohort is."""

from collections.abc import Iterable

import streamlit as st

from covdash.analysis import fewer_sets
from covdash.cohort.cohort import Cohort
from covdash.cohort.words import listed
from covdash.ui.widgets import text
from covdash.ui.workspace import workspace


def edit_sets(cohort: Cohort) -> dict[str, tuple[str, ...]]:
    measures = {m.name: m.label for m in cohort.timeline.measures} if cohort.timeline else {}
    labels = {v.measure or v.name: measures.get(v.measure or "", v.label) for v in cohort.variables}
    store = workspace().kept.setdefault("variable sets", {})
    sets = store.setdefault(cohort.fingerprint, fewer_sets.suggested_sets(cohort))
    for name, members in list(sets.items()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{text(name)}**: {text(_members(cohort, members, labels))}", width="stretch")
            st.button(
                "Remove", key=f"remove set {name}", type="tertiary", on_click=sets.pop, args=(name, None)
            )
    with st.expander("Add a set", expanded=not sets), st.form("add set", clear_on_submit=True, border=False):
        without = st.radio(
            "The set has",
            (True, False),
            format_func=("Only these", "All but these").__getitem__,
            horizontal=True,
        )
        names = st.multiselect("Variables", list(labels), format_func=labels.__getitem__)
        name = st.text_input("Name", placeholder="Optional", max_chars=60).strip()
        if st.form_submit_button("Add the set") and names:
            name = name or f"{'Without' if without else 'Only'} {listed([labels[n] for n in names], most=3)}"
            sets[name] = (fewer_sets.without if without else fewer_sets.expanded)(cohort, names)
            st.rerun()
    return dict(sets)


def _members(cohort: Cohort, members: Iterable[str], labels: dict[str, str]) -> str:
    names = set(members)
    inside = {v.measure or v.name for v in cohort.variables if v.name in names}
    has, lacks = (
        [label for name, label in labels.items() if (name in inside) == side] for side in (True, False)
    )
    return f"all but {listed(lacks, most=8)}" if 0 < len(lacks) < len(has) else listed(has, most=8) or "none"
