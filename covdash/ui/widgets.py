"""The pieces that every page is built from."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import streamlit as st

from covdash.errors import CovdashError
from covdash.ui.markup import file_stem, text
from covdash.ui.starting import need_analysis, need_cohort, sample_buttons

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

    from covdash.checks import Check
    from covdash.cohort.review import PredictorReview

__all__ = [
    "finding",
    "need_analysis",
    "need_cohort",
    "problems",
    "sample_buttons",
    "show_chart",
    "show_checks",
    "show_review",
    "show_table",
    "show_tabs",
    "synthetic_note",
    "table_downloads",
    "text",
]


@contextmanager
def problems(*, stop: bool = False) -> Iterator[None]:
    """The one place where errors are shown. The page carries on after the block, unless `stop`."""
    try:
        yield
    except CovdashError as error:
        st.error("  \n".join(map(text, str(error).splitlines())), icon=":material/error:")
        if stop:
            st.stop()


def finding(sentence: str) -> None:
    """The answer that a page or a section opens with."""
    st.markdown(f"> {text(sentence)}")  # style.css sets quotations as findings


def synthetic_note(synthetic: bool) -> None:
    if synthetic:
        st.markdown(
            ":orange-badge[:material/science: Synthetic data] "
            ":small[:gray[Simulated patients: these figures say nothing about real ones.]]"
        )


def show_review(review: PredictorReview, *, needs_confirmation: bool = True) -> None:
    """What the user overrode, and whether the predictors are still to be confirmed."""
    show_checks(review.build_checks())
    if needs_confirmation and not review.confirmed:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f":orange[:material/help:] {text(review.format_prediction_time())}", width="stretch")
            st.page_link("pages/data.py", label="Review the predictors", icon=":material/checklist:")


def show_chart(figure: go.Figure, name: str, **options: Any) -> Any:
    """Other options, and the result, are those of `st.plotly_chart`."""
    config = {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
        "toImageButtonOptions": {"format": "png", "filename": file_stem(name), "scale": 3},
    }
    return st.plotly_chart(figure, **{"key": f"chart {name}", "alt": name, "config": config, **options})


def show_table(
    table: pd.DataFrame,
    name: str,
    *,
    synthetic: bool,
    shown: pd.DataFrame | None = None,
    key: str | None = None,
    **options: Any,
) -> Any:
    """A table and its downloads. `shown` is a formatted version to display in its place.

    Other options, and the result, are those of `st.dataframe`.
    """
    shown = table if shown is None else shown
    unnamed_index = all(level is None for level in getattr(shown, "data", shown).index.names)
    defaults: dict[str, Any] = {
        "hide_index": unnamed_index,
        "placeholder": "–",
        "alt": name,
        "key": f"table {key or name}",
    }
    with st.container(gap="xxsmall"):
        event = st.dataframe(shown, **(defaults | options))
        table_downloads(table, name, synthetic=synthetic, key=key)
    return event


def table_downloads(table: pd.DataFrame, name: str, *, synthetic: bool, key: str | None = None) -> None:
    """The files are made only when they are asked for."""
    from covdash.report.sheets import EXCEL_ROWS, csv_bytes, workbook_bytes

    files = {
        "CSV": ("csv", lambda: csv_bytes(table, synthetic=synthetic)),
        "Excel": ("xlsx", lambda: workbook_bytes({name: table}, synthetic=synthetic)),
    }
    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        if synthetic:
            st.caption("Synthetic data", width="stretch")
        for label, (extension, make) in files.items():
            st.download_button(
                label,
                make,
                f"{file_stem(name, synthetic=synthetic)}.{extension}",
                key=f"{extension} {key or name}",
                on_click="ignore",
                type="tertiary",
                size="small",
                icon=":material/download:",
                disabled=extension == "xlsx" and len(table) > EXCEL_ROWS,
            )


def show_tabs(key: str, views: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is worked out."""
    for tab, show in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab, problems():
                show()


def show_checks(checks: Iterable[Check]) -> None:
    """Failures, then warnings, with the rest folded away."""
    checks = list(checks)
    for status, show, icon in (("failed", st.error, "error"), ("warning", st.warning, "warning")):
        for check in checks:
            if check.status == status:
                show(text(check.message), icon=f":material/{icon}:")
    passed = [check for check in checks if check.status == "passed"]
    skipped = [check for check in checks if check.status == "not_applicable"]
    counts = [f"{len(passed)} {'check' if len(passed) == 1 else 'checks'} passed"] if passed else []
    counts += [f"{len(skipped)} did not apply"] if skipped else []
    if counts:
        lines = [f":green[:material/check:] {text(check.message)}" for check in passed]
        lines += [f":gray[:material/remove: {text(check.message)}]" for check in skipped]
        st.expander(", ".join(counts), type="compact").markdown("  \n".join(lines))
