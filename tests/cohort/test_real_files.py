"""The real cohorts, unedited."""

import numpy as np
import pandas as pd
import pytest

from covdash.cohort import plan_file
from covdash.cohort.propose import propose
from covdash.cohort.reading import read_table
from covdash.cohort.source import Source
from tests.cohort.files import check, load, plan_of


def test_toronto_keeps_its_honest_predictors(real_data):
    path = real_data / "toronto" / "cases.csv"
    cohort, plain = load(path.read_bytes()), pd.read_csv(path)
    assert (cohort.patients, cohort.events) == (29_603, 1_457)
    assert list(cohort.frame) == list(plain)[1:-4]
    np.testing.assert_array_equal(cohort.frame["mean_temperature"], plain["mean_temperature"])


def test_toronto_s_portal_export_leaves_out_active_cases(real_data):
    path = real_data / "toronto" / "portal_export.csv"
    kept = load(path.read_bytes(), keep_recent=True)
    assert (kept.patients, kept.events) == (21_142 - 2_373, 1_307)
    cohort, plain = load(path.read_bytes()), pd.read_csv(path, parse_dates=["Episode Date"])
    assert cohort.patients == ((plain["Outcome"] != "ACTIVE") & (plain["Episode Date"] <= "2020-09-20")).sum()
    assert cohort.frame["Episode Date"][2] == pd.Timestamp("2020-02-05")
    assert check(cohort, "recent-unknown-outcomes").columns == ("Episode Date",)


def test_montefiore_s_workbook_matches_its_clean_subset_by_default(real_data):
    folder = real_data / "montefiore"
    cohort = load((folder / "workbook.xlsx").read_bytes())
    subset = pd.read_csv(folder / "admissions.csv").rename(columns={"age": "Age (2)"})
    assert cohort.y.tolist() == subset.pop("died").tolist()
    subset["Temp"] = subset["Temp"].where(subset["Temp"].between(24, 45))
    np.testing.assert_allclose(cohort.frame[list(subset)], subset)
    assert not {"LOS", "LOS_Y"} & set(cohort.frame) and cohort.frame["IL6"].median() == pytest.approx(
        38.0, abs=0.05
    )
    assert list(load((folder / "admissions.csv").read_bytes()).frame) == ["age", *list(subset)[1:]]


def test_ictcf_has_four_levels_and_its_second_outcome_is_left_out(real_data):
    data = (real_data / "ictcf" / "clinical_features.csv").read_bytes()
    cohort = load(data, outcome="Morbidity outcome", levels=["Mild", "Regular", "Severe", "Critically ill"])
    assert np.bincount(cohort.y).tolist() == [24, 596, 202, 72]
    assert "Mortality outcome" not in cohort.frame
    assert cohort.frame.loc[0, ["Body temperature", "Hematocrit", "Procalcitonin"]].tolist() == [
        36.6,
        35.8,
        0.13,
    ]
    assert not [found for found in cohort.checks if found.code == "unreadable-cells"]


def test_the_line_list_leaves_out_recovery(real_data):
    cohort = load((real_data / "line_list" / "data.csv").read_bytes(), exclude=["location"])
    assert (cohort.patients, cohort.events) == (1_085, 63)
    assert "recov" not in cohort.frame and "age" in cohort.frame


def test_the_roles_of_tongji_and_eicu_are_proposed(real_data):
    tongji = read_table(next((real_data / "tongji").glob("*.xlsx")))
    assert (tongji.frame["PATIENT_ID"].count(), tongji.frame["PATIENT_ID"].nunique()) == (6_120, 375)
    eicu = Source(*(read_table(real_data / "eicu" / name) for name in ("measurements.parquet", "stays.csv")))
    for source, expected in (
        (Source(tongji), ["PATIENT_ID", None, "RE_DATE", "Admission time", "Discharge time", "outcome"]),
        (eicu, ["stay_id", "person_id", "hour", None, "end_hour", "status"]),
    ):
        plan = plan_of(source)
        assert {column.name for column in plan.having("left_out")} <= {"hospital"}
        assert propose(source, saved=plan_file.loads(plan_file.dumps(plan))) == plan
        assert [plan.named(role) for role in ("id", "person", "time", "start", "end", "outcome")] == expected
