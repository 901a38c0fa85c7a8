"""What an outcome's values mean: death, survival, a grade of severity, or that no one knows yet."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.columns import used
from covdash.cohort.death_dates import HAS_DATE, classify_dates
from covdash.cohort.levels import AS_ANSWER, levels
from covdash.cohort.plan import OutcomePlan
from covdash.cohort.schema import Outcome
from covdash.cohort.source import Table
from covdash.cohort.words import capitalised, label_and_unit, level_key, lines, named, quoted
from covdash.errors import InputError

Meaning = Literal["died", "survived", "unknown"]

DEATH_NAME = (
    r"(died|(hosp|f)?(deaths?|dead)|deceased|expired?|expiry|fatal(ity)?|mortality|mort(stat)?|exitus|[oó]bito"
    r"|dod|defunci[oó]n|fallecid[oa]|d[ée]c[èe]s|verstorben|死亡)"
    r"(\d+[a-z]*)?"
)
DEATH_DATE_NAME = rf"{DEATH_NAME}|death ?(time|date|dt)|fecha def|sterbedatum|死亡(日期|时间)"
SURVIVAL_NAME = r"(surviv(ed|al|or)|alive|recov(ered|ery)?|cured|discharged)(\d+[a-z]*)?|^living$"
OUTCOME_NAME = r"outcomes?|(vital|discharge|final) status|disposition|discharge (destination|location|type)"
VITAL_STATUS_NAME = r"(vital|survival|surv|life|os) ?(status|state)"
PLAIN_NAME = r"^(status|label|target|event|y|class|result)$"

_MEANINGS: dict[Meaning, str] = {
    "unknown": r"active|ongoing|open|pending|(still )?(in hospital|hospitali[sz]ed|admitted|inpatient|in icu)"
    r"|under (treatment|investigation)|(un|not )resolved|transfer.*|lost.*|ltfu|censored|unknown.*",
    "died": r"(died|dead|death|deceased|expired|expiry|fatal(ity)?|exitus|non[- ]?surviv\w+"
    r"|(did )?not (surviv\w+|alive)|passed away|verstorben|décédée?|fallecid[oa]|[óo]bito|死亡)( .*)?"
    r"|(in[- ])?hospital death",
    "survived": r"(alive|living|lived|surviv\w+|recover(ed|y)|resolved|cured|discharged?|released|home"
    r"|存活|出院|治愈|non[- ]?fatal|not (dead|deceased|fatal))(:? (?!.*(dead"
    r"|died|deceased|expired|hospice)).*)?",
}
_GRADES = (
    "none|asymptomatic",
    "mild|low|minor",
    "moderate|regular|ordinary|common|medium",
    "severe|serious|high",
    "critical|critically ill|very severe",
    _MEANINGS["died"],
)


def value_key(value: str) -> str:
    """The same for all spellings of one value, and for `1`, `Yes` and `True`."""
    key = level_key(value)
    return AS_ANSWER.get(key, key)


def meaning(value: str) -> Meaning | None:
    key = re.sub(r"^\d+ ?[-=:.)] ?(?=\D)", "", level_key(value).replace("_", " "))  # "2 - Died"
    return next((word for word, pattern in _MEANINGS.items() if re.fullmatch(pattern, key)), None)


def grade(value: str) -> int:
    """From 0 for no illness upwards; -1 for a value that is no grade of severity."""
    return next((place for place, words in enumerate(_GRADES) if re.fullmatch(words, level_key(value))), -1)


def grade_order(values: Sequence[str]) -> list[str]:
    """Those of the values that are grades of severity, from mild to critical."""
    return sorted((value for value in values if grade(value) >= 0), key=grade)


def _read_levels(table: Table, name: str, dates: bool) -> pd.Series:
    return levels(classify_dates(table, name) if dates else table.frame[name])


def outcome_values(table: Table, name: str, dates: bool = False) -> dict[str, int]:
    """The column's values and how many rows have each."""
    cells = _read_levels(table, name, dates)
    return dict(zip(cells.cat.categories, used(cells).tolist(), strict=True))


def outcome_codes(table: Table, plan: OutcomePlan) -> pd.Series:
    """Each row's position among the levels, or -1 where the outcome is not known."""
    cells = _read_levels(table, table.require(plan.column), plan.dates)
    code = dict.fromkeys(map(value_key, plan.unknown), -1)
    code |= {value_key(value): place for place, level in enumerate(plan.levels) for value in level}
    if new := [value for value in cells.cat.categories if value_key(value) not in code]:
        raise InputError(
            f"“{plan.column}” has values that the column choices do not cover: {quoted(new)} on "
            f"{lines(cells.index[cells.isin(new)])}. Say again which mean death, and which are not known."
        )
    lookup = np.array([*(code[value_key(value)] for value in cells.cat.categories), -1], dtype=np.int8)
    return pd.Series(lookup[cells.cat.codes.to_numpy()], index=cells.index, name=plan.column)


def outcome_of(plan: OutcomePlan) -> Outcome:
    is_binary = len(plan.levels) == 2
    if is_binary and (_is_death(plan) if plan.label is None else plan.label.casefold() == "death"):
        return Outcome(column=plan.column, label="death", levels=("Survived", "Died"))
    if is_binary and plan.label:
        return Outcome(
            column=plan.column, label=plan.label, levels=(f"No {plan.label}", capitalised(plan.label))
        )
    names = tuple(" or ".join(level) for level in plan.levels)
    column, worst = label_and_unit(plan.column)[0], plan.levels[-1][0]
    if meaning(worst) == "died":
        label = "death"
    elif level_key(worst).startswith(("moderate", "severe", "critical")):
        label = f"{level_key(worst).removesuffix('ly ill')} illness"
    else:
        label = f"“{column}”" if value_key(worst) == "yes" or plan.dates else f"“{column}” being {names[-1]}"
    return Outcome(column=plan.column, label=label, levels=names)


def _is_death(plan: OutcomePlan) -> bool:
    """Only the values or the name can say so. `outcome`, `label` and `event` may record anything."""
    best, worst = ({meaning(value) for value in level} for level in plan.levels)
    if "died" in best | worst:
        return "died" in worst
    if "survived" in worst or grade(plan.levels[-1][0]) >= 0:
        return False
    if plan.dates:
        return HAS_DATE in plan.levels[-1] and named(plan.column, DEATH_DATE_NAME)
    if named(plan.column, VITAL_STATUS_NAME):
        return True
    names_death, names_survival = (
        named(plan.column, DEATH_NAME),
        named(plan.column, r"surviv\w+|alive\w*|living"),
    )
    answers = {value_key(value) for level in plan.levels for value in level}
    if answers != {"yes", "no"} or names_death == names_survival or named(plan.column, "non?|not|free"):
        return names_death or names_survival
    return (value_key(plan.levels[-1][0]) == "yes") == names_death


def require_levels(y: NDArray[np.integer], outcome: Outcome) -> None:
    counts = np.bincount(y, minlength=len(outcome.levels))
    if absent := [level for level, count in zip(outcome.levels, counts, strict=True) if not count]:
        raise InputError(
            f"No row that is kept has the outcome {quoted(absent)} in “{outcome.column}”. "
            "Check the row filters, and which values mean what."
        )
