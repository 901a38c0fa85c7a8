"""The catalogue's proposals for a file as a sheet that the user edits, and the edits back as measures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from covdash.cohort.catalogue import in_unit
from covdash.cohort.schema import Measure
from covdash.errors import InputError

_RANGES = {"plausible": "Plausible", "normal": "Normal"}


def measure_sheet(measures: Sequence[Measure]) -> pd.DataFrame:
    sheet = pd.DataFrame(
        [(measure.name, measure.label, measure.unit, measure.rule) for measure in measures],
        columns=["Column", "Name", "Unit", "Daily value"],
    )
    for field, heading in _RANGES.items():
        limits = [getattr(measure, field) or (np.nan, np.nan) for measure in measures]
        sheet[[f"{heading} from", f"{heading} to"]] = np.array(limits, float)
    return sheet


def _edited(line: pd.Series, before: Measure) -> Measure:
    label, unit = ("" if pd.isna(line[name]) else line[name].strip() for name in ("Name", "Unit"))
    measure = before if unit == before.unit else in_unit(before, unit)
    changes = {"label": label or before.label, "rule": line["Daily value"]}
    for field, heading in _RANGES.items():
        low, high = line[f"{heading} from"], line[f"{heading} to"]
        if pd.isna(low) != pd.isna(high) or low > high:
            raise InputError(
                f"The {field} range of “{before.name}” needs a lower limit and a higher one. "
                "Give both, or clear both for no range."
            )
        limits = None if pd.isna(low) else (float(low), float(high))
        if limits != getattr(before, field):
            changes[field] = limits
    return Measure.model_validate(dict(measure) | changes)


def edited_measures(
    sheet: pd.DataFrame, shown: Sequence[Measure], earlier: Sequence[Measure] = ()
) -> tuple[Measure, ...]:
    """The earlier edits, and each measure that the sheet changes. A range left alone follows a new unit."""
    edits = {measure.name: measure for measure in earlier}
    for (_, line), before in zip(sheet.iterrows(), shown, strict=True):
        if (after := _edited(line, before)) != before:
            # Codes for missing belong to the column's plan, where they can be withdrawn.
            edits[after.name] = after.model_copy(update={"missing_codes": ()})
    return tuple(edits.values())
