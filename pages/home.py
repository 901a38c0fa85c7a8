"""What covdash does, and the shortest ways in. It imports none of the core, so that it opens at once."""

import streamlit as st

from covdash.ui.home import introduction, journeys, ways_in

introduction()
ways_in()
journeys()
st.caption(
    "covdash is research software, not a certified medical device. "
    "Your data stay on the machine that runs it, and are written to disk only when you save them."
)
