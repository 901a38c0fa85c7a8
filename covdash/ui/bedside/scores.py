"""NEWS2 and the 4C score, beside a model or by themselves."""

import streamlit as st

from covdash.analysis.clinical_scores import NEWS2
from covdash.bedside.entry import Entry
from covdash.bedside.score_forms import FORMS, filled_from, form_result, points_table
from covdash.ui.bedside.grid import Grid, show_doubts, show_grid
from covdash.ui.widgets import finding


def present_forms(
    kept: dict[tuple[str, int], Grid], entry: Entry | None = None, day: int = 1
) -> dict[str, Grid]:
    """Each form with the patient's present values, under whatever was typed over them.

    What is typed for NEWS2 belongs to one day. The 4C score is of the admission.
    """
    forms = {}
    for name, patient in filled_from(entry, day).items():
        forms[name] = kept.setdefault(
            (name, day if name == NEWS2.name else 1), Grid(Entry(FORMS[name], None))
        )
        forms[name].update(base=patient)
    return forms


def show_scores(forms: dict[str, Grid], day: int = 1, *, daily: bool = False) -> None:
    columns = st.container(key="bedside_forms").columns(2, gap="large")
    for place, (name, grid) in enumerate(forms.items()):
        score, inputs = form_result(name, grid.entry)
        with columns[place]:
            st.markdown(f"**{name}**  \n:gray[{score.outcome}.]")
            with st.container(key=f"bedside_score_{place}"):
                if grid.entry.doubts:
                    show_doubts(grid)
                else:
                    finding(score.sentence(inputs))
            show_grid(grid, fold=False)
            if daily:
                st.caption(
                    f"Filled in from day {day}'s extremes, which can score above any one set of observations."
                    if name == NEWS2.name
                    else "Filled in from day 1. A saturation on oxygen does not count."
                )
            if not grid.entry.doubts:
                with st.expander("Points", type="compact"):
                    st.dataframe(
                        points_table(score, inputs), hide_index=True, placeholder="–", key=f"points {name}"
                    )
            st.caption(score.credit)
