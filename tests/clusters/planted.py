"""Cohorts with three known groups."""

import numpy as np
import pandas as pd

from tests.cohorts import cohort_of


def planted(rows=600, seed=0, *, numbers=3, noise=2, in_line=False, shares=None, risks=(0.02, 0.15, 0.5)):
    """The cohort and each row's group. Group means are 3 SD apart, in a line or each on its own variable."""
    rng = np.random.default_rng(seed)
    group = rng.choice(3, rows, p=shares)
    columns = {
        ("age", "CRP [mg/L]", "urea")[j]: 50
        + 5 * (rng.normal(size=rows) + 3 * (group if in_line else group == 2 - j))
        for j in range(numbers)
    }
    ward = np.where(rng.random(rows) < 0.8, group, rng.integers(3, size=rows))
    columns["ward"] = np.array(["A", "B", "C"])[ward]
    for j in range(noise):
        columns[f"noise {j}"] = rng.choice(["u", "v"], rows) if j % 2 else rng.normal(size=rows)
    return cohort_of(pd.DataFrame(columns), rng.random(rows) < np.array(risks)[group]), group
