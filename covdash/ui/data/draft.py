"""What the Data page remembers: the files, and what the user has said about them.

Widgets hold nothing themselves. Each is drawn from the draft and writes back to it, so a page change or a
reload loses no choice, and no file is parsed twice.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st

from covdash.cohort.choices import Choices
from covdash.cohort.plan import Plan
from covdash.cohort.source import Source
from covdash.errors import AmbiguousInput
from covdash.ui.workspace import workspace

UNDO_STEPS = 20


@dataclass(frozen=True)
class Upload:
    """A file that is not a table yet: it has a fault, or several sheets."""

    slot: str
    name: str
    data: bytes
    sheet: str | None = None


@dataclass(eq=False)
class Draft:
    source: Source | None = None
    choices: Choices = field(default_factory=Choices)
    saved: Plan | None = None
    upload: Upload | None = None
    workbook: Upload | None = None
    """The cohort's own file, kept only while another of its sheets could be chosen."""
    handed_over: Source | None = None
    """What this page last put in the workspace. Anything else there came from another page."""
    asking: AmbiguousInput | None = None
    """The question that the page is asking."""
    is_confirmed: bool = False
    """Whether the user pressed Confirm since the last change."""
    history: list[tuple[Source | None, Choices, Plan | None]] = field(default_factory=list)
    revision: str = field(default_factory=lambda: uuid4().hex)

    def key(self, name: str) -> str:
        """A widget's key. It changes with the draft, so that the widget is drawn afresh from it."""
        return f"data {name} {self.revision}"

    def redraw(self) -> None:
        self.revision = uuid4().hex

    def remember(self) -> None:
        """Call before any change, so that it can be undone."""
        same_file = [step for step in self.history if step[0] is self.source]
        self.history = [*same_file, (self.source, self.choices, self.saved)][-UNDO_STEPS:]
        self.is_confirmed = False
        self.redraw()

    def undo(self) -> None:
        self.source, self.choices, self.saved = self.history.pop()
        self.is_confirmed = False
        self.redraw()

    def choose(self, choices: Choices) -> None:
        self.remember()
        self.choices = choices

    def change(self, **changes: Any) -> None:
        self.choose(self.choices.but(**changes))

    def start_from(self, plan: Plan | None) -> None:
        """A saved plan's filters and columns kept as recorded become choices, so that they can be removed."""
        if plan is None:
            self.choose(Choices())
            self.saved = None
            return
        self.choose(
            Choices(where=plan.where, keep_values=tuple(c.name for c in plan.columns if c.as_recorded))
        )
        columns = tuple(column.model_copy(update={"as_recorded": False}) for column in plan.columns)
        self.saved = plan.model_copy(update={"where": (), "columns": columns})

    def bound(self, name: str, apply: Callable[[Any], object]) -> dict[str, Any]:
        """The options that make a widget call `apply` with its new value."""
        key = self.key(name)
        return {"key": key, "on_change": lambda: apply(st.session_state[key])}


def present_draft() -> Draft:
    work = workspace()
    draft = work.kept.setdefault("data", Draft())
    if work.source is not draft.handed_over:
        draft = work.kept["data"] = Draft(work.source, handed_over=work.source)
        draft.start_from(work.plan)
        draft.history.clear()
    return draft
