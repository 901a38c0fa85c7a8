"""Which rows a model learns from and which it is judged on. No person is ever on both sides."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from covdash.checks import Check, warning
from covdash.cohort.cohort import Cohort, distinct
from covdash.errors import InputError
from covdash.modelling.folds import deal
from covdash.values import Value

Scheme = Literal["kfold", "repeated", "temporal", "forecast", "site"]
FEWEST_EVENTS = 5
MAX_SITES = 300
RANDOM_SPLITS = 200
"""The usual number of repeats of a random split, as in the Toronto study."""
Mask = NDArray[np.bool_]


class Splits(Value):
    scheme: Scheme = "kfold"
    folds: int = Field(5, ge=2, le=50)
    repeats: int = Field(1, ge=1, le=1000)
    """Of the folds, or of the random split."""
    test_share: float = Field(0.2, ge=0.05, le=0.9)
    """For random splits, and for a temporal cut with no date given."""
    column: str | None = None
    """The date that orders the patients, or their site."""
    cut: date | None = None
    """The first day that is held out."""
    outcome_date: str | None = None
    """When each outcome became known."""
    days_ahead: tuple[int, int] = (7, 30)

    def in_words(self, cohort: Cohort) -> str:
        if self.scheme == "kfold":
            again = f", repeated {self.repeats} times" * (self.repeats > 1)
            return f"{self.folds}-fold cross-validation by person{again}"
        if self.scheme == "repeated":
            shares = f"{100 - self.test_share * 100:.0f}/{self.test_share * 100:.0f}"
            return f"{self.repeats} random {shares} split{'s' * (self.repeats > 1)} by person"
        if self.scheme == "site":
            return f"leaving out each {self.column} in turn"
        hindsight = "retrospective " * self.retrospective(cohort)
        if self.scheme == "temporal":
            return f"a {hindsight}temporal split at {_cut(_dates(cohort, self.column), self):%Y-%m-%d}"
        return f"{hindsight}forecasting of the last {self.days_ahead[0]} to {self.days_ahead[1]} days"

    def retrospective(self, cohort: Cohort) -> bool:
        """Whether training may use outcomes that were not yet known at the cut."""
        return self.scheme in ("temporal", "forecast") and self.outcome_date is None and cohort.days is None


@dataclass(frozen=True, eq=False)
class Split:
    learns: Mask
    judged: Mask
    repeat: int
    label: str

    @property
    def train(self) -> NDArray[np.int64]:
        return np.flatnonzero(self.learns)

    @property
    def test(self) -> NDArray[np.int64]:
        return np.flatnonzero(self.judged)


def split_rows(cohort: Cohort, splits: Splits, seed: int = 0) -> list[Split]:
    _require_events(cohort, np.ones(cohort.rows, bool), "The cohort", max(FEWEST_EVENTS, _needed(splits)))
    if splits.scheme in ("kfold", "repeated"):
        return _at_random(cohort, splits, seed)
    found = _by_site(cohort, splits) if splits.scheme == "site" else _in_time(cohort, splits)
    for split in found:
        _require_events(cohort, split.learns, f'The training part of "{split.label}"', FEWEST_EVENTS)
    return found


def split_checks(cohort: Cohort, splits: Splits, found: list[Split]) -> list[Check]:
    checks = []
    if splits.retrospective(cohort):
        checks.append(
            warning(
                "retrospective-split",
                (),
                "This result is retrospective: training used outcomes that may not have been known "
                "at the cut.",
                "Name a column of outcome dates to train only on what was known.",
            )
        )
    if unused := max(int((~split.learns & ~split.judged).sum()) for split in found):
        checks.append(
            warning(
                "rows-outside-split",
                [splits.column or ""],
                f"Up to {unused:,} rows are on neither side of a split: {splits.column} is blank, "
                "the outcome was not known at the cut, or the person is already on the other side.",
            )
        )
    return checks


def _needed(splits: Splits) -> int:
    return splits.folds if splits.scheme == "kfold" else int(np.ceil(1 / splits.test_share))


def _require_events(cohort: Cohort, rows: Mask, what: str, fewest: int) -> None:
    for side, words in ((cohort.event, "with"), (~cohort.event, "without")):
        people = distinct(cohort.person[rows & side])
        if people < fewest:
            raise InputError(
                f"{what} has {people} patients {words} the outcome ({cohort.outcome.label}), and this "
                f'validation needs at least {fewest}. Check the values of "{cohort.outcome.column}", '
                "or use more patients."
            )


def _at_random(cohort: Cohort, splits: Splits, seed: int) -> list[Split]:
    found = []
    for repeat, its_seed in enumerate(np.random.default_rng(seed).integers(2**31, size=splits.repeats)):
        place = deal(cohort.person, cohort.y, its_seed)
        if splits.scheme == "repeated":
            judged = np.floor((place + 1) * splits.test_share) > np.floor(place * splits.test_share)
            found.append(Split(~judged, judged, repeat, f"Split {repeat + 1}"))
            continue
        place %= splits.folds
        again = f", repeat {repeat + 1}" * (splits.repeats > 1)
        found += [Split(place != k, place == k, repeat, f"Fold {k + 1}{again}") for k in range(splits.folds)]
    return found


def _people_of(cohort: Cohort, rows: Mask) -> Mask:
    """Every row of anyone who has one of these rows."""
    return np.bincount(cohort.person, rows)[cohort.person] > 0


def _by_site(cohort: Cohort, splits: Splits) -> list[Split]:
    codes, sites = pd.factorize(cohort.column(splits.column, "each patient's site"), sort=True)
    if not 2 <= len(sites) <= MAX_SITES:
        raise InputError(
            f'"{splits.column}" names {len(sites):,} sites. Choose a column with 2 to {MAX_SITES}.'
        )
    names = [f"{site:.15g}" if isinstance(site, float) else str(site) for site in sites]
    return [
        Split(~_people_of(cohort, codes == k) & (codes >= 0), codes == k, 0, name)
        for k, name in enumerate(names)
    ]


def _dates(cohort: Cohort, name: str | None) -> pd.Series:
    values = cohort.column(name, "dates")
    if not pd.api.types.is_datetime64_any_dtype(values) or values.isna().all():
        raise InputError(f'"{name}" does not hold dates. Choose a column that does.')
    return values


def _cut(dates: pd.Series, splits: Splits) -> pd.Timestamp:
    return pd.Timestamp(splits.cut or dates.quantile(1 - splits.test_share).normalize())


def _known_at(cohort: Cohort, splits: Splits, dates: pd.Series) -> pd.Series:
    if splits.outcome_date is not None:
        known = _dates(cohort, splits.outcome_date)
        blank = known.isna().groupby(cohort.y).mean()
        if blank.max() - blank.min() > 0.25:
            raise InputError(
                f'"{splits.outcome_date}" is blank for {blank.max():.0%} of one outcome and '
                f"{blank.min():.0%} of another, so training on the dated rows would bias every risk. "
                "Give all outcomes a date, or name no such column."
            )
        return known
    if cohort.days is None or cohort.timeline is None:
        return dates
    windowing = cohort.timeline.windowing
    wait = (
        cohort.days["hours_to_end"]
        if windowing.target == "stay"
        else windowing.gap_hours + windowing.horizon_hours
    )
    return dates + pd.to_timedelta(24 * cohort.days["day"].astype(float) + wait, unit="h")


def _in_time(cohort: Cohort, splits: Splits) -> list[Split]:
    dates = _dates(cohort, splits.column)
    known = _known_at(cohort, splits, dates)
    if splits.scheme == "temporal":
        cuts = {f"From {_cut(dates, splits):%Y-%m-%d}": _cut(dates, splits)}
    else:
        first, last = splits.days_ahead
        if not 1 <= first <= last <= 366:
            raise InputError("The days ahead must run upwards, between 1 and 366.")
        cuts = {
            f"{k} days": dates.max().normalize() - pd.Timedelta(days=k - 1) for k in range(first, last + 1)
        }
    found = []
    for repeat, (label, cut) in enumerate(cuts.items()):
        learns = ((dates < cut) & (known < cut)).to_numpy()
        judged = (dates >= cut).to_numpy() & ~_people_of(cohort, learns)
        if not judged.any():
            raise InputError(
                f'No new patient has a "{splits.column}" from {cut:%Y-%m-%d} on. Choose an earlier cut.'
            )
        found.append(Split(learns, judged, repeat, label))
    return found
