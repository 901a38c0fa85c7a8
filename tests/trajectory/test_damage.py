"""A damaged file gives a cohort that keeps the rules, or our own error."""

from contextlib import suppress

import numpy as np
import pytest

from covdash.errors import CovdashError
from tests.trajectory.ward import cohort, simulated

ROWS, STAYS = (table.astype("str") for table in simulated(6))
DAMAGE = [
    None,
    "0",
    "-1",
    "1e300",
    "inf",
    "x",
    "P001",
    "died",
    "2021-03-05",
    "1900-01-01",
    "9999-12-31 23:59",
]


def damaged(table, rng):
    table = table.copy()
    for _ in range(rng.integers(3)):
        rows = rng.random(len(table)) < rng.choice([0.1, 0.5, 1])
        table.loc[rows, rng.choice(table.columns)] = DAMAGE[rng.integers(len(DAMAGE))]
    return table


@pytest.mark.parametrize("seed", range(24))
def test_damage_never_crashes(seed):
    rng = np.random.default_rng(seed)
    rows = ROWS.melt(["id", "time"]) if seed % 2 else ROWS
    tables = (rows, STAYS) if seed % 4 < 2 else (rows.merge(STAYS),)
    with suppress(CovdashError):
        found = cohort(*(damaged(table, rng) for table in tables), target="horizon" if seed % 5 else "stay")
        assert not (found.days["hours_to_end"] <= 0).any()
        assert not np.isinf(found.frame.select_dtypes("number")).to_numpy().any()
        assert found.days["died_in_stay"][found.event].all()
