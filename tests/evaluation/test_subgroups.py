import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from covdash.errors import InputError
from covdash.evaluation import printed
from covdash.evaluation.subgroups import groups_of, subgroup_finding, subgroup_table
from tests.cohorts import cohort_of
from tests.evaluation.made import calibrated, predictions_of


def test_groups_are_judged_apart_and_thin_ones_say_why_not():
    y, risk, _ = calibrated(2000)
    ward = np.where(np.arange(2000) % 2, "A", "B").astype(object)
    ward[np.flatnonzero(y == 0)[:30]] = "No deaths"
    ward[[*np.flatnonzero(y == 1)[:3], *np.flatnonzero(y == 0)[30:60]]] = None
    risk = np.where(ward == "B", risk / 2, risk)
    cohort = cohort_of(pd.DataFrame({"ward": pd.Categorical(ward, ["A", "B", "Empty", "No deaths"])}), y)
    table = subgroup_table(predictions_of(y, {"m": risk}), cohort, "ward")
    areas = table[table["metric"] == "auroc"].set_index("group")
    assert areas.loc["A", "estimate"] == pytest.approx(roc_auc_score(y[ward == "A"], risk[ward == "A"]))
    assert areas.loc["A", "low"] < areas.loc["A", "estimate"] < areas.loc["A", "high"]
    assert list(areas.loc["Empty", ["patients", "events"]]) == [0, 0]
    assert areas["patients"].iloc[1:].sum() == areas.loc["All patients", "patients"] == 2000
    assert list(printed.subgroups(table)["AUROC"][3:]) == ["not estimable", "not estimable", "too few events"]
    assert "Risks are too low in “B”. 2 of 4 groups have too few" in subgroup_finding(table, "m")
    with pytest.raises(InputError, match="no column “sex”"):
        subgroup_table(predictions_of(y, {"m": risk}), cohort, "sex")


@pytest.mark.parametrize(("events", "limits"), [(0, (0, 3.688879)), (3, (0.618672, 8.767273))])
def test_few_events_where_many_were_predicted_is_a_finding(events, limits):
    """R: poisson.test(0)$conf.int, poisson.test(3)$conf.int"""
    y = np.arange(100) < events
    table = subgroup_table(
        predictions_of(y, {"m": np.full(100, 0.3)}), cohort_of(pd.DataFrame({"sex": ["F"] * 100}), y), "sex"
    )
    ratio = table.set_index(["group", "metric"]).loc["F", "observed_expected"]
    assert list(ratio[["expected", "estimate", "low", "high"]]) == pytest.approx(
        [30, events / 30, *np.divide(limits, 30)], abs=1e-6
    )
    assert subgroup_finding(table, "m").endswith("Risks are too high in “F”.")


@pytest.mark.parametrize(
    ("values", "sizes"),
    [
        ([*range(1, 9), np.nan], {"1 to 2": 2, "3 to 4": 2, "5 to 6": 2, "7 to 8": 2, "Not recorded": 1}),
        ([0.0, 1, 1], {"0": 1, "1": 2}),
        ([0.0] * 90 + list(range(1, 11)), {"0": 90, "1 to 10": 10}),
        ([np.nan, np.nan], {"Not recorded": 2}),
        (
            pd.to_datetime(["2020-03-01 08:00", "2020-03-01 09:00", None]),
            {"2020-03-01": 2, "Not recorded": 1},
        ),
        (
            pd.date_range("2020-03-01", periods=8),
            {f"2020-03-0{day} to 2020-03-0{day + 1}": 2 for day in (1, 3, 5, 7)},
        ),
        (pd.Categorical([*"abcdefghijk" * 2, *"xyz"]), dict.fromkeys("abcdefghijk", 2) | {"The other 3": 3}),
    ],
)
def test_any_column_makes_a_few_named_groups(values, sizes):
    codes, names = groups_of(pd.Series(values))
    assert dict(zip(names, np.bincount(codes), strict=True)) == sizes
