"""Scoring a whole file with a model."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from covdash.bedside.patients import read_patients
from covdash.cohort.reading import EXTENSIONS, read_table
from covdash.cohort.source import Source, Table
from covdash.errors import AmbiguousInput
from covdash.modelling.model import RiskModel
from covdash.ui import jobs
from covdash.ui.models.scoring import score_batch
from covdash.ui.widgets import finding, show_checks, show_table, text
from covdash.ui.workspace import workspace


def score_a_file(model: RiskModel) -> None:
    st.write("The file needs this model's variables, in any order, and no outcome.")
    places = st.columns(2 if model.timeline else 1)
    with places[0]:
        table = _kept_table("patients", "Measurements over time" if model.timeline else "Patients to score")
    with places[-1]:
        stays = _kept_table("stays", "A table of stays, if there is one") if model.timeline else None
    if table is None:
        return
    source, work = Source(table, stays), workspace()
    key = work.memo("batch model", id(model), lambda: (model, model.digest()))[1], source.digest
    answers, patients = _asking(
        source.digest,
        ("date_order", "decimal"),
        lambda **said: (said, work.memo("batch", (key, said), lambda: read_patients(model, source, **said))),
    )
    with st.container(horizontal=True, gap="medium"):
        every_day = bool(model.timeline) and st.toggle("Every day of each stay, not only the latest")
        explain = st.toggle("Add each variable's contribution")
    settings = model, patients, every_day, explain
    batch = jobs.ensure("batch", (key, answers, every_day, explain), "Scoring", score_batch, *settings)
    if batch is None:
        return
    finding(batch.sentence)
    show_checks(batch.checks)
    chances = [name for name in batch.table if name == "risk" or name.startswith("chance of")]
    show_table(
        batch.table,
        f"Risks for {table.name}",
        synthetic=model.synthetic or source.synthetic,
        column_config=dict.fromkeys(chances, st.column_config.NumberColumn(format="percent", step=0.001)),
    )


def _kept_table(slot: str, label: str) -> Table | None:
    """An uploader forgets its file on a page change, so the workspace holds it."""
    work, name = workspace(), f"batch {slot}"
    if name not in work.kept:
        if file := st.file_uploader(label, EXTENSIONS, key=f"file {name}"):
            work.kept[name] = file.file_id, file.name, file.getvalue()
            st.rerun()
        return None
    identity, file_name, content = work.kept[name]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: **{text(file_name)}**")
        st.button("Remove", key=f"remove {name}", type="tertiary", on_click=work.kept.pop, args=(name, None))
    return _asking(
        identity,
        ("sheet",),
        lambda **said: work.memo(name, (identity, said), lambda: read_table(content, file_name, **said)),
    )


def _asking[T](about: str, settings: tuple[str, ...], read: Callable[..., T]) -> T:
    """Read with the answers given so far about this file, or ask the next question and stop."""
    answers: dict[str, Any] = workspace().kept.setdefault(f"batch answers {about}", {})
    try:
        return read(**answers)
    except AmbiguousInput as question:
        if question.setting not in settings:
            raise
        st.info(text(question), icon=":material/help:")
        with st.container(horizontal=True):
            for answer, words in question.choices.items():
                st.button(text(words), on_click=answers.update, args=({question.setting: answer},))
        st.stop()
