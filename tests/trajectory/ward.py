"""Small files of measurements over time, and the cohorts that they give."""

import io

import numpy as np
import pandas as pd

from covdash.analysis.loading import cohort_from
from covdash.bedside.patient import Patient
from covdash.cohort.cells import kind_of
from covdash.cohort.plan import ColumnPlan, OutcomePlan, Plan, TimePlan
from covdash.cohort.schema import Windowing
from covdash.cohort.source import Source, Table

ROLES = {"id", "person", "time", "start", "end", "outcome", "variable", "value"}


def table(cells):
    if isinstance(cells, str):
        cells = pd.read_csv(
            io.StringIO("\n".join(line.strip() for line in cells.strip().splitlines())), dtype=str
        )
    return Table.of(cells)


def planned(
    rows, stays=None, *, unit="hours", measures=(), deaths=("died",), untimed_deaths=None, **windowing
):
    """Each column named for a role has that role, and `score` is left out."""
    source = Source(table(rows), None if stays is None else table(stays))
    columns = {
        name: ColumnPlan(
            name=name,
            role=name if name in ROLES else "left_out" if name == "score" else "predictor",
            kind=kind_of(one, name),
        )
        for one in source.tables
        for name in one.columns
    }
    alive = tuple(state for state in ("alive", "hospice") if state not in deaths)
    return source, Plan(
        columns=tuple(columns.values()),
        outcome=OutcomePlan(column="outcome", levels=(alive, deaths), unknown=("transferred",)),
        time=TimePlan(windowing=Windowing(**windowing), unit=unit, measures=measures),
        untimed_deaths=untimed_deaths,
    )


def cohort(rows, stays=None, **options):
    return cohort_from(*planned(rows, stays, **options))


def typed_days(grid, timeline):
    """The stay that the bedside makes of a row for each day, from 1, and a column for each measure."""
    cells = {(name, int(day)): value for (day, name), value in grid.astype(float).stack().items()}
    return Patient(now=24.0 * grid.index.max()).with_values(cells).stays((), timeline)


def labels(found):
    """Each stay's labels, day by day."""
    return pd.Series(found.y).groupby(found.ids, sort=False).agg(list).to_dict()


def simulated(count=40, seed=0):
    """Measurements and stays with clock times. Pulse climbs in the two days before a death."""
    rng = np.random.default_rng(seed)
    start = pd.Timestamp("2021-03-01") + pd.to_timedelta(rng.integers(0, 40_000, count), "min")
    length, died = rng.integers(30, 240, count), np.arange(count) % 3 == 0
    stays = pd.DataFrame(
        {
            "id": [f"P{number:03}" for number in range(count)],
            "start": start,
            "end": start + pd.to_timedelta(length, "h"),
            "age": rng.integers(30, 90, count),
            "sex": rng.choice(["F", "M"], count),
            "outcome": np.where(died, "died", "alive"),
        }
    )
    stay = np.repeat(np.arange(count), length // 8)
    hour = 8 * pd.Series(stay).groupby(stay).cumcount().to_numpy() + rng.integers(0, 8, len(stay))
    rows = pd.DataFrame(
        {
            "id": stays["id"].to_numpy()[stay],
            "time": start[stay] + pd.to_timedelta(hour, "h"),
            "pulse": rng.normal(80, 8, len(stay)).round() + 30 * (died[stay] & (length[stay] - hour < 48)),
            "temp": np.where(rng.random(len(stay)) < 0.6, rng.normal(37.3, 0.6, len(stay)).round(1), np.nan),
        }
    )
    return rows, stays
