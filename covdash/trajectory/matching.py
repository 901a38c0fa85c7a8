"""A new file's measurements, found and converted for a saved model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from covdash.checks import Check, warning
from covdash.cohort.catalogue import CONCEPTS, convert, propose_measure, recognise, stated_rule
from covdash.cohort.levels import RARE
from covdash.cohort.schema import Measure
from covdash.cohort.units import spelled
from covdash.cohort.words import name_key, quoted
from covdash.errors import InputError
from covdash.trajectory.measured import Measured, long_values
from covdash.trajectory.timing import Timing


def may_hold(name: str, measure: Measure) -> bool:
    """Whether a column has the measure's name or label, or is another name for the same thing."""
    concept = recognise(name)
    alike = concept is not None and concept.key == measure.concept
    return alike or name_key(name) in (name_key(measure.name), name_key(measure.label))


def _in_model_unit(
    found: Measured, values: pd.Series, measure: Measure, checks: list[Check]
) -> pd.Series | None:
    """None where the column is known only by another name, and its unit or the model's is in doubt."""
    concept = CONCEPTS.get(measure.concept or "")
    own = name_key(found.name) in (name_key(measure.name), name_key(measure.label))
    if concept is None or not concept.unit(measure.unit):
        clash = found.unit and measure.unit and spelled(found.unit) != spelled(measure.unit)
        return values if own and not clash else None
    # One patient's values can be far from typical, so they never settle a unit where there is a choice.
    unit = found.unit or (measure.unit if own or len(concept.units) == 1 or measure.unit == "%" else "")
    if not concept.unit(unit):
        return None
    if concept.unit(unit) != concept.unit(measure.unit):
        evidence = f"“{found.name}” was converted from {unit} to {measure.unit}."
        checks.append(Check(code="unit-converted", status="passed", columns=(found.name,), evidence=evidence))
    elif len(values) and (seems := propose_measure(found.name, values, "").unit) not in ("", measure.unit):
        evidence = f"“{found.name}” was read in {measure.unit}, but its values are more usual in {seems}."
        remedy = f"If they are in {seems}, name the column “{concept.label} ({seems})”."
        checks.append(warning("unit-questioned", [found.name], evidence, remedy))
    return convert(values, concept.key, unit, measure.unit)


def coded(words: pd.Series, measure: Measure) -> pd.Series:
    """Each word's position in the measure's levels. Any other word is rare, or else NaN."""
    positions = {level.casefold(): float(at) for at, level in enumerate(measure.levels)}
    codes = words.astype("str").str.strip().str.casefold().map(positions).astype(float)
    return codes.fillna(measure.levels.index(RARE)) if RARE in measure.levels else codes


def matched_values(
    found: Sequence[Measured], measures: Sequence[Measure], timing: Timing
) -> tuple[pd.DataFrame, list[Check]]:
    """Long values for the measures that the file has, and what was converted, doubtful or absent."""
    tables, checks, doubtful = {}, list[Check](), []
    taken = {name_key(measure.name) for measure in measures}
    for measure in measures:
        candidates = [m for m in found if name_key(m.name) == name_key(measure.name)]
        if not candidates:
            others = [m for m in found if name_key(m.name) not in taken and may_hold(m.name, measure)]
            # A day's highest value cannot stand in for its lowest.
            candidates = [m for m in others if stated_rule(m.name) in (None, measure.rule)]
        parts = []
        for candidate in candidates:
            table = candidate.over_time(timing)
            if measure.levels:
                value = coded(table["value"], measure)
                if len(unseen := table["value"][value.isna()].unique()):
                    evidence = f"{quoted(unseen)} in “{candidate.name}” is new, and counts as missing."
                    checks.append(warning("unseen-level", [candidate.name], evidence))
            elif candidate.worded:
                value = None
            else:
                given = table["value"].mask(np.isin(table["value"], measure.missing_codes))
                value = _in_model_unit(candidate, given, measure, checks)
            if value is None:
                doubtful.append(candidate.name)
            else:
                parts.append(table.assign(value=value))
        if parts:
            tables[measure.name] = pd.concat(parts)
    absent = [measure.name for measure in measures if measure.name not in tables]
    if not tables:
        raise InputError(
            f"The file has none of the model's measurements. Name its columns {quoted(absent, 12)}."
        )
    if doubtful:
        evidence = f"{quoted(doubtful)} could not be used, as the unit is in doubt."
        checks.append(
            warning("unit-in-doubt", doubtful, evidence, "Give the unit in brackets after the name.")
        )
    if absent:
        evidence = f"The file has no {quoted(absent)}, which the model takes as never measured."
        checks.append(
            warning("measures-absent", absent, evidence, "Add what was measured, under these names.")
        )
    return long_values(tables), checks
