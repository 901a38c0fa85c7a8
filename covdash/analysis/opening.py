"""From files and a few column choices to a cohort, for Python and the command line."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from covdash.analysis.loading import cohort_from
from covdash.cohort.cohort import Cohort
from covdash.cohort.filters import parse_filter
from covdash.cohort.plan import Plan, TimePlan
from covdash.cohort.plan_file import load_plan
from covdash.cohort.propose import Choices, propose
from covdash.cohort.reading import read_table
from covdash.cohort.schema import Windowing
from covdash.cohort.source import Source, Table
from covdash.errors import InputError
from covdash.trajectory.meds import is_meds, meds_source
from covdash.values import settled

type Data = Path | str | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Loaded:
    source: Source
    plan: Plan
    cohort: Cohort


def load_source(
    file: Data, *, stays: Data | None = None, join: Sequence[Data] = (), sheet: str | None = None
) -> Source:
    """The tables as they are read, with no column given a role."""
    return Source(_table(file, sheet), None if stays is None else _table(stays), tuple(map(_table, join)))


def load_cohort(file: Data, **options: Any) -> Cohort:
    """The options are those of the command line: `load_cohort("cases.csv", outcome="died", id="case")`."""
    return load(file, **options).cohort


def load(
    file: Data,
    *,
    stays: Data | None = None,
    join: Sequence[Data] = (),
    sheet: str | None = None,
    plan: Path | str | None = None,
    admission_code: str | None = None,
    discharge_code: str | None = None,
    time_unit: str | None = None,
    scores: Sequence[str] = (),
    **options: Any,
) -> Loaded:
    saved = None if plan is None else load_plan(Path(plan))
    source = load_source(file, stays=stays, join=join, sheet=sheet or (saved.sheet if saved else None))
    windowing = {name: options.pop(name) for name in Windowing.model_fields if name in options}
    if source.stays is None and is_meds(source.table):
        source, found = meds_source(source.table, admission_code, discharge_code)
        options = found.model_dump(exclude_defaults=True) | options
    for name in ("positive", "unknown", "exclude", "include", "predictors", "keep_values", "where"):
        if isinstance(options.get(name), str | int):
            options[name] = (str(options[name]),)
    # A score is judged beside the models, so it is not also their input.
    tables = [table for table in (source.table, source.stays, *source.joined) if table]
    included = {*options.get("include", ()), *options.get("predictors", ())}
    if columns := [name for name in scores if any(table.find(name) for table in tables)]:
        options["exclude"] = (*options.get("exclude", ()), *set(columns) - included)
    if isinstance(where := options.get("where"), list | tuple):
        options["where"] = [parse_filter(rule) if isinstance(rule, str) else rule for rule in where]
    proposed = propose(source, settled(Choices, **options), saved)
    if windowing or time_unit:
        if proposed.time is None:
            raise InputError(
                "Features, windows and horizons are for measurements over time. Name the time column."
            )
        time = proposed.time.model_dump()
        time |= {"windowing": time["windowing"] | windowing, "unit": time_unit or time["unit"]}
        proposed = proposed.model_copy(update={"time": settled(TimePlan, **time)})
    return Loaded(source, proposed, cohort_from(source, proposed))


def _table(data: Data, sheet: str | None = None) -> Table:
    return Table.of(data) if isinstance(data, pd.DataFrame) else read_table(Path(data), sheet=sheet)
