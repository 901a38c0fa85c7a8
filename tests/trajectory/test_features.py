from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covdash.bedside.entry import Entry
from covdash.bedside.fields import Field
from covdash.bedside.patient import Patient
from covdash.cohort.schema import Measure, Timeline, Windowing
from covdash.trajectory.days import day_label
from covdash.trajectory.features import STATISTICS, feature_variables, features_at
from covdash.trajectory.landmarks import times_so_far
from covdash.trajectory.stays import stays_of
from tests.trajectory.ward import typed_days

RULES = {"lowest": "min", "highest": "max", "last": "last", "mean": "mean", "total": "sum"}
MEASURES = tuple(Measure(name=rule, label=rule, rule=rule) for rule in RULES)


def timeline(features="summary", measures=MEASURES, **windowing):
    return Timeline(windowing=Windowing(features=features, **windowing), measures=measures)


def random_values(seed, count=500, stays=2):
    """On a grid of six hours, so that many values fall exactly on the edges of days and windows."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "stay": rng.integers(stays, size=count),
            "hour": 6.0 * rng.integers(0, 48, count),
            "measure": rng.choice(list(RULES), count),
            "value": rng.normal(50, 10, count).round(1),
        }
    )


def build(values, stays=2):
    return stays_of([str(i) for i in range(stays)], pd.DataFrame(index=range(stays)), values, MEASURES)


def by_hand(values, stay, t, name, days, daily):
    rows = values[(values["stay"] == stay) & (values["measure"] == name)].sort_values("hour", kind="stable")
    hour = rows["hour"].clip(lower=1e-9)
    rows = rows.assign(x=(hour - t) / 24)[(hour > t - 24 * days) & (hour <= t)]
    if daily:
        rows = rows.groupby(np.ceil(rows["x"]))["value"].agg(RULES[name]).reset_index()
    x, y = rows["x"].to_numpy(), rows["value"].to_numpy()
    found = {"count": len(y)}
    if len(y):
        found |= {"last": y[-1], "first": y[0], "min": y.min(), "max": y.max(), "median": np.median(y)}
        found["since"] = -x[-1]
    if len(y) > 1:
        found |= {"change": y[-1] - y[-2], "sd": y.std(ddof=1)}
    if len(set(x)) > 1:
        found |= {"slope": np.polyfit(x, y, 1)[0], "arc": np.hypot(np.diff(x), np.diff(y)).sum() / np.ptp(x)}
    if len(set(x)) > 2:
        found["curvature"] = 2 * np.polyfit(x, y, 2)[0]
    return [found.get(statistic, np.nan) for statistic in STATISTICS["shape"]]


@pytest.mark.parametrize(("daily", "days"), [(True, 7), (True, 2), (False, 7), (False, 1)])
def test_every_statistic_matches_pandas_and_numpy(daily, days):
    values = random_values(1, count=220)
    at = pd.DataFrame({"stay": [0, 0, 0, 1, 1, 1], "hour": [24, 168, 192, 53.5, 240, 440]})
    found = features_at(build(values), at, timeline("shape", daily=daily, window_days=days))
    for row, (stay, hour) in enumerate(at.itertuples(index=False)):
        expected = [x for name in RULES for x in by_hand(values, stay, hour, name, days, daily)]
        np.testing.assert_allclose(found.iloc[row], expected, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("daily", [True, False])
@pytest.mark.parametrize("features", STATISTICS)
@settings(derandomize=True, max_examples=8, deadline=None)
@given(seed=st.integers(0, 10**6), day=st.integers(1, 11))
def test_nothing_after_a_landmark_changes_its_features(features, daily, seed, day):
    values, t = random_values(seed), 24.0 * day
    at, line = pd.DataFrame({"stay": [0, 1], "hour": t}), timeline(features, daily=daily)
    later = values["hour"] > t
    a_moment_later = pd.DataFrame({"stay": 0, "hour": t + 1e-6, "measure": list(RULES), "value": 999.0})
    before = features_at(build(values), at, line)
    for other in (
        values.assign(value=values["value"].mask(later, -values["value"])),
        values[~later],
        pd.concat([values, a_moment_later]),
    ):
        pd.testing.assert_frame_equal(features_at(build(other), at, line), before, check_exact=True)


def test_the_window_is_open_at_its_start_and_closed_at_its_end():
    values = pd.DataFrame({"stay": 0, "hour": [-1, 0, 24, 192], "measure": "lowest", "value": [1, 2, 3, 4]})
    found = features_at(build(values), pd.DataFrame({"stay": 0, "hour": [24, 168, 192]}), timeline())
    assert found["lowest__min"].tolist() == [2, 2, 4]
    assert found["lowest__count"].tolist() == [1, 1, 1]


def test_admission_features_stay_those_of_the_first_day():
    grid = pd.DataFrame({"lowest": [95, 90, 85], "last": [None, 4, 5]}, index=[1, 2, 3])
    stays = typed_days(grid, timeline("admission"))
    found = features_at(stays, times_so_far(stays), timeline("admission"))
    assert found["lowest__admission"].tolist() == [95, 95, 95]
    assert found["last__admission"].isna().all()


@pytest.mark.parametrize("features", STATISTICS)
def test_typed_days_give_the_features_of_the_timed_values(features):
    stays, line = build(random_values(2)), timeline(features)
    at = pd.DataFrame({"stay": 0, "hour": 24.0 * np.arange(1, 12)})
    patient = Patient(values=stays.values.query("stay == 0").drop(columns="stay")).until(264)
    shown = Entry(tuple(Field(rule, rule, daily=True) for rule in RULES), line, patient).by_day
    typed = typed_days(pd.DataFrame(shown, index=range(1, 12)), line)
    pd.testing.assert_frame_equal(
        features_at(typed, at, line), features_at(stays, at, line), check_exact=True
    )


@pytest.mark.parametrize("features", STATISTICS)
def test_a_row_is_the_same_alone_or_in_a_batch(features):
    stays, line = build(random_values(3)), timeline(features)
    at = times_so_far(stays)
    batch = features_at(stays, at, line)
    assert list(batch) == [variable.name for variable in feature_variables(line)]
    alone = features_at(stays.take([1]), at.tail(1).assign(stay=0), line)
    np.testing.assert_array_equal(alone, batch.tail(1))


def test_words_that_change_give_their_latest_level():
    device = Measure(name="device", label="Device", levels=("Air", "Mask"))
    line = timeline(measures=(device, MEASURES[0]))
    stays = typed_days(pd.DataFrame({"device": [None, 0, 1]}, index=[1, 2, 3]), line)
    stays = replace(stays, static=pd.DataFrame({"age": [70]}))
    found = features_at(stays, times_so_far(stays), line)
    assert list(found) == ["age", *(variable.name for variable in feature_variables(line))]
    assert found["device__last"].cat.codes.tolist() == [-1, 0, 1]


def test_implausible_values_are_counted_and_missing_codes_are_not():
    pulse = Measure(name="hr", label="Heart rate", plausible=(0, 350), missing_codes=(-1,))
    grid = pd.DataFrame({"hr": [80, 910, -1, 350]}, index=[1, 2, 3, 4])
    stays = typed_days(grid, timeline(measures=(pulse,)))
    assert stays.values["value"].tolist() == [80, 350]
    assert stays.implausible["value"].tolist() == [910]
    assert "1 of “hr” outside 0 to 350" in stays.checks[0].evidence


def test_times_so_far_end_at_the_latest_entry_or_before_the_end():
    values = pd.DataFrame({"stay": [0, 1, 2, 3], "hour": [50.5, 48, 5, 60], "measure": "last", "value": 1.0})
    stays = stays_of(
        list("abcd"), pd.DataFrame(index=range(4)), values, MEASURES, end=np.r_[[np.nan] * 3, 72]
    )
    hours = times_so_far(stays).groupby("stay")["hour"].agg(list).tolist()
    assert hours == [[24, 48, 50.5], [24, 48], [5], [24, 48]]


def test_labels_are_in_the_words_of_the_clinic():
    spo2 = Measure(name="spo2", label="Oxygen saturation", unit="%", rule="lowest")
    crp = Measure(name="crp", label="C-reactive protein")
    labels = {v.name: v.label for v in feature_variables(timeline(measures=(spo2, crp)))}
    assert labels["spo2__min"] == "Lowest oxygen saturation, last 7 days"
    assert labels["spo2__max"] == "Highest daily low of oxygen saturation, last 7 days"
    assert labels["crp__last"] == "Latest C-reactive protein"
    assert day_label(spo2) == "Lowest oxygen saturation"
