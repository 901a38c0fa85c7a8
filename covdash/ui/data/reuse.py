"""Saving the column choices, and using saved ones."""

import shlex
from pathlib import PurePath

import streamlit as st

from covdash.cohort import plan_file
from covdash.cohort.plan import Plan
from covdash.cohort.source import Source
from covdash.ui.data.draft import Draft
from covdash.ui.markup import file_stem
from covdash.ui.widgets import problems


def save_or_reuse(draft: Draft, source: Source, plan: Plan | None) -> None:
    left, right = st.columns(2)
    if plan:
        name = file_stem(PurePath(source.name).stem) + plan_file.SUFFIX
        left.download_button(
            "Save the column choices",
            plan_file.dumps(plan),
            name,
            on_click="ignore",
            icon=":material/download:",
        )
        left.caption(
            "The file names columns, the outcome's values and your filters, and holds no patient's row. "
            "Use it here on next month's export, or on the command line:"
        )
        left.code(_command(draft.source or source, name), language=None, wrap_lines=True)
    left.button(
        "Start the choices afresh",
        on_click=draft.start_from,
        args=(None,),
        type="tertiary",
        icon=":material/restart_alt:",
    )
    with right, problems():
        file = st.file_uploader(
            "Use saved column choices", "json", key=draft.key("plan file"), max_upload_size=5
        )
        if file is not None:
            draft.start_from(plan_file.loads(file.getvalue()))
            st.rerun()


def _command(source: Source, plan_name: str) -> str:
    words = ["covdash", "evaluate", source.name, "--plan", plan_name]
    if source.stays:
        words += ["--stays", source.stays.name]
    for table in source.joined:
        words += ["--join", table.name]
    return shlex.join(words)
