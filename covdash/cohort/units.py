"""Units as people and systems spell them."""

import re
import unicodedata
from dataclasses import dataclass

_SAME = {
    "/min": ("bpm", "beats/min", "breaths/min", "insp/min", "permin", "perminute", "1/min", "/minute",
             "beats/minute", "breaths/minute", "min-1"),
    "c": ("cel", "degc", "celsius", "degreesc"),
    "f": ("degf", "fahrenheit", "degreesf"),
    "%": ("percent", "pct"),
    "fraction": ("l/l",),
    "mmhg": ("torr",),
    "u/l": ("iu/l", "units/l"),
    "109/l": ("103/ul", "103/mm3", "k/ul", "k/mm3", "109", "thousand/ul", "/nl"),
    "/ul": ("/mm3", "cells/ul", "cells/mm3"),
    "ng/ml": ("ug/l",),
    "ng/l": ("pg/ml",),
    "mg/l": ("ug/ml",),
    "s": ("sec", "seconds"),
    "points": ("score",),
    "ph": ("units",),
    "ratio": ("inr",),
    "yes/no": ("0/1", "1/0"),
}  # fmt: skip
_USUAL = {spelling: usual for usual, spellings in _SAME.items() for spelling in spellings}


@dataclass(frozen=True)
class Unit:
    name: str
    size: float = 1
    """In the first unit of the same concept."""
    zero: float = 0
    """The number that stands for the first unit's zero: 32 for Fahrenheit."""


def spelled(unit: str) -> str:
    """One spelling for each unit, so that `umol/l` is `µmol/L`, and UCUM's `mm[Hg]` is `mmHg`."""
    text = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u").replace("mcg", "ug")
    text = re.sub(r"\{(?:beats?|breaths?|cells?|feu)\}|feu", "", text)
    text = re.sub(r"[\s°^*×\[\]{}_]|^x", "", text).replace("10e", "10")
    return _USUAL.get(text, text)
