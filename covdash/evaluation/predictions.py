"""The long table that all evaluation starts from, whoever or whatever made the risks."""

from dataclasses import dataclass, field

import pandas as pd

from covdash.cohort.schema import Outcome


def level_column(level: int) -> str:
    return f"p{level}"


@dataclass(frozen=True, eq=False)
class Predictions:
    table: pd.DataFrame
    """One line for each model and held-out row of each split.

    `row` is the position in the cohort and `patient` its person. `model` is a category. `split` numbers the
    splits, and `repeat` groups those whose held-out rows do not overlap. `outcome` is the level's position
    and `risk` the probability of the worst level, or NaN where a score has none. With more than two levels,
    `p0`, `p1`, ... give each one's.
    """
    outcome: Outcome
    points: frozenset[str] = field(default_factory=frozenset)
    """Models whose `risk` is a points score: it ranks patients but is not a probability."""
    synthetic: bool = False
    scheme: str = ""
    """How the rows were held out: kfold, repeated, temporal, forecast, site or external."""
    row_name: str = "row"
    """What a row is, where a patient has several: "patient-day"."""
    labels: tuple[str, ...] = ()
    """Each split's name, by its number: a site, or how far ahead it forecasts."""
    candidates: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The variables that a model could draw on, if not all the cohort's; none for an existing score."""

    @property
    def models(self) -> list[str]:
        return list(self.table["model"].unique())

    def of(self, model: str) -> pd.DataFrame:
        return self.table[self.table["model"] == model]
