"""One cohort in every form of file gives the same features, in training and for a saved model."""

import numpy as np
import pandas as pd
import pytest

from covdash.analysis.loading import cohort_from, cohort_like
from covdash.cohort.propose import propose
from covdash.cohort.schema import Measure
from covdash.cohort.source import Source
from covdash.errors import AmbiguousInput, InputError
from covdash.trajectory.editing import edited_measures, measure_sheet
from covdash.trajectory.features import features_at
from covdash.trajectory.landmarks import times_so_far
from covdash.trajectory.meds import is_meds, meds_source
from covdash.trajectory.reading import read_stays
from tests.trajectory.ward import cohort, planned, simulated, table

ROWS, STAYS = simulated()
LONG = ROWS.melt(["id", "time"]).dropna()
HOURS = (ROWS["time"] - ROWS["id"].map(STAYS.set_index("id")["start"])) / pd.Timedelta(hours=1)
IN_HOURS = STAYS.assign(end=(STAYS["end"] - STAYS["start"]) / pd.Timedelta(hours=1)).drop(columns="start")


@pytest.fixture(scope="module")
def wide():
    return cohort(ROWS, STAYS, features="shape")


def same(found, expected):
    pd.testing.assert_frame_equal(found.frame, expected.frame, check_exact=True)
    assert found.y.tolist() == expected.y.tolist()


def test_one_sheet_long_rows_hours_and_any_row_order(wide):
    same(cohort(ROWS.merge(STAYS), features="shape"), wide)
    same(cohort(LONG.sample(frac=1, random_state=0), STAYS, features="shape"), wide)
    same(cohort(LONG.merge(STAYS), features="shape"), wide)
    same(cohort(ROWS.assign(time=HOURS)[["temp", "time", "pulse", "id"]], IN_HOURS, features="shape"), wide)


def test_one_row_for_each_day(wide):
    days = ROWS.assign(time=np.ceil(HOURS / 24).clip(lower=1)).groupby(["id", "time"], as_index=False).max()
    same(
        cohort(days, IN_HOURS.assign(end=np.ceil(IN_HOURS["end"] / 24)), unit="days", features="shape"), wide
    )


def meds_table():
    def events(frame, time, code, value=np.nan):
        return pd.DataFrame({"subject_id": frame["id"], "time": time, "code": code, "numeric_value": value})

    dead = STAYS[STAYS["outcome"] == "died"]
    parts = [
        events(STAYS, pd.NaT, "age", STAYS["age"]),
        events(STAYS, pd.NaT, "sex//" + STAYS["sex"]),
        events(STAYS, STAYS["start"], "ADMISSION//URGENT"),
        events(LONG, LONG["time"], LONG["variable"], LONG["value"]),
        events(STAYS, STAYS["end"], "DISCHARGE"),
        events(dead, dead["end"], "MEDS_DEATH//CAUSE"),
        events(STAYS[1:2], STAYS["end"][1:2] + pd.Timedelta(days=30), "MEDS_DEATH"),
    ]
    return table(pd.concat(parts).astype({"numeric_value": "float32", "time": "datetime64[us]"}))


def test_meds():
    events = meds_table()
    assert is_meds(events) and not is_meds(table(LONG))
    with pytest.raises(AmbiguousInput) as asked:
        meds_source(events)
    assert (asked.value.setting, next(iter(asked.value.choices))) == ("admission", "ADMISSION")
    source, choices = meds_source(events, "ADMISSION", "DISCHARGE")
    same(cohort_from(source, propose(source, choices)), cohort(ROWS, STAYS))


def test_changing_the_file_after_a_landmark_leaves_its_features_unchanged(wide):
    changed = cohort(ROWS.assign(pulse=ROWS["pulse"].mask(HOURS > 72, 200)), STAYS, features="shape")
    early = wide.days["day"] <= 3
    pd.testing.assert_frame_equal(changed.frame[early], wide.frame[early], check_exact=True)
    assert (changed.frame["pulse__max"][~early] == 200).mean() > 0.9


def scored(trained, rows, stays=None):
    source = Source(table(rows), None if stays is None else table(stays))
    found = read_stays(source, trained.timeline, trained.variables)
    return features_at(found, times_so_far(found), trained.timeline), found


def test_a_new_file_gives_the_features_of_training(wide):
    stays = STAYS.drop(columns="outcome")
    for rows in (
        ROWS,
        LONG,
        ROWS.rename(columns={"pulse": "Heart rate (bpm)", "time": "TIME"}).iloc[:, ::-1],
    ):
        pd.testing.assert_frame_equal(scored(wide, rows, stays)[0], wide.frame, check_exact=True)


def test_another_stated_unit_is_converted_and_an_unstated_one_is_questioned(wide):
    fahrenheit = ROWS.assign(temp=ROWS["temp"] * 1.8 + 32)
    renamed = fahrenheit.rename(columns={"temp": "Temperature (°F)"})
    pd.testing.assert_frame_equal(scored(wide, renamed, STAYS)[0], wide.frame)
    external = cohort_like(*planned(renamed, STAYS), wide.timeline, wide.variables)
    pd.testing.assert_frame_equal(external.frame, wide.frame)
    frame, stays = scored(wide, fahrenheit, STAYS)
    assert frame["temp__last"].isna().all()
    assert {"unit-questioned", "implausible-values"} <= {check.code for check in stays.checks}


def test_one_patient_by_day_number_needs_no_identifier_or_end(wide):
    frame, stays = scored(wide, "Day,Pulse,Age,Sex\n1,80,70,M\n2,95,,")
    assert frame[["age", "pulse__last", "pulse__since"]].to_numpy().tolist() == [[70, 80, 0], [70, 95, 0]]
    assert [check.columns for check in stays.checks if check.code == "measures-absent"] == [("temp",)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Day,Pulse,Age,Sex\n1,80,70,M\n1,95,30,F", "several patients"),
        ("Day,Pulse\n1,80", "also needs “age” and “sex”"),
        ("Day,Age,Sex,Height\n1,70,M,170", "none of the model's measurements"),
        ("Pulse,Age,Sex\n80,70,M", "no column “time”"),
    ],
)
def test_a_new_file_that_cannot_be_scored_says_why(wide, rows, message):
    with pytest.raises(InputError, match=message):
        scored(wide, rows)


def test_ambiguous_dates_are_asked_about_and_blank_static_values_are_allowed(wide):
    source = Source(table("Date,Pulse,Age,Sex\n01/02/2021,80,,\n02/02/2021,95,,"))
    with pytest.raises(AmbiguousInput):
        read_stays(source, wide.timeline, wide.variables)
    stays = read_stays(source, wide.timeline, wide.variables, date_order="day-first")
    assert stays.values["hour"].tolist() == [24, 48]
    assert stays.static.isna().to_numpy().tolist() == [[True, True]]


def test_a_model_of_every_value_refuses_a_file_of_days():
    dense = cohort(ROWS, STAYS, daily=False)
    pd.testing.assert_frame_equal(scored(dense, ROWS, STAYS)[0], dense.frame)
    with pytest.raises(InputError, match="trained on every value"):
        scored(dense, "Day,Pulse,Age,Sex\n1,80,70,M\n2,95,70,M")


def test_long_rows_keep_units_apart_and_may_hold_words():
    rows = """
        id,time,variable,value,unit
        a,1,Creatinine,1.1,mg/dL
        a,2,Creatinine,1.2,mg/dl
        a,30,Creatinine,120,umol/L
        a,1,Device,Air,
        a,30,Device,Mask,
    """
    found = cohort(rows, "id,end,outcome\na,60,died", features="last")
    assert [measure.unit for measure in found.timeline.measures] == ["mg/dL", "µmol/L", ""]
    assert found.frame.iloc[1].tolist() == [1.2, 120, "Mask"]


def test_edits_to_the_catalogue_are_applied_and_counted(wide):
    shown = wide.timeline.measures
    sheet = measure_sheet(shown)
    assert edited_measures(sheet, shown) == ()
    sheet.loc[0, ["Plausible to", "Daily value"]] = 100, "lowest"
    found = cohort(ROWS, STAYS, measures=edited_measures(sheet, shown))
    assert found.frame["pulse__max"].max() <= 100
    counted = next(check for check in found.checks if check.code == "implausible-values")
    assert f"{(ROWS['pulse'] > 100).sum()} of “pulse” outside 0 to 100" in counted.evidence


def test_a_new_unit_brings_its_ranges_and_an_unknown_one_brings_none(wide):
    shown = wide.timeline.measures[1:]
    assert edited_measures(measure_sheet(shown).assign(Unit="F"), shown)[0].plausible == (75.2, 113)
    assert edited_measures(measure_sheet(shown).assign(Unit="K"), shown)[0].plausible is None
    with pytest.raises(InputError, match="needs a lower limit and a higher one"):
        edited_measures(measure_sheet(shown).assign(**{"Plausible from": 99}), shown)


def test_naming_a_column_among_the_measures_keeps_it_from_being_static():
    found = cohort(ROWS.merge(STAYS), measures=(Measure(name="age", label="Age"),), features="last")
    assert "age__last" in found.frame
