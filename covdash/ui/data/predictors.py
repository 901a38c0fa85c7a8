"""The review of the predictors: their ranking, the open questions, and the confirmation."""

from functools import reduce
from typing import Any

import pandas as pd
import streamlit as st

from covdash.cohort.choices import Choices
from covdash.cohort.cohort import Cohort
from covdash.cohort.overview import column_table
from covdash.cohort.predictor_table import LEAK, OVERRIDE, QUESTION, build_predictor_table
from covdash.cohort.propose import Proposal
from covdash.cohort.questions import Answer, Question
from covdash.cohort.review import DEFAULT_PREDICTION_TIME
from covdash.cohort.words import counted
from covdash.ui.data.draft import Draft
from covdash.ui.widgets import table_downloads, text
from covdash.ui.workspace import workspace

MAX_SHOWN_QUESTIONS = 8
_VISIBLE_ROW_COUNT = 9
_TABLE_HEIGHT = 370
"""Pixels. It cuts through a row, which shows that the table scrolls."""
_STATUS_COLOURS = {QUESTION: "#c77700", OVERRIDE: "#d1495b", LEAK: "#3d7fc1"}
_AUROC_HELP = (
    "How well the column alone predicts the outcome, through its values or its blanks: 0.5 is chance and "
    "1 is perfect. Apart from age, a baseline variable seldom passes 0.80."
)


def show_predictors(draft: Draft, proposal: Proposal, cohort: Cohort) -> None:
    plan = proposal.plan
    table = workspace().memo(
        "predictor table",
        (proposal.plan, proposal.questions, cohort.fingerprint),
        lambda: build_predictor_table(proposal, column_table(plan, cohort)),
    )
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
        st.subheader("Predictors", anchor=False, width="content")
        with st.container(horizontal=True, width="content"):
            _edit_prediction_time(draft, proposal)
            _choose_by_name(draft, table)
    st.markdown(text(_summarize(table, plan.describe_prediction_time())))
    show_questions(draft, proposal.questions)
    _edit_table(draft, table, cohort)


def _summarize(table: pd.DataFrame, prediction_time: str) -> str:
    sentence = f"Each predictor must be known {prediction_time}."
    if leak_count := int((table["Status"] == LEAK).sum()):
        verb = "is" if leak_count == 1 else "are"
        sentence += f" {counted(leak_count, 'column')} that would leak the outcome {verb} excluded."
    return f"{sentence} No screen finds every leak, so read the list and untick anything recorded later."


def _set_usage(draft: Draft, used_names: set[str], unused_names: set[str]) -> None:
    draft.change(
        include=sorted(set(draft.choices.include) - unused_names | used_names),
        exclude=sorted(set(draft.choices.exclude) - used_names | unused_names),
    )


def _edit_table(draft: Draft, table: pd.DataFrame, cohort: Cohort) -> None:
    def apply_edits(state: dict[str, Any]) -> None:
        edits = {table["Column"].iloc[int(row)]: cells["Use"] for row, cells in state["edited_rows"].items()}
        _set_usage(
            draft, {name for name in edits if edits[name]}, {name for name in edits if not edits[name]}
        )

    def style_status(status: str) -> str:
        return f"color: {_STATUS_COLOURS[status]}; font-weight: 600" if status in _STATUS_COLOURS else ""

    with st.container(gap="xxsmall"):
        st.data_editor(
            table.style.map(style_status, subset="Status"),
            hide_index=True,
            disabled=table.columns[1:],
            placeholder="–",
            height="content" if len(table) <= _VISIBLE_ROW_COUNT else _TABLE_HEIGHT,
            column_config={
                "Use": st.column_config.CheckboxColumn(width=62),
                "Column": st.column_config.TextColumn(width=180),
                "Status": st.column_config.TextColumn(width=125),
                "Evidence or values": st.column_config.TextColumn(width=390),
                "AUROC": st.column_config.ProgressColumn(
                    "AUROC alone", min_value=0.5, max_value=1, format="%.2f", width=110, help=_AUROC_HELP
                ),
                "Missing": st.column_config.NumberColumn(format="percent", step=0.001, width=70),
            },
            **draft.bound("predictor table", apply_edits),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if len(table) > _VISIBLE_ROW_COUNT:
                st.caption(f"Scroll for all {len(table):,} columns.", width="content")
            table_downloads(table, "Predictors", synthetic=cohort.synthetic)


def _edit_prediction_time(draft: Draft, proposal: Proposal) -> None:
    plan = proposal.plan
    if plan.time:
        return
    with st.popover("Prediction time", icon=":material/schedule:", key="data prediction time"):
        st.text_input(
            "The prediction is made",
            plan.prediction_time,
            placeholder=DEFAULT_PREDICTION_TIME,
            max_chars=100,
            help="For example: at ICU admission. It is stated in the report and on the model card.",
            **draft.bound("prediction time", lambda words: draft.change(prediction_time=words.strip())),
        )
        if dates := [column.name for column in plan.columns if column.kind == "date"]:
            st.selectbox(
                "Index date",
                dates,
                dates.index(plan.index_date) if plan.index_date in dates else None,
                help="The date of the prediction. Later dates, and durations up to them, are excluded.",
                **draft.bound("index date", lambda name: draft.change(index_date=name)),
            )


def _choose_by_name(draft: Draft, table: pd.DataFrame) -> None:
    names = list(table["Column"])
    unused_names = list(table["Column"][~table["Use"]])

    def change_exclusions(chosen: list[str]) -> None:
        _set_usage(draft, set(unused_names) - set(chosen), set(chosen) - set(unused_names))

    with st.popover("Choose by name", icon=":material/checklist:", key="data choose by name"):
        with st.form(draft.key("only these"), border=False, width=460):
            chosen = st.multiselect("Use only these predictors", names, placeholder="Type a column's name")
            if st.form_submit_button("Use only these") and chosen:
                _set_usage(draft, set(chosen), set(names) - set(chosen))
                st.rerun()
        st.multiselect(
            "Left out",
            names,
            unused_names,
            placeholder="Choose columns to leave out",
            width=460,
            **draft.bound("left out", change_exclusions),
        )


def _apply_answers(draft: Draft, answers: list[Answer]) -> None:
    draft.choose(reduce(Choices.extend, (answer.changes for answer in answers), draft.choices))


def show_questions(draft: Draft, questions: tuple[Question, ...]) -> None:
    if not questions:
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f":orange[:material/help:] **{counted(len(questions), 'open question')}**", width="stretch"
            )
            if len(questions) > 1:
                st.button(
                    "Give the cautious answer to all",
                    on_click=_apply_answers,
                    args=(draft, [question.answers[0] for question in questions]),
                    help="The cautious answer is the first of each pair.",
                )
        for index, question in enumerate(questions[:MAX_SHOWN_QUESTIONS]):
            message_column, button_column = st.columns([3, 2], vertical_alignment="center")
            message_column.markdown(text(question.message))
            with button_column.container(horizontal=True, horizontal_alignment="right"):
                for answer in question.answers:
                    key = draft.key(f"answer {index} {answer.label}")
                    st.button(answer.label, key, on_click=_apply_answers, args=(draft, [answer]))
        if len(questions) > MAX_SHOWN_QUESTIONS:
            st.caption(f"{len(questions) - MAX_SHOWN_QUESTIONS:,} more follow once these are answered.")


def show_confirmation(draft: Draft, proposal: Proposal, is_confirmed: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "Confirm and continue",
            type="primary",
            icon=":material/arrow_forward:",
            disabled=bool(proposal.questions),
            on_click=setattr,
            args=(draft, "is_confirmed", True),
        ):
            st.switch_page("pages/train.py")
        if proposal.questions:
            st.caption("Answer the open questions first.")
        elif is_confirmed:
            st.caption(":green[:material/check:] These predictors are confirmed.")
        else:
            st.caption(
                f"You confirm that each predictor is known {text(proposal.plan.describe_prediction_time())}."
            )
