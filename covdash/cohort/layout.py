"""Finding the table in a sheet of cells: under its title, between empty rows, above its totals."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.checks import Check, warning
from covdash.cohort.columns import as_text, is_text, unique_names
from covdash.cohort.words import BLANK_QUANTITIES, is_unit, lines, quoted
from covdash.errors import InputError

HEADER_WITHIN = 60
"""How many rows, not counting empty ones, may stand above the header."""

_VALUE = re.compile(r"[<>-]?[\d.,:/ T-]+")
_NUMERAL = re.compile(r"[<>≤≥-]? ?[.,]?\d.*")
_UNIT_WORDS = re.compile(r"(?i)yrs?|y|mins?|hrs?|h|deg(rees?)? ?[cf]?|celsius|percent|0/1|1/0|1/2")
_MEASURED_IN = re.compile(r"(?i)(?!(y(es)?/no?|m/f|f/m)$).*[/°].*|kpa|mmhg")
"""The units that differ between hospitals. "yrs" beside "years" is no difference."""
_RULE = re.compile(r":?[-=]{2,}:?|:-:?|-:")
_FENCE = r"(```|~~~)\w*"
_SUMMARY = re.compile(
    r"(?i)(grand |sub-? ?)?(totals?|sum|summe|gesamt|totale|totaal|mean|average|median|count)"
    r"( (of )?(all|rows|patients|cases|records|result))?\s*([:(=].*)?"
)


def find_table(grid: pd.DataFrame, name: str) -> tuple[pd.DataFrame, dict[str, str], list[Check]]:
    """The rows of data under their column names, and the units that a row under the names gives.

    `grid` has the line as its index and blanks as missing.
    """
    filled = grid.notna().to_numpy()
    counts = filled.sum(axis=1)
    rows = np.flatnonzero(counts)
    if not len(rows):
        raise InputError(f"{name} is empty. Choose a file with a row of column names and a row per patient.")
    top = _header_place(grid.iloc[rows[:HEADER_WITHIN]].to_numpy(object), name)
    header, body = grid.iloc[rows[top]], rows[top + 1 :]
    aside = {"above the column names": rows[:top]}
    ruled = _rules(grid, filled, body)
    aside["that only rule off the table"], body = body[ruled], body[~ruled]
    if _gives_units(grid.iloc[body[:6]]):
        aside["of units"], body = body[:1], body[1:]
    aside["that repeat the column names"] = body[_repeats_header(grid, header)[body]]
    body = np.setdiff1d(body, aside["that repeat the column names"], assume_unique=True)
    aside["of totals or notes"] = _closing_rows(grid, filled, body)
    body = np.setdiff1d(body, aside["of totals or notes"], assume_unique=True)

    kept = np.flatnonzero(header.notna().to_numpy() | filled[body].any(axis=0))
    names = header.iloc[kept].tolist()
    frame = grid.iloc[body, kept].set_axis(unique_names(names), axis="columns")
    checks = [
        Check(
            code="rows-set-aside",
            status="passed" if what != "of totals or notes" else "warning",
            evidence=f"In {name}, rows {what} were set aside: {lines(grid.index[found])}.",
        )
        for what, found in aside.items()
        if len(found)
    ]
    units = {
        column: unit
        for row in aside.get("of units", ())
        for column, cell in zip(frame.columns, grid.iloc[row, kept], strict=True)
        if pd.notna(cell) and _MEASURED_IN.fullmatch(unit := as_text(cell).strip("()[]")) and is_unit(unit)
    }
    return frame, units, checks + _renamed(names, list(frame.columns))


def _header_place(head: NDArray[np.object_], name: str) -> int:
    """The first row that names most columns. A title, a note or a row of group headings names fewer."""
    rows = [[as_text(cell) for cell in row[pd.notna(row)]] for row in head]
    names = [{text for text in row if not _VALUE.fullmatch(text)} for row in rows]
    widest = max(map(len, rows))
    place = next(place for place, row in enumerate(rows) if len(row) > 0.6 * widest)
    if len(names[place]) < widest:
        # A fuller row of nothing but words, none of which comes again, with values under it.
        for later in range(place + 1, min(place + 10, len(rows) - 1)):
            below = names[later + 1 :]
            fuller = len(names[later]) == len(rows[later]) > len(names[place])
            if (
                fuller
                and len(below[0]) < len(rows[later + 1])
                and not any(names[later] & row for row in below[:5])
            ):
                return later
    row = rows[place]
    comes_again = sum(
        any(text in other for other in names[place + 1 :] if other != names[place]) for text in row
    )
    values = sum(map(bool, map(_VALUE.fullmatch, row)))
    numbered = (
        bool(names[place]) and all(text.isdigit() for text in set(row) - names[place]) and not comes_again
    )
    if (2 * values > len(row) and not numbered) or (
        2 * (values + comes_again) > len(row) + 1 and comes_again
    ):
        raise InputError(
            f"{name} seems to have no row of column names: its first full row holds values. "
            "Add a first row that names each column."
        )
    return place


def _rules(grid: pd.DataFrame, filled: NDArray[np.bool_], body: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which of the rows are Markdown's fences, or the dashes under a header."""
    ruled, first = np.zeros(len(body), dtype=bool), grid.iloc[:, 0]
    alone = np.flatnonzero(filled[body, 0] & (filled.sum(axis=1)[body] == 1))
    ruled[alone] = first.iloc[body[alone]].astype("str").str.fullmatch(_FENCE)
    if len(body):
        ruled[0] |= all(_RULE.fullmatch(as_text(cell)) for cell in grid.iloc[body[0]].dropna())
    return ruled


def _gives_units(head: pd.DataFrame) -> bool:
    """Whether the first row has units and no value above the columns of numbers, whatever is above words."""
    if len(head) < 2:
        return False
    units, others = 0, 0
    for top, *below in head.to_numpy(object).T:
        text = "" if pd.isna(top) else as_text(top).strip("()[]")
        if text.lower() in BLANK_QUANTITIES:
            continue
        unit = bool(_UNIT_WORDS.fullmatch(text)) or (is_unit(text) and not re.match(r"(?!10\W)\d", text))
        if not unit and _NUMERAL.fullmatch(text):
            return False
        known = [as_text(cell) for cell in below if pd.notna(cell)]
        if 2 * sum(bool(_NUMERAL.fullmatch(cell)) for cell in known) >= max(len(known), 1):
            units, others = units + unit, others + (not unit)
    return units >= max(others, 1)


def _repeats_header(grid: pd.DataFrame, header: pd.Series) -> NDArray[np.bool_]:
    same = np.ones(len(grid), dtype=bool)
    for place in np.flatnonzero(header.notna().to_numpy())[-4:]:
        same &= (grid.iloc[:, place] == header.iloc[place]).to_numpy()
    return same


def _closing_rows(
    grid: pd.DataFrame, filled: NDArray[np.bool_], body: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Totals, and the notes under a table. A patient's row is never one: it starts like the rows above it."""
    if len(body) < 2:
        return body[:0]
    found = []
    lead = int(filled[body].any(axis=0).argmax())
    for row in body[:0:-1][:20]:
        place = int(filled[row].argmax())
        column, text = grid.iloc[:, place], as_text(grid.iat[row, place])
        rare = (column == grid.iat[row, place]).sum() == 1 or not _mostly_words(column.iloc[body[:20]])
        alone = filled[row].sum() == 1 and place == lead and np.median(filled[body[:200]].sum(axis=1)) > 2
        is_note = alone and not _VALUE.fullmatch(text) and (" " in text or text[0] in "#*`")
        unlabelled = place > lead and _is_sum(grid, body[body < row], row, lead)
        if not (unlabelled or (rare and (_SUMMARY.fullmatch(text) or is_note))):
            break
        found.append(row)
    first = grid.iloc[:, lead]
    if is_text(first) and not _mostly_words(first.iloc[body[:20]]):
        texts = first.cat.categories
        totals = first.isin(texts[texts.str.fullmatch(r"(?i)(grand |sub-? ?)?totals?:?")]).to_numpy()
        found += body[totals[body]].tolist()
    return np.unique(np.array(found, dtype=np.int64))


def _is_sum(grid: pd.DataFrame, above: NDArray[np.int64], row: int, lead: int) -> bool:
    """A row with no label, unlike those above it, whose numbers are their sums."""
    if len(above) < 5 or grid.iloc[above, lead].isna().any():
        return False
    places = np.flatnonzero(grid.iloc[row].notna().to_numpy())[:10]
    numbers = grid.iloc[[*above, row], places].astype(object).apply(pd.to_numeric, errors="coerce")
    total, sums = numbers.iloc[-1], numbers.iloc[:-1].sum()
    return bool(
        2 * (np.isclose(total, sums, rtol=1e-3) & (total > numbers.iloc[:-1].max())).sum() > total.count()
    )


def _mostly_words(cells: pd.Series) -> bool:
    texts = [as_text(cell) for cell in cells.dropna()]
    return 2 * sum(not re.search(r"\d", text) for text in texts) > len(texts)


def _renamed(given: list[object], names: list[str]) -> list[Check]:
    copies = [
        name
        for before, name in zip(given, names, strict=True)
        if pd.notna(before) and re.search(r" \(\d+\)$", name) and not as_text(before).endswith(name[-3:])
    ]
    if not copies:
        return []
    return [
        warning(
            "repeated-column-names",
            copies,
            f"Some columns share a name, so the later ones are called {quoted(copies)}.",
            "They are told apart by their order: rename them if later exports may order them differently.",
        )
    ]
