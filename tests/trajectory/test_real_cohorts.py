from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from covdash.analysis.opening import load, load_cohort
from covdash.trajectory.features import STATISTICS, features_at
from covdash.trajectory.follow_up import follow_up
from covdash.trajectory.landmarks import times_so_far
from covdash.trajectory.patient_days import patient_days
from tests.trajectory.ward import typed_days


@pytest.fixture(scope="module")
def eicu(real_data):
    folder = real_data / "eicu"
    roles = {"id": "stay_id", "person": "person_id", "time": "hour", "end": "end_hour"}
    return load(folder / "measurements.parquet", stays=folder / "stays.csv", outcome="status", **roles)


def test_tongji(real_data):
    roles = {"id": "PATIENT_ID", "time": "RE_DATE", "start": "Admission time", "end": "Discharge time"}
    cohort = load_cohort(next((real_data / "tongji").glob("*.xlsx")), outcome="outcome", **roles)
    assert (cohort.rows, cohort.events) == (3867, 162)
    assert [variable.name for variable in cohort.variables if not variable.measure] == ["age", "gender"]


def test_eicu(eicu):
    assert (eicu.cohort.rows, eicu.cohort.events) == (3862, 62)
    assert eicu.cohort.patients < eicu.cohort.ids.nunique()


def test_an_eicu_stay_typed_as_daily_values_has_the_features_of_its_hourly_file(eicu):
    followed, hourly = follow_up(eicu.source, eicu.plan), eicu.source.table.frame
    stay = eicu.cohort.ids[eicu.cohort.days["day"] == 6].iloc[0]
    hourly = hourly[(hourly["stay_id"] == int(stay)) & (hourly["hour"] <= 144)]
    days = hourly.groupby(np.ceil(hourly["hour"] / 24))
    rules = {"lowest": days.min(), "highest": days.max(), "last": days.last(), "total": days.sum(min_count=1)}
    grid = pd.DataFrame({m.name: rules[m.rule][m.name] for m in followed.timeline.measures})
    for features in STATISTICS:
        cohort = patient_days(followed, followed.timeline.windowing.model_copy(update={"features": features}))
        expected = cohort.frame[cohort.ids == stay].reset_index(drop=True)
        static = expected.loc[:0, [variable.name for variable in followed.static]]
        typed = replace(typed_days(grid, cohort.timeline), static=static)
        found = features_at(typed, times_so_far(typed), cohort.timeline)
        pd.testing.assert_frame_equal(found, expected, rtol=1e-12)


def test_meds_demo(real_data):
    codes = {"admission_code": "HOSPITAL_ADMISSION", "discharge_code": "HOSPITAL_DISCHARGE"}
    cohort = load_cohort(real_data / "meds" / "events.parquet", features="last", **codes)
    flow = {step.step: step.count for step in cohort.flow}
    # The file has 275 admissions, and 15 discharges coded DIED.
    assert (flow["Stays in the file"], cohort.events + flow["Deaths before the first landmark"]) == (275, 15)
    assert list(cohort.frame)[:3] == ["Age (years)", "GENDER", "LAB//220045//bpm__last"]
