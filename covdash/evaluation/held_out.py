"""One model's held-out predictions as arrays. A row counts once, however often it was predicted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from covdash.cohort.cohort import distinct
from covdash.errors import InputError
from covdash.evaluation.predictions import Predictions, level_column
from covdash.evaluation.tally import Tally, tally

Whole = NDArray[np.integer]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class HeldOut:
    row: Whole
    patient: Whole
    split: Whole
    level: Whole
    risk: NDArray[np.float64]
    worst: int
    """The level that `risk` is the risk of."""
    chances: NDArray[np.float64] | None = None
    """Each level's probability, where there are more than two and the model gives them."""
    points: bool = False

    def take(self, keep: Mask | Whole) -> Self:
        return replace(
            self,
            row=self.row[keep],
            patient=self.patient[keep],
            split=self.split[keep],
            level=self.level[keep],
            risk=self.risk[keep],
            chances=None if self.chances is None else self.chances[keep],
        )

    def against_rest(self, level: int) -> Self:
        """One level as the event, and its probability as the risk."""
        assert self.chances is not None
        return replace(self, risk=self.chances[:, level], worst=level, chances=None)

    @cached_property
    def event(self) -> Mask:
        return self.level == self.worst

    @cached_property
    def rows(self) -> int:
        return distinct(self.row)

    @cached_property
    def patients(self) -> int:
        return distinct(self.patient)

    @cached_property
    def events(self) -> int:
        return distinct(self.row[self.event])

    @cached_property
    def people_with(self) -> int:
        return distinct(self.patient[self.event])

    @cached_property
    def people_without(self) -> int:
        return distinct(self.patient[~self.event])

    @property
    def fewest(self) -> int:
        """The people on the rarer side of the outcome, on whom precision depends."""
        return min(self.people_with, self.people_without)

    @property
    def counts(self) -> dict[str, int]:
        """As a metric table has them. `events` are rows, of which a patient may have several."""
        return {
            "patients": self.patients,
            "rows": self.rows,
            "events": self.events,
            "event_patients": self.people_with,
        }

    @property
    def repeated(self) -> bool:
        return self.rows < len(self.row)

    @property
    def independent(self) -> bool:
        """Whether each person has one prediction."""
        return self.patients == len(self.row)

    @cached_property
    def weight(self) -> NDArray[np.float64] | None:
        """None where every row was predicted once."""
        return 1 / np.bincount(self.row)[self.row] if self.repeated else None

    @cached_property
    def tally(self) -> Tally:
        return tally(event=self.event, risk=self.risk, weight=self.weight)

    @cached_property
    def _by_row(self) -> tuple[Whole, Whole, Whole]:
        order = np.lexsort((self.split, self.row))
        times = np.bincount(self.row)
        times = times[times > 0]
        return order, np.cumsum(times) - times, times

    def one_each(self, turn: int = 0, turns: int = 1) -> Whole | slice:
        """The positions of one prediction for each row. Successive turns spread over a row's splits."""
        if not self.repeated:
            return slice(None)
        order, first, times = self._by_row
        return order[first + turn * times // turns]


def held_out(predictions: Predictions, model: str) -> HeldOut:
    """The model's predictions, without those that are missing."""
    table, levels = predictions.table, len(predictions.outcome.levels)
    found = np.flatnonzero((table["model"] == model).to_numpy() & table["risk"].notna().to_numpy())
    # A slice copies nothing, which matters for a national registry.
    together = len(found) > 0 and found[-1] - found[0] + 1 == len(found)
    lines = slice(found[0], found[-1] + 1) if together else found
    row, patient, split, level, risk = (
        table[name].to_numpy()[lines] for name in ("row", "patient", "split", "outcome", "risk")
    )
    risk, points = risk.astype(np.float64, copy=False), model in predictions.points
    wrong = ~np.isfinite(risk) if points else (risk < 0) | (risk > 1)
    if wrong.any():
        shown = ", ".join(str(position + 1) for position in np.unique(row[wrong])[:5])
        needed = "finite numbers" if points else "risks from 0 to 1"
        raise InputError(
            f"'{model}' must hold {needed}, but {distinct(row[wrong]):,} rows of the cohort do not "
            f"(first: {shown}). Correct them, or judge a column of points as a points score."
        )
    columns = [level_column(position) for position in range(levels)]
    chances = None
    if levels > 2 and not points and set(columns) <= set(table.columns):
        chances = np.column_stack([table[name].to_numpy(np.float64)[lines] for name in columns])
        chances = None if np.isnan(chances).any() else chances
    return HeldOut(row, patient, split, level, risk, levels - 1, chances, points)
