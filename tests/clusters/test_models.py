from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score

from covdash.analysis import cluster_models
from covdash.analysis.cluster_study import study_clusters
from covdash.analysis.risk_grid import grid_finding, risk_grid
from covdash.analysis.run import Protocol, run_analysis
from covdash.charts.risk_grid import grid_heat_map, grid_lines
from covdash.clusters.fitting import fit_clusters
from covdash.errors import InputError
from covdash.evaluation import printed
from covdash.modelling.fitting import fit
from covdash.modelling.model_file import dumps, loads
from covdash.modelling.recipe import Recipe
from tests.clusters.planted import planted
from tests.cohorts import cohort_of

CLUSTERED = Recipe(family="clustered-forest", settings={"trees": 30})


def opposed(rows, seed):
    """One group has no deaths. In the other two, the same variable works in opposite directions."""
    cohort, group = planted(rows, seed, noise=1)
    risk = expit(np.array([0, 2, -2])[group] * cohort.frame["noise 0"] - 0.5) * (group > 0)
    return replace(cohort, y=(np.random.default_rng(seed).random(rows) < risk).to_numpy(np.int8)), group, risk


@pytest.fixture(scope="module")
def model():
    return fit(opposed(900, 0)[0], CLUSTERED)


def test_each_cluster_learns_its_own_rule_and_one_with_no_deaths_borrows_a_forest(model):
    new, group, truth = opposed(3000, 1)
    risk = model.risk(new.frame)
    assert model.card.tuned == {"clusters": 3, "clusters with a forest of their own": 2}
    assert roc_auc_score(new.y, risk) > roc_auc_score(new.y, truth) - 0.04
    assert risk.mean() == pytest.approx(new.y.mean(), abs=0.03)
    assert risk.min() > 0 and risk[group == 0].mean() < 0.05


def test_it_is_saved_and_explained_like_any_other(model):
    new, group, _ = opposed(200, 1)
    explained = loads(dumps(model)).explain(new.frame)
    assert explained.approximate
    assert expit(explained.base + explained.contributions.sum(axis=1).to_numpy()) == pytest.approx(
        model.risk(new.frame)
    )
    # Belonging to the safe group is credited to the variables that define it.
    safe = explained.contributions[group == 0].mean()
    assert safe["urea"] < -0.5 and abs(safe["noise 0"]) < 0.2


@pytest.mark.parametrize("rows", [30, 80])
def test_a_cohort_too_small_for_a_forest_per_cluster_gets_one_forest(rows):
    cohort, _ = planted(rows)
    small = fit(cohort, CLUSTERED)
    assert small.card.tuned["clusters with a forest of their own"] == 0
    assert small.risk(cohort.frame).mean() == pytest.approx(cohort.y.mean(), abs=0.1)


@pytest.fixture(scope="module")
def validated():
    cohort, _ = planted(450, risks=(0, 0.3, 0.6), numbers=3, in_line=True)
    # Clusters do not depend on the outcome, so the safest can be cleared of the odd stray death.
    cohort.y[fit_clusters(cohort).assign(cohort.frame) == 0] = 0
    return run_analysis(
        cohort, Protocol(recipes=(Recipe(family="logistic"), CLUSTERED)), refit=False, cores=1
    )


def test_performance_within_clusters_and_where_it_is_not_estimable(validated):
    study = study_clusters(validated.cohort)
    name = validated.evaluation.models[0]
    table = cluster_models.within_clusters(validated, study, name)
    held = validated.predictions.of(name)
    worst = held[study.row_cluster[held["row"]] == 3]
    areas = table[table["metric"] == "auroc"]
    assert areas["estimate"].iloc[3] == pytest.approx(roc_auc_score(worst["outcome"], worst["risk"]))
    assert study.summary["events"][1] == 0
    assert printed.subgroups(table)["AUROC"][1] == "not estimable"


def test_the_published_measures_agree_with_scikit_learn(validated):
    table = cluster_models.forest_table(validated.evaluation).set_index(["model", "metric"])["estimate"]
    held = validated.predictions.of(CLUSTERED.title)
    flagged = held["risk"] >= 0.5
    expected = [np.mean(flagged == held["outcome"])]
    expected += [measure(held["outcome"], flagged) for measure in (precision_score, recall_score, f1_score)]
    assert table[CLUSTERED.title][["accuracy", "ppv", "sensitivity", "f1"]].tolist() == pytest.approx(
        expected
    )


@pytest.fixture(scope="module")
def regions():
    """The South has few patients, and none of them is a man."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.integers(20, 91, 1500),
            "region": rng.choice(["North", "South", "<West>"], 1500, p=[0.5, 0.02, 0.48]),
            "sex": rng.choice(["F", "M"], 1500),
            "date": pd.Timestamp("2020-03-01") + pd.to_timedelta(rng.integers(200, size=1500), unit="D"),
        }
    )
    frame.loc[frame["region"] == "South", "sex"] = "F"
    cohort = cohort_of(frame, rng.random(1500) < expit((frame["age"] - 75) / 10))
    return fit(cohort, Recipe(family="logistic")), cohort


def test_a_cell_is_the_models_risk_and_counts_the_patients_like_it(regions):
    model, cohort = regions
    grid = risk_grid(model, cohort, "age", "region", {"sex": "M"}).set_index(["across", "down"])
    date = cohort.frame["date"].quantile(0.5, interpolation="lower")
    patient = pd.DataFrame([{"age": 70.0, "region": "North", "sex": "M", "date": date}])
    assert grid.loc[("70", "North"), "risk"] == pytest.approx(model.risk(patient)[0])
    assert grid.loc[("70", "North"), "similar"] == len(
        cohort.frame.query("65 <= age < 75 and region == 'North' and sex == 'M'")
    )
    assert grid["supported"].groupby(level="down").any().to_dict() == {
        "<West>": True,
        "North": True,
        "South": False,
    }


def test_a_cell_with_few_patients_is_never_quoted(regions):
    grid = risk_grid(*regions, "age", "region", {"sex": "M"})
    grid.loc[~grid["supported"], "risk"] = 0.999
    assert "99.9%" not in grid_finding(grid, "Age", "Region")
    heat_map, lines = (chart(grid, "Age", "Region", synthetic=True) for chart in (grid_heat_map, grid_lines))
    notes = [note.text for note in heat_map.layout.annotations]
    assert sum("too few" in note for note in notes) == (~grid["supported"]).sum() and "99.9" not in str(notes)
    assert np.nanmax([trace.y for trace in lines.data if trace.showlegend is not False]) < 0.999
    assert "&lt;West&gt;" in heat_map.layout.yaxis.ticktext


def test_dates_can_be_varied_and_a_profile_beyond_the_cohort_has_no_support(regions):
    assert risk_grid(*regions, "date", "sex", {"age": 50.0})["supported"].all()
    assert not risk_grid(*regions, "date", "sex", {"age": 150.0})["similar"].any()


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (("age", "age"), "both sides"),
        (("age", "bmi"), "does not use “bmi”"),
        (("age", "sex", {"region": "East"}), "no level “East”"),
    ],
)
def test_a_grid_that_makes_no_sense_is_refused(regions, asked, message):
    with pytest.raises(InputError, match=message):
        risk_grid(*regions, *asked)
