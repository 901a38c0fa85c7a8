"""Downloading, renaming, publishing and deleting a stored model."""

import streamlit as st

from covdash.analysis.library import LONGEST_NAME, Entry
from covdash.modelling.model import RiskModel
from covdash.ui.model_picker import choice_of, remember_choice
from covdash.ui.saving import model_download, save_model_widget
from covdash.ui.widgets import problems, text
from covdash.ui.workspace import workspace


def model_actions(model: RiskModel | None, entry: Entry | None, picker: str) -> None:
    """A damaged file has no model, and can still be deleted."""
    with st.container(horizontal=True, horizontal_alignment="right"):
        if model and entry and entry.mine:
            model_download(model, "stored", entry.name)
            _rename(entry, picker)
            if entry.shelf == "saved":
                _publish(entry)
        elif model:
            save_model_widget(model)
        if entry and entry.mine and confirm_deletion(entry):
            remember_choice(picker, "")
            st.rerun()


def _rename(entry: Entry, picker: str) -> None:
    with st.popover("Rename", icon=":material/edit:", key=f"renaming {entry.path}"), problems():
        name = st.text_input("New name", entry.name, max_chars=LONGEST_NAME, key=f"new name {entry.path}")
        if st.button("Use this name", type="primary"):
            workspace().library.rename(entry, name)
            remember_choice(picker, choice_of(entry, name.strip()))
            st.rerun()


def _publish(entry: Entry) -> None:
    with st.popover("Publish", icon=":material/group:"), problems():
        st.write(
            "Everyone who can use this server will be able to use and download a copy. They will see its "
            "card, with the cohort's name, counts and ranges, but no patient's row."
        )
        if st.button("Put it on the shared list", type="primary"):
            workspace().library.publish(entry)
            st.toast(f"“{text(entry.name)}” is on the shared list.", icon=":material/check:")
            st.rerun()


def confirm_deletion(entry: Entry) -> bool:
    """Whether the file was deleted just now."""
    shared = entry.shelf == "shared"
    label = "Withdraw" if shared else "Delete"
    with st.popover(label, icon=":material/delete:", key=f"deleting {entry.path}"), problems():
        st.write(f"“{text(entry.name)}” will be gone{' from the shared list' if shared else ''} for good.")
        if st.button(f"Yes, {label.lower()} it", type="primary", key=f"delete {entry.path}"):
            workspace().library.delete(entry)
            return True
    return False
