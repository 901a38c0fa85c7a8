"""NEWS2 and the 4C Mortality Score. Neither gives a total until every item is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from covdash.cohort.words import in_sentence, listed

INPUTS = {
    "age": ("Age", "years"),
    "male": ("Sex at birth", ""),
    "comorbidities": ("Number of comorbidities", ""),
    "respiratory_rate": ("Respiratory rate", "/min"),
    "spo2": ("Oxygen saturation", "%"),
    "on_oxygen": ("Air or oxygen", ""),
    "systolic": ("Systolic blood pressure", "mmHg"),
    "heart_rate": ("Pulse", "/min"),
    "alert": ("Consciousness", ""),
    "gcs": ("Glasgow coma scale", ""),
    "temperature": ("Temperature", "°C"),
    "urea": ("Urea", "mmol/L"),
    "crp": ("C-reactive protein", "mg/L"),
}
"""The label and unit of each column that a score reads. `male`, `on_oxygen` and `alert` are 0 or 1."""


@dataclass(frozen=True)
class ClinicalScore:
    name: str
    outcome: str
    """What the score is for, which is never the model's outcome."""
    credit: str
    points: Callable[[pd.DataFrame], pd.DataFrame]
    """Each row's points for each item, NaN where the item is not known."""
    meaning: Callable[[pd.Series], str]
    """Of one row's points, all known."""

    def total(self, inputs: pd.DataFrame) -> pd.Series:
        return self.points(inputs).sum(axis=1, skipna=False)

    def sentence(self, inputs: pd.DataFrame) -> str:
        """For the first row."""
        points = self.points(inputs).iloc[0]
        if points.isna().any():
            needed = [in_sentence(self.label(item)) for item in points.index[points.isna()]]
            return f"No {self.name} yet: it needs {listed(needed, most=len(needed))}."
        return f"{self.name} {points.sum():.0f}: {self.meaning(points)}."

    def label(self, item: str) -> str:
        return INPUTS[item][0] + (" on room air" if (self.name, item) == (FOUR_C.name, "spo2") else "")


def _bands(values: pd.Series, starts: Sequence[float], points: Sequence[int]) -> pd.Series:
    """`points[i + 1]` from `starts[i]` upwards, and `points[0]` below them all."""
    band = np.searchsorted(starts, values.to_numpy(float), side="right")
    return pd.Series(np.take(points, band), values.index, float).where(values.notna())


def _charted(values: pd.Series, steps: int = 1) -> pd.Series:
    """As a nurse would write it on the chart, whose bands leave no room for 90.5 or 38.05."""
    return np.floor(values * steps + 0.5 + 1e-9) / steps


def _inputs(given: pd.DataFrame) -> pd.DataFrame:
    return given.reindex(columns=list(INPUTS)).astype(float)


def news2_points(given: pd.DataFrame, *, scale: int = 1) -> pd.DataFrame:
    """Where consciousness is not given, a Glasgow coma scale of 15 stands for alert."""
    x = _inputs(given)
    spo2 = _charted(x["spo2"])
    if scale == 1:
        saturation = _bands(spo2, (92, 94, 96), (3, 2, 1, 0))
    else:
        excess = (_bands(spo2, (93, 95, 97), (0, 1, 2, 3)) * x["on_oxygen"]).where(spo2 > 92, 0)
        saturation = _bands(spo2, (84, 86, 88), (3, 2, 1, 0)) + excess
    alert = x["alert"].fillna(_bands(x["gcs"], (15,), (0, 1)))
    return pd.DataFrame(
        {
            "respiratory_rate": _bands(_charted(x["respiratory_rate"]), (9, 12, 21, 25), (3, 1, 0, 2, 3)),
            "spo2": saturation,
            "on_oxygen": 2 * x["on_oxygen"],
            "systolic": _bands(_charted(x["systolic"]), (91, 101, 111, 220), (3, 2, 1, 0, 3)),
            "heart_rate": _bands(_charted(x["heart_rate"]), (41, 51, 91, 111, 131), (3, 1, 0, 1, 2, 3)),
            "alert": 3 * (1 - alert),
            "temperature": _bands(_charted(x["temperature"], 10), (35.1, 36.1, 38.1, 39.1), (3, 1, 0, 1, 2)),
        }
    )


def _news2_meaning(points: pd.Series) -> str:
    if points.sum() >= 7:
        return "high clinical risk"
    if points.sum() >= 5:
        return "medium clinical risk"
    return "low to medium clinical risk, as one item scores 3" if points.max() == 3 else "low clinical risk"


def four_c_points(given: pd.DataFrame) -> pd.DataFrame:
    """A saturation that is known to have been measured on oxygen does not count."""
    x = _inputs(given)
    return pd.DataFrame(
        {
            "age": _bands(x["age"], (50, 60, 70, 80), (0, 2, 4, 6, 7)),
            "male": x["male"],
            "comorbidities": _bands(x["comorbidities"], (1, 2), (0, 1, 2)),
            "respiratory_rate": _bands(x["respiratory_rate"], (20, 30), (0, 1, 2)),
            "spo2": _bands(x["spo2"], (92,), (2, 0)).mask(x["on_oxygen"] == 1),
            "gcs": _bands(x["gcs"], (15,), (2, 0)),
            "urea": _bands(x["urea"], (7, np.nextafter(14, 15)), (0, 1, 3)),
            "crp": _bands(x["crp"], (50, 100), (0, 1, 2)),
        }
    )


def _four_c_meaning(points: pd.Series) -> str:
    groups = ((3, "low", 1.2), (8, "intermediate", 9.9), (14, "high", 31.4), (21, "very high", 61.5))
    _, group, died = next(group for group in groups if points.sum() <= group[0])
    return f"the {group} risk group, of whom {died}% died in hospital in the score's own study"


def news2(scale: int = 1) -> ClinicalScore:
    """Scale 2 of saturation is only for a prescribed target of 88 to 92%."""
    return ClinicalScore(
        name="NEWS2",
        outcome="Acute deterioration in adults",
        credit="National Early Warning Score (NEWS) 2, © Royal College of Physicians 2017.",
        points=lambda given: news2_points(given, scale=scale),
        meaning=_news2_meaning,
    )


NEWS2 = news2()
FOUR_C = ClinicalScore(
    name="4C score",
    outcome="Death in hospital with COVID-19, from values at admission",
    credit="4C Mortality Score: Knight et al., BMJ 2020;370:m3339.",
    points=four_c_points,
    meaning=_four_c_meaning,
)
