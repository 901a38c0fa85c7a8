"""The files to take away. Each is made only when it is asked for."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath

import streamlit as st

from covdash.report.pooling import SMALLEST
from covdash.report.story import Story
from covdash.report.writing import rendered
from covdash.ui.markup import file_stem
from covdash.ui.widgets import problems

FILES = {
    ".html": ("Report", "One web page by TRIPOD+AI headings. It works offline and prints to PDF."),
    ".pptx": ("Slides", "PowerPoint, with the steps below as charts that can be edited."),
    ".xlsx": ("Tables", "Every table of the report, and the numbers behind its charts, for Excel."),
}


def show_files(story: Story, steps: list[str]) -> None:
    row = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    buttons = row.container(horizontal=True, width="content")
    hiding = row.toggle(
        f"Hide counts under {SMALLEST} in the files",
        True,
        key=f"present hiding {story.cohort.fingerprint}",
        persist_state="session",
        help="Small groups are joined to others, and curves are drawn through fewer points, so that no small "
        "count can be worked out. The presentation on this screen hides nothing.",
    )
    stem = file_stem(f"{PurePath(story.cohort.name).stem} report", synthetic=story.cohort.synthetic)
    with problems():
        shared = replace(story, smallest=SMALLEST if hiding else 1)
        for kind, (label, about) in FILES.items():
            buttons.download_button(
                label,
                partial(rendered, shared, kind, steps),
                stem + kind,
                key=f"present {kind}",
                help=about,
                on_click="ignore",
                icon=":material/download:",
            )
