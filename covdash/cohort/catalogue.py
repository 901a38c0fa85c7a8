"""Recognising common vitals and labs, whose entries are in catalogue.toml."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from covdash.cohort.schema import DailyRule, Measure
from covdash.cohort.units import Unit, spelled
from covdash.cohort.words import label_and_unit
from covdash.errors import InputError

Range = tuple[float, float]
_BRACKETS = re.compile(r"\(([^()]*)\)|\[(.*)\]")
_RULE_WORDS: dict[str, DailyRule] = {
    "min": "lowest", "lowest": "lowest", "max": "highest", "highest": "highest",
    "mean": "mean", "last": "last",
}  # fmt: skip


@dataclass(frozen=True)
class Concept:
    key: str
    label: str
    units: tuple[Unit, ...]
    """The ranges are in the first."""
    typical: Range
    synonyms: tuple[str, ...] = ()
    loinc: tuple[str, ...] = ()
    rule: DailyRule = "last"
    normal: Range | None = None
    plausible: Range | None = None

    def unit(self, text: str) -> Unit | None:
        known = {spelled(unit.name): unit for unit in self.units}
        if self.key in (
            "sodium",
            "potassium",
            "chloride",
            "bicarbonate",
            "anion_gap",
            "base_excess",
            "lactate",
        ):
            known["meq/l"] = known["mmol/l"]  # One charge to the ion.
        return known.get(spelled(text))

    def convert(self, values: Any, from_unit: str, to_unit: str) -> Any:
        source, target = self.unit(from_unit), self.unit(to_unit)
        if source is None or target is None:
            raise InputError(
                f"{self.label} cannot be converted from '{from_unit}' to '{to_unit}'. "
                f"Its known units are {', '.join(unit.name for unit in self.units)}."
            )
        if source == target:
            return values
        # Rounded, so that 100.4 °F is 38 °C exactly and falls on the right side of a cut-off.
        return np.round((values - source.zero) * source.size / target.size + target.zero, 9)

    def convert_range(self, limits: Range, unit: str) -> Range:
        """Returns `limits`, which are in the first unit, in `unit` to four significant figures."""
        low, high = (float(f"{self.convert(limit, self.units[0].name, unit):.4g}") for limit in limits)
        return low, high

    def limits(self, unit: str) -> tuple[Range | None, Range | None]:
        """The normal and plausible ranges in this unit."""
        return (
            self.normal and self.convert_range(self.normal, unit),
            self.plausible and self.convert_range(self.plausible, unit),
        )

    def units_fitting(self, median: float) -> list[Unit]:
        """The units in which a cohort could have this median."""
        low, high = self.typical
        return [unit for unit in self.units if low <= (median - unit.zero) * unit.size <= high]


def _concept(key: str, entry: dict[str, Any]) -> Concept:
    entry = {**entry, "units": [Unit(**unit) for unit in entry["units"]]}
    fields: dict[str, Any] = {name: tuple(x) if isinstance(x, list) else x for name, x in entry.items()}
    return Concept(key, **fields)


CONCEPTS = {
    key: _concept(key, entry)
    for key, entry in tomllib.loads((files(__package__) / "catalogue.toml").read_text("utf-8")).items()
}


def convert(values: Any, concept: str, from_unit: str, to_unit: str) -> Any:
    """A number, array or Series in another unit."""
    return CONCEPTS[concept].convert(values, from_unit, to_unit)


def by_loinc(code: str) -> Concept | None:
    return next((concept for concept in CONCEPTS.values() if code in concept.loinc), None)


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", text.casefold()) if word not in ("serum", "plasma")]


@cache
def _by_name() -> dict[str, list[Concept]]:
    index = defaultdict(list)
    for concept in CONCEPTS.values():
        names = (concept.key, concept.label, *concept.synonyms, *concept.loinc)
        for name in {"".join(_words(name)) for name in names}:
            index[name].append(concept)
    return dict(index)


@lru_cache(maxsize=4096)
def _read_name(name: str) -> tuple[tuple[Concept, ...], str, DailyRule | None]:
    """The concepts that a name may mean, and the unit and daily rule that it states."""
    if "//" in name:  # A MEDS code: LAB//220045//bpm.
        parts = name.split("//")
        found = next((known for part in parts if (known := _by_name().get("".join(_words(part))))), [])
        unit = parts[-1] if len(parts) > 2 and parts[-1] != "UNK" else ""
        return tuple(found), unit, None
    bracket = _BRACKETS.search(name)
    unit = (bracket[1] or bracket[2] or "").strip() if bracket else "%" if "%" in name else ""
    words = _words(_BRACKETS.sub(" ", name))
    readings: list[tuple[list[str], DailyRule | None]] = [(words, None)]
    if len(words) > 1:
        ends = ((words[0], words[1:]), (words[-1], words[:-1]))
        readings += [(rest, _RULE_WORDS[word]) for word, rest in ends if word in _RULE_WORDS]
    for rest, rule in readings:
        for cut in range(len(rest), max(len(rest) - 4, 0), -1):
            found, tail = _by_name().get("".join(rest[:cut]), []), rest[cut:]
            if found and not tail:
                if any(concept in found for concept in _by_name().get("".join(_words(unit)), [])):
                    unit = ""  # The brackets repeat the name: "Heart rate (HR)".
                return tuple(sorted(found, key=lambda concept: not concept.unit(unit))), unit, rule
            # A unit may end the name: temp_c, crp_mg_l.
            for text in ("/".join(tail), "".join(tail), "".join(tail[:-1]) + "/" + "".join(tail[-1:])):
                if fitting := tuple(concept for concept in found if concept.unit(text)):
                    return fitting, text, rule
    return (), unit, None


def recognise(name: str) -> Concept | None:
    """The concept that a column's name or a code means."""
    concepts, _, _ = _read_name(name)
    return concepts[0] if concepts else None


def find_concepts(name: str) -> tuple[Concept, ...]:
    """Returns every concept that a name may mean, such as both a count and a share of lymphocytes."""
    return _read_name(name)[0]


def stated_unit(name: str) -> str:
    """The unit that a name gives, as it is written there."""
    return _read_name(name)[1]


def stated_rule(name: str) -> DailyRule | None:
    """The daily rule that a name such as `spo2_min` gives."""
    return _read_name(name)[2]


def propose_measure(name: str, values: ArrayLike, unit: str | None = None) -> Measure:
    """A measure with its unit and ranges, or with neither where the unit is in doubt.

    The unit is settled if it is stated (in `unit`, or else in the name) and the median agrees, or if the
    median fits one unit only.
    """
    concepts, in_name, rule = _read_name(name)
    stated = in_name if unit is None else unit
    if not concepts:
        label, bracketed = label_and_unit(name)
        return Measure(name=name, label=label, unit=bracketed if stated == in_name else stated)
    numbers = np.asarray(values, dtype=float)
    numbers = numbers[np.isfinite(numbers)]
    median = float(np.median(numbers)) if numbers.size else np.nan
    fitting = [
        (concept, possible)
        for concept in concepts
        for possible in concept.units_fitting(median)
        if not stated or concept.unit(stated) == possible
    ]
    concept = fitting[0][0] if fitting else concepts[0]
    measure = Measure(name=name, label=concept.label, rule=rule or concept.rule, concept=concept.key)
    return in_unit(measure, fitting[0][1].name) if len(fitting) == 1 else measure


def in_unit(measure: Measure, unit: str) -> Measure:
    """The measure declared to be in this unit, with the catalogue's ranges for it if there are any."""
    concept = CONCEPTS.get(measure.concept or "")
    known = concept.unit(unit) if concept else None
    normal, plausible = concept.limits(unit) if concept and known else (None, None)
    return measure.model_copy(
        update={"unit": known.name if known else unit, "normal": normal, "plausible": plausible}
    )
