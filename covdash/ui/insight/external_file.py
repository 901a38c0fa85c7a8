"""The second file: taking it in, settling its outcome, and mapping its columns to the model's."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from covdash.analysis.external_cohort import choices_like, external_cohort
from covdash.analysis.external_mapping import ColumnMap, needs
from covdash.cohort.choices import Choices
from covdash.cohort.cohort import Cohort
from covdash.cohort.propose import propose
from covdash.cohort.rows import select_rows
from covdash.cohort.source import Source
from covdash.errors import AmbiguousInput
from covdash.modelling.model import RiskModel
from covdash.samples.second import sample_of, second_sample
from covdash.ui.data import columns, files, outcome, settling
from covdash.ui.data import rows as filters
from covdash.ui.data.draft import Draft
from covdash.ui.data.folds import fold
from covdash.ui.insight.external_columns import map_columns
from covdash.ui.widgets import problems, text
from covdash.ui.workspace import workspace


def second_file(model: RiskModel) -> tuple[Draft, Source]:
    """Kept apart from the Data page's cohort, so that training results are not lost."""
    work = workspace()
    draft = work.kept.setdefault("second file", Draft())
    if draft.source is None:
        st.markdown(
            "Test the model, unchanged, on patients it has never seen: another hospital, or a later time."
        )
        files.uploader(draft, "cohort", "Upload the second cohort, with its outcomes")
    files.read_upload(draft)
    if draft.source is None:
        _other_ways(draft, model)
        st.stop()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f":material/description: **{text(draft.source.name)}**", width="stretch")
        if draft.history:
            st.button("Undo", on_click=draft.undo, type="tertiary", icon=":material/undo:")
        st.button(
            "Use another file",
            on_click=work.kept.pop,
            args=("second file", None),
            icon=":material/upload_file:",
        )
    return draft, draft.source


def _other_ways(draft: Draft, model: RiskModel) -> None:
    work = workspace()
    with st.container(horizontal=True):
        other = work.source and work.cohort and work.cohort.fingerprint != model.card.fingerprint
        if other and work.source and st.button(f"Use {text(work.source.name)}, from the Data page"):
            draft.start_from(work.plan)
            draft.source, draft.history = work.source, []
            st.rerun()
        if (key := sample_of(model)) and st.button(
            "Try a second simulated cohort", icon=":material/science:"
        ):
            draft.source, draft.choices = second_sample(key)
            st.rerun()


@contextmanager
def _asking(draft: Draft, source: Source) -> Iterator[None]:
    with problems():
        try:
            yield
        except AmbiguousInput as question:
            with st.container(border=True):
                settling.ask(draft, source, question)


def _choices(model: RiskModel, draft: Draft, source: Source) -> Choices:
    """What the user has said, over the roles that the training file had."""
    said, like = draft.choices.model_dump(exclude_defaults=True), choices_like(model, source)
    if draft.saved:
        return draft.choices.but(used_columns=like.used_columns)
    if said.keys() & {"outcome", "positive"}:
        like = like.but(levels=())
    if said.get("outcome", like.outcome) != like.outcome:
        like = like.but(outcome_label=None)
    return like.but(**said)


def second_cohort(model: RiskModel, draft: Draft, source: Source) -> Cohort | None:
    """Draws any question or fault, then the folded choices."""
    work, plan, cohort = workspace(), None, None
    questions = st.container()
    with questions, _asking(draft, source):
        choices = _choices(model, draft, source)
        plan = work.memo(
            "second plan",
            (source.digest, choices, draft.saved),
            lambda: propose(source, choices, draft.saved),
        )
    mappings = work.kept.setdefault("column maps", {})
    scope = (*needs(model), "", *(name for table in source.tables for name in table.columns))
    mapping = mappings.get(scope, ColumnMap())
    if plan:
        with questions, _asking(draft, source), st.spinner("Reading it as the model needs"):
            key = model.card.created, model.card.fingerprint, model.variables, source.digest, plan, mapping
            cohort = work.memo("second cohort", key, lambda: external_cohort(model, source, plan, mapping))

    def remap(changed: ColumnMap) -> None:
        mappings[scope] = changed
        draft.redraw()

    folded = None
    if cohort:
        unspelled = any(check.code in ("unseen-level", "unseen-levels") for check in cohort.checks)
        folded = st.expander("Outcome and columns", unspelled, key="second columns", on_change="rerun")
    if folded is None or folded.open:
        with folded or st.container(), problems():
            outcome.outcome_row(draft, source, plan)
            if plan:
                map_columns(model, draft, select_rows(source, plan), plan, mapping, remap)
            fold("Row filters", filters.row_filters, draft, source, cohort)
            fold("Readmissions and measurements over time", columns.shape_of_rows, draft, source, plan)
            fold("Further tables", files.further_tables, draft, source, plan)
            fold("Types and codes for missing", columns.how_read, draft, source, plan)
    return cohort
