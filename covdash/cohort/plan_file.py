"""The column choices as a file: versioned JSON, to reuse on next month's export or on the command line."""

import json
from pathlib import Path

from pydantic import ValidationError

from covdash.cohort.plan import Plan
from covdash.cohort.plan_migration import migrate_plan
from covdash.errors import StoredFileError

FORMAT = "covdash column choices"
VERSION = 2
SUFFIX = ".plan.json"
MAX_BYTES = 5_000_000


def dumps(plan: Plan) -> bytes:
    stored = {
        "format": FORMAT,
        "version": VERSION,
        "plan": plan.model_dump(mode="json", exclude_defaults=True),
    }
    return json.dumps(stored, indent=1, ensure_ascii=False).encode() + b"\n"


def loads(data: bytes) -> Plan:
    if len(data) > MAX_BYTES:
        raise _refusal("it is far too large")
    try:
        stored = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise _refusal("it is not JSON, or was cut short") from error
    if (
        not isinstance(stored, dict)
        or stored.get("format") != FORMAT
        or type(stored.get("version")) is not int
    ):
        raise _refusal("it is some other kind of file")
    if stored["version"] > VERSION:
        raise StoredFileError(
            "These column choices were saved by a newer covdash. Update covdash to use them."
        )
    try:
        plan = Plan.model_validate(stored.get("plan"))
    except ValidationError as error:
        first = error.errors()[0]
        raise _refusal(f"at {'.'.join(map(str, first['loc'])) or 'plan'}: {first['msg'].lower()}") from error
    names = [column.name for column in plan.columns]
    if len(set(names)) < len(names) or plan.outcome is None or plan.named("outcome") != plan.outcome.column:
        raise _refusal("it must name each column once, and one of them as the outcome")
    values = [value for level in (*plan.outcome.levels, plan.outcome.unknown) for value in level]
    if len(set(values)) < len(values) or not all(plan.outcome.levels):
        raise _refusal("each level of the outcome needs values of its own")
    return migrate_plan(plan, stored["version"])


def load_plan(path: Path | str) -> Plan:
    try:
        with Path(path).open("rb") as file:
            return loads(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise StoredFileError(f"{path} cannot be opened: {error.strerror}. Check the file's name.") from error


def _refusal(why: str) -> StoredFileError:
    return StoredFileError(
        f"This is not a file of column choices: {why}. Save them again from the Data page."
    )
