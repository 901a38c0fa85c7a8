import numpy as np
import pandas as pd
import pytest

from covdash.analysis.clinical_scores import FOUR_C, NEWS2, four_c_points, news2, news2_points

WELL = {
    "respiratory_rate": 16,
    "spo2": 98,
    "on_oxygen": 0,
    "systolic": 120,
    "heart_rate": 70,
    "alert": 1,
    "temperature": 37,
}
ADMITTED = {
    "age": 45,
    "male": 0,
    "comorbidities": 0,
    "respiratory_rate": 16,
    "spo2": 98,
    "gcs": 15,
    "urea": 5,
    "crp": 10,
}


def patient(base, **changed):
    return pd.DataFrame([base | changed])


@pytest.mark.parametrize(
    ("item", "expected"),
    {
        "respiratory_rate": {8: 3, 9: 1, 11: 1, 12: 0, 20: 0, 20.4: 0, 20.5: 2, 21: 2, 24: 2, 25: 3},
        "spo2": {91: 3, 92: 2, 93: 2, 94: 1, 95: 1, 96: 0},
        "on_oxygen": {0: 0, 1: 2},
        "systolic": {90: 3, 91: 2, 100: 2, 101: 1, 110: 1, 111: 0, 219: 0, 220: 3},
        "heart_rate": {40: 3, 41: 1, 50: 1, 51: 0, 90: 0, 91: 1, 110: 1, 111: 2, 130: 2, 131: 3},
        "alert": {1: 0, 0: 3},
        "temperature": {35: 3, 35.1: 1, 36: 1, 36.1: 0, 38: 0, 38.04: 0, 38.05: 1, 38.1: 1, 39: 1, 39.1: 2},
    }.items(),
)
def test_news2_at_every_edge_of_the_chart(item, expected):
    patients = pd.DataFrame([WELL | {item: value} for value in expected])
    assert NEWS2.total(patients).tolist() == list(expected.values())


def test_news2_scale_2_scores_high_saturations_only_on_oxygen():
    spo2 = [83, 84, 85, 86, 87, 88, 92, 93, 94, 95, 96, 97]
    points = {
        on: news2_points(pd.DataFrame({"spo2": spo2, "on_oxygen": on}), scale=2)["spo2"].tolist()
        for on in (0, 1)
    }
    assert points[0] == [3, 2, 2, 1, 1, 0, 0, 0, 0, 0, 0, 0]
    assert points[1] == [3, 2, 2, 1, 1, 0, 0, 1, 1, 2, 2, 3]
    assert news2(2).total(patient(WELL, spo2=89))[0] == 0


def test_news2_names_its_bands():
    assert NEWS2.sentence(patient(WELL)) == "NEWS2 0: low clinical risk."
    assert "one item scores 3" in NEWS2.sentence(patient(WELL, respiratory_rate=26))
    assert NEWS2.sentence(patient(WELL, spo2=91, on_oxygen=1)) == "NEWS2 5: medium clinical risk."
    assert (
        NEWS2.sentence(patient(WELL, spo2=91, on_oxygen=1, heart_rate=115)) == "NEWS2 7: high clinical risk."
    )


def test_the_coma_scale_stands_in_for_consciousness_only_when_that_is_blank():
    assert NEWS2.total(patient(WELL, alert=np.nan, gcs=14))[0] == 3
    assert NEWS2.total(patient(WELL, alert=np.nan, gcs=15))[0] == 0
    assert NEWS2.total(patient(WELL, alert=0, gcs=15))[0] == 3


@pytest.mark.parametrize(
    ("item", "expected"),
    {
        "age": {49.9: 0, 50: 2, 59: 2, 60: 4, 69: 4, 70: 6, 79: 6, 80: 7},
        "male": {0: 0, 1: 1},
        "comorbidities": {0: 0, 1: 1, 2: 2, 6: 2},
        "respiratory_rate": {19: 0, 20: 1, 29: 1, 30: 2},
        "spo2": {92: 0, 91.9: 2},
        "gcs": {15: 0, 14: 2},
        "urea": {6.9: 0, 7: 1, 14: 1, 14.1: 3},
        "crp": {49: 0, 50: 1, 99: 1, 100: 2},
    }.items(),
)
def test_4c_at_every_edge(item, expected):
    patients = pd.DataFrame([ADMITTED | {item: value} for value in expected])
    assert FOUR_C.total(patients).tolist() == list(expected.values())


def test_4c_reaches_21_and_quotes_its_own_outcome():
    worst = patient(
        {}, age=85, male=1, comorbidities=3, respiratory_rate=32, spo2=85, gcs=12, urea=20, crp=150
    )
    assert FOUR_C.sentence(worst).startswith(
        "4C score 21: the very high risk group, of whom 61.5% died in hospital"
    )
    assert "1.2%" in FOUR_C.sentence(patient(ADMITTED, age=55, male=1))
    assert "9.9%" in FOUR_C.sentence(patient(ADMITTED, age=65))


def test_no_total_until_every_item_is_known():
    assert np.isnan(NEWS2.total(patient(WELL, systolic=np.nan))[0])
    assert FOUR_C.sentence(patient(ADMITTED, urea=np.nan)) == "No 4C score yet: it needs urea."
    assert np.isnan(four_c_points(patient(ADMITTED, on_oxygen=1))["spo2"][0])
    assert "oxygen saturation on room air" in FOUR_C.sentence(patient(ADMITTED, on_oxygen=1))
