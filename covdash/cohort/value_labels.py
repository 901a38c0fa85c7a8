"""Value labels of SPSS and Stata variables: missing-value codes, category names or scale anchors."""

import re
from typing import Any

import pandas as pd

from covdash.cohort.columns import as_text
from covdash.cohort.outcomes import meaning
from covdash.cohort.words import BLANK_WORDS, folded, level_key

MAX_STRAY_CODE_FRACTION = 0.05
"""The largest fraction of rows with unlabelled codes that is attributed to data entry errors."""

_MISSING_LABEL = re.compile(
    r"(patient |subject |participant )?(refus(ed|al)|declined|prefers? not)( to (answer|say|respond))?"
    r"|(do not|don't|dont|does not|doesn't) know|dk|unsure|not sure|no (answer|response|information|result)"
    r"|not (applicable|answered|asked|ascertained|assessed|collected|determined|evaluated|obtained"
    r"|performed|provided|reported|specified|stated)|inapplicable|unavailable|unrecorded|unmeasured"
    r"|(system|user)[ -]missing|missing (data|values?)|(data|value|result|status) (unknown|missing)"
    r"|unbekannt|keine angabe|fehlend|inconnue?|manquante?|desconocid[oa]|ignorado|onbekend"
)


def find_missing_codes(labels: dict[Any, str]) -> list[Any]:
    """Return the codes whose label states that there is no value, such as "Unknown" or "-9. Refused"."""
    # Beside "Improved", "Declined" describes the clinical course.
    is_course = any(re.search(r"improved|stable|unchanged", folded(label)) for label in labels.values())
    return [
        code
        for code, label in labels.items()
        if _is_missing_label(label) and not (is_course and folded(label).endswith("declined"))
    ]


def _is_missing_label(label: str) -> bool:
    if label in ("Na", "-"):  # sodium, and a negative test result
        return False
    text = re.sub(r"^\W*\d+\W+", "", folded(label).replace("’", "'")).strip("()[] ")
    parts = [text] if text in BLANK_WORDS else re.split(r" ?[/,;] ?| or ", text)
    return all(part and (part in BLANK_WORDS or _MISSING_LABEL.fullmatch(part)) for part in parts)


def apply_value_labels(cells: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """Replace codes with `labels` if the labels name categories, and otherwise return `cells` unchanged."""
    row_counts = cells.value_counts()
    if not pd.api.types.is_numeric_dtype(cells):
        return cells.map({code: labels.get(code, code) for code in row_counts.index})
    if not _are_category_labels(row_counts, labels):
        return cells
    # The prefix prevents an unlabelled code from being parsed as a measurement.
    return cells.map({code: labels.get(code, f"Code {as_text(code)}") for code in row_counts.index})


def _are_category_labels(row_counts: pd.Series, labels: dict[Any, str]) -> bool:
    labelled = sorted(code for code in row_counts.index if code in labels)
    unlabelled = [code for code in row_counts.index if code not in labels]
    if not labelled:
        return False
    meanings = {meaning(labels[code]) for code in labelled}
    if len(row_counts) <= 2 and (meanings & {"died", "survived"} or _is_reverse_coded(labels)):
        return True  # as a number, 1 = "Alive" would be read as death
    if len(labels) == 1:
        return False
    if len(labelled) == 2 and any(labelled[0] < code < labelled[1] for code in unlabelled):
        return False  # the end points of a scale
    if len(labelled) >= 3 * len(unlabelled) or meanings >= {"died", "survived"}:
        return True
    stray_fraction = row_counts.loc[unlabelled].sum() / row_counts.sum()
    return len(labelled) >= 2 * len(unlabelled) and bool(stray_fraction <= MAX_STRAY_CODE_FRACTION)


def _is_reverse_coded(labels: dict[Any, str]) -> bool:
    return level_key(labels.get(0, "")) == "yes" or level_key(labels.get(1, "")) == "no"
