"""What has been typed over a patient. Each cell keeps its text and unit, so rounding loses nothing."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from covdash.bedside.fields import Field
from covdash.bedside.patient import Patient
from covdash.bedside.wording import number, value_words
from covdash.cohort.catalogue import CONCEPTS
from covdash.cohort.levels import RARE
from covdash.cohort.numerals import parse_numerals
from covdash.cohort.schema import Timeline
from covdash.cohort.units import spelled
from covdash.cohort.words import BLANK_WORDS, folded, level_key
from covdash.errors import InputError
from covdash.trajectory.days import DAILY_ENTRY_REFUSED
from covdash.trajectory.windows import window_days

Cell = tuple[str, int]
"""A field's name and a day, which is 0 for what does not change."""


class Typed(NamedTuple):
    text: str
    unit: str


class Reading(NamedTuple):
    value: Any
    doubt: str = ""
    likely_unit: str = ""
    """A unit in which the doubted number would be plausible."""


@dataclass(frozen=True, eq=False)
class Entry:
    fields: tuple[Field, ...]
    timeline: Timeline | None
    base: Patient = field(default_factory=Patient)
    typed: Mapping[Cell, Typed] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    """The user's choices, where they differ from the model's."""

    @cached_property
    def named(self) -> dict[str, Field]:
        return {each.name: each for each in self.fields}

    @property
    def locked(self) -> bool:
        return self.timeline is not None and not self.timeline.windowing.daily

    def unit(self, name: str) -> str:
        return self.units.get(name, self.named[name].unit)

    def typing(self, cells: Mapping[Cell, str | Typed]) -> Self:
        """Days are added as far as the cells reach."""
        if self.locked and any(day for _, day in cells):
            raise InputError(DAILY_ENTRY_REFUSED)
        typed = {
            cell: given if isinstance(given, Typed) else Typed(given.strip(), self.unit(cell[0]))
            for cell, given in cells.items()
        }
        days = max((day for _, day in cells), default=0)
        longer = self.with_days(days) if days > self.base.days else self
        return replace(longer, typed={**self.typed, **typed})

    def last_day_changed(self, before: Self) -> int:
        return max(
            (cell[1] for cell, given in self.typed.items() if before.typed.get(cell) != given), default=0
        )

    def with_days(self, days: int) -> Self:
        if self.locked:
            raise InputError(DAILY_ENTRY_REFUSED)
        days = max(days, 1)
        typed = {cell: given for cell, given in self.typed.items() if cell[1] <= days}
        return replace(self, base=self.base.until(24.0 * days), typed=typed)

    def in_unit(self, name: str, unit: str) -> Self:
        """Values are shown converted, except doubted ones: those are read again in the new unit."""
        again = {cell: Typed(self.typed[cell].text, unit) for cell in self.doubts if cell[0] == name}
        return replace(self, units={**self.units, name: unit}, typed={**self.typed, **again})

    @cached_property
    def readings(self) -> dict[Cell, Reading]:
        if not self.typed:
            return {}
        numerals = parse_numerals(pd.Index([given.text for given in self.typed.values()]))
        numbers, readings = numerals.values("point"), {}
        for at, (cell, (text, unit)) in enumerate(self.typed.items()):
            asked = self.named[cell[0]]
            if asked.levels or asked.kind != "numeric":
                readings[cell] = _read_word(asked, text)
            elif numerals.blank[at]:
                readings[cell] = Reading(np.nan)
            elif not numerals.readable[at]:
                readings[cell] = Reading(np.nan, f"“{text}” is not a number. Correct or clear it.")
            elif numerals.ambiguous[at] and "," in text:
                either = f"{number(numerals.point[at], 9)} or {number(numerals.comma[at], 9)}"
                readings[cell] = Reading(np.nan, f"“{text}” could be {either}. Type one of those.")
            else:
                readings[cell] = read_number(asked, numbers[at], numerals.units[at] or unit)
        return readings

    @cached_property
    def doubts(self) -> dict[Cell, Reading]:
        """No risk is shown while there is one."""
        return {cell: reading for cell, reading in self.readings.items() if reading.doubt}

    def question(self, cell: Cell) -> str:
        name, day = cell
        return f"{self.named[name].label}{f', day {day}' if day else ''}: {self.doubts[cell].doubt}"

    @cached_property
    def patient(self) -> Patient:
        return self.base.with_values({cell: reading.value for cell, reading in self.readings.items()})

    @cached_property
    def by_day(self) -> dict[str, list[Any]]:
        """Each field's value on each day, or its one value, in the model's unit."""
        patient = self.patient
        values = {f.name: [patient.static.get(f.name, np.nan)] for f in self.fields if not f.daily}
        if self.timeline:
            measures = [measure for measure in self.timeline.measures if measure.name in self.named]
            end = pd.DataFrame({"stay": [0], "hour": [24.0 * patient.days]})
            days = window_days(patient.stays((), self.timeline), end, measures, patient.days)[:, 0]
            values |= {measure.name: row.tolist() for measure, row in zip(measures, days, strict=True)}
        return values

    def cells(self, name: str) -> list[tuple[str, str]]:
        """The text of each of a field's cells, and whether it is `low`, `high` or `wrong`."""
        asked, unit, shown = self.named[name], self.unit(name), []
        low, high = asked.normal or (-np.inf, np.inf)
        for day, value in enumerate(self.by_day[name], 1 if asked.daily else 0):
            given = self.typed.get((name, day))
            if given and (name, day) in self.doubts:
                shown.append((given.text, "wrong"))
            elif asked.kind != "numeric" or pd.isna(value):
                shown.append(("" if pd.isna(value) else value_words(value), ""))
            elif asked.levels:
                shown.append(
                    (asked.levels[int(value)] if value in range(len(asked.levels)) else number(value), "")
                )
            else:
                text = (
                    given.text
                    if given and given.unit == unit
                    else number(asked.converted(value, asked.unit, unit))
                )
                shown.append((text, "low" if value < low else "high" if value > high else ""))
        return shown

    def table(self) -> pd.DataFrame:
        """Each daily number, in the unit that it is shown in, with its normal range."""
        lines = []
        for each in (each for each in self.fields if each.daily and (each.units or not each.levels)):
            unit = self.unit(each.name)
            normal = each.converted(np.array(each.normal or (np.nan, np.nan)), each.unit, unit)
            lines += [
                (
                    each.name,
                    each.label,
                    day,
                    each.converted(value, each.unit, unit),
                    each.words(value, unit),
                    *normal,
                )
                for day, value in enumerate(self.by_day[each.name], 1)
                if not np.isnan(value)
            ]
        return pd.DataFrame(
            lines, columns=["name", "variable", "day", "value", "words", "normal_low", "normal_high"]
        )


def _read_word(asked: Field, text: str) -> Reading:
    keys = [level_key(level) for level in asked.levels]
    key = level_key({"0": "no", "1": "yes"}.get(text, text) if keys == ["no", "yes"] else text)
    if key in keys:
        return Reading(float(keys.index(key)) if asked.kind == "numeric" else asked.levels[keys.index(key)])
    if folded(text) in BLANK_WORDS:
        return Reading(None if asked.kind != "numeric" else np.nan)
    if asked.kind == "categorical":
        return Reading(RARE if RARE in asked.levels else text)
    if asked.kind == "numeric":
        return Reading(np.nan, f"“{text}” is not one of {', '.join(asked.levels)}. Choose one or clear it.")
    try:
        return Reading(pd.Timestamp(datetime.date.fromisoformat(text)))
    except ValueError:
        return Reading(None, f"“{text}” is not a date. Write it as year-month-day.")


def read_number(asked: Field, typed: float, unit: str) -> Reading:
    if typed in asked.missing_codes:
        return Reading(np.nan)
    if spelled(unit) == spelled(asked.unit):
        unit = asked.unit
    elif not (asked.units and CONCEPTS[asked.concept or ""].unit(unit)):
        expected = f"in {asked.unit}" if asked.unit else "with no unit, as in the model's training data"
        return Reading(np.nan, f"the model does not know the unit {unit}. Give the number {expected}.")
    low, high = asked.plausible or (-np.inf, np.inf)
    if low <= (value := float(asked.converted(typed, unit, asked.unit))) <= high:
        return Reading(value)
    likely = next((u for u in asked.units if low <= asked.converted(typed, u, asked.unit) <= high), "")
    limits = asked.range_words(asked.plausible, unit)
    advice = f"Did you mean {value_words(typed, likely)}?" if likely else "Correct or clear it."
    return Reading(np.nan, f"{value_words(typed, unit)} is outside the plausible {limits}. {advice}", likely)
