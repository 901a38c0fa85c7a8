"""The dashboard. Start it with `python run.py`, `covdash app` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from covdash.ui.frame import show_page
from covdash.ui.server import Doorway, lifespan, show_failure


def dashboard() -> None:
    show_page()


# Given a function, Streamlit never runs a file of pages/ by itself, which would skip the sign-in.
app = st.App(dashboard, middleware=[Middleware(Doorway)], lifespan=lifespan, on_script_error=show_failure)

if __name__ == "__main__":
    if st.runtime.exists():  # run as a plain script, as Streamlit's AppTest does
        dashboard()
    else:
        app.run()
