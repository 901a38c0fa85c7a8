"""Which of a file's measurements a model is given, and under what name, unit and range."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from covdash.checks import Check, warning
from covdash.cohort.catalogue import CONCEPTS, propose_measure
from covdash.cohort.cohort import LeftOut
from covdash.cohort.levels import pooled
from covdash.cohort.schema import Measure
from covdash.cohort.words import quoted
from covdash.trajectory.measured import Measured
from covdash.trajectory.timing import Timing

MAX_MEASURES = 200


def commonest(found: Sequence[Measured], timing: Timing) -> tuple[list[Measured], list[LeftOut]]:
    """An event stream has thousands of codes, most of them rare. Those measured in most stays are kept."""
    stays = {m.name: len(np.unique(timing.roster.stay[m.lines[timing.usable[m.lines]]])) for m in found}
    ranked = sorted(
        (m for m in found if stays[m.name]), key=lambda m: (-stays[m.name], -len(m.lines), m.name)
    )
    empty = [m.name for m in found if not stays[m.name]]
    left_out = [LeftOut(column=name, reason="It has no value within a stay.") for name in empty]
    reason = f"Only the {MAX_MEASURES} measurements found in most stays are used."
    return ranked[:MAX_MEASURES], left_out + [
        LeftOut(column=m.name, reason=reason) for m in ranked[MAX_MEASURES:]
    ]


def _proposed(measured: Measured) -> Measure:
    if measured.worded:
        words = tuple(pooled(measured.cells.cat.remove_unused_categories()).cat.categories)
        named = propose_measure(measured.name, [])
        return Measure(name=named.name, label=named.label, concept=named.concept, levels=words)
    proposed = propose_measure(measured.name, measured.cells, measured.unit)
    return proposed.model_copy(update={"missing_codes": measured.missing_codes})


def settled_measures(found: Sequence[Measured], edits: Sequence[Measure]) -> tuple[Measure, ...]:
    """The catalogue's proposals with the user's edits, in an order that does not depend on the file's."""
    proposed = [_proposed(measured) for measured in found]
    labels, edited = Counter(measure.label for measure in proposed), {edit.name: edit for edit in edits}
    settled = []
    for measure in proposed:
        if edit := edited.get(measure.name):
            kept = {"levels": measure.levels, "missing_codes": edit.missing_codes or measure.missing_codes}
            settled.append(edit.model_copy(update=kept | ({"rule": "last"} if measure.levels else {})))
        else:
            shared = labels[measure.label] > 1
            settled.append(measure.model_copy(update={"label": measure.name}) if shared else measure)
    place = {key: at for at, key in enumerate(CONCEPTS)}
    return tuple(sorted(settled, key=lambda m: (place.get(m.concept or "", len(place)), m.name.casefold())))


def unit_checks(measures: Sequence[Measure]) -> list[Check]:
    doubtful = [m.name for m in measures if m.concept and not (m.unit or m.plausible or m.levels)]
    if not doubtful:
        return []
    check = warning(
        "unit-in-doubt",
        doubtful,
        f"The unit of {quoted(doubtful)} is in doubt, so no range of plausible values was applied.",
        "Give the unit in brackets after the column's name, or under “Units” on the Data page.",
    )
    return [check]
