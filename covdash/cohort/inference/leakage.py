"""Which columns are not known at the prediction time, or are of no use to a model, and the evidence."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cells import read_column, unreadable
from covdash.cohort.columns import as_text, used
from covdash.cohort.inference import names
from covdash.cohort.inference.chronology import Chronology, is_end_date_name
from covdash.cohort.inference.screening_rows import ScreeningRows
from covdash.cohort.inference.strength import Strength, measure_strength
from covdash.cohort.levels import FEW_ROWS, MANY_LEVELS
from covdash.cohort.limits import MAX_LEVELS
from covdash.cohort.outcome_proposal import score_outcome_candidate
from covdash.cohort.outcomes import DEATH_NAME
from covdash.cohort.plan import ColumnPlan
from covdash.cohort.redcap import is_layout_column
from covdash.cohort.source import ORIGIN
from covdash.cohort.structure import SITE_NAME, is_identifier
from covdash.cohort.words import counted, named
from covdash.errors import AmbiguousInput

Category = Literal["outcome", "later", "usually-later", "identifier", "unusable", "suspect", "mixed-units"]
"""The last two are questions. Every other category is excluded by default."""

SUSPECT_AUROC = 0.85
SUSPECT_LOWER_BOUND = 0.80
SUSPECT_MISSINGNESS_AUROC = 0.75
SEPARATION_AUROC = 0.99
"""From here on, a recognised baseline measurement is a question too."""
_WHOLE_STAY_REASON = "Its name describes the later course of the illness."
_USUALLY_LATER_REASON = "Its name describes something that usually follows admission."
LATER_NAME_REASONS = (_WHOLE_STAY_REASON, _USUALLY_LATER_REASON)
_PERSONAL_NAME = (
    r"^(patient |first |last |full |family |given )?name$|surname|forename|initials|e ?mail|(tele)?phone"
    r"|address|dob|date of birth|birth ?date"
)
_DEATH_DETAIL_NAME = (
    rf"(cause|place|time|days?|hours?|age) (of|to|until|at) ({DEATH_NAME})|^death (cause|time|day|hour)s?$"
)
_OTHER_OUTCOME_NAME = r"^(cens|censor\w*|event|(fu|[drp]|os|pfs|dfs|rfs|efs|dss) ?(stat|status|event))$"
_SPLIT_NAME = r"(derivation|validation|training|test) (cohort|set)|^(split|fold)$"
_RISK_NAME = r"risk|predicted|prediction|prob|probability|pred"
_MAX_LEVEL_LENGTH = 500
_MAX_FLAG_LEVELS = 6
_FORM_STATES = {"0", "1", "2", "Incomplete", "Unverified", "Complete"}


@dataclass(frozen=True)
class Finding:
    category: Category
    evidence: str


@dataclass(frozen=True, eq=False)
class Screening:
    finding: Finding | None
    strength: Strength | None = None
    """None for a measurement over time, which is used only from the time at which it was taken."""


def screen_column(rows: ScreeningRows, column: ColumnPlan, chronology: Chronology) -> Screening:
    """`column` is spelled as in `rows.table`, and `chronology` is of `rows.sample`."""
    if finding := _screen_identity(rows, column, chronology):
        return Screening(finding)
    name_finding = _screen_outcome_name(rows, column)
    try:
        cells = read_column(rows.sample, column)
    except AmbiguousInput:
        if name_finding is None:
            raise
        return Screening(name_finding)
    is_time_varying = rows.is_time_varying(cells)
    strength = None if is_time_varying else measure_strength(*rows.reduce_to_stays(cells))
    finding = (
        name_finding
        or _screen_content(rows, column, cells)
        or _screen_agreement(cells, rows.event, is_measurement_table=rows.stay is not None)
    )
    if finding is None and not is_time_varying:
        finding = _screen_chronology(column, cells, rows.event, chronology) or _screen_later_name(
            column, cells, rows.is_over_time
        )
    if finding is None and strength:
        finding = _screen_strength(column, strength)
    is_repeated = column.name in rows.table.repeated_columns
    if finding is None and is_repeated and not names.is_baseline_measurement(column.name):
        finding = Finding("suspect", "It comes from a repeating form, which may be filled in at any time.")
    return Screening(finding, strength)


def _screen_identity(rows: ScreeningRows, column: ColumnPlan, chronology: Chronology) -> Finding | None:
    name = column.name
    if name == rows.table.find(ORIGIN):
        return Finding("unusable", "It says where the data came from.")
    if named(name, _PERSONAL_NAME) or name in chronology.birth_dates:
        return Finding("identifier", "It identifies the patient.")
    if is_layout_column(name):
        return Finding("identifier", "It describes the layout of the REDCap export, not the patient.")
    if named(name, _SPLIT_NAME):
        return Finding("identifier", "It marks a split of the data, and says nothing about the patient.")
    if not names.is_follow_up_time(name) and is_identifier(rows.table, name):
        return Finding("identifier", "It is an identifier.")
    return None


def _screen_outcome_name(rows: ScreeningRows, column: ColumnPlan) -> Finding | None:
    name = column.name
    if column.kind == "date" and is_end_date_name(name):
        return Finding("later", "It is an end date, known only once the outcome is.")
    if named(name, _DEATH_DETAIL_NAME):
        return Finding("outcome", "It is known only for those who died.")
    if score_outcome_candidate(rows.sample, name) > 1 or named(name, _OTHER_OUTCOME_NAME):
        return Finding("outcome", "It restates the outcome, or is another outcome.")
    if names.is_follow_up_time(name):
        return Finding("later", "It is a follow-up time, known only once the outcome is.")
    if event_name := rows.table.later_events.get(name):
        return Finding("later", f"It is recorded only after baseline, at “{event_name}”.")
    return None


def _screen_content(rows: ScreeningRows, column: ColumnPlan, cells: pd.Series) -> Finding | None:
    if not cells.count() and unreadable(rows.sample, column).any():
        return None  # Its type is wrong, and building the cohort reports that.
    reason = _describe_sparsity(cells)
    if reason and rows.sample is not rows.table:  # A rare value may be in none of the sampled rows.
        reason = _describe_sparsity(read_column(rows.table, column))
    reason = reason or _describe_unsuitability(column, cells)
    return Finding("unusable", reason) if reason else None


def _describe_sparsity(cells: pd.Series) -> str:
    filled = cells.dropna()
    if filled.empty:
        return "It is empty."
    if len(filled) < min(FEW_ROWS, len(cells) / 20):
        return f"It has only {counted(len(filled), 'value')}."
    # One value beside many blanks is a tick box.
    if len(filled) > len(cells) - FEW_ROWS and (filled == filled.iloc[0]).all():
        return "It has the same value in every row."
    return ""


def _describe_unsuitability(column: ColumnPlan, cells: pd.Series) -> str:
    filled_count = int(cells.count())
    if column.kind == "categorical":
        counts = used(cells)
        has_many_levels = len(counts) > MANY_LEVELS or 10 <= len(counts) == len(cells)
        is_mostly_rare = 2 * counts[counts < FEW_ROWS].sum() > filled_count
        is_prose = cells.cat.categories.str.len().max() > _MAX_LEVEL_LENGTH
        if (
            is_prose
            or (has_many_levels and is_mostly_rare)
            or np.count_nonzero(counts >= FEW_ROWS) >= MAX_LEVELS
        ):
            return f"It is free text or an identifier, with {len(counts):,} different values."
        if len(counts) > MANY_LEVELS and named(column.name, SITE_NAME):
            return f"It names one of {len(counts):,} places: use it to validate by site."
    is_risk = column.kind == "numeric" and named(column.name, _RISK_NAME)
    if is_risk and cells.between(0, 1).sum() == filled_count and cells.nunique() > 2:
        return "It is an existing risk: compare it with the models as a score."
    return ""


def _screen_agreement(
    cells: pd.Series, event: NDArray[np.bool_], is_measurement_table: bool
) -> Finding | None:
    """Near-perfect agreement with the outcome, which leaves nothing to ask."""
    reason = _describe_restatement(cells, event)
    if not reason and not is_measurement_table:
        reason = _describe_one_sided_recording(cells, event)
    return Finding("outcome", reason) if reason else None


def _describe_restatement(cells: pd.Series, event: NDArray[np.bool_]) -> str:
    minority_count = min(int(event.sum()), int((~event).sum()))
    if minority_count < 10:
        return ""
    tolerance = minority_count // 50
    is_recorded = cells.notna().to_numpy()
    if min((is_recorded != event).sum(), (is_recorded == event).sum()) <= tolerance:
        return "Whether it is filled in restates the outcome."
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    if len(values) <= min(12, minority_count // 2):
        event_counts, row_counts = np.bincount(codes, event), np.bincount(codes)
        if np.minimum(event_counts, row_counts - event_counts).sum() <= tolerance:
            return "Its values restate the outcome."
    elif cells.dtype == "float64" and minority_count >= 30 and is_recorded.all():
        with_event, without_event = cells[event], cells[~event]
        if with_event.min() > without_event.max() or with_event.max() < without_event.min():
            return "It separates the outcomes perfectly, so it was probably derived from them."
    return ""


def _describe_one_sided_recording(cells: pd.Series, event: NDArray[np.bool_]) -> str:
    """A discharge destination is blank for the dead, even if it is also blank for some survivors."""
    is_recorded = cells.notna().to_numpy()
    for side, min_share, preposition in ((event, 0.2, "with"), (~event, 0.5, "without")):
        is_exclusive = not (is_recorded & ~side).any() and is_recorded.sum() >= min_share * side.sum()
        if is_exclusive and side.any() and side.mean() ** is_recorded.sum() < 1e-9:
            return (
                f"It is filled in only for patients {preposition} the outcome, so it was recorded afterwards."
            )
    return ""


def _screen_chronology(
    column: ColumnPlan, cells: pd.Series, event: NDArray[np.bool_], chronology: Chronology
) -> Finding | None:
    if column.name in chronology.later_dates:
        return Finding("later", f"It falls after the index date, “{chronology.index_date}”.")
    if column.kind != "numeric" or names.is_baseline_measurement(column.name):
        return None
    if end_date := chronology.find_source_date(cells):
        return Finding("later", f"It is a duration up to “{end_date}”, which is known only later.")
    if chronology.ends_at_common_date(cells, event):
        return Finding(
            "later", f"It is a follow-up time from “{chronology.index_date}” to the end of the study."
        )
    return None


def _screen_later_name(column: ColumnPlan, cells: pd.Series, is_over_time: bool) -> Finding | None:
    name = column.name
    if names.is_whole_stay_name(name):
        return Finding("later", _WHOLE_STAY_REASON)
    if named(name, "complete$") and _holds_form_states(cells):
        return Finding("later", "It says whether a form was completed, which is known only later.")
    is_later_flag = names.is_later_event_name(name) and cells.nunique() <= _MAX_FLAG_LEVELS
    if is_later_flag or names.is_later_value_name(name):
        return Finding("usually-later", _USUALLY_LATER_REASON)
    if is_over_time and names.is_stay_summary_name(name):
        return Finding(
            "usually-later", "It is named like a summary of the stay, yet would be used from day 1."
        )
    return None


def _holds_form_states(cells: pd.Series) -> bool:
    """REDCap's states are 0, 1 and 2. A column of 0 and 1 alone is a clinical flag."""
    states = {as_text(value) for value in cells.dropna().unique()}
    return states <= _FORM_STATES and bool(states & {"2", "Complete"})


def _screen_strength(column: ColumnPlan, strength: Strength) -> Finding | None:
    evidence = _describe_separation(strength) or _describe_informative_missingness(column, strength)
    if not evidence and not names.is_baseline_measurement(column.name):
        evidence = _describe_excess_strength(column, strength)
    return Finding("suspect", evidence) if evidence else None


def _describe_separation(strength: Strength) -> str:
    has_enough_values = strength.value_counts.sum(axis=0).min() >= 20
    if has_enough_values and max(strength.rank_auroc, 1 - strength.rank_auroc) >= SEPARATION_AUROC:
        return "Where it is recorded, it separates the outcomes almost perfectly."
    return ""


def _describe_informative_missingness(column: ColumnPlan, strength: Strength) -> str:
    """A test is ordered for the sicker patients, so a recognised measurement has a higher threshold."""
    auroc = strength.missingness_auroc
    threshold = 0.9 if names.is_baseline_measurement(column.name) else SUSPECT_MISSINGNESS_AUROC
    if auroc >= threshold and strength.compute_lower_bound(auroc) > threshold - 0.1:
        return f"Whether it is filled in predicts the outcome with an AUROC of {auroc:.2f}."
    non_event_count, event_count = strength.value_counts.sum(axis=0)
    if _is_almost_all_events(strength, event_count, non_event_count):
        return "It is filled in almost only for patients with the outcome."
    return ""


def _is_almost_all_events(strength: Strength, event_counts: Any, non_event_counts: Any) -> bool:
    """Whether some group of rows holds a fifth of the events, and almost no one else."""
    is_decisive = (event_counts >= max(20, 0.2 * strength.event_count)) & (
        non_event_counts <= 0.05 * event_counts
    )
    return bool(np.any(is_decisive)) and strength.event_count < strength.non_event_count


def _describe_excess_strength(column: ColumnPlan, strength: Strength) -> str:
    lower_bound = strength.compute_lower_bound(strength.auroc)
    if lower_bound > SUSPECT_LOWER_BOUND or (strength.auroc >= SUSPECT_AUROC and lower_bound > 0.7):
        return f"It alone predicts the outcome with an AUROC of {strength.auroc:.2f}."
    is_shorter_with_event = strength.compute_lower_bound(1 - strength.rank_auroc) > 0.55
    is_duration = (
        column.kind == "numeric" and len(strength.value_counts) > 2 and names.is_duration_name(column.name)
    )
    if is_duration and is_shorter_with_event:
        return "It is a duration that is shorter in patients with the outcome, as a follow-up time is."
    is_partial = strength.value_counts.sum() < 0.8 * (strength.event_count + strength.non_event_count)
    if is_duration and is_partial and named(column.name, r"\w+time$"):
        return "It is a time that only some patients have, as the time to a later event is."
    non_events, events = strength.value_counts.T
    if _is_almost_all_events(strength, events, non_events):
        return "Nearly every patient with one of its values had the outcome."
    return ""
