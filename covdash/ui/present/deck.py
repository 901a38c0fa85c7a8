"""The presentation. It runs in the browser alone, so a key press never waits for the server."""

import streamlit as st

from covdash.report.exhibits import steps_of
from covdash.report.story import Story
from covdash.report.web import deck_html
from covdash.ui.workspace import workspace

# As tall as a 16 by 9 stage and its row of buttons need, at whatever width the page has.
STYLE = """<style>
.st-key-present_deck { container-type: inline-size; }
.st-key-present_deck :is(iframe, [data-testid="stElementContainer"]) {
  flex: none; height: calc(56.25cqw + 56px) !important;
}
</style>"""


def show_deck(story: Story, steps: list[str]) -> None:
    dark = st.context.theme.type == "dark"
    # Analyses and clusters compare by identity. A patient is made anew each time, so is never stale.
    key = story.analysis, story.clusters, story.model, story.title, steps, dark, story.patient and object()
    page = workspace().memo("deck", key, lambda: deck_html(story, steps_of(story, steps), dark=dark))
    st.html(STYLE)
    with st.container(key="present_deck"):
        st.iframe(page, height=600, alt="The presentation")
