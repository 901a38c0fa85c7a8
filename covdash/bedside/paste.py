"""Cells copied from a spreadsheet. With names along an edge they go by name, or else by position."""

import csv
import io
import re

import pandas as pd

from covdash.bedside.entry import Cell, Entry, Typed
from covdash.bedside.fields import Field
from covdash.cohort.catalogue import CONCEPTS, recognise, stated_rule, stated_unit
from covdash.cohort.cells import kind_of, typed
from covdash.cohort.plan import ColumnPlan
from covdash.cohort.source import Table
from covdash.cohort.structure import ID_NAME
from covdash.cohort.words import in_sentence, label_and_unit, name_words, named, quoted
from covdash.errors import InputError

_AS_A_FILE = "Paste one row for each day, or open the measurements as a file, which keeps their times."


def pasted(entry: Entry, text: str, at: Cell) -> tuple[Entry, str]:
    """The entry with the block pasted from this cell onwards, and a note on whatever was not used."""
    try:
        rows = list(csv.reader(io.StringIO(text.rstrip("\r\n"), newline=""), delimiter="\t"))
    except csv.Error as error:
        raise InputError("What was pasted is not a block of cells. Copy cells from a spreadsheet.") from error
    block = pd.DataFrame(rows).fillna("").map(str.strip)
    if block.empty:
        return entry, ""
    across, down = ([_field(entry, name) for name in edge] for edge in (block.iloc[0], block[0]))
    if any(across) or any(down):
        in_rows = sum(map(bool, down)) > sum(map(bool, across))
        return _by_name(entry, block.T if in_rows else block, down if in_rows else across, at)
    start = entry.named[at[0]]
    fields = [field for field in entry.fields if field.daily == start.daily]
    fields = fields[fields.index(start) :]
    if len(block) > len(fields) or (not start.daily and block.shape[1] > 1):
        raise InputError(
            f"A block of {len(block)} by {block.shape[1]} cells does not fit here. "
            "Copy the variables' names with it, and each value will find its place."
        )
    cells = {
        (field.name, at[1] + step): cell
        for field, row in zip(fields, block.to_numpy(), strict=False)
        for step, cell in enumerate(row)
    }
    return entry.typing(cells), "No names were pasted, so the values went in by position. Check the rows."


def _field(entry: Entry, name: str) -> Field | None:
    """By its own name, or else by what the catalogue makes of it, if that leaves one field."""
    words = name_words(re.sub(r"\s*[(\[].*[)\]]$", "", name))
    exact = [
        f
        for f in entry.fields
        if name == f.name or (words and words in map(name_words, (f.name, f.label, f.prompt)))
    ]
    concept = recognise(name) if re.search(r"[^\W\d]", name) else None
    found = exact or [field for field in entry.fields if concept and field.concept == concept.key]
    return found[0] if len(found) == 1 else None


def _by_name(entry: Entry, block: pd.DataFrame, fields: list[Field | None], at: Cell) -> tuple[Entry, str]:
    names, body = block.iloc[0].tolist(), block.iloc[1:].set_axis(range(len(fields)), axis=1)
    body = body[(body != "").any(axis=1)]
    if not entry.timeline and len(body) > 1:
        raise InputError(f"{len(body)} patients were pasted. Paste one, or open them as a file.")
    others = [place for place, field in enumerate(fields) if field is None]
    if any(named(names[place], ID_NAME) and len(set(body[place]) - {""}) > 1 for place in others):
        raise InputError("The pasted cells are of several patients. Paste one, or open them as a file.")
    dated = {place: days for place in others if (days := _days(names[place], body[place], at[1] or 1))}
    days = next(iter(dated.values()), [(at[1] or 1) + step for step in range(len(body))])
    if len(set(days)) < len(days):
        raise InputError(f"Several pasted rows fall on one day. {_AS_A_FILE}")
    cells: dict[Cell, Typed] = {}
    for place, field in enumerate(fields):
        if field is None:
            continue
        if fields.count(field) > 1:
            raise InputError(f"{field.label} was pasted twice. Keep one of the two.")
        if not field.daily and len(set(body[place]) - {""}) > 1:
            raise InputError(
                f"{field.label} has several pasted values, as if of several patients. Paste one."
            )
        if field.rule not in (None, stated_rule(names[place]) or field.rule) and names[place] != field.name:
            raise InputError(
                f"“{names[place]}” was pasted, but the model asks for {in_sentence(field.prompt)}."
            )
        unit = _unit(entry, field, names[place])
        for day, cell in zip(days, body[place], strict=True):
            if cell or field.daily:
                cells[field.name, day if field.daily else 0] = Typed(cell, unit)
    unused = [names[place] for place in others if place not in dated and names[place]]
    return entry.typing(cells), f"The model does not use {quoted(unused)}." if unused else ""


def _unit(entry: Entry, field: Field, name: str) -> str:
    stated = stated_unit(name) if field.units else label_and_unit(name)[1]
    if not stated or name == field.name:
        return field.unit if stated else entry.unit(field.name)
    known = CONCEPTS[field.concept or ""].unit(stated) if field.units else None
    return known.name if known else stated


def _days(name: str, cells: pd.Series, first: int) -> list[int]:
    """The day of each row, if this column gives it."""
    numbers = cells.str.extract(r"(?i)^(day\s*)?(\d{1,4})$")
    if len(cells) and numbers[1].notna().all() and (named(name, "days?") or numbers[0].notna().all()):
        days = numbers[1].astype(int)
        return (days + (days.min() == 0)).tolist()
    if name and not named(name, r"\w*date|\w*time|hours?|when|days?"):
        return []
    table = Table.of(pd.DataFrame({"Date": cells.to_numpy()}), "the pasted cells")
    if kind_of(table, "Date") == "date":
        dates = typed(table, ColumnPlan(name="Date", role="time", kind="date")).dt.normalize()
        if dates.notna().all():
            return ((dates - dates.min()).dt.days + first).tolist()
    if name:
        raise InputError(f"The pasted “{name}” does not give each row a day or a date. {_AS_A_FILE}")
    return []
