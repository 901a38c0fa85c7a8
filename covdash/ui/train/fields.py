"""Widgets that start from the last run's protocol, and keep edits until the next run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass(frozen=True)
class Fields:
    prefix: str
    """Changes with the cohort and the last protocol, so that no choice outlives what it was made for."""

    def keyed(self, name: str) -> dict[str, Any]:
        return {"key": f"run {self.prefix} {name}", "persist_state": "session"}

    def choice(self, label: str, options: Mapping[Any, str], before: Any, **more: Any) -> Any:
        values = list(options)
        position = values.index(before) if before in values else 0
        return values[
            st.selectbox(
                label,
                range(len(values)),
                position,
                lambda at: options[values[at]],
                **(self.keyed(label) | more),
            )
        ]

    def several(
        self, label: str, options: Sequence[str], before: Sequence[str], **more: Any
    ) -> tuple[str, ...]:
        start = [name for name in before if name in options]
        return tuple(st.multiselect(label, options, start, **self.keyed(label), **more))

    def number(self, label: str, low: Any, high: Any, before: Any, **more: Any) -> Any:
        return st.number_input(label, low, high, before, **(self.keyed(label) | more))
