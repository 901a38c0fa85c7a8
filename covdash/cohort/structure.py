"""Proposing the columns that give a table its shape: who each row is, and when it was measured."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from covdash.cohort.cells import kind_of
from covdash.cohort.choices import Choices
from covdash.cohort.columns import is_text
from covdash.cohort.inference.linkage import find_linking_columns
from covdash.cohort.plan import Role, TimePlan
from covdash.cohort.rows import Rows
from covdash.cohort.source import Table
from covdash.cohort.words import NUMBER, PERSON, VISIT, name_words, named
from covdash.errors import InputError

ROLES: tuple[Role, ...] = ("id", "person", "time", "start", "end", "variable", "value")

_PERSON_ID = (
    rf"({PERSON}|inpatient|nhs|hospital|medical record|chart|mr|reg|registration) ?({NUMBER})|^({PERSON})$"
    r"|mrn|mrd|uhid|nhc|pid|uniquepid|ssn|usubjid|住院号|病案号|病历号"
)
_VISIT_ID = rf"({VISIT}) ?({NUMBER})|^({VISIT})$"
ID_NAME = (
    r"^(seq|serial|sl?|sr|row) ?(no|num|number)$|id|identifier|uuid|guid|mrn|pid|usubjid"
    rf"|({PERSON}|{VISIT}|nhs|hospital) ?({NUMBER})"
)
SITE_NAME = r"hospital|site|cent(re|er)|facility|clinic|ward|unit|region|zip|post ?code|county|district"
END_NAME = (
    r"discharged?|disch|dischtime|outtime|end|ended|death|deathtime|died|dod|outcome|exit|recovery"
    r"|last (seen|contact|follow ?up)"
)
_START_NAME = r"admission|admitted|admit|admittime|adm|intime|start|entry|arrival"
_ELAPSED = r"hours?|days?|minutes?|offset|time"
_ELAPSED_NAME = (
    rf"^(({END_NAME}|hospital|icu|stay|study|chart) )?({_ELAPSED}|t)"
    rf"( ({_ELAPSED}|since \w+|of stay|h))?$|^end$"
)
_VARIABLE_NAME = (
    r"variable|parameter|test|item|itemid|measure|measurement|code|concept|analyte|label|name|lab"
)
_VALUE_NAME = r"^(numeric |lab |test )?(value|valuenum|result|reading)( num)?$"
HEAD = 200_000
"""The first rows, from which a table's shape is judged."""
_FEW = 10
"""With no more values than this, `Admission` is a kind of admission, and `Visit no` counts visits."""

Propose = Callable[[Role, list[str]], None]


def is_identifier(table: Table, name: str) -> bool:
    """By its name, or because it numbers the rows."""
    if kind_of(table, name) == "date":
        return False
    cells = table.frame[name].iloc[:HEAD]
    if named(name, f"{ID_NAME}|{_PERSON_ID}|{_VISIT_ID}"):
        if not named(name, NUMBER) and _has_decimals(table, name):  # `PT` is also the prothrombin time.
            return False
        count = cells.nunique()
        # "hospital_id" names a place. "Hospital number" is a patient's, and has about as many values.
        if named(name, SITE_NAME):
            return bool(count > len(cells) / 2)
        return bool(count > min(_FEW, len(cells) / 2)) or named(name, rf"id$|mrn|({PERSON}) ?({NUMBER})")
    if name in find_linking_columns(table):
        return True
    if len(cells) < 20 or kind_of(table, name) != "numeric" or cells.nunique() < len(cells):
        return False
    numbers = pd.to_numeric(cells.astype("str") if is_text(cells) else cells, errors="coerce").to_numpy()
    in_sequence = np.all(np.diff(np.sort(numbers)) == 1) and (len(cells) > 120 or numbers.min() <= 1)
    # A measurement with this many values in so narrow a range would repeat ten times or more.
    is_unique_by_design = len(numbers) > 120 and len(numbers) ** 2 / 20 > np.ptp(numbers)
    is_whole = bool(np.all(numbers % 1 == 0))
    return bool(in_sequence) or (is_whole and (name_words(name) == "column 1" or bool(is_unique_by_design)))


def _has_decimals(table: Table, name: str) -> bool:
    if kind_of(table, name) != "numeric":
        return False
    numbers = pd.to_numeric(table.frame[name].iloc[:1_000].astype("str"), errors="coerce").dropna()
    return bool((numbers % 1 != 0).mean() > 0.5)


def propose_structure(rows: Rows, choices: Choices, taken: set[str]) -> dict[Role, str]:
    """The column of each role. `time` is among them exactly when the rows are measurements over time."""
    given = {role: name for role in ROLES if (name := getattr(choices, role)) is not None}
    roles = {role: rows.spelled(name) for role, name in given.items() if name}
    if "person" in roles and roles["person"] == roles.get("id"):
        del roles["person"]

    def propose(role: Role, candidates: list[str]) -> None:
        free = [name for name in map(rows.spelled, candidates) if name not in {*taken, *roles.values()}]
        if role not in given and free:
            roles[role] = free[0]

    _propose_people(rows, roles, propose)
    asked = bool(choices.over_time or rows.stays or given.get("time") or given.get("variable"))
    if choices.over_time is not False:
        _propose_times(rows, roles, propose, asked)
        if "time" in roles:
            return roles
        if asked:
            raise InputError(
                f"No column of {rows.table.name} seems to say when each row was measured. Choose the time "
                "column."
            )
    kept = ("id", "person") if choices.over_time is False else ("id", "person", *given)
    return {role: name for role, name in roles.items() if role in kept}


def _propose_people(rows: Rows, roles: dict[Role, str], propose: Propose) -> None:
    table = rows.stays or rows.table
    head = table.frame.iloc[:HEAD]
    counts = {name: head[name].nunique() for name in table.columns if is_identifier(table, name)}
    people = sorted((name for name in counts if named(name, _PERSON_ID)), key=lambda name: -counts[name])
    linking = [name for name in find_linking_columns(table) if not named(name, f"{_PERSON_ID}|{_VISIT_ID}")]
    if rows.stays:
        shared = [name for name in table.columns if rows.table.find(name)]
        propose("id", sorted(shared, key=lambda name: -head[name].nunique() if name in counts else 0))
    else:
        # A row number must not hide that a patient has several rows, so what repeats comes first.
        unique = [name for name in counts if counts[name] == head[name].count()]
        fewest = max((counts[name] for name in people), default=0)
        visits = [name for name in counts if named(name, _VISIT_ID) and counts[name] >= fewest]
        plain = [name for name in counts if name_words(name) in ("id", "identifier")]
        repeated = [name for name in visits + people + plain + linking if name not in unique]
        propose("id", repeated + people + visits + plain + sorted(unique, key=lambda n: not named(n, "id")))
    if "id" in roles:
        stays = head[table.find(roles["id"]) or table.columns[0]].nunique()
        propose("person", [name for name in people + linking if counts[name] <= stays])


def _propose_times(rows: Rows, roles: dict[Role, str], propose: Propose, asked: bool) -> None:
    table, per_stay = rows.table, rows.stays or rows.table

    def varying(names: list[str]) -> list[str]:
        return [name for name in names if _varies(table, name, roles.get("id"))]

    def is_date(name: str) -> bool:
        home = rows.holding(name)
        return kind_of(home, home.require(name)) == "date"

    timed = [name for name in per_stay.columns if _holds_times(per_stay, name)]
    propose("end", [name for name in timed if named(name, END_NAME)])
    if not (asked or ("end" in roles and not varying([roles["end"]]))):
        return
    starts = [name for name in timed if named(name, _START_NAME) and is_date(name)]
    moments = varying([name for name in table.columns if _holds_times(table, name) and name not in starts])
    propose("time", sorted(moments, key=lambda name: (not is_date(name), len(name_words(name)))))
    if any(is_date(name) for role, name in roles.items() if role in ("time", "end")):
        propose("start", starts)
    values = [name for name in table.columns if named(name, _VALUE_NAME)]
    names = varying([name for name in table.columns if named(name, _VARIABLE_NAME)])
    if "time" in roles and (values or "value" in roles) and (names or "variable" in roles):
        propose("value", sorted(values, key=lambda name: kind_of(table, name) != "numeric"))
        propose("variable", sorted(names, key=lambda name: kind_of(table, name) != "categorical"))


def time_plan_for(time: str) -> TimePlan:
    """Plain numbers are hours, unless the column's name says otherwise."""
    if named(time, "days?"):
        return TimePlan(unit="days")
    return TimePlan(unit="minutes" if named(time, "minutes?|mins?") else "hours")


def _holds_times(table: Table, name: str) -> bool:
    kind = kind_of(table, name)
    return kind == "date" or (kind == "numeric" and named(name, _ELAPSED_NAME))


def _varies(table: Table, name: str, key: str | None) -> bool:
    """Whether many patients have several values of it."""
    if key is None or not (key := table.find(key)) or name not in table.frame or name == key:
        return False
    head = table.frame[[key, name]].iloc[:HEAD]
    return bool((head.groupby(key, observed=True)[name].nunique() > 1).mean() > 0.3)
