"""One variable's picture, and Table 1."""

from collections.abc import Sequence
from html import escape

import pandas as pd
import streamlit as st

from covdash.charts.describe import bar_chart, violin_chart
from covdash.cohort.describe import TableOne
from covdash.cohort.describe_people import People, densities
from covdash.cohort.describe_words import Summary, by_difference, footnote, printed
from covdash.ui.insight.parts import kept
from covdash.ui.widgets import show_chart, table_downloads, text

SUMMARIES: dict[Summary, str] = {"auto": "Medians where skewed", "mean": "Means", "median": "Medians"}
TALLEST = 60
"""Rows of Table 1 that are shown without scrolling."""
STYLE = """<style>
.table-one { width: 100%; border-collapse: collapse; font-size: 0.85rem; font-variant-numeric: tabular-nums; }
.table-one :is(td, th) { padding: 0.2rem 0.5rem; text-align: left; vertical-align: top; }
.table-one th { border-bottom: 2px solid rgba(138, 143, 152, 0.6); vertical-align: bottom; }
.table-one .variable td { border-top: 1px solid rgba(138, 143, 152, 0.3); }
.table-one .variable td:first-child { font-weight: 600; }
.table-one td:last-child { opacity: 0.7; }
</style>"""


def show_variables(described: TableOne, people: People, scope: str) -> None:
    """Two side by side, starting with those that differ most."""
    tests = by_difference(described).set_index("variable")
    names = list(tests.index)
    for place, (column, first) in enumerate(zip(st.columns(2, gap="medium"), names, strict=False)):
        name = column.selectbox(
            ("Variable", "And")[place],
            names,
            format_func=tests["label"].get,
            **kept(f"describe {place}", scope, first),
        )
        if tests["kind"][name] == "categorical":
            figure = bar_chart(described, name)
        else:
            figure = violin_chart(described, densities(people, name), name)
        with column:
            show_chart(figure, f"{tests['label'][name]} by outcome", key=f"describe chart {place}")


def show_table_one(described: TableOne) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Table 1", width="stretch")
        summary = st.segmented_control(
            "Quantities as",
            list(SUMMARIES),
            format_func=SUMMARIES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **kept("describe summary", "", "auto"),
        )
    table = printed(described, summary)
    with st.container(height="content" if len(table) <= TALLEST else 800, border=False):
        st.html(STYLE + _as_html(table))
    table_downloads(table, "Table 1", synthetic=described.synthetic)
    st.caption(text(footnote(described)))
    with st.expander("The same figures as plain numbers", type="compact"):
        numbers = {"Summaries": described.table, "Tests": described.tests, "Odds ratios": described.odds}
        for name, figures in numbers.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(name)
                table_downloads(figures, f"Table 1 {name.lower()}", synthetic=described.synthetic)


def _as_html(table: pd.DataFrame) -> str:
    """A grid cuts long cells short, and here every figure must be readable."""

    def row(cells: Sequence[str], tag: str) -> str:
        kind = "level" if cells[0].startswith("\u2003") else "variable"
        return f"<tr class={kind}>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row(cells, "td") for cells in table.itertuples(index=False))
    return f"<table class=table-one><thead>{row(list(table), 'th')}</thead><tbody>{body}</tbody></table>"
