"""Whether a model serves each kind of patient: ranking and calibration within groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from covdash.cohort.cohort import Cohort
from covdash.cohort.words import quoted
from covdash.errors import InputError
from covdash.evaluation.held_out import HeldOut, held_out
from covdash.evaluation.intervals import TAIL, Interval, one_sided
from covdash.evaluation.metrics import Judged, metric_rows
from covdash.evaluation.predictions import Predictions
from covdash.evaluation.resampling import Resamples, resample
from covdash.evaluation.tables import METRIC, of
from covdash.evaluation.tolerances import clearly_off
from covdash.evaluation.words import with_interval

MEASURED = ("auroc", "observed_expected", "calibration_slope")
FEWEST = 10
MOST_GROUPS = 12
EVERYONE = "All patients"
DAY = "Day of stay"
TOO_FEW = "Too few events."


def subgroup_columns(cohort: Cohort) -> dict[str, str]:
    """The columns that rows can be grouped by, with their labels."""
    labels = {variable.name: variable.label for variable in cohort.variables}
    others = [*cohort.context.columns, *([] if cohort.days is None else [DAY])]
    return labels | {name: name for name in others if name not in labels and name != cohort.outcome.column}


def groups_of(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's group, and the groups' names: levels, a few distinct values, or quarters."""
    codes, names = _by_level(values) if isinstance(values.dtype, pd.CategoricalDtype) else _by_range(values)
    if (codes < 0).any():
        return np.where(codes < 0, len(names), codes), [*names, "Not recorded"]
    return codes, names


def _by_level(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    codes, names = values.cat.codes.to_numpy(), [str(level) for level in values.cat.categories]
    if len(names) <= MOST_GROUPS:
        return codes, names
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    kept = np.sort(np.argsort(-sizes, kind="stable")[: MOST_GROUPS - 1])
    renumbered = np.r_[np.full(len(names), len(kept)), -1]
    renumbered[kept] = np.arange(len(kept))
    return renumbered[codes], [*(names[level] for level in kept), f"The other {len(names) - len(kept):,}"]


def _by_range(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    dates = pd.api.types.is_datetime64_any_dtype(values)
    values = values.dt.floor("D") if dates else values
    form = "{:%Y-%m-%d}" if dates else "{:,.6g}"
    few = values.nunique() <= 6
    ends = values.dropna() if few else values.quantile([0.25, 0.5, 0.75, 1], interpolation="lower")
    codes = np.where(values.isna(), -1, pd.Index(ends.unique()).sort_values().searchsorted(values))
    spans = values.groupby(codes).agg(["min", "max"]).drop(index=-1, errors="ignore")
    return codes, [
        " to ".join(dict.fromkeys(map(form.format, span))) for span in spans.itertuples(index=False)
    ]


def subgroup_table(
    predictions: Predictions,
    cohort: Cohort,
    column: str,
    seed: int = 0,
    *,
    models: Sequence[str] | None = None,
) -> pd.DataFrame:
    """`model`, `group`, a metric table's columns and `expected` events. All patients come first."""
    if column not in subgroup_columns(cohort):
        raise InputError(
            f"There is no column “{column}” to group by. Choose from {quoted(subgroup_columns(cohort))}."
        )
    days = {} if cohort.days is None else {DAY: cohort.days["day"]}
    codes, names = groups_of((days | cohort.columns)[column])
    resamples = resample(predictions.table["patient"].to_numpy(), seed=seed)
    parts = []
    for model in predictions.models if models is None else models:
        held = held_out(predictions, model)
        held = replace(held, level=held.event.astype(np.int8), worst=1, chances=None)
        group = codes[held.row]
        parts.append(_within(held, resamples).assign(model=model, group=EVERYONE))
        parts += [
            _within(held.take(group == code), resamples).assign(model=model, group=name)
            for code, name in enumerate(names)
        ]
    return pd.concat(parts, ignore_index=True)[["model", "group", *METRIC, "expected"]]


def _within(held: HeldOut, resamples: Resamples) -> pd.DataFrame:
    expected = (
        np.nan if held.points else float(np.sum(held.risk * (1 if held.weight is None else held.weight)))
    )
    if held.fewest >= FEWEST:
        estimates = Judged(held, resamples).estimates
        found = {name: estimates[name].interval(held.fewest) for name in MEASURED}
    else:
        reason = one_sided(held) or (TOO_FEW if held.people_with < FEWEST else "Too few non-events.")
        found = dict.fromkeys(MEASURED, Interval(np.nan, reason=reason))
        if held.people_with < FEWEST:
            found["observed_expected"] = _against_many_expected(held, expected) or found["auroc"]
    return metric_rows(found, held).assign(expected=expected)


def _against_many_expected(held: HeldOut, expected: float) -> Interval | None:
    """Few events where many were predicted is a finding, and must not pass for a lack of data."""
    rows_each = held.events / held.people_with if held.events else held.rows / max(held.patients, 1)
    people, due = held.people_with, expected / max(rows_each, 1)
    if not due >= FEWEST:
        return None
    low, high = gammaincinv(people, TAIL) if people else 0.0, gammaincinv(people + 1, 1 - TAIL)
    return Interval(people / due, low / due, high / due, "Few events: exact Poisson interval.")


def subgroup_finding(subgroups: pd.DataFrame, model: str) -> str:
    table = of(subgroups, model).iloc[len(MEASURED) :]
    areas = table[(table["metric"] == "auroc") & (table["rows"] > 0)]
    judged = areas.dropna(subset="estimate").sort_values("estimate")
    sentences = [
        f"No group has the {FEWEST} patients with the outcome and {FEWEST} without that an AUROC needs."
    ]
    if lowest := next(judged.itertuples(), None):
        where = "is lowest" if len(judged) > 1 else "can be judged only"
        sentences = [f"AUROC {where} in “{lowest.group}”: {with_interval(lowest, spelt=True)}."]
    off = [row for row in table[table["metric"] == "observed_expected"].itertuples() if clearly_off(row)]
    for word, groups in (
        ("low", [row.group for row in off if row.estimate > 1]),
        ("high", [row.group for row in off if row.estimate < 1]),
    ):
        if groups:
            sentences.append(f"Risks are too {word} in {quoted(groups)}.")
    if lowest and (unjudged := len(areas) - len(judged)):
        sentences.append(
            f"{unjudged} of {len(areas)} groups {'has' if unjudged == 1 else 'have'} too few "
            "events or non-events for an AUROC."
        )
    return " ".join(sentences)
