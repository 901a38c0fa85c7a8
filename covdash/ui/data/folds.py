"""Depth that is folded away, and worked out only once it is opened."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from covdash.ui.widgets import problems


def fold(title: str, draw: Callable[..., None], *args: Any) -> None:
    section = st.expander(title, key=f"data {title}", on_change="rerun")
    if section.open:
        with section, problems():
            draw(*args)
