"""Numbers as laboratories and spreadsheets write them: `<0.5`, `35.8 ↓`, `36.6°C`, `1,234`, `7,4`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from covdash.cohort.limits import LARGEST
from covdash.cohort.words import BLANK_QUANTITIES

_UNIT = (
    r"[°º℃℉] ?[CF]?|deg ?[CF]|[CF]|%|(?:[x×*] ?10[\^eE*]?[0-9⁰-⁹³]+"
    r"|[a-zµμ]{0,7}) ?/ ?[a-zµμ][a-zµμ0-9²³/.]{0,12}"
    r"|mm ?hg|kpa|cmh2o|bpm|kgs?|lbs?|cm|mm|mg|ml|fl|pg|secs?|mins?|hours?|hrs?|days?|months?|weeks?|years?"
    r"|yrs?|y"
)
_FLAG = r"[↑↓▲▼*!]+|\((?:h|l|hh|ll|high|low)\)|hh|ll|high|low|h|l"
_GROUP = " '’\u00a0\u202f\u2009"
_NUMBER = (
    rf"(?i)^'?(?P<bound>[<>≤≥＜＞]=?|[~≈])? ?(?P<sign>[-+−–])?[$£€]?(?P<digits>[0-9][0-9.,{_GROUP}]*?"
    r"|[.,][0-9]+)"
    rf"(?P<power>e[-+]?[0-9]{{1,3}})?[{_GROUP}]*(?P<unit>{_UNIT})? *(?:{_FLAG})?(?P<plus>\+)?$"
)
_PLAIN = r"^-?[0-9]+(\.[0-9]+)?$"
_MAYBE_THOUSANDS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"
_SAME_UNIT = {"c": "°C", "°c": "°C", "degc": "°C", "℃": "°C", "f": "°F", "°f": "°F", "degf": "°F", "℉": "°F"}
_SAME_UNIT |= {"°": "", "y": "years", "yr": "years", "yrs": "years", "year": "years", "day": "days"}


@dataclass(frozen=True)
class Numerals:
    """Each of a column's distinct texts under both decimal marks, NaN where it cannot be read that way."""

    point: NDArray[np.float64]
    comma: NDArray[np.float64]
    blank: NDArray[np.bool_]
    bounded: NDArray[np.bool_]
    """`<0.5` is read as its limit, 0.5."""
    units: NDArray[np.object_]

    @cached_property
    def readable(self) -> NDArray[np.bool_]:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @cached_property
    def ambiguous(self) -> NDArray[np.bool_]:
        return np.abs(self.point - self.comma) > 0

    @cached_property
    def marks(self) -> frozenset[str]:
        """The decimal marks that some cell cannot be read without."""
        needs = {"point": np.isnan(self.comma), "comma": np.isnan(self.point)}
        return frozenset(mark for mark, other_fails in needs.items() if (other_fails & self.readable).any())

    def values(self, mark: str) -> NDArray[np.float64]:
        first, second = (self.comma, self.point) if mark == "comma" else (self.point, self.comma)
        return np.where(np.isnan(first), second, first)


def parse_numerals(texts: pd.Index) -> Numerals:
    cells = pa.array(texts.astype("str"), pa.large_string())
    plain = _matches(cells, _PLAIN)
    point = _floats(cells, plain)
    comma = np.where(_matches(cells, r"\."), np.nan, point)
    thousands = _matches(cells, _MAYBE_THOUSANDS)
    comma[thousands] = np.round(point[thousands] * 1000)
    blank, bounded = np.zeros(len(cells), dtype=bool), np.zeros(len(cells), dtype=bool)
    units = np.full(len(cells), "", dtype=object)
    if not plain.all():
        rest = np.flatnonzero(~plain)
        blank[rest] = texts[rest].str.lower().isin(BLANK_QUANTITIES)
        parts = pc.extract_regex(_usual_signs(cells.take(rest)), _NUMBER)
        found = rest[np.asarray(parts.is_valid())]
        part = {field.name: parts.drop_null().field(field.name) for field in parts.type}
        sign = np.where(_matches(part["sign"], "[-−–]"), -1.0, 1.0)
        point[found] = sign * _under_mark(part["digits"], part["power"], ".", ",")
        comma[found] = sign * _under_mark(part["digits"], part["power"], ",", ".")
        bounded[found] = _matches(part["bound"], "[^~≈]") | _matches(part["plus"], ".")
        written = part["unit"].to_pandas()
        units[found] = written.map({unit: _unit(unit) for unit in written.unique()}).to_numpy(object)
    return Numerals(point, comma, blank, bounded, units)


def _usual_signs(cells: pa.Array) -> pa.Array:
    """Full-width digits, and the accountants' `(2.3)` and `2.3-`."""
    narrow = pc.utf8_normalize(cells, "NFKC") if _matches(cells, "[０-９]").any() else cells
    return pc.replace_substring_regex(narrow, r"^\(([0-9][0-9.,]*)\)$|^([0-9][0-9.,]*)-$", r"-\1\2")


def _unit(written: str) -> str:
    return _SAME_UNIT.get(written.lower().replace(" ", "").replace("º", "°"), written)


def _under_mark(digits: pa.Array, power: pa.Array, mark: str, group: str) -> NDArray[np.float64]:
    grouped = rf"[1-9][0-9]{{0,2}}([{group}{_GROUP}][0-9]{{3}})+"
    valid = _matches(digits, rf"^([0-9]+|{grouped})?([{mark}][0-9]*)?$")
    bare = pc.replace_substring(pc.replace_substring_regex(digits, f"[{group}{_GROUP}]", ""), mark, ".")
    return _floats(pc.binary_join_element_wise(bare, power, pa.scalar("", bare.type)), valid)


def _matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(cells, pattern), dtype=bool)


def _floats(cells: pa.Array, valid: NDArray[np.bool_]) -> NDArray[np.float64]:
    values = np.full(len(cells), np.nan)
    values[valid] = np.asarray(cells.filter(valid).cast(pa.float64()))
    values[np.abs(values) > LARGEST] = np.nan
    return values
