"""From the draft to the workspace's cohort, asking where the file has two readings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import streamlit as st

from covdash.cohort.cohort import Cohort
from covdash.cohort.propose import Proposal, build_proposal
from covdash.cohort.questions import OpenQuestions
from covdash.cohort.source import Source
from covdash.errors import AmbiguousInput, CovdashError
from covdash.trajectory.meds import is_meds
from covdash.ui.data.draft import Draft
from covdash.ui.data.files import uploader
from covdash.ui.data.outcome import ask_event_value, guess_event, values_form
from covdash.ui.data.predictors import show_questions
from covdash.ui.trajectory.meds import ask_meds
from covdash.ui.widgets import problems, text
from covdash.ui.workspace import get_or_build_cohort, load, workspace


def as_tables(draft: Draft, source: Source) -> Source:
    """An event stream first becomes measurements and stays. Any other source is tables already."""
    if source.stays or not is_meds(source.table):
        return source
    converted = ask_meds(source)
    if converted is None:
        withdraw(draft, source)
        st.stop()
    tables, choices = converted
    if not (draft.choices.outcome or draft.saved):
        draft.choices = choices
    return replace(tables, joined=source.joined)


def build_draft_proposal(draft: Draft, source: Source) -> Proposal | None:
    work, draft.asking = workspace(), None
    with _asking(draft, source), st.spinner("Looking at the columns"):
        key = source.digest, draft.choices, draft.saved
        return work.memo("proposal", key, lambda: build_proposal(source, draft.choices, draft.saved))
    return None


def hand_over(draft: Draft, source: Source, proposal: Proposal) -> Cohort | None:
    """Makes this the cohort that every page works on. With open questions, only this page sees it."""
    with _asking(draft, source), st.spinner("Building the cohort"):
        if proposal.questions:
            withdraw(draft, source)
            return get_or_build_cohort(source, proposal.plan)
        plan = proposal.plan
        cohort = load(source, plan.model_copy(update={"confirmed": plan.confirmed or draft.is_confirmed}))
        draft.handed_over = source
        return cohort
    return None


def withdraw(draft: Draft, source: Source) -> None:
    """No page may go on showing the last cohort as if it were this file's."""
    work = workspace()
    work.source, work.plan, work.cohort, draft.handed_over = source, None, None, source


@contextmanager
def _asking(draft: Draft, source: Source) -> Iterator[None]:
    with problems():
        try:
            yield
        except CovdashError as error:
            withdraw(draft, source)
            if not isinstance(error, AmbiguousInput):
                raise
            draft.asking = error.with_traceback(None)
            with st.container(border=True):
                ask(draft, source, error)


def ask(draft: Draft, source: Source, question: AmbiguousInput) -> None:
    def answer(value: str) -> None:
        draft.choose(draft.choices.answering(question, value))

    if isinstance(question, OpenQuestions):
        show_questions(draft, question.questions)
        return
    st.markdown(f":material/help: **{text(question)}**")
    offered = question.choices
    if question.setting == "outcome":
        st.selectbox("Outcome", list(offered), index=None, **draft.bound("asked outcome", answer))
        if source.stays is None:
            uploader(draft, "stays", "Is the outcome in a second table, with one row per stay? Add it here")
    elif question.setting == "levels" or (question.setting == "positive" and len(offered) > 2):
        values_form(
            draft, offered, ordered=question.setting == "levels", label=guess_event(draft, question.column)
        )
    elif question.setting == "positive":
        ask_event_value(draft, question)
    else:
        with st.container(horizontal=True):
            for value, words in offered.items():
                st.button(text(words), on_click=answer, args=(value,), key=draft.key(f"answer {value}"))
