"""Synthetic hospital stays. A hidden illness worsens and recovers; vitals, labs and death all follow it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from covdash.samples.simulate_draws import pick, recorded

EXAMPLE_STAY = "S0001"
"""Three weeks long: worse in the first, better in the second, and a fatal relapse in the third."""
EXAMPLE_COURSE = ((0, 3, 7, 10, 14, 16, 19, 21, 22), (0.9, 1.5, 2.9, 1.7, 0.5, 0.7, 2.0, 3.5, 4.2))
EXAMPLE_HOURS = 21 * 24 + 15

HOSPITALS = ("Central", "East", "North", "West")
STEP_HOURS = 3
STEPS = 40 * 24 // STEP_HOURS
READMITTED = 0.08
FIRST_DAY = pd.Timestamp("2020-03-01")

F = NDArray[np.float64]


def simulate_stays(stays: int = 750, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The measurements, and the table of stays."""
    rng = np.random.default_rng([seed, 2])
    # Shaped by the published table of a New York health system's admissions in spring 2020.
    covid = rng.random(stays) < 0.7
    age = np.clip(np.where(covid, 66, 61) + 16 * rng.standard_normal(stays), 18, 99).round()
    male = rng.random(stays) < np.where(covid, 0.56, 0.46)
    bmi = 27.5 * np.exp(0.2 * rng.standard_normal(stays))
    conditions = (rng.random((6, stays)) < expit(-1.6 + (age - 65) / 22)).sum(axis=0)
    covid[0], age[0], male[0], bmi[0], conditions[0] = True, 68, True, 31.4, 2

    frailty = (age - 65) / 16 + 0.25 * (conditions - 1) + 0.2 * male
    illness = _courses(rng, frailty, covid)
    hours, died = _ends(rng, illness, frailty)
    admitted = FIRST_DAY + pd.to_timedelta((rng.random(stays) * 100 * 288).round() * 5, unit="min")
    table = pd.DataFrame(
        {
            "Stay ID": [f"S{number:04d}" for number in range(1, stays + 1)],
            "Person ID": [f"P{number:04d}" for number in range(1, stays + 1)],
            "Hospital": np.array(HOSPITALS)[pick(rng, (38, 17, 20, 25), stays)],
            "Admitted": admitted,
            "Discharged": admitted + pd.to_timedelta((hours * 60).round(), unit="min"),
            "Age (years)": recorded(age, 0),
            "Sex": np.where(male, "Male", "Female"),
            "BMI (kg/m²)": recorded(bmi, 1, (rng.random(stays) > 0.06) | (np.arange(stays) == 0)),
            "Comorbidities (count)": conditions,
            "COVID-19 status": np.where(covid, "Positive", "Negative"),
            "Outcome": np.where(died, "Died", "Survived"),
            "data_origin": "synthetic",
        }
    )
    table = _with_readmissions(rng, table)
    return _measurements(rng, table, illness, hours), table


def _courses(rng: np.random.Generator, frailty: F, covid: NDArray[np.bool_]) -> F:
    """Illness at each step of each stay: 0 is well enough to leave, and 3 is critical."""
    stays, step_days = len(frailty), STEP_HOURS / 24
    illness = np.empty((stays, STEPS + 1))
    illness[:, 0] = np.clip(1.1 + 0.15 * frailty + 0.25 * covid + 0.55 * rng.standard_normal(stays), 0.3, 4)
    worsening = rng.random(stays) < expit(-0.7 + 0.4 * frailty + 0.9 * covid)
    pace = 0.31 * np.exp(0.4 * rng.standard_normal(stays))
    relapse = 0.035 * np.exp(0.35 * frailty + 0.4 * covid)
    for step in range(STEPS):
        worsening ^= rng.random(stays) < step_days * np.where(worsening, 0.2, relapse)
        drift = np.where(worsening, pace, -0.24) * step_days
        noise = 0.24 * np.sqrt(step_days) * rng.standard_normal(stays)
        illness[:, step + 1] = np.clip(illness[:, step] + drift + noise, -0.4, 5)
    illness[0] = np.interp(np.arange(STEPS + 1) * step_days, *EXAMPLE_COURSE)
    return illness


def _ends(rng: np.random.Generator, illness: F, frailty: F) -> tuple[F, NDArray[np.bool_]]:
    """Hours until each stay ends, and whether it ends in death."""
    step_days = STEP_HOURS / 24
    # A steep rise is dangerous at any level, so a trajectory says more than its last value.
    rise = illness - illness[:, np.maximum(np.arange(STEPS + 1) - 48 // STEP_HOURS, 0)]
    hazard = 0.0007 + expit(-9.3 + 1.85 * illness + 0.9 * rise + 0.45 * frailty[:, None])
    dies = rng.random(illness.shape) < hazard * step_days
    leaves = rng.random(illness.shape) < 1.1 * expit((0.35 - illness) / 0.15) * step_days
    leaves[:, -1] = True
    step = (dies | leaves).argmax(axis=1)
    hours = (step + 0.1 + 0.9 * rng.random(len(step))) * STEP_HOURS
    died = dies[np.arange(len(step)), step]
    hours[0], died[0] = EXAMPLE_HOURS, True
    return hours, died


def _with_readmissions(rng: np.random.Generator, table: pd.DataFrame) -> pd.DataFrame:
    """Each of the last stays becomes the return of a survivor of the same sex and the nearest age."""
    table = table.copy()
    first = len(table) - int(READMITTED * len(table))
    free = (table["Outcome"] == "Survived") & (table.index < first)
    same = ["Person ID", "Hospital", "Age (years)", "Sex", "BMI (kg/m²)", "Comorbidities (count)"]
    for stay in range(first, len(table)):
        age, sex, conditions = table.loc[stay, ["Age (years)", "Sex", "Comorbidities (count)"]]
        unlike = (table["Age (years)"] - age).abs() + 4 * (table["Comorbidities (count)"] - conditions).abs()
        earlier = (unlike + 100 * (table["Sex"] != sex))[free].idxmin()
        free[earlier] = False
        length = table.at[stay, "Discharged"] - table.at[stay, "Admitted"]
        back = table.at[earlier, "Discharged"] + pd.Timedelta(hours=int(rng.integers(72, 720)))
        table.loc[stay, [*same, "Admitted", "Discharged"]] = [*table.loc[earlier, same], back, back + length]
    return table


def _measurements(rng: np.random.Generator, table: pd.DataFrame, illness: F, hours: F) -> pd.DataFrame:
    # The sicker are seen more often, and everyone on arrival.
    seen = rng.random(illness.shape) < 0.17 + 0.045 * illness
    seen[:, 0] = True
    seen[0, 2 :: 24 // STEP_HOURS] = True
    stay, step = np.nonzero(seen)
    hour = (step + rng.random(len(step)) * np.where(step == 0, 0.1, 1)) * STEP_HOURS
    open_ = hour < hours[stay] - 0.02
    stay, step, hour = stay[open_], step[open_], hour[open_]
    rows, arrival = len(stay), step == 0

    def noise(between: float, within: float) -> F:
        """A patient's own level, and the scatter of one reading."""
        return between * rng.standard_normal(len(table))[stay] + within * rng.standard_normal(rows)

    now = np.maximum(illness[stay, step], 0)
    lagged = np.maximum(illness[stay, np.maximum(step - 18 // STEP_HOURS, 0)], 0)
    covid = (table["COVID-19 status"] == "Positive").to_numpy()[stay]
    age = table["Age (years)"].to_numpy(np.float64)[stay]
    lungs = now * np.where(covid, 1.0, 0.65) * np.exp(noise(0.2, 0))
    shock = np.maximum(now - 1.8, 0) * np.where(covid, 1.0, 1.4) * np.exp(noise(0.35, 0))
    oxygen = (lungs + noise(0.3, 0.2) > 1.2) & ~arrival
    deficit = (2.4 + 1.5 * lungs + 0.55 * lungs**2) * np.where(oxygen, 0.75, 1) * np.exp(noise(0.2, 0.28))
    systolic = 127 + 0.25 * (age - 65) - 2 * now - 11 * shock + noise(12, 11)
    kidneys = 0.012 * (age - 65) + 0.24 * lagged + noise(0.36, 0)

    first_of_day = ~pd.DataFrame({"stay": stay, "day": hour // 24}).duplicated().to_numpy()
    bloods = first_of_day & (arrival | (stay == 0) | (rng.random(rows) < 0.55 + 0.1 * now))

    def vital(values: F, low: float, high: float, decimals: int = 0, share: float = 0.96) -> pd.Series:
        return recorded(np.clip(values, low, high), decimals, arrival | (rng.random(rows) < share))

    def lab(logarithm: F, high: float, decimals: int, share: float) -> pd.Series:
        taken = bloods & ((rng.random(rows) < share) | (arrival & (share > 0.7)))
        return recorded(np.clip(np.exp(logarithm), 10.0**-decimals, high), decimals, taken)

    pressure = vital(systolic, 55, 220)
    return pd.DataFrame(
        {
            "Stay ID": table["Stay ID"].to_numpy()[stay],
            "Time": table["Admitted"].to_numpy()[stay] + pd.to_timedelta(np.ceil(hour * 60), unit="min"),
            "Heart rate (/min)": vital(78 + 6.5 * now + 4 * shock + noise(9, 9), 35, 190),
            "Respiratory rate (/min)": vital((16.5 + 3 * lungs) * np.exp(noise(0.09, 0.11)), 8, 55),
            "SpO2 (%)": vital(100.4 - deficit, 55, 100),
            "On oxygen": oxygen.astype(int),
            "Systolic BP (mmHg)": pressure,
            "Diastolic BP (mmHg)": recorded(
                np.clip(0.42 * systolic + 20 + noise(5, 5), 30, pressure.fillna(220).to_numpy(float) - 15),
                0,
                pressure.notna().to_numpy(),
            ),
            "Temperature (°C)": vital(
                36.7 + 0.36 * np.minimum(now, 3) + noise(0.25, 0.42), 34.5, 41, 1, 0.85
            ),
            "Glasgow coma scale": vital(
                15 - np.maximum(2.2 * (now - 2.5 + noise(0.6, 0.25)), 0), 3, 15, 0, 0.6
            ),
            "Urea (mmol/L)": lab(np.log(5.2) + 1.15 * kidneys + noise(0.2, 0.12), 60, 1, 0.95),
            "Creatinine (µmol/L)": lab(np.log(72) + kidneys + noise(0.15, 0.08), 1200, 0, 0.95),
            "CRP (mg/L)": lab(np.log(10 + 35 * lagged) + 0.25 * covid + noise(0.55, 0.25), 480, 0, 0.8),
            "White cell count (10^9/L)": lab(
                1.95 - 0.15 * covid + 0.17 * now + noise(0.3, 0.16), 60, 1, 0.95
            ),
            "Lymphocytes (10^9/L)": lab(0.45 - 0.25 * covid - 0.22 * lagged + noise(0.36, 0.2), 8, 1, 0.9),
            "LDH (U/L)": lab(5.4 + 0.2 * covid + 0.22 * lagged + noise(0.26, 0.12), 3000, 0, 0.5),
            "D-dimer (mg/L)": lab(-0.6 + 0.3 * covid + 0.45 * lagged + noise(0.7, 0.3), 20, 1, 0.4),
            "data_origin": "synthetic",
        }
    )
