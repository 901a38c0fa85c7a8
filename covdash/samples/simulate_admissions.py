"""Synthetic admissions with four levels of severity, and findings that overlap as real ones do."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from covdash.samples.simulate_draws import flag, pick, recorded

LEVELS = ("Mild", "Moderate", "Severe", "Critical")

# Shares, means and standard deviations by level follow the published table of a Wuhan hospital's admissions.
SHARES = (62, 530, 106, 62)
MORTALITY = np.array([0.001, 0.004, 0.06, 0.38])
FINDINGS = {
    "Hypertension": (0.05, 0.20, 0.39, 0.53),
    "COPD": (0.02, 0.02, 0.03, 0.05),
    "Chest tightness": (0.08, 0.18, 0.35, 0.50),
    "Bilateral lesions": (0.50, 0.77, 0.83, 0.92),
    "Pleural effusion": (0.002, 0.015, 0.09, 0.19),
}
# Means, standard deviations, loading on inflammation, decimals, share not measured.
LABS = {
    "CRP (mg/L)": ((9, 18.2, 48, 102), (22.6, 41.5, 62, 82.8), 0.8, 1, 0.06),
    "hs-CRP (mg/L)": ((8.1, 13.6, 30.7, 66.9), (22, 31.9, 41.4, 58.8), 0.8, 1, 0.35),
    "LDH (U/L)": ((176, 196, 277, 420), (49, 92, 162, 223), 0.6, 0, 0.12),
    "White cell count (10^9/L)": ((7.5, 5.6, 6.6, 8.7), (3.4, 2.5, 4.0, 5.2), 0.4, 1, 0.02),
    "Lymphocytes (10^9/L)": ((1.64, 1.46, 1.11, 0.98), (0.64, 1.01, 0.59, 0.96), -0.45, 2, 0.02),
    "Monocytes (10^9/L)": ((0.49, 0.50, 0.54, 0.55), (0.18, 0.29, 0.26, 0.43), 0.15, 2, 0.02),
    "Prothrombin time (s)": ((11.3, 12.0, 13.0, 13.8), (1.1, 2.1, 1.7, 2.3), 0.3, 1, 0.15),
}
Four = tuple[float, float, float, float]


def simulate_admissions(rows: int = 2000, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng([seed, 1])
    level = pick(rng, SHARES, rows)
    # Severity is the worst of the stay, so on arrival some patients still look a level better, or worse.
    looks = np.clip(level + pick(rng, (0.16, 0.78, 0.06), rows) - 1, 0, 3)
    inflammation, ageing, breathing = rng.standard_normal((3, rows))

    def normal(shared: NDArray[np.float64], loading: float) -> NDArray[np.float64]:
        return loading * shared + np.sqrt(1 - loading**2) * rng.standard_normal(rows)

    def skewed(means: Four, deviations: Four, z: NDArray[np.float64]) -> NDArray[np.float64]:
        mean = np.array(means)[looks]
        variance = np.log1p((np.array(deviations)[looks] / mean) ** 2)
        return mean * np.exp(np.sqrt(variance) * z - variance / 2)

    age = np.clip(np.array([37.9, 51.8, 59.8, 64.9])[level] + 15.3 * ageing, 18, 99)
    male = rng.random(rows) < np.array([0.34, 0.44, 0.50, 0.69])[level]
    columns = {
        "Patient ID": [f"A{number:04d}" for number in range(1, rows + 1)],
        "Age (years)": recorded(age, 0),
        "Sex": np.where(male, "Male", "Female"),
    }
    for name, shares in FINDINGS.items():
        cause = ageing if name in ("Hypertension", "COPD") else 0.6 * breathing
        columns[name] = flag(rng.random(rows) < expit(logit(shares)[looks] + 0.8 * cause))

    temperature = (
        np.array([36.75, 36.75, 36.9, 37.06])[looks]
        - 1.2
        + skewed((1.2, 1.2, 1.2, 1.2), (0.44, 0.63, 0.69, 0.95), normal(inflammation, 0.4))
    )
    rate = 14 + skewed((5.4, 5.6, 6.7, 9.1), (1.3, 1.5, 2.8, 5.4), normal(breathing, 0.7))
    deficit = skewed((2.0, 2.2, 4.7, 8.6), (1.3, 1.4, 5.7, 9.0), normal(breathing, 0.7))
    columns["Temperature (°C)"] = recorded(np.minimum(temperature, 41), 1)
    columns["Respiratory rate (/min)"] = recorded(np.minimum(rate, 50), 0)
    columns["SpO2 (%)"] = recorded(np.maximum(100 - deficit, 55), 0, rng.random(rows) > 0.04)
    for name, (means, deviations, loading, decimals, missing) in LABS.items():
        # Capped at 2.7 SD, where a log-normal tail would give values that no laboratory reports.
        values = skewed(means, deviations, np.minimum(normal(inflammation, loading), 2.7))
        values = np.clip(values, 0.1, 480) if "CRP" in name else values
        columns[name] = recorded(values, decimals, rng.random(rows) > missing)

    died = rng.random(rows) < expit(logit(MORTALITY)[level] + 0.6 * ageing + 0.5 * inflammation)
    return pd.DataFrame(
        columns
        | {
            "Severity": np.array(LEVELS)[level],
            "Outcome": np.where(died, "Died", "Survived"),
            "data_origin": "synthetic",
        }
    )
