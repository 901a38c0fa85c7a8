"""The unit and the possible range of a recognised measurement, from its name and its values."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from covdash.cohort.catalogue import Concept, Range, find_concepts, stated_unit
from covdash.cohort.inference import names
from covdash.cohort.schema import UnitConversion
from covdash.cohort.units import Unit
from covdash.cohort.words import label_and_unit, named

type Numbers = NDArray[np.float64]

_AGE = Concept("age", "Age", (Unit("years"),), typical=(1, 100), plausible=(0, 120))
_HEIGHT = Concept("height", "Height", (Unit("cm"), Unit("m", 100)), typical=(120, 195), plausible=(20, 260))
_BMI = Concept("bmi", "Body mass index", (Unit("kg/m²"),), typical=(14, 50), plausible=(5, 200))
_MIN_DISTINCT_VALUES = 6
"""With fewer, a column named `ca` or `k` is a count or a code, whatever the catalogue calls it."""
_MIN_COVERAGE = 0.7
"""The share of values that must be possible for the column to be this measurement."""
_MIN_MIXED_SHARE = 0.05


@dataclass(frozen=True)
class Scale:
    plausible: Range | None = None
    conversions: tuple[UnitConversion, ...] = ()
    mixed_units: tuple[str, ...] = ()
    """Two units that the column seems to mix, where a value alone does not show which it is in."""


def infer_scale(name: str, values: Numbers, unit: str = "") -> Scale:
    """`values` have no blanks and no missing codes. `unit` is the one that the cells or the file state."""
    if len(np.unique(values[:10_000])) < _MIN_DISTINCT_VALUES:
        return Scale()
    name = names.strip_baseline_words(name)
    concepts = _find_static_concepts(name, values)
    unit = unit or (label_and_unit(name)[1] if concepts else stated_unit(name))
    candidates = [
        (concept, candidate)
        for concept in concepts or find_concepts(name)
        for candidate in concept.units
        if concept.plausible and (not unit or concept.unit(unit) == candidate)
    ]
    if mixed_units := _find_mixed_units(candidates, values):
        return Scale(mixed_units=mixed_units)
    fits = [scale for concept, candidate in candidates if (scale := _fit_unit(concept, candidate, values))]
    if not fits:
        return Scale()
    if any(scale.conversions for scale in fits):
        return max(fits, key=lambda scale: _is_within(values, scale.plausible).sum())
    lows, highs = zip(*(scale.plausible for scale in fits if scale.plausible), strict=True)
    return Scale((min(lows), max(highs)))


def _find_static_concepts(name: str, values: Numbers) -> tuple[Concept, ...]:
    """Age, height and BMI, which the catalogue of measurements over time does not hold."""
    if named(name, r"^bmi( kg m2)?$|^body mass index"):
        return (_BMI,)
    if named(name, r"^height( cm| m)?$"):
        return (_HEIGHT,)
    if not names.is_age_name(name) or named(name, r"days?|weeks?|months?|hours?|gestation\w*|score"):
        return ()
    # Ages in months run smoothly past 120, where mistyped years are scattered.
    runs_past_limit = len(np.unique(values[(values > 120) & (values < 150)])) >= 5
    return () if runs_past_limit else (_AGE,)


def _is_within(values: Numbers, limits: Range | None) -> NDArray[np.bool_]:
    assert limits is not None
    return (values >= limits[0]) & (values <= limits[1])


def _are_disjoint(first: Range, second: Range, ratio: float = 1) -> bool:
    return first[0] > ratio * second[1] or second[0] > ratio * first[1]


def _fit_unit(concept: Concept, unit: Unit, values: Numbers) -> Scale | None:
    """A value in another unit is converted only if no value is possible in both, as for °F and °C."""
    assert concept.plausible is not None
    plausible = concept.convert_range(concept.plausible, unit.name)
    conversions = []
    for other in concept.units:
        if _are_disjoint(limits := concept.convert_range(concept.plausible, other.name), plausible):
            factor = other.size / unit.size
            offset = unit.zero - other.zero * factor
            conversions.append(
                UnitConversion(
                    source=other.name, target=unit.name, limits=limits, factor=factor, offset=offset
                )
            )
    possible = values[_is_within(values, plausible)]
    converted_count = sum(_is_within(values, conversion.limits).sum() for conversion in conversions)
    if not len(possible) or len(possible) + converted_count < _MIN_COVERAGE * len(values):
        return None
    if unit not in concept.units_fitting(float(np.median(possible))):
        return None
    return Scale(plausible, tuple(conversions))


def _find_mixed_units(candidates: list[tuple[Concept, Unit]], values: Numbers) -> tuple[str, ...]:
    """Two clusters of values, each typical of one unit, with few values between them."""
    populated = [
        (concept, unit, limits)
        for concept, unit in candidates
        if _is_within(values, limits := concept.convert_range(concept.typical, unit.name)).sum()
        >= max(5, _MIN_MIXED_SHARE * len(values))
    ]
    for (concept, unit, limits), (other_concept, other_unit, other_limits) in combinations(populated, 2):
        assert concept.plausible is not None
        if concept is not other_concept or not _are_disjoint(limits, other_limits, ratio=3):
            continue
        if _are_disjoint(
            concept.convert_range(concept.plausible, unit.name),
            concept.convert_range(concept.plausible, other_unit.name),
        ):
            continue
        centre = (min(limits[1], other_limits[1]) * max(limits[0], other_limits[0])) ** 0.5
        minority_count = min(_is_within(values, limits).sum(), _is_within(values, other_limits).sum())
        if _is_within(values, (centre / 1.25, centre * 1.25)).sum() < 0.2 * minority_count:
            return unit.name, other_unit.name
    return ()
