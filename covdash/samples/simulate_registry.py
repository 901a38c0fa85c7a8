"""A synthetic case registry: mostly mild cases, with deaths concentrated in the old and the hospitalised."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from covdash.samples.simulate_draws import flag, pick

# Each age group's share of cases and its mortality follow the published table of Toronto's 2020 cases.
AGE_GROUPS = (
    "19 and younger", "20 to 29", "30 to 39", "40 to 49", "50 to 59",
    "60 to 69", "70 to 79", "80 to 89", "90 and older",
)  # fmt: skip
AGE_SHARES = np.array([11.1, 19.6, 16.0, 14.1, 14.6, 9.5, 5.3, 5.8, 4.1])
AGE_MORTALITY = np.array([0.02, 0.01, 0.03, 0.16, 0.84, 3.69, 13.0, 24.1, 33.2]) / 100
AGE_ADMISSION = np.array([0.7, 1.2, 2.2, 4.0, 7.5, 14.0, 26.0, 25.0, 16.0]) / 100

SITES = ("Central", "East", "North", "South", "West")
SITE_SHARES = np.array([30, 24, 22, 4, 20])
SITE_DENSITY = np.array([9000, 4400, 3600, 2000, 4800])
SITE_INCOME = np.array([41_000, 27_000, 31_000, 29_000, 33_000])
SITE_EFFECT = np.array([-0.15, 0.15, 0.0, 0.35, -0.05])

FIRST_DAY = np.datetime64("2020-03-01")
DAYS = 285


def simulate_registry(rows: int = 8000, seed: int = 0) -> pd.DataFrame:
    return _cases(np.random.default_rng([seed, 0]), rows, first_id=1)


def registry_chunks(rows: int, seed: int = 0, chunk: int = 1_000_000) -> Iterator[pd.DataFrame]:
    """A registry of any size, a piece at a time. Each piece spans all dates and has the same categories."""
    for number, start in enumerate(range(0, rows, chunk)):
        yield _cases(np.random.default_rng([seed, number]), min(chunk, rows - start), first_id=start + 1)


def _cases(rng: np.random.Generator, rows: int, first_id: int) -> pd.DataFrame:
    calendar = np.arange(DAYS)
    waves = 0.03 + 0.6 * np.exp(-(((calendar - 52) / 30) ** 2)) + np.exp(-(((calendar - 280) / 55) ** 2))
    day = np.sort(pick(rng, waves, rows))
    spring = day < 120
    # Care homes were hit hardest in the first wave, which gives a temporal split some drift to find.
    tilt = np.exp(0.1 * np.arange(len(AGE_GROUPS)))
    age = np.where(spring, pick(rng, AGE_SHARES * tilt, rows), pick(rng, AGE_SHARES / np.sqrt(tilt), rows))
    site = pick(rng, SITE_SHARES, rows)
    male = rng.random(rows) < np.where(age >= 7, 0.35, 0.50)
    condition = rng.random(rows) < expit(-2.0 + 0.5 * age)
    income = SITE_INCOME[site] * np.exp(0.22 * rng.standard_normal(rows))
    density = SITE_DENSITY[site] * np.exp(0.45 * rng.standard_normal(rows))
    temperature = 9 - 14 * np.cos(2 * np.pi * (day + 38) / 366) + 3.2 * rng.standard_normal(rows)

    frailty = 0.4 * male + 0.55 * condition + 0.3 * spring + 0.5 * rng.standard_normal(rows) - 0.8
    admitted = rng.random(rows) < expit(logit(AGE_ADMISSION)[age] + frailty)
    # Admission marks severe illness in the young; many of the very old die without it.
    course = np.where(admitted, 3.1 - 0.3 * age, -2.3 + 0.25 * age)
    setting = SITE_EFFECT[site] - 0.4 * np.log(income / 32_000)
    died = rng.random(rows) < expit(logit(AGE_MORTALITY)[age] + frailty + course + setting)
    resolved = np.where(died | admitted, 11.0, 14.0) * np.exp(
        np.where(died | admitted, 0.55, 0.3) * rng.standard_normal(rows)
    )

    sex = np.where(rng.random(rows) < 0.007, -1, male)
    return pd.DataFrame(
        {
            "Case ID": np.arange(first_id, first_id + rows),
            "Episode date": FIRST_DAY + day,
            "Site": pd.Categorical.from_codes(site, SITES),
            "Age group": pd.Categorical.from_codes(age, AGE_GROUPS),
            "Sex": pd.Categorical.from_codes(sex, ("Female", "Male")),
            "Pre-existing condition": flag(condition, missing=rng.random(rows) < 0.08),
            "Population density (per km²)": density.round(-1).astype(np.int32),
            "Average income ($)": income.round(-2).astype(np.int32),
            "Mean temperature (°C)": temperature.round(1) + 0.0,
            "Hospitalised": flag(admitted),
            "Outcome date": FIRST_DAY + day + np.ceil(resolved).astype(np.int64),
            "Outcome": pd.Categorical.from_codes(died.astype(np.int8), ("Recovered", "Died")),
            "data_origin": pd.Categorical.from_codes(np.zeros(rows, np.int8), ("synthetic",)),
        }
    )
