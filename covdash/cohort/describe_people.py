"""One row for each person, since a description of rows would count long stays and readmissions twice."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_profile import as_numbers
from covdash.cohort.schema import Variable
from covdash.errors import InputError

GRID_POINTS = 120


@dataclass(frozen=True, eq=False)
class People:
    frame: pd.DataFrame
    variables: tuple[Variable, ...]
    group: NDArray[np.int64]
    """Each person's position in `groups`."""
    groups: tuple[str, ...]
    """From the best outcome to the worst."""
    note: str
    """How rows became people, where they differ."""

    def variable(self, name: str) -> Variable:
        return next(variable for variable in self.variables if variable.name == name)


def people_of(cohort: Cohort) -> People:
    """Each person's first row among those with their worst outcome."""
    if cohort.days is None:
        rows = _first_of_worst(cohort.person, cohort.y, np.arange(cohort.rows))
        note = (
            f"{cohort.rows:,} rows belong to {len(rows):,} people. "
            "Each is described once, by the first row with their worst outcome."
        )
        return People(
            cohort.frame.iloc[rows].reset_index(drop=True),
            cohort.variables,
            cohort.y[rows].astype(np.int64),
            cohort.outcome.levels,
            note if len(rows) < cohort.rows else "",
        )
    died = cohort.days["died_in_stay"].astype(float).fillna(-1).to_numpy(np.int64)
    rows = _first_of_worst(cohort.person, died, cohort.days["day"].to_numpy())
    unknown, rows = int((died[rows] < 0).sum()), rows[died[rows] >= 0]
    if not len(rows):
        raise InputError("No stay has a known outcome yet, so there are no groups to compare.")
    note = (
        f"{cohort.rows:,} patient-days belong to {cohort.patients:,} people. Each is described once, as "
        "known at their first patient-day, and grouped by how the stay ended. "
        "Stays that ended before a first patient-day are not included."
    )
    if unknown:
        note += f" Left out because the stay's outcome is not known: {unknown:,}."
    # After one day, the lowest, highest and median of a measure only repeat its last value.
    latest = {variable.measure for variable in cohort.variables if variable.statistic == "last"}
    variables = tuple(v for v in cohort.variables if v.measure not in latest or v.statistic == "last")
    measures = {m.name: m.label for m in cohort.timeline.measures} if cohort.timeline else {}
    variables = tuple(
        v.model_copy(update={"label": measures.get(v.measure or "", v.label)}) if v.statistic == "last" else v
        for v in variables
    )
    frame = cohort.frame.iloc[rows][[variable.name for variable in variables]].reset_index(drop=True)
    groups = (
        ("Survived the stay", "Died in the stay")
        if cohort.outcome.levels[-1] == "Died"
        else cohort.outcome.levels
    )
    return People(frame, variables, died[rows], groups, note)


def _first_of_worst(person: NDArray, outcome: NDArray, time: NDArray) -> NDArray[np.int64]:
    order = np.lexsort((time, -outcome, person))
    return np.sort(order[np.unique(person[order], return_index=True)[1]])


def densities(people: People, name: str) -> pd.DataFrame:
    """A quantity's smoothed distribution in each group, without the outer 0.5% at either end.

    The violin is drawn from this, so that no chart carries the patients' own values.
    """
    from scipy.ndimage import gaussian_filter1d

    numbers = as_numbers(people.frame[name]).to_numpy()
    parts = []
    for position, group in enumerate(people.groups):
        values = numbers[(people.group == position) & ~np.isnan(numbers)]
        if not len(values):
            continue
        low, q1, q3, high = np.quantile(values, [0.005, 0.25, 0.75, 0.995])
        if len(values) < 5 or low == high:
            continue
        counts, edges = np.histogram(values, GRID_POINTS, (low, high))
        step = edges[1] - edges[0]
        silverman = 0.9 * min(values.std(), (q3 - q1) / 1.34 or np.inf) * len(values) ** -0.2
        smooth = gaussian_filter1d(counts / (len(values) * step), max(silverman / step, 1.5))
        parts.append(pd.DataFrame({"group": group, "value": edges[:-1] + step / 2, "density": smooth}))
    return (
        pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["group", "value", "density"])
    )
