"""Odds ratios from unpenalised logistic regression, with Wald intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.describe_profile import as_numbers
from covdash.cohort.schema import Variable

ODDS_COLUMNS = ["variable", "label", "level", "comparison", "odds_ratio", "low", "high", "p", "reason"]
MAX_LEVELS = 20
SEPARATED = "Not estimable: at some of its values everyone had the same outcome."
ALIASED = "Not estimable: it does not vary, or follows from the other variables."


@dataclass(frozen=True, eq=False)
class Term:
    """One column of a regression."""

    variable: Variable
    level: str
    comparison: str
    values: NDArray[np.float64]


def as_levels(values: pd.Series, variable: Variable) -> pd.Series | None:
    """A variable that is best counted, with its rarest levels pooled; None for a quantity."""
    if variable.kind == "numeric" and values.notna().any() and values.dropna().isin((0, 1, 2)).all():
        return values.map({0.0: "0", 1.0: "1", 2.0: "2"}).astype("category")
    if variable.kind != "categorical":
        return None
    values = values.cat.remove_unused_categories()
    if len(values.cat.categories) <= MAX_LEVELS:
        return values
    counts = values.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    rare = list(counts.index[MAX_LEVELS - 1 :])
    other = f"({len(rare)} rarer values)"
    return values.cat.add_categories(other).mask(values.isin(rare), other).cat.remove_unused_categories()


def terms_of(values: pd.Series, variable: Variable, event: NDArray[np.bool_]) -> list[Term]:
    """A quantity per a round step near its spread, or each level against a reference. Gaps stay NaN."""
    levels = as_levels(values, variable)
    if levels is None:
        numbers = as_numbers(values)
        # A long tail swells the standard deviation far beyond any step between ordinary patients.
        spread = min(numbers.std(), numbers.quantile(0.75) - numbers.quantile(0.25) or np.inf)
        step = 10.0 ** np.floor(np.log10(spread) + 0.3) if spread > 0 else 1.0
        unit = ("day" if step == 1 else "days") if variable.kind == "date" else variable.unit
        return [Term(variable, "", f"per {step:,.10g} {unit}".strip(), numbers.to_numpy() / step)]
    names, codes = list(levels.cat.categories), levels.cat.codes.to_numpy()
    if len(names) < 2:
        return [Term(variable, "".join(names), "", np.where(codes < 0, np.nan, 1.0))]
    reference = _reference(names, codes[codes >= 0], event[codes >= 0])
    return [
        Term(variable, name, f"{name} against {names[reference]}", np.where(codes < 0, np.nan, codes == i))
        for i, name in enumerate(names)
        if i != reference
    ]


def _reference(names: list[str], codes: NDArray[np.int64], event: NDArray[np.bool_]) -> int:
    """A level that means "no", or else the commonest with enough of both outcomes to compare against."""
    rows = np.bincount(codes, minlength=len(names))
    events = np.bincount(codes[event], minlength=len(names))
    rarer = np.minimum(events, rows - events)
    absent = np.array([name.lower() in ("no", "0", "false", "none") for name in names])
    return int(np.lexsort((-rows, rarer < 10, ~absent, rarer == 0))[0])


def odds_ratios(
    terms: Sequence[Term], event: NDArray[np.bool_], person: NDArray[np.int64] | None = None
) -> pd.DataFrame:
    """One regression on the rows where every term is known.

    Where `person` repeats, the errors are robust to the likeness of one person's rows.
    """
    from scipy.special import ndtr, ndtri

    x = np.column_stack([term.values for term in terms])
    known = ~np.isnan(x).any(axis=1)
    estimate, error = np.full((2, len(terms)), np.nan)
    reason = np.full(len(terms), ALIASED, dtype=object)
    if event[known].all() or not event[known].any():
        reason[:] = "Not estimable: everyone with a value had the same outcome."
    else:
        x = x[known] - x[known].mean(axis=0)
        scale = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
        usable = _independent(x / scale)
        design = np.column_stack([np.ones(len(x)), (x / scale)[:, usable]])
        slopes, errors = _fit(design, event[known], None if person is None else person[known])
        estimate[usable], error[usable] = slopes[1:] / scale[usable], errors[1:] / scale[usable]
        reason[usable] = np.where(np.isnan(slopes[1:]), SEPARATED, "")
    with np.errstate(over="ignore"):
        ratios = np.exp(estimate + np.outer([0, -1, 1], ndtri(0.975) * error))
    words = zip(*((t.variable.name, t.variable.label, t.level, t.comparison) for t in terms), strict=True)
    columns = (*words, *ratios, 2 * ndtr(-np.abs(estimate / error)), list(reason))
    return pd.DataFrame(dict(zip(ODDS_COLUMNS, columns, strict=True)))


def _independent(x: NDArray[np.float64]) -> list[int]:
    """The columns that earlier ones do not determine."""
    left, kept = x.T @ x / len(x), []
    for j in range(len(left)):
        if left[j, j] > 1e-8:
            kept.append(j)
            left = left - np.outer(left[:, j], left[j]) / left[j, j]
    return kept


def _fit(
    x: NDArray[np.float64], event: NDArray[np.bool_], person: NDArray[np.int64] | None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Newton's method. A coefficient still moving when the likelihood has settled is infinite, and NaN."""
    from scipy.special import expit, logit

    def loss(beta: NDArray[np.float64]) -> float:
        return float(np.logaddexp(0, np.where(event, -1, 1) * (x @ beta)).sum())

    beta = np.zeros(x.shape[1])
    beta[0] = logit(event.mean())
    current, settled = loss(beta), False
    for _ in range(200):
        risk = expit(x @ beta)
        bread = np.linalg.inv((x.T * (risk * (1 - risk))) @ x + 1e-12 * np.eye(len(beta)))
        step = bread @ (x.T @ (event - risk))
        if settled:
            break
        length = 1.0
        while (lower := loss(beta + length * step)) > current and length > 1e-12:
            length /= 2
        beta, settled, current = beta + length * step, current - lower < 1e-7, lower
    error = np.sqrt(np.abs(np.diag(bread)))
    finite = (np.abs(step) < 1e-4 * np.maximum(np.abs(beta), 1)) & (error < 100 * np.maximum(np.abs(beta), 1))
    if person is not None and (people := len(np.unique(person))) < len(person):
        scores = pd.DataFrame(x * (event - risk)[:, None]).groupby(person).sum().to_numpy() @ bread
        error = np.sqrt((scores**2).sum(axis=0) * people / max(people - 1, 1))
    return np.where(finite & (current > 1e-3), beta, np.nan), error
