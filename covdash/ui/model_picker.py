"""One control for every model that a visitor can use."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from covdash.analysis.library import Entry
from covdash.errors import CovdashError, InputError
from covdash.modelling.model import RiskModel
from covdash.modelling.model_file import loads
from covdash.ui.widgets import problems, text
from covdash.ui.workspace import workspace

SHELVES = {"saved": "saved", "shared": "shared", "demo": "demo, synthetic"}


@dataclass(frozen=True)
class Offer:
    label: str
    open: Callable[[], RiskModel]
    entry: Entry | None = None


def _held(model: RiskModel, origin: str) -> Offer:
    return Offer(f"{model.name} ({origin}{', synthetic' if model.synthetic else ''})", lambda: model)


def choice_of(entry: Entry, name: str | None = None) -> str:
    """The key of this file in `offers`, or what it will be under another name."""
    return f"{entry.shelf} {entry.path.parent.name} {name or entry.name}"


def offers() -> dict[str, Offer]:
    """Models just trained (best first), opened from a file, saved, shared and shipped, by a lasting key."""
    work, found = workspace(), {}
    if analysis := work.analysis:
        for name in analysis.evaluation.models:
            if name in analysis.models:
                found[f"trained {name}"] = _held(analysis.models[name], "just trained")
    if opened := work.kept.get("opened model"):
        found["opened"] = _held(opened, "from a file")
    for entry in work.library.models():
        name = entry.model().name if entry.shelf == "demo" else entry.name
        label = stem = f"{name} ({SHELVES[entry.shelf]})".replace("(synthetic) (", "(synthetic, ")
        if any(offer.label == stem for offer in found.values()):  # two people published under one name
            label = f"{stem} {entry.modified:%d %b %Y, %H:%M:%S}"
        found[choice_of(entry)] = Offer(label, entry.model, entry)
    return found


def _suits(offer: Offer, accept: Callable[[RiskModel], bool]) -> bool:
    try:
        return accept(offer.open())
    except CovdashError:
        return False  # the Models page says what is wrong with it


def remember_choice(key: str, choice: str) -> None:
    """This tab keeps its own choice, and a reload or a new tab starts from the visitor's last."""
    st.session_state[f"chosen {key}"] = workspace().kept[f"chosen {key}"] = choice


def open_model_file(key: str) -> None:
    """An uploader whose model becomes the choice of the picker with this key."""
    file = st.file_uploader("A model file, ending in .covdash.json", key=f"file {key}", max_upload_size=200)
    if file is not None and file.file_id != st.session_state.get(f"read {key}"):
        with problems():
            workspace().kept["opened model"] = loads(file.getvalue())
            st.session_state[f"read {key}"] = file.file_id
            remember_choice(key, "opened")
            st.rerun()


def choose_model(
    key: str = "model",
    *,
    label: str = "Model",
    accept: Callable[[RiskModel], bool] | None = None,
    prefer: str = "",
) -> RiskModel:
    """Starts on the best model just trained, or else on the demo whose file is named `prefer`."""
    with problems(stop=True):
        return choose_offer(key, label, accept, prefer).open()


def choose_offer(
    key: str, label: str, accept: Callable[[RiskModel], bool] | None = None, prefer: str = ""
) -> Offer:
    found = {name: offer for name, offer in offers().items() if accept is None or _suits(offer, accept)}
    chosen = st.session_state.get(f"chosen {key}") or workspace().kept.get(f"chosen {key}")
    starts = [
        chosen,
        *(name for name in found if name.startswith("trained")),
        f"demo models {prefer}",
        *found,
    ]
    widget = f"picker {key}"
    st.session_state[widget] = next((name for name in starts if name in found), None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = st.selectbox(
            label,
            list(found),
            format_func=lambda name: found[name].label,
            key=widget,
            on_change=lambda: remember_choice(key, st.session_state[widget]),
        )
        with st.popover("Open a file", icon=":material/folder_open:"):
            open_model_file(key)
    if picked is None:
        raise InputError("No model suits this page yet. Train one, or open a model file.")
    if chosen and chosen != picked:
        why = "does not suit this page" if chosen in offers() else "is no longer there"
        st.warning(f"The model you chose {why}, so this is {text(found[picked].label)}.")
    return found[picked]
