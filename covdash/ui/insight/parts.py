"""What these pages share: choices that outlive a reload, and runs that wait for a click."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from covdash.analysis.duration import duration_words
from covdash.ui import jobs
from covdash.ui.workspace import workspace


def kept(name: str, scope: object, default: Any) -> dict[str, Any]:
    """The options that make a widget keep its value for as long as `scope` is the same."""
    store, key = workspace().kept.setdefault("choices", {}), f"{name} {scope}"
    st.session_state.setdefault(key, store.get(key, default))
    return {"key": key, "on_change": lambda: store.update({key: st.session_state[key]})}


def on_request(
    slot: str, key: object, label: str, seconds: Callable[[], float], function: Callable[..., Any], *args: Any
) -> Any:
    """The result for this key. Until it is asked for, a button with an estimate of the time."""
    job = workspace().jobs.get(slot)
    if job is None or job.key != key:
        estimate = duration_words(seconds())
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                label,
                type="primary",
                key=f"start {slot}",
                on_click=jobs.start,
                args=(slot, key, label, function, *args),
            )
            st.caption(f"It takes {estimate}.")
    return jobs.outcome(slot, key)
