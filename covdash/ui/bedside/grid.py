"""The entry grid: real input fields, which a tablet can type into and which lose nothing to a rerun."""

import dataclasses
import threading
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from covdash.bedside.entry import Entry
from covdash.bedside.fields import KEY_FIELDS, Field
from covdash.bedside.paste import pasted
from covdash.bedside.wording import shown_unit
from covdash.errors import InputError
from covdash.ui.markup import text

USUAL_WIDTH = 1000


@cache
def asset(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


def page_width() -> int:
    """In pixels, as the browser last reported it."""
    return int(st.session_state.get("bedside width", USUAL_WIDTH))


@dataclass(eq=False)
class Grid:
    """An entry and the number of its last edit, which change together since fast typing overlaps runs."""

    entry: Entry
    key: str = dataclasses.field(default_factory=lambda: f"grid {uuid.uuid4().hex}")
    received: int = 0
    note: str = ""
    """What there is to say of the latest edit."""
    _lock: threading.Lock = dataclasses.field(default_factory=threading.Lock)

    def update(self, **replaced: Any) -> Entry:
        """Take in whatever the browser has sent since the last run, and replace these parts of the entry."""
        sent = st.session_state.get(self.key) or {}
        if isinstance(sent.get("width"), int):
            st.session_state["bedside width"] = min(max(sent["width"], 280), 2400)
        with self._lock:
            if replaced:
                self.entry = dataclasses.replace(self.entry, **replaced)
            for edit in sent.get("edits") or ():
                if edit["number"] > self.received:
                    self.received = edit["number"]
                    try:
                        self.entry, self.note = _edited(self.entry, edit)
                    except InputError as error:
                        self.note = str(error)
            return self.entry

    def accept_unit(self, name: str, unit: str) -> None:
        with self._lock:
            self.entry = self.entry.in_unit(name, unit)


def _edited(entry: Entry, edit: Mapping[str, Any]) -> tuple[Entry, str]:
    action, name = edit["action"], edit.get("field", "")
    if action in ("add", "remove"):
        return entry.with_days(entry.base.days + (1 if action == "add" else -1)), ""
    if action == "unit":
        return entry.in_unit(name, edit["text"]), ""
    if action == "paste":
        return pasted(entry, edit["text"], (name, edit["day"]))
    return entry.typing({(name, edit["day"]): edit["text"]}), ""


def _described(entry: Entry, field: Field, folded: bool) -> dict[str, Any]:
    unit, cells = entry.unit(field.name), entry.cells(field.name)
    return {
        "name": field.name,
        "label": field.prompt or field.label,
        "hint": f"Normal: {field.range_words(field.normal, unit)}" if field.normal else "",
        "daily": field.daily,
        "date": field.kind == "date",
        "options": field.levels,
        "unit": shown_unit(unit),
        "seen": "" if unit else field.range_words(field.trained, unit),
        "units": field.units,
        "folded": folded and all(flag != "wrong" for _, flag in cells),
        "cells": cells,
    }


def show_grid(grid: Grid, *, fold: bool = True) -> None:
    received, entry = grid.received, grid.entry
    shown = KEY_FIELDS if fold and len(entry.fields) > KEY_FIELDS + 2 else len(entry.fields)
    days = [f"Day {day}" for day in range(1, entry.base.days + 1)] if entry.timeline else []
    if days and entry.base.now < 24 * len(days):
        days[-1] += " so far"
    data = {
        "fields": [_described(entry, field, place >= shown) for place, field in enumerate(entry.fields)],
        "days": days,
        "locked": entry.locked,
        "received": received,
        "width": page_width(),
    }
    # Only these fixed files are code. Every name and value travels as data.
    mount = st.components.v2.component(
        "covdash_grid", html='<div class="grid"></div>', css=asset("grid.css"), js=asset("grid.js")
    )
    mount(key=grid.key, data=data, on_edits_change=lambda: None, on_width_change=lambda: None)
    if grid.note:
        st.warning(text(grid.note), icon=":material/info:")


def show_doubts(grid: Grid) -> None:
    """Questions each doubted value, and offers the unit that it may have been meant in."""
    entry, offered = grid.entry, set()
    for cell, reading in list(entry.doubts.items())[:4]:
        st.error(text(entry.question(cell)), icon=":material/help:")
        if reading.likely_unit and cell[0] not in offered:
            offered.add(cell[0])
            st.button(
                f"Yes, it is {text(reading.likely_unit)}",
                key=f"unit {cell[0]} {grid.key}",
                type="primary",
                on_click=grid.accept_unit,
                args=(cell[0], reading.likely_unit),
            )
