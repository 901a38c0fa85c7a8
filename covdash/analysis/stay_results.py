"""Held-out results by day of stay and by length of stay."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from covdash.analysis.alerts import stay_days
from covdash.cohort.cohort import Cohort
from covdash.evaluation.predictions import Predictions
from covdash.evaluation.subgroups import subgroup_table

Breakdown = Literal["day", "length"]
BREAKDOWNS: dict[Breakdown, str] = {"day": "Day of stay", "length": "Length of stay"}
DAY_BANDS = {
    "Day 1": 1,
    "Day 2": 2,
    "Days 3 to 4": 4,
    "Days 5 to 7": 7,
    "Days 8 to 14": 14,
    "Day 15 on": np.inf,
}
LENGTHS = {"Stays of up to 4 days": 4, "Stays of over 4 days": np.inf}


def stay_groups(cohort: Cohort, by: Breakdown) -> pd.Series:
    """Each patient-day's band. A stay's length is known only at its end: it breaks results down, no more."""
    days = stay_days(cohort)
    bands = DAY_BANDS if by == "day" else LENGTHS
    values = days["day"] if by == "day" else days["day"] + days["hours_to_end"] / 24
    return pd.cut(values, [0, *bands.values()], labels=list(bands)).cat.remove_unused_categories()


def stay_results(
    predictions: Predictions,
    cohort: Cohort,
    by: Breakdown,
    *,
    seed: int = 0,
    models: Sequence[str] | None = None,
) -> pd.DataFrame:
    """As `subgroup_table`, which gives the results by any other group, such as COVID-19 status."""
    groups = pd.DataFrame({f"({by})": stay_groups(cohort, by)})
    return subgroup_table(predictions, replace(cohort, context=groups), f"({by})", seed, models=models)
