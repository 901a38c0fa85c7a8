"""A summary of each variable that a model file can keep, to compare a later cohort with."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from covdash.cohort.cohort import distinct
from covdash.cohort.schema import Variable
from covdash.values import Value

FEWEST_PEOPLE = 5
"""A mean of fewer people would come close to giving their values away."""


class Profile(Value):
    """Over the rows that a model sees. Dates are days since 1970."""

    missing: float = Field(ge=0, le=1)
    mean: float | None = None
    sd: float | None = Field(None, ge=0)
    shares: dict[str, float] = Field(default_factory=dict)
    """Of each level, among the rows where the variable is known."""


def as_numbers(values: pd.Series) -> pd.Series:
    """Numbers as they are, and dates as days since 1970."""
    if pd.api.types.is_datetime64_any_dtype(values):
        return (values - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return values


def profile(
    frame: pd.DataFrame, variables: Sequence[Variable], person: NDArray[np.int64]
) -> dict[str, Profile]:
    return {variable.name: _profile(frame[variable.name], variable, person) for variable in variables}


def _profile(values: pd.Series, variable: Variable, person: NDArray[np.int64]) -> Profile:
    known = values.notna().to_numpy()
    missing = 1 - float(known.mean())
    if distinct(person[known]) < FEWEST_PEOPLE:
        return Profile(missing=missing)
    if variable.kind == "categorical":
        shares = values.value_counts(normalize=True, sort=False)
        return Profile(missing=missing, shares={str(k): share for k, share in shares.items() if share > 0})
    numbers = as_numbers(values).to_numpy()[known].clip(-1e100, 1e100)
    return Profile(missing=missing, mean=float(numbers.mean()), sd=float(numbers.std(ddof=1)))


def standardised_difference(first: Profile, second: Profile) -> float:
    """From the first to the second, in pooled standard deviations; NaN where either is unknown.

    For categories it is the Mahalanobis distance between the two sets of shares, and so has no sign.
    """
    if first.shares and second.shares:
        a, b = pd.DataFrame([first.shares, second.shares]).fillna(0).to_numpy()
        # The pooled covariance is diagonal less two outer products, which leaves this closed form.
        overlap = float((2 * a * b / (a + b)).sum())
        return float(2 * np.sqrt(max(1 - overlap, 0) / overlap)) if overlap else np.inf
    if first.mean is None or second.mean is None or first.sd is None or second.sd is None:
        return np.nan
    gap, spread = second.mean - first.mean, np.hypot(first.sd, second.sd) / np.sqrt(2)
    if spread == 0:
        return float(np.copysign(np.inf, gap)) if gap else 0.0
    return float(gap / spread)
