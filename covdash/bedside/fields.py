"""What the bedside asks for: one field for each clinical variable of a model, the most important first."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from covdash.bedside.wording import YES_OR_NO, bare_label, number, value_words
from covdash.cohort.catalogue import CONCEPTS, Range, convert, recognise, stated_unit
from covdash.cohort.schema import DailyRule, Kind, Measure, Variable
from covdash.modelling.model import RiskModel
from covdash.trajectory.days import day_label

KEY_FIELDS = 8
"""How many are asked for at first. The others are folded away."""
ENOUGH = 1 / 3
"""The share of the key fields, by number and by importance, that must be known before a risk is shown."""
MEASURED_STATISTICS = (None, "admission", "last", "first", "min", "max", "median")
"""The statistics that are in a measure's own unit and range."""


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Kind = "numeric"
    unit: str = ""
    """The unit of every number below, and of the model."""
    daily: bool = False
    prompt: str = ""
    """Which of a day's values to give, where that is not simply the last."""
    rule: DailyRule | None = None
    levels: tuple[str, ...] = ()
    """The words to choose from. In a numeric field the value is the word's position."""
    concept: str | None = None
    plausible: Range | None = None
    normal: Range | None = None
    trained: Range | None = None
    missing_codes: tuple[float, ...] = ()
    importance: float = 0

    @property
    def units(self) -> tuple[str, ...]:
        concept = CONCEPTS.get(self.concept or "")
        return tuple(unit.name for unit in concept.units) if concept and concept.unit(self.unit) else ()

    def converted(self, value: Any, from_unit: str, to_unit: str) -> Any:
        return value if from_unit == to_unit else convert(value, self.concept or "", from_unit, to_unit)

    def words(self, value: Any, unit: str | None = None) -> str:
        """A value of the model's, as it reads in this unit."""
        if unit is None or self.kind != "numeric" or isinstance(value, str):
            return value_words(value, self.unit)
        return value_words(self.converted(value, self.unit, unit), unit)

    def is_untried(self, values: Any) -> Any:
        """Outside the training range. A normal value is no cause for doubt, even there."""
        (low, high), normal = self.trained or (-np.inf, np.inf), self.normal or (np.inf, -np.inf)
        return (values < min(low, normal[0])) | (values > max(high, normal[1]))

    def is_implausible(self, values: Any) -> Any:
        """No patient has such a value, and none had in training."""
        low, high = self.plausible or (-np.inf, np.inf)
        return ((values < low) | (values > high)) & self.is_untried(values)

    def range_words(self, limits: Range | None, unit: str) -> str:
        if limits is None or self.levels:
            return ""
        low, high = limits
        start = "" if low == high else f"{number(self.converted(low, self.unit, unit))} to "
        return start + self.words(high, unit)


def fields_of(model: RiskModel) -> tuple[Field, ...]:
    features = defaultdict(list)
    for variable in model.variables:
        features[variable.measure or variable.name].append(variable)
    measures = {measure.name: measure for measure in model.timeline.measures} if model.timeline else {}
    fields = []
    for name, group in features.items():
        ranges = [
            model.card.ranges[v.name]
            for v in group
            if v.statistic in MEASURED_STATISTICS and v.name in model.card.ranges
        ]
        trained = (min(low for low, _ in ranges), max(high for _, high in ranges)) if ranges else None
        importance = sum(model.card.importance.get(variable.name, 0) for variable in group)
        if group[0].measure:
            fields.append(_daily_field(measures[name], trained, importance))
        else:
            fields.append(static_field(group[0], trained, importance))
    return tuple(sorted(fields, key=lambda field: -field.importance))


def _daily_field(measure: Measure, trained: Range | None, importance: float) -> Field:
    return Field(
        measure.name,
        bare_label(measure.label, measure.unit),
        unit=measure.unit,
        daily=True,
        prompt=bare_label(day_label(measure), measure.unit),
        rule=measure.rule,
        levels=("No", "Yes") if measure.unit == YES_OR_NO else measure.levels,
        concept=measure.concept,
        plausible=measure.plausible,
        normal=measure.normal,
        trained=trained,
        missing_codes=measure.missing_codes,
        importance=importance,
    )


def static_field(variable: Variable, trained: Range | None, importance: float = 0) -> Field:
    """The catalogue's ranges apply only where one unit fits both the name and the training values."""
    concept, stated = recognise(variable.name), variable.unit or stated_unit(variable.name)
    fitting = []
    if concept and trained:
        for unit in concept.units:
            low, high = convert(np.array(trained), concept.key, unit.name, concept.units[0].name)
            typical = low <= concept.typical[1] and high >= concept.typical[0]
            if typical and (not stated or concept.unit(stated) == unit):
                fitting.append(unit.name)
    settled = concept is not None and len(fitting) == 1
    normal, plausible = concept.limits(fitting[0]) if concept and settled else (None, None)
    return Field(
        variable.name,
        bare_label(variable.label, variable.unit),
        variable.kind,
        unit=fitting[0] if settled else variable.unit,
        levels=variable.levels,
        concept=concept.key if concept and (fitting or variable.kind == "categorical") else None,
        plausible=plausible,
        normal=normal,
        trained=trained,
        missing_codes=variable.missing_codes,
        importance=importance,
    )


def known_fields(model: RiskModel, frame: pd.DataFrame) -> pd.DataFrame:
    """For each row of the model's inputs, whether it holds a value of each field that the model can read."""
    known: dict[str, Any] = {}
    for variable in model.variables:
        values = frame[variable.name]
        if variable.kind == "categorical":
            given = values.isin(variable.levels).to_numpy()
        else:
            given = values.to_numpy() > 0 if variable.statistic == "count" else pd.notna(values.to_numpy())
        name = variable.measure or variable.name
        known[name] = known.get(name, False) | given
    return pd.DataFrame(known)


def enough(fields: tuple[Field, ...], known: pd.DataFrame) -> np.ndarray:
    """Whether each row tells enough about its patient for a risk to be theirs, and not just the cohort's."""
    key = fields[:KEY_FIELDS]
    weights = np.array([field.importance for field in key]) + 1e-12
    given = known[[field.name for field in key]].to_numpy()
    share = np.minimum(given @ weights / weights.sum(), given.mean(axis=1))
    daily = [field.name for field in fields if field.daily]
    return (share >= ENOUGH) & (known[daily].to_numpy().any(axis=1) if daily else True)
