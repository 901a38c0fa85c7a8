"""The two questions that a MEDS file leaves open."""

import streamlit as st

from covdash.cohort.choices import Choices
from covdash.cohort.source import Source
from covdash.trajectory.meds import code_choices, meds_source
from covdash.ui.widgets import problems
from covdash.ui.workspace import workspace


def ask_meds(source: Source) -> tuple[Source, Choices] | None:
    """The file as measurements and stays, once the codes for admission and discharge are chosen."""
    work, table = workspace(), source.table
    digest, kept = work.kept.get("meds codes", ("", {}))
    codes: dict[str, str | None] = {}
    st.markdown("This is a MEDS event file. It does not say which events begin and end a stay.")
    for column, setting in zip(st.columns(2), ("admission", "discharge"), strict=True):
        choices = code_choices(table, setting)
        earlier = kept.get(setting) if digest == table.digest else None
        codes[setting] = column.selectbox(
            f"Code for {setting}",
            choices,
            index=list(choices).index(earlier) if earlier in choices else None,
            format_func=choices.__getitem__,
            placeholder="Choose a code",
            key=f"meds {setting} {table.digest}",
        )
    work.kept["meds codes"] = table.digest, codes
    if all(codes.values()):
        with problems():
            return work.memo("meds", (table.digest, codes), lambda: meds_source(table, *codes.values()))
    return None
