"""One patient as a model sees them, whether typed, pasted, or taken from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from covdash.bedside.fields import Field
from covdash.cohort.schema import Timeline
from covdash.errors import InputError
from covdash.trajectory.stays import MAX_STAY_DAYS, TICKS_PER_DAY, Stays, stays_of, ticks


def _no_values() -> pd.DataFrame:
    return pd.DataFrame({"hour": np.empty(0), "measure": pd.Series(dtype="str"), "value": np.empty(0)})


def day_of(hours: Any) -> Any:
    """1 for the first 24 hours, their end included."""
    return -(-ticks(hours) // TICKS_PER_DAY)


@dataclass(frozen=True, eq=False)
class Patient:
    id: str = ""
    static: Mapping[str, Any] = field(default_factory=dict)
    """Numbers, words and dates by variable. What is not known is absent or NaN."""
    values: pd.DataFrame = field(default_factory=_no_values)
    """`hour`, `measure` and `value`, up to the hour `now`."""
    now: float = 24
    """Hours since admission. A model without time ignores it."""
    admitted: pd.Timestamp | None = None
    synthetic: bool = False

    @property
    def days(self) -> int:
        return int(day_of(self.now))

    @property
    def hours(self) -> np.ndarray:
        """When each day's risk is worked out: at the day's end, or now for a day that is not over."""
        return np.minimum(24.0 * np.arange(1, self.days + 1), self.now)

    def until(self, hour: float) -> Self:
        if day_of(hour) > MAX_STAY_DAYS:
            raise InputError(f"A stay can have at most {MAX_STAY_DAYS} days.")
        return replace(self, now=hour, values=self.values[ticks(self.values["hour"]) <= ticks(hour)])

    def with_values(self, given: Mapping[tuple[str, int], Any]) -> Self:
        """By field and day, with day 0 for what does not change. A day's value replaces all that day's."""
        static = {**self.static, **{name: value for (name, day), value in given.items() if not day}}
        cells = [cell for cell in given if cell[1]]
        if not cells:
            return replace(self, static=static)
        held = pd.MultiIndex.from_arrays([self.values["measure"], day_of(self.values["hour"])])
        hours = self.hours
        added = pd.DataFrame(
            [(hours[day - 1], name, float(given[name, day])) for name, day in cells],
            columns=self.values.columns,
        )
        values = pd.concat([self.values[~held.isin(cells)], added.dropna()], ignore_index=True)
        return replace(self, static=static, values=values)

    def supposing(self, changed: Field, value: Any) -> Self:
        """As if every reading of the last 24 hours had been this, so that dense data stay as dense."""
        if not changed.daily:
            return self.with_values({(changed.name, 0): value})
        values = self.values.reset_index(drop=True)
        recent = (values["measure"] == changed.name) & (
            ticks(self.now) - ticks(values["hour"]) < TICKS_PER_DAY
        )
        hours = values["hour"][recent].tolist() if recent.any() and changed.rule != "total" else [self.now]
        supposed = pd.DataFrame({"hour": hours, "measure": changed.name, "value": float(value)})
        return replace(self, values=pd.concat([values[~recent], supposed], ignore_index=True))

    def stays(self, fields: tuple[Field, ...], timeline: Timeline) -> Stays:
        static = static_frame([self.static], fields)
        return stays_of([self.id], static, self.values.assign(stay=0), timeline.measures)


def static_frame(facts: Sequence[Mapping[str, Any]], fields: tuple[Field, ...]) -> pd.DataFrame:
    """One typed row for each patient's facts."""
    dtypes = {"numeric": "float64", "categorical": "category", "date": "datetime64[us]"}
    columns = {
        each.name: pd.Series([known.get(each.name) for known in facts], dtype=dtypes[each.kind])
        for each in fields
        if not each.daily
    }
    return pd.DataFrame(columns, index=range(len(facts)))
