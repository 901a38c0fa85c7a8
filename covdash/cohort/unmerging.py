"""Merged cells saved as text, or read by pandas, leave an identifier on each patient's first row alone."""

import pandas as pd

from covdash.checks import Check, warning
from covdash.cohort.words import named


def may_be_merged(first: str, filled: float) -> bool:
    """Judged by the first column's name, and the share of its cells that are filled."""
    return filled <= 0.6 and named(first, "id|mrn|patient|subject|stay|case")


def fill_ids(frame: pd.DataFrame) -> tuple[pd.DataFrame, tuple[Check, ...]]:
    """The first column copied down, but only where two other columns change at no other row."""
    if frame.empty:
        return frame, ()
    starts = frame[first := frame.columns[0]].notna()
    if not (
        may_be_merged(first, starts.mean()) and starts.iloc[0] and 1 < frame[first].nunique() == starts.sum()
    ):
        return frame, ()
    blocks = frame.iloc[:, 1:].groupby(starts.cumsum())
    per_patient = (blocks.nunique() <= 1).all() & (blocks.count() > 0).all() & (blocks.first().nunique() > 1)
    if per_patient.sum() < 2:
        return frame, ()
    check = warning(
        "ids-filled-down",
        [first],
        f"“{first}” is given only on each patient's first row, and was copied to the rows below.",
        "Check that the rows have not been sorted since.",
    )
    filled = frame.copy(deep=False)
    filled[first] = frame[first].ffill()
    return filled, (check,)
