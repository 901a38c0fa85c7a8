"""Numbers that stand for "not measured": 0 for a saturation, -1, and families such as 97, 98 and 99."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from covdash.cohort.catalogue import recognise
from covdash.cohort.inference import names
from covdash.cohort.words import named

type Numbers = NDArray[np.float64]
type Counts = NDArray[np.int64]

_LARGE_CODES = np.array(
    [66, 77, 88, *range(90, 100), 99.9, 99.99, 555, 666, 777, 888, *range(988, 1000), 999.9, 999.99]
    + [repeated * 1111 for repeated in range(5, 9)]
    + [10**digits - offset for digits in range(4, 10) for offset in range(1, 6)]
)
_FAMILY_MEMBERS_ONLY = (*range(90, 97), *range(988, 996))
"""Codes only beside another of their family: 90 and 95 alone are percentages."""
_FREQUENT_CODES = (*range(95, 100), *range(995, 1000), 9999)
_SIGNED_NAME = r"change|delta|diff\w*|loss|gain|excess|balance|trend|z|rass|zscore"
_SMALL_CODES = (7, 8, 9)
_ZERO_FAHRENHEIT = -160 / 9
_NEVER_ZERO_NAME = (
    r"sp ?o2|sa ?o2|o2 ?sats?|sats?|saturation|height|weight|bmi|sodium|potassium|creatinine|glucose|urea"
    r"|bun|inr|ph|albumin|ha?emoglobin|gcs|body temperature|cholesterol"
)
_ZERO_IN_ARREST_NAME = r"hr|heart|pulse|rr|resp\w*|map|sbp|dbp|bp|systolic|diastolic|pressure"
_REAL_ZERO_NAME = (
    r"\w*score|scale|index|grade|points|dose|dosage|rate|flow|urine|output|loss|gain|change|delta|excess|gap"
    r"|pack ?years|days|cost|charges?|income"
)
_MIN_CONTINUOUS_LEVELS = 15
"""With fewer distinct values, a column is a count or a scale, where 0 is a value like any other."""
_MIN_DOUBTFUL_ZEROS = 3
_MIN_CONVENTION_COLUMNS = 3
"""A code that is evident in this many columns is a convention of the file."""


@dataclass(frozen=True)
class MissingCodes:
    evident: tuple[float, ...] = ()
    """Missing by default."""
    doubtful: tuple[float, ...] = ()
    """A question."""


def find_missing_codes(columns: Mapping[str, Numbers]) -> dict[str, MissingCodes]:
    """`columns` are the numeric columns of one table, as recorded. Columns with no code are omitted."""
    evidence = {
        name: _find_outlying_codes(name, values[~np.isnan(values)]) for name, values in columns.items()
    }
    uncoded = {
        name: np.where(np.isin(values, list(evidence[name])), np.nan, values)
        for name, values in columns.items()
    }
    for name, is_evident in _find_zero_codes(uncoded).items():
        evidence[name][0.0] = is_evident
    evident_codes = [code for codes in evidence.values() for code, is_evident in codes.items() if is_evident]
    conventions = {
        code for code in evident_codes if code < 0 and evident_codes.count(code) >= _MIN_CONVENTION_COLUMNS
    }
    return {
        name: MissingCodes(
            evident=tuple(sorted(code for code in codes if codes[code] or code in conventions)),
            doubtful=tuple(sorted(code for code in codes if not codes[code] and code not in conventions)),
        )
        for name, codes in evidence.items()
        if codes
    }


def _find_outlying_codes(name: str, values: Numbers) -> dict[float, bool]:
    """Returns each candidate code, and whether it is evident."""
    levels, counts = np.unique(values, return_counts=True)
    codes = _find_negative_codes(name, levels, counts)
    is_remaining = ~np.isin(levels, list(codes))
    levels, counts = levels[is_remaining], counts[is_remaining]
    return codes | (_find_high_codes(name, levels, counts) or _find_frequent_codes(name, levels, counts))


def _find_negative_codes(name: str, levels: Numbers, counts: Counts) -> dict[float, bool]:
    is_large = np.isin(-levels, _LARGE_CODES) | np.isclose(levels, _ZERO_FAHRENHEIT, atol=0.03)
    is_small = np.isin(-levels, range(1, 10))
    others = levels[~is_large & ~is_small]
    if len(others) < 2:
        return {}
    if others[0] < 0:  # The column has real negative values.
        return {float(code): True for code in levels[is_large] if code <= min(-66, 3 * others[0])}
    codes = {float(code): True for code in levels[is_large]}
    small = levels[is_small]
    if not 1 <= len(small) <= 5 or named(name, _SIGNED_NAME):
        return codes
    is_measurement = names.is_baseline_measurement(name)
    if small[-1] == -1 and others[0] == 0 and (others % 1 == 0).all():  # They may continue the scale.
        is_balanced = others[-1] == 1 and counts[is_small].sum() > counts[levels >= 0].min() / 2
        if -2 in small or is_balanced:
            return codes
        is_evident = is_measurement or len(small) > 1
    else:
        is_evident = is_measurement or set(small) <= {-1, -7, -8, -9}
    return codes | {float(code): is_evident for code in small}


def _find_high_codes(name: str, levels: Numbers, counts: Counts) -> dict[float, bool]:
    """A family is a run of usual codes at the top of the column, apart from the other values."""
    is_candidate = np.isin(levels, _LARGE_CODES) | np.isin(levels, _SMALL_CODES)
    first_candidate = len(levels) - int(np.append(is_candidate[::-1], False).argmin())
    for start in range(max(first_candidate, 1), len(levels)):
        others, family, family_count = levels[:start], levels[start:], counts[start:].sum()
        gap, span = family[0] - others[-1], others[-1] - others[0]
        if family[0] in _SMALL_CODES:
            if start < 2 or others[0] < 0 or (others % 1 != 0).any() or names.is_count_name(name):
                continue
            is_evident = bool(start <= 3 and gap >= 4 and family_count >= 2 and 9 in family)
            follows_coded_scale = (
                others[0] == 1 and gap >= 2 and 7 in family and 9 in family and 8 not in family
            )
            if is_evident or follows_coded_scale or (gap >= 3 and family_count >= 5):
                return {float(code): is_evident or float(code) in _LARGE_CODES for code in family}
        elif (
            (start >= 2 or others[0] <= 2)
            and not np.isin(family, _FAMILY_MEMBERS_ONLY).all()
            and gap >= span * (3 if family_count < 2 else 1.5 if family[0] < 100 else 0.5)
        ):
            return {float(code): True for code in family}
    return {}


def _find_frequent_codes(name: str, levels: Numbers, counts: Counts) -> dict[float, bool]:
    """Codes within reach of the other values, but far more frequent than the whole numbers beside them."""
    if names.is_baseline_measurement(name) and not names.is_age_name(name):
        candidates = np.isin(levels, (999, 9999))  # A saturation is often 99.
    else:
        candidates = np.isin(levels, _FREQUENT_CODES)
    ordinary = (levels % 1 == 0) & ~candidates
    codes = {}
    for code, count in zip(levels[candidates], counts[candidates], strict=True):
        neighbour_counts = counts[ordinary][np.argsort(np.abs(levels[ordinary] - code))[:15]]
        if len(neighbour_counts) >= 5 and count >= max(10, 0.005 * counts.sum(), 4 * neighbour_counts.max()):
            codes[float(code)] = False
    return codes if set(codes) - set(_FAMILY_MEMBERS_ONLY) else {}


def _find_zero_codes(columns: Mapping[str, Numbers]) -> dict[str, bool]:
    """The columns where 0 cannot be a measurement, then those whose zeros fall on the same rows."""
    zero_masks = {
        name: values == 0
        for name, values in columns.items()
        if (values == 0).any()
        and len(np.unique(values[values > 0])) >= _MIN_CONTINUOUS_LEVELS
        and not (values < 0).any()
        and not _has_real_zero(name)
    }
    codes = {
        name: is_evident
        for name in zero_masks
        if (is_evident := _classify_zero(name, columns[name])) is not None
    }
    evident_names = [name for name, is_evident in codes.items() if is_evident]
    if len(evident_names) < _MIN_CONVENTION_COLUMNS:
        return codes
    is_unmeasured = np.mean([zero_masks[name] for name in evident_names], axis=0) > 0.5
    for name, is_zero in zero_masks.items():
        shares_rows = is_unmeasured.sum() >= 10 and is_zero[is_unmeasured].mean() > max(
            0.6, 1.2 * is_zero.mean()
        )
        if shares_rows or name in codes:
            codes[name] = True
        elif _has_gap_above_zero(columns[name]):
            codes[name] = False
    return codes


def _has_real_zero(name: str) -> bool:
    if named(name, _ZERO_IN_ARREST_NAME):
        return False
    return named(name, _REAL_ZERO_NAME) or names.is_age_name(name) or names.is_whole_stay_name(name)


def _classify_zero(name: str, values: Numbers) -> bool | None:
    """Returns True where 0 is evidently a code, False where it may be, and None where it is a value."""
    if named(name, _NEVER_ZERO_NAME):
        return True
    is_vital_sign = named(name, _ZERO_IN_ARREST_NAME)
    if is_vital_sign and (values == 0).sum() < 0.005 * np.count_nonzero(~np.isnan(values)):  # an arrest
        return None
    lowest, lower_quartile, upper_quartile = np.quantile(values[values > 0], [0.01, 0.25, 0.75])
    if lowest <= 1.5 * (upper_quartile - lower_quartile):
        return None
    if not is_vital_sign and recognise(names.strip_baseline_words(name)):
        return True
    return False if (values == 0).sum() >= _MIN_DOUBTFUL_ZEROS else None


def _has_gap_above_zero(values: Numbers) -> bool:
    lowest_levels = np.unique(values[values > 0])[:10]
    return bool(lowest_levels[0] > 4 * np.diff(lowest_levels).mean())
