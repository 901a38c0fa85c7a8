"""A REDCap export as one row for each record. It has a row for each event and each repeat of a form."""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd

from covdash.checks import Check
from covdash.cohort.cells import identifiers
from covdash.cohort.columns import held
from covdash.cohort.death_dates import NOT_FOLLOWED_UP, classify_dates
from covdash.cohort.outcomes import outcome_codes
from covdash.cohort.plan import OutcomePlan
from covdash.cohort.source import Table
from covdash.cohort.words import counted, name_words, named

_EVENT_NAMES = ("redcap event name", "event name")
_INSTRUMENT_NAMES = ("redcap repeat instrument", "repeat instrument")
_INSTANCE_NAMES = ("redcap repeat instance", "repeat instance")
_BASELINE_EVENT = r"baseline|screening|enrol\w*|admission|(day|visit) ?[01]"


def find_record_column(table: Table) -> str | None:
    """Returns the record's identifier, which REDCap exports first, or None for any other kind of file."""
    markers = [name for name in table.columns[1:4] if name_words(name) in (*_EVENT_NAMES, *_INSTRUMENT_NAMES)]
    return table.columns[0] if markers and not table.frame.iloc[:, 0].is_unique else None


def is_layout_column(name: str) -> bool:
    return name_words(name) in (*_EVENT_NAMES, *_INSTRUMENT_NAMES, *_INSTANCE_NAMES)


def merge_records(table: Table, record_name: str, outcome: OutcomePlan | None = None) -> Table:
    """Each column takes its first value at the baseline event or, if it has none there, at any event."""
    key = ("merged records", table.digest, record_name, outcome)
    return table.once(key, lambda: _merge_records(table, table.require(record_name), outcome))


def _find_column(table: Table, spellings: tuple[str, ...]) -> str | None:
    return next((name for name in table.columns if name_words(name) in spellings), None)


def _merge_records(table: Table, record_name: str, outcome: OutcomePlan | None) -> Table:
    event_name, instance_name = _find_column(table, _EVENT_NAMES), _find_column(table, _INSTANCE_NAMES)
    frame = table.frame
    record = pd.factorize(identifiers(table, record_name))[0]
    record = pd.factorize(np.where(record < 0, -1 - np.arange(len(record)), record))[0]
    first_rows = np.unique(record, return_index=True)[1]
    events = frame[event_name].astype("str").to_numpy() if event_name else np.full(len(frame), "")
    is_baseline = np.isin(events, _find_baseline_events(events, record, first_rows))
    instance = pd.to_numeric(frame[instance_name].astype("str"), errors="coerce") if instance_name else None
    order = (
        np.arange(len(frame)) if instance is None else np.argsort(instance.fillna(0).to_numpy(), stable=True)
    )

    def pick_first(cells: pd.Series, rows: np.ndarray) -> pd.Series:
        """`rows` are the candidate positions, in order of preference."""
        records, indices = np.unique(record[rows], return_index=True)
        positions = np.full(len(first_rows), -1)
        positions[records] = rows[indices]
        return pd.Series(cells.array.take(positions, allow_fill=True), frame.index[first_rows])

    instrument_name = _find_column(table, _INSTRUMENT_NAMES)
    is_repeat = frame[instrument_name].notna().to_numpy() if instrument_name else np.zeros(len(frame), bool)
    columns, later_events, repeated_columns = {}, {}, set()
    for name, cells in frame.items():
        filled_rows = order[cells.notna().to_numpy()[order]]
        if outcome and name == table.find(outcome.column):
            cells = classify_dates(table, name) if outcome.dates else cells
            merged = pick_first(cells, _rank_outcome_rows(table, outcome, cells, record, events, is_baseline))
            # A blank would be read as "no date", which is survival.
            columns[name] = held(merged.astype("str").fillna(NOT_FOLLOWED_UP)) if outcome.dates else merged
            continue
        if is_baseline[filled_rows].any():
            filled_rows = filled_rows[is_baseline[filled_rows]]
            if is_repeat[filled_rows].all():
                repeated_columns.add(name)
        elif len(filled_rows):
            later_events[name] = str(events[filled_rows[0]])
        columns[name] = pick_first(cells, filled_rows)
    evidence = (
        f"{counted(len(frame), 'row')} of REDCap events and repeats were joined into "
        f"{counted(len(first_rows), 'patient')}, with the first value recorded at baseline."
    )
    return replace(
        table,
        frame=pd.DataFrame(columns, copy=False),
        digest=hashlib.sha256(f"{table.digest} {record_name} {outcome}".encode()).hexdigest(),
        checks=(
            *table.checks,
            Check(code="records-merged", status="passed", columns=(record_name,), evidence=evidence),
        ),
        later_events=later_events,
        repeated_columns=frozenset(repeated_columns),
        parsed={},
    )


def _find_baseline_events(events: np.ndarray, record: np.ndarray, first_rows: np.ndarray) -> list[str]:
    """The events that come first for most of the records that have them, and those named as baseline."""
    record_counts = pd.Series(record).groupby(events).nunique()
    first_counts = pd.Series(events[first_rows]).value_counts().reindex(record_counts.index, fill_value=0)
    is_first = first_counts > record_counts / 2
    return [event for event in record_counts.index if is_first[event] or named(event, _BASELINE_EVENT)]


def _rank_outcome_rows(
    table: Table,
    outcome: OutcomePlan,
    cells: pd.Series,
    record: np.ndarray,
    events: np.ndarray,
    is_baseline: np.ndarray,
) -> np.ndarray:
    """Returns the rows that may give a record's outcome: those of the worst level first, then the latest."""
    is_filled = cells.notna().to_numpy()
    is_event = outcome_codes(table, outcome).to_numpy() == len(outcome.levels) - 1
    # For a date of death every row counts as filled, so only a death shows where it is recorded.
    if (~is_baseline & (is_event if outcome.dates else is_filled & ~is_event)).any():
        is_filled = is_filled & (
            is_event | _find_completed_follow_up(record, events, is_filled & ~is_baseline, is_event)
        )
    rows = np.flatnonzero(is_filled)[::-1]
    return rows[np.argsort(~is_event[rows], stable=True)]


def _find_completed_follow_up(
    record: np.ndarray, events: np.ndarray, is_follow_up: np.ndarray, is_event: np.ndarray
) -> np.ndarray:
    """Returns the follow-up rows of the records that reached the event at which most survivors end."""
    visits = pd.Series(events).str.replace(r"(?i)[ _]\(?arm[ _]\d+.*$", "", regex=True)
    rank = pd.Series(record).groupby(record).cumcount().groupby(visits).transform("mean")
    is_survivor_row = is_follow_up & ~np.isin(record, record[is_event])
    last_ranks = rank[is_survivor_row].groupby(record[is_survivor_row]).max()
    shares = last_ranks.value_counts(normalize=True)
    if shares.empty or shares.iloc[0] <= 0.5:  # Follow-up has no common end, as when it stops at discharge.
        return is_follow_up
    return is_follow_up & (rank >= shares.index[0]).to_numpy()
