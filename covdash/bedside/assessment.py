"""One model's view of one patient, on each day so far."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.bedside.change import Change, change_between
from covdash.bedside.fields import KEY_FIELDS, Field, enough, fields_of, known_fields
from covdash.bedside.forces import Forces, row_forces
from covdash.bedside.patient import Patient, static_frame
from covdash.bedside.wording import FIRST_DAY, against_average, risk_words
from covdash.cohort.schema import Timeline
from covdash.cohort.words import in_sentence, listed
from covdash.modelling.model import RiskModel
from covdash.trajectory.features import features_at
from covdash.trajectory.stays import Stays


@dataclass(frozen=True, eq=False)
class Assessment:
    """Days are numbered from 1. For a model without time there is only day 1."""

    model: RiskModel
    patient: Patient
    _forces: dict[int, Forces] = field(default_factory=dict, repr=False)

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return fields_of(self.model)

    @property
    def today(self) -> int:
        return self.patient.days if self.model.timeline else 1

    @property
    def synthetic(self) -> bool:
        return self.model.synthetic or self.patient.synthetic

    @cached_property
    def stays(self) -> Stays:
        assert self.model.timeline
        return self.patient.stays(self.fields, self.model.timeline)

    @cached_property
    def _at(self) -> pd.DataFrame:
        return pd.DataFrame({"stay": 0, "hour": self.patient.hours})

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The model's inputs, one row a day."""
        timeline = self.model.timeline
        return (
            features_at(self.stays, self._at, timeline)
            if timeline
            else static_frame([self.patient.static], self.fields)
        )

    @cached_property
    def latest(self) -> pd.DataFrame:
        """For each day, the last value of each field that the model sees."""
        timeline = self.model.timeline
        return latest_values(self.stays, self._at, timeline) if timeline else self.frame

    @cached_property
    def known(self) -> pd.DataFrame:
        return known_fields(self.model, self.frame)

    @cached_property
    def risks(self) -> NDArray[np.float64]:
        """NaN on a day for which `withheld` gives a reason."""
        shown = enough(self.fields, self.known) & (self.patient.now >= 24)
        return np.where(shown, self.model.risk(self.frame), np.nan)

    @property
    def days(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"day": np.arange(1, self.today + 1), "hour": self.patient.hours, "risk": self.risks}
        )

    @property
    def days_with_risk(self) -> list[int]:
        return (np.flatnonzero(~np.isnan(self.risks)) + 1).tolist()

    def withheld(self, day: int) -> str:
        """Why there is no risk for this day, or nothing if there is one."""
        if not np.isnan(self.risks[day - 1]):
            return ""
        if self.patient.now < 24:
            return FIRST_DAY
        known, needed = self.known.iloc[[day - 1]].copy(), []
        wanted = [*self.fields[:KEY_FIELDS], *(each for each in self.fields if each.daily)]
        for each in wanted:
            if not (known[each.name].item() or enough(self.fields, known)[0]):
                known[each.name] = True
                needed.append(in_sentence(each.prompt or each.label))
        return f"Too little is known to estimate the risk. Enter {listed(needed, most=KEY_FIELDS)}."

    def forces(self, day: int) -> Forces:
        if day not in self._forces:
            row, latest = self.frame.iloc[[day - 1]], self.latest.iloc[day - 1].to_dict()
            self._forces[day] = row_forces(self.model, row, latest)
        return self._forces[day]

    def change(self, day: int) -> Change | None:
        """Since the day before, if both have a risk."""
        if not {day - 1, day} <= set(self.days_with_risk):
            return None
        return change_between(self.forces(day - 1), self.forces(day), (f"Day {day - 1}", f"Day {day}"))

    def what_if(self, day: int, changed: Field, value: Any) -> Change:
        then = self.patient.until(self.patient.hours[day - 1])
        supposed = Assessment(self.model, then.supposing(changed, value))
        return change_between(self.forces(day), supposed.forces(day), ("As entered", "What if"))

    def levels(self, day: int) -> pd.DataFrame:
        """The probability of each level of the outcome, from the best to the worst."""
        chances = self.model.probabilities(self.frame.iloc[[day - 1]])[0]
        return pd.DataFrame({"level": self.model.outcome.levels, "probability": chances})

    def when(self, day: int) -> str:
        """The time that a risk looks ahead from."""
        if not self.model.timeline:
            return ""
        hour, admitted = self.patient.hours[day - 1], self.patient.admitted
        moment = (
            f"the end of day {day}" if hour == 24 * day else f"day {day}, {hour:.0f} hours after admission"
        )
        if admitted is None:
            return f"As of {moment}"
        return f"As of {moment} ({admitted + pd.Timedelta(hours=hour):%d %b %Y, %H:%M})"

    def sentence(self, day: int) -> str:
        if reason := self.withheld(day):
            return reason
        risk, average = self.risks[day - 1], self.model.card.prevalence
        return f"Risk of {self.model.outcome.label}: {risk_words(risk)}, {against_average(risk, average)}."


def latest_values(stays: Stays, at: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
    """The static columns, and under each measure's name the value that is its latest in the model's eyes."""
    statistic = "admission" if timeline.windowing.features == "admission" else "last"
    windowing = timeline.windowing.model_copy(update={"features": statistic})
    values = features_at(stays, at, timeline.model_copy(update={"windowing": windowing}))
    return values.rename(columns={f"{m.name}__{statistic}": m.name for m in timeline.measures})
