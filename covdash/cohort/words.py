"""Column names, spellings of levels, and the phrases that messages share."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import islice

PERSON = r"patient|pat|pt|person|subject|subj|participant|individual|client"
VISIT = r"stay|icustay|patientunitstay|admission|hadm|encounter|visit|episode|case|record|study|spell"
NUMBER = r"id|identifier|no|nr|num|number|key|code"
"""The words that identifiers are named with."""
BLANK_WORDS = frozenset(
    {"", ".", "..", "...", "--", "---", "–", "—", "?", "??", "na", "n/a", "n.a.", "n.a"}
    | {"nan", "nat", "null", "<na>", "-"}
    | {"(null)", "\\n", "#n/a", "#na", "#null!", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "(blank)"}
    | {"unknown", "unk", "missing", "unknown/missing", "not known", "not recorded", "not available"}
    | {"not done", "not measured", "not tested", "not documented", "no data"}
)  # fmt: skip
"""Cells that mean "no value" in any column."""

BLANK_QUANTITIES = BLANK_WORDS | {"none", "nd", "n.d.", "n/d", "nr", "nk", "/", "*", "pending", "tbc", "x"}
"""Among numbers and dates. "None" is a real level of a column such as oxygen support."""

_SAME_LEVEL = {"y": "yes", "true": "yes", "n": "no", "false": "no", "m": "male", "f": "female"}
_UNIT_IN_NAME = re.compile(r"(.+?)\s*[\[(]\s*([^\[\]()]{1,20}?)\s*[\])]")
_LOOKS_LIKE_UNIT = re.compile(
    r"(?i)(?![\d.]+\W).*[/%°].*|10\W.*/.*|years?|days?|hours?|kg|cm|m|s|mmhg|kpa|bpm|fl|pg|c|f"
)


def folded(text: str) -> str:
    """The same for spellings that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def name_key(name: str) -> str:
    """The same for a column's name in any letter case, with spaces or underscores."""
    return folded(name.replace("_", " "))


def level_key(text: str) -> str:
    """The same for all spellings of one level: `Yes`, `yes ` and `Y`; `1` and `1.0`."""
    key = re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", folded(text).removesuffix("."))
    return _SAME_LEVEL.get(key, key)


def unit_key(unit: str) -> str:
    """The same for `µmol/L` and `umol/l`, and for `°C` and `C`."""
    return re.sub("[° ]", "", folded(unit)).replace("μ", "u").replace("bpm", "/min")


def is_unit(text: str) -> bool:
    return bool(_LOOKS_LIKE_UNIT.fullmatch(text)) and text.lower() not in BLANK_WORDS


def name_words(name: str) -> str:
    """A column's name as lower-case words, so that `PatientID` and `patient_id` match one pattern."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def named(name: str, pattern: str) -> bool:
    """Whether whole words of a column's name match a regular expression."""
    return re.search(rf"\b(?:{pattern})\b", name_words(name)) is not None


def label_and_unit(name: str) -> tuple[str, str]:
    """`age_group` reads "Age group". A name with a unit is kept whole, and the unit is also given apart."""
    bracketed = _UNIT_IN_NAME.fullmatch(name)
    unit = bracketed[2] if bracketed and is_unit(bracketed[2]) else ""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([_ ][A-Za-z0-9]+)*", name):
        return name, unit
    parts = [part.upper() if part in _INITIALS else part for part in re.split("[_ ]", name)]
    if parts[0].islower():
        parts[0] = parts[0].capitalize()
    return " ".join(parts), unit


_INITIALS = frozenset(
    {"icu", "bmi", "crp", "copd", "ckd", "ldh", "wbc", "bun", "inr", "gcs", "hiv", "alt", "ast"}
)


def in_sentence(label: str) -> str:
    """A label for the middle of a sentence. Abbreviations and names keep their capitals."""
    ordinary = label[1:2].islower() and label.split()[0][1:].islower() and not label.startswith("Glasgow")
    return label[0].lower() + label[1:] if ordinary else label


def capitalised(phrase: str) -> str:
    """For the start of a sentence. "pH" and "eGFR" keep their small letter."""
    return phrase[:1].upper() + phrase[1:] if phrase.partition(" ")[0].islower() else phrase


def listed(items: Iterable[object], total: int | None = None, most: int = 5) -> str:
    """The first few: "a, b, c and 4 more". Items that hold commas are set apart by semicolons."""
    if total is None:
        items = list(items)
        total = len(items)
    shown = [str(item) for item in islice(items, most)]
    if total > len(shown):
        shown.append(f"{total - len(shown):,} more")
    commas = any(", " in item and not item.startswith("“") for item in shown)
    between, last = ("; ", "; and ") if commas else (", ", " and ")
    return last.join(filter(None, [between.join(shown[:-1]), *shown[-1:]]))


def quoted(items: Collection[object], most: int = 5) -> str:
    return listed((f"“{_short(str(item))}”" for item in items), len(items), most)


def lines(index: Collection[object]) -> str:
    return f"line{'s' * (len(index) != 1)} {listed(index, len(index))}"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _short(text: str) -> str:
    return text if len(text) <= 70 else text[:67] + "..."
