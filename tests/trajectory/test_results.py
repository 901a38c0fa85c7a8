import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from click.testing import CliRunner
from scipy.stats import wilcoxon
from sklearn.metrics import roc_auc_score, roc_curve

from covdash.analysis import stay_tables
from covdash.analysis.alerts import alert_finding, alert_table
from covdash.analysis.feature_sets import (
    ComparisonSettings,
    compare_feature_sets,
    comparison_finding,
    recipe_for,
    sensitivity_table,
)
from covdash.analysis.stay_results import stay_groups, stay_results
from covdash.charts.trajectories import trajectory_chart
from covdash.cli import main
from covdash.errors import InputError
from covdash.evaluation.predictions import Predictions
from covdash.trajectory.follow_up import follow_up
from covdash.trajectory.patient_days import patient_days
from covdash.trajectory.trends import mean_trajectory, trajectory_finding
from tests.trajectory.ward import cohort, planned, simulated

ROWS, STAYS = simulated(150)
STAYS["person"] = np.arange(len(STAYS)) // 6 * 3 + np.arange(len(STAYS)) % 3


@pytest.fixture(scope="module")
def followed():
    return follow_up(*planned(ROWS, STAYS))


@pytest.fixture(scope="module")
def comparison(followed):
    settings = ComparisonSettings(
        sets=("last", "admission"), recipe=recipe_for("logistic"), repeats=6, replicates=200
    )
    return compare_feature_sets(followed, settings)


def predicted(found, *risks):
    lines = {"row": range(found.rows), "patient": found.person, "model": "m", "outcome": found.y}
    tables = [
        pd.DataFrame(lines | {"split": at, "repeat": at, "risk": risk}) for at, risk in enumerate(risks)
    ]
    return Predictions(pd.concat(tables, ignore_index=True), found.outcome)


def test_the_alert_table_by_hand():
    found = cohort("id,time,pulse\na,1,80\na,2,90", "id,end,outcome\na,100,died\nb,60,died\nc,80,alive")
    risk = [0.5, 0.0, 0.1, 0.3, *[0.2, 0.0], *[0.1, 0.0, 0.0]]
    alerts = alert_table(predicted(found, risk), found, "m", [0.1, 0.9])
    line = alerts.iloc[0]
    assert line["alerts_per_100_days"] == pytest.approx(500 / 9)
    assert (line["deaths"], line["deaths_caught"]) == (2, 0.5)
    assert (line["patients_per_death"], line["alerts_per_death"]) == (3, 5)
    assert line["lead_hours"] == 28  # From day 3: the alert of day 1 had lapsed.
    wilson = sm.stats.proportion_confint(1, 2, method="wilson")
    assert (line["caught_low"], line["caught_high"]) == pytest.approx(wilson)
    assert "catches 50% of 2 deaths, a median of 28 hours ahead" in alert_finding(alerts, 0.1)
    assert alerts.iloc[1][["patients_per_death", "lead_hours"]].isna().all()
    assert alert_finding(alerts, 0.9).endswith("No death was caught.")
    twice = alert_table(predicted(found, risk, risk), found, "m", [0.1, 0.9])
    pd.testing.assert_frame_equal(twice, alerts)


@pytest.mark.parametrize(("anchor", "day"), [("admission", 2), ("end", -1)])
def test_mean_trajectories_match_a_regression_clustered_by_person(followed, anchor, day):
    rows = ROWS.merge(STAYS).query("outcome == 'died'")
    hours = (rows["time"] - rows["start" if anchor == "admission" else "end"]) / pd.Timedelta(hours=1)
    low = 24 if anchor == "admission" else -24
    daily = rows[(hours > low) & (hours <= low + 24)].groupby(["id", "person"])["pulse"].max().reset_index()
    fit = sm.OLS(daily["pulse"], np.ones(len(daily))).fit(
        cov_type="cluster", cov_kwds={"groups": daily["person"]}, use_t=True
    )
    pulse = followed.timeline.measures[0]
    table = mean_trajectory(followed, pulse, anchor)
    line = table.set_index(["group", "day"]).loc["Died", day]
    assert [line["mean"], line["low"], line["high"]] == pytest.approx([*fit.params, *fit.conf_int().iloc[0]])
    assert line["stays"] == len(daily)
    assert table.loc[table["day"].abs() == 14, "mean"].isna().all()
    if anchor == "end":
        assert f"heart rate averaged {line['mean']:.0f} /min in patients who died" in trajectory_finding(
            table, pulse
        )


def test_a_chart_shows_a_name_literally_and_says_that_it_is_synthetic(followed):
    pulse = followed.timeline.measures[0].model_copy(update={"label": "<b>"})
    chart = trajectory_chart(mean_trajectory(followed, pulse), pulse, synthetic=True)
    whole = pulse.model_copy(update={"label": "Flow (L/s)", "unit": "L/s", "rule": "last"})
    axis = trajectory_chart(mean_trajectory(followed, pulse), whole, synthetic=True).layout.yaxis
    assert axis.title.text == "Flow (L/s)"
    assert chart.layout.yaxis.title.text == "Highest &lt;b&gt; (/min)"
    assert chart.layout.annotations[-1].text == "Synthetic data"


def test_results_by_day_and_length_of_stay(followed):
    found = patient_days(followed)
    risk = found.frame["pulse__last"].fillna(80).to_numpy() / 200
    hours = found.ids.map(STAYS.set_index("id").eval("end - start")) / pd.Timedelta(hours=1)
    assert ((stay_groups(found, "length") == "Stays of up to 4 days") == (hours <= 96)).all()
    table = stay_results(predicted(found, risk), found, "day").set_index(["group", "metric"])
    rows = found.days["day"].between(5, 7)
    assert table.loc[("Days 5 to 7", "auroc"), "estimate"] == pytest.approx(
        roc_auc_score(found.y[rows], risk[rows])
    )


def test_feature_sets_share_their_splits(comparison):
    last, first = (comparison.predictions.of(name) for name in ("Latest values", "Admission only"))
    np.testing.assert_array_equal(last[["split", "row"]], first[["split", "row"]])
    assert last.groupby("split")["patient"].nunique().between(21, 24).all()


def test_the_comparison_matches_scikit_learn_and_scipy(comparison):
    by_split = comparison.predictions.table.groupby(["model", "split"])
    areas = by_split.apply(lambda part: roc_auc_score(part["outcome"], part["risk"])).unstack(0)
    summary = comparison.summary.query("metric == 'auroc'").set_index("model")
    assert summary["mean"].to_dict() == pytest.approx(areas.mean().to_dict())
    gaps = areas["Latest values"] - areas["Admission only"]
    test = comparison.tests.query("metric == 'auroc' and method == 'wilcoxon'").iloc[0]
    assert (test["model"], test["other"]) == ("Latest values", "Admission only")
    assert (test["estimate"], test["p_value"]) == pytest.approx((gaps.mean(), wilcoxon(gaps).pvalue))
    for (model, curve), line in comparison.curves.groupby(["model", "curve"]):
        expected = comparison.summary.set_index(["model", "metric"]).loc[
            (model, f"au{curve}".replace("pr", "prc"))
        ]
        assert np.trapezoid(line["mean"], line["x"]) == pytest.approx(expected["mean"], abs=0.01)
    assert comparison_finding(comparison).startswith("“Latest values” ranks patient-days best")
    assert ", clearly ahead of “Admission only”" in comparison_finding(comparison)
    assert stay_tables.printed_tests(comparison.tests)["p, Wilcoxon over splits"].tolist() == ["0.031"]


@pytest.mark.parametrize(
    ("sets", "message"), [(("last", "last"), "two different"), (("last", "spline"), "not 3")]
)
def test_a_comparison_that_cannot_be_made_is_refused_at_once(sets, message):
    with pytest.raises(InputError, match=message):
        compare_feature_sets(follow_up(*planned(ROWS, STAYS, window_days=3)), ComparisonSettings(sets=sets))


def test_sensitivity_at_a_chosen_specificity(followed):
    found = patient_days(followed)
    risk = 0.3 * found.y + np.random.default_rng(0).uniform(0, 0.7, found.rows)
    line = sensitivity_table(predicted(found, risk), [0.93], replicates=200).iloc[0]
    alarms, caught, _ = roc_curve(found.y, risk, drop_intermediate=False)
    assert line["sensitivity"] == pytest.approx(caught[alarms <= 0.07].max())
    assert line["low"] < line["sensitivity"] < line["high"]


def test_the_command(tmp_path, followed):
    ROWS.merge(STAYS).to_csv(tmp_path / "ward.csv", index=False)
    roles = [
        word for role in ("id", "person", "time", "start", "end", "outcome") for word in (f"--{role}", role)
    ]
    command = ["trajectories", str(tmp_path / "ward.csv"), *roles, "--model", "logistic", "--course", "pulse"]
    command += ["--threshold", "0.1", "--feature-set", "last", "--feature-set", "admission", "--repeats", "2"]
    result = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)
    assert result["cohort"]["rows"] == patient_days(followed).rows
    assert [line["threshold"] for line in result["alerts"]] == [0.1]
    assert {line["model"] for line in result["sensitivities"]} == {"Latest values", "Admission only"}
    assert "Alerting at a risk of 10% raises" in CliRunner().invoke(main, command).stdout
    refused = CliRunner().invoke(main, [*command, "--course", "height"])
    assert refused.exit_code == 2 and "“height” is not a measurement" in refused.stderr
