"""Proposing which column is the outcome, and which of its values mean what."""

from collections.abc import Collection, Sequence

from covdash.cohort.cells import identifiers, kind_of
from covdash.cohort.choices import Choices
from covdash.cohort.death_dates import HAS_DATE, NO_DATE, holds_dates
from covdash.cohort.outcomes import (
    DEATH_DATE_NAME,
    DEATH_NAME,
    OUTCOME_NAME,
    PLAIN_NAME,
    SURVIVAL_NAME,
    VITAL_STATUS_NAME,
    grade,
    grade_order,
    meaning,
    outcome_codes,
    outcome_values,
    value_key,
)
from covdash.cohort.plan import OutcomePlan
from covdash.cohort.source import Table
from covdash.cohort.words import BLANK_WORDS, counted, level_key, named, quoted
from covdash.errors import AmbiguousInput, InputError

MAX_VALUES = 50
MIN_MAJORITY_PATIENTS = 20
_UNKNOWN_CODES = ("9", "97", "98", "99", "999", "-9", "-99", "-999", "u", "nk", "ignorado")
_ANOTHER_DEATH = r"family|father|mother|history|prior|previous"
_NOT_THE_OUTCOME = rf"{_ANOTHER_DEATH}|cause|score|risk|predicted|time|date"
_UNDIRECTED_NAME = r"\w*stat(us|e)?|events?|cens(or|ored|oring)?|^(survival|surv|os|vital)$|non?|not|free"
"""Names under which 1 means death in some files and survival in others."""


def score_outcome_candidate(table: Table, name: str) -> int:
    """How much a column looks like a record of death, by its name and its values. 0 is not at all."""
    if named(name, DEATH_DATE_NAME) and not named(name, _ANOTHER_DEATH) and holds_dates(table, name):
        counts = outcome_values(table, name, dates=True)
        # Any other record of death comes first. With a date on every row, it may be a date of discharge.
        return 0 if len(counts) < 2 else 1 if NO_DATE in counts else 4
    if named(name, _NOT_THE_OUTCOME) or kind_of(table, name) == "date":
        return 0
    if table.frame[name].iloc[:5_000].nunique() > MAX_VALUES:
        return 0
    by_name = ((DEATH_NAME, 4), (OUTCOME_NAME, 3), (SURVIVAL_NAME, 2), (f"{PLAIN_NAME}|severity", 1))
    score = next((points for pattern, points in by_name if named(name, pattern)), 0)
    if not score and kind_of(table, name) == "numeric":
        return 0
    values = list(outcome_values(table, table.require(name)))
    if not 2 <= len(values) <= 12:
        return 0
    if "died" in map(meaning, values):
        return 4 + score
    return score if len(values) == 2 or score > 1 or _graded(values) else 0


def may_be_death(name: str) -> bool:
    """Whether a column's name is that of death, or says nothing of what its event is."""
    return named(
        name, rf"{DEATH_NAME}|{SURVIVAL_NAME}|{OUTCOME_NAME}|{PLAIN_NAME}|{VITAL_STATUS_NAME}|fustat|^cens$"
    )


def propose_column(tables: Sequence[Table]) -> str:
    scores = {name: score_outcome_candidate(table, name) for table in tables for name in table.columns}
    offered = sorted(scores, key=lambda name: -scores[name])
    best = [name for name in offered if scores[name] == scores[offered[0]] > 0]
    if len(best) == 1:
        return best[0]
    hint = (
        f"It could be {quoted(best).replace('” and “', '” or “')}." if best else "None seems to say who died."
    )
    raise AmbiguousInput(
        f"Which column is the outcome? {hint}", None, "outcome", {name: name for name in offered}
    )


def propose_outcome(
    table: Table, name: str, choices: Choices, saved: OutcomePlan | None = None, stay_name: str | None = None
) -> OutcomePlan:
    """`stay_name` identifies the stay or the record, where each has several rows of `table`."""
    dates = saved.dates if saved else holds_dates(table, table.require(name))
    counts = outcome_values(table, table.require(name), dates)
    label = choices.outcome_label and choices.outcome_label.strip()
    if label is None and saved and not choices.positive:
        label = saved.label
    outcome = _assign_levels(name, counts, choices, saved).model_copy(update={"dates": dates, "label": label})
    if not (saved or choices.positive or choices.levels):
        _require_minority_event(table, outcome, counts, stay_name)
    return outcome


def _require_minority_event(
    table: Table, outcome: OutcomePlan, counts: dict[str, int], stay_name: str | None
) -> None:
    """Where 0 and 1 would make most patients die, the column may be coded the other way round."""
    values = [value for level in outcome.levels for value in level]
    keys = set(map(level_key, values))
    is_directed = named(outcome.column, f"{DEATH_NAME}|{SURVIVAL_NAME}")
    if outcome.dates:  # `DOD` may be a date of discharge.
        is_coded = keys == {HAS_DATE, NO_DATE} and (not is_directed or named(outcome.column, "dod"))
    else:
        is_coded = keys == {"0", "1"} or (keys == {"yes", "no"} and not is_directed)
    if not is_coded:
        return
    codes = outcome_codes(table, outcome)
    if stay_name and (own_name := table.find(stay_name)):
        codes = codes.groupby(identifiers(table, own_name), observed=True).max()
    codes = codes[codes >= 0]
    if len(codes) < MIN_MAJORITY_PATIENTS:
        return
    # A name such as `died` states the direction, so only a majority beyond chance puts it in doubt.
    if codes.mean() > 0.5 + (max(0.1, 1.5 / len(codes) ** 0.5) if is_directed else 0):
        message = (
            f"If {outcome.levels[-1][0]} in “{outcome.column}” is the event, "
            f"{codes.mean():.0%} of patients had it, "
            "so the column may be coded the other way round. Which value is the event?"
        )
        raise _question(
            outcome.column, {value: counts[value] for value in sorted(values)}, "positive", message
        )


def find_unknown_values(values: Collection[str]) -> list[str]:
    """Returns those of an outcome's `values` that by default mean that it is not known."""
    unknown = [value for value in values if meaning(value) == "unknown"]
    unknown_codes = [value for value in values if level_key(value) in _UNKNOWN_CODES]
    if len(values) - len(unknown_codes) >= 2 and "8" not in values:  # After 8, 9 continues a scale.
        unknown += unknown_codes
    return list(dict.fromkeys(unknown))


def _assign_levels(
    name: str, counts: dict[str, int], choices: Choices, saved: OutcomePlan | None
) -> OutcomePlan:
    if len(counts) > MAX_VALUES:
        raise InputError(
            f"“{name}” has {len(counts):,} different values, such as {quoted(list(counts), 3)}, so it cannot "
            "be the outcome. Choose a column that says who died, or that has a few ordered levels."
        )
    if saved and not (choices.positive or choices.levels) and choices.unknown is None:
        return _as_saved(name, counts, saved)
    given_unknown = set(map(value_key, choices.unknown or ()))
    if both := [value for value in (*choices.positive, *choices.levels) if value_key(value) in given_unknown]:
        raise InputError(f"{quoted(both)} in “{name}” cannot be both an outcome and not known. Choose one.")
    if choices.levels:
        return _ordered(name, counts, _matching(name, counts, choices.levels, "levels"))
    stated = _matching(name, counts, choices.positive, "positive")
    unknown = find_unknown_values(counts)
    if choices.unknown is not None:
        given = [value for value in choices.unknown if level_key(value) not in BLANK_WORDS]
        unknown = _matching(name, counts, given, "unknown")
    known = [value for value in counts if value in stated or value not in unknown]
    if len(known) < 2:
        found = f"only the value {quoted(known)}" if known else "no known value"
        raise InputError(
            f"The outcome “{name}” has {found}. A model needs patients who died and who did not, and a blank "
            "counts as not known."
        )
    if not stated and (grades := _graded(known)):
        return _ordered(name, counts, grades)
    deaths = stated or _deaths(name, counts, known)
    survivals = tuple(value for value in known if value not in deaths)
    if not survivals:
        raise InputError(
            f"Every known value of “{name}” was given as death. Leave at least one for survival."
        )
    others = tuple(value for value in counts if value not in known)
    return OutcomePlan(column=name, levels=(survivals, tuple(dict.fromkeys(deaths))), unknown=others)


def _question(name: str, counts: dict[str, int], setting: str, message: str) -> AmbiguousInput:
    offered = {value: f"{value} ({counted(count, 'row')})" for value, count in counts.items()}
    return AmbiguousInput(message, name, setting, offered)


def _as_saved(name: str, counts: dict[str, int], saved: OutcomePlan) -> OutcomePlan:
    """A value that is new since the choices were saved is never taken for survival."""
    covered = {value_key(value) for level in (*saved.levels, saved.unknown) for value in level}
    new = [value for value in counts if value_key(value) not in covered]
    if unclear := [value for value in new if meaning(value) != "unknown"]:
        ordered = len(saved.levels) > 2
        message = (
            f"“{name}” has {quoted(unclear)}, which the saved column choices do not cover. Say again which "
        )
        message += "values are its levels." if ordered else "values mean death."
        raise _question(name, counts, "levels" if ordered else "positive", message)
    return saved.model_copy(update={"column": name, "unknown": (*saved.unknown, *new)})


def _ordered(name: str, counts: dict[str, int], levels: list[str]) -> OutcomePlan:
    if not 2 <= len(set(levels)) == len(levels) <= 10:
        raise InputError(f"Give 2 to 10 different levels of “{name}”, from the best to the worst.")
    others = tuple(value for value in counts if value not in levels)
    return OutcomePlan(column=name, levels=tuple((value,) for value in levels), unknown=others)


def _matching(name: str, counts: dict[str, int], given: Sequence[str], setting: str) -> list[str]:
    spelling = {value_key(value): value for value in counts}
    if absent := [value for value in given if value_key(value) not in spelling]:
        message = f"No row of “{name}” has the value {quoted(absent)}. Choose among {quoted(counts, 12)}."
        if setting == "unknown" or len(counts) < 2:
            raise InputError(message)
        raise _question(name, counts, setting, message)
    return [spelling[value_key(value)] for value in given]


def _graded(values: Sequence[str]) -> list[str]:
    """The values in order, if each is a different grade of severity."""
    return grade_order(values) if len(set(map(grade, values)) - {-1}) == len(values) else []


def _deaths(name: str, counts: dict[str, int], known: list[str]) -> list[str]:
    keys = {value_key(value): value for value in known}
    if HAS_DATE in keys and all(key in (HAS_DATE, NO_DATE, "yes", "no") or meaning(key) for key in keys):
        return [value for key, value in keys.items() if key in (HAS_DATE, "yes") or meaning(key) == "died"]
    if set(keys) == {"yes", "no"}:
        names_death, names_survival = named(name, DEATH_NAME), named(name, SURVIVAL_NAME)
        is_undirected = named(name, "non?|not|free|cens(or|ored)?" if names_death else _UNDIRECTED_NAME)
        if not (names_death and names_survival) and not is_undirected:
            return [keys["no" if names_survival else "yes"]]
    died = [value for value in known if meaning(value) == "died"]
    if died and (len(known) == 2 or all(map(meaning, known))) and len(died) < len(known):
        return died
    has = f"“{name}” has the values {quoted(known, 12)}."
    if len(known) > 2 and not died and not named(name, DEATH_NAME):
        raise _question(name, counts, "levels", f"{has} Which are its levels, in order, or which mean death?")
    if len(known) > 2:
        has += " Any that is neither the event nor marked as unknown counts as no event."
    offered = counts if len(known) > 2 else {value: counts[value] for value in known}
    raise _question(
        name,
        offered,
        "positive",
        f"{has} Which of them {'means death' if may_be_death(name) else 'is the event'}?",
    )
