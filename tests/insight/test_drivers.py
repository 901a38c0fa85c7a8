from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from covdash.analysis import drivers, stability
from covdash.analysis.effects import adjusted_odds
from covdash.analysis.stability import patient_sentence, risk_stability
from covdash.charts.drivers import beeswarm_chart, dependence_chart, driver_chart
from covdash.charts.effects import odds_chart, stability_chart, tree_chart
from covdash.cohort.schema import Variable
from covdash.modelling.recipe import Recipe
from tests.cohorts import cohort_of, mixed_cohort

LOGISTIC = Recipe(family="logistic")


def test_the_summary_finds_the_planted_variables_and_their_directions(fitted):
    table = fitted.drivers[fitted.drivers["model"] == "logistic"]
    found = list(zip(table["variable"], table["direction"], strict=True))[:3]
    assert found == [("age", "higher values"), ("CRP [mg/L]", "higher values"), ("sex", "“M”")]
    assert table["share"].sum() == pytest.approx(1)
    assert drivers.driver_sentence(table, "logistic").startswith(
        "The logistic model leans most on age, CRP [mg/L] and sex:"
    )
    assert list(driver_chart(table, "logistic", synthetic=True).data[0].x) == list(table["importance"])


def test_importance_is_the_mean_absolute_contribution(fitted):
    model, few = fitted.models["tree"], fitted.cohort.take(np.arange(200))
    table = drivers.driver_table({"tree": model}, few).set_index("variable")
    assert table["importance"].to_dict() == pytest.approx(
        model.explain(few.frame).contributions.abs().mean().to_dict()
    )


def test_opposed_summaries_of_one_measure_cancel(fitted):
    model = fitted.models["logistic"]
    explained = drivers.explain_sample(model, fitted.cohort)
    paired = [
        v.model_copy(update={"measure": "age"}) if v.name == "noise" else v for v in explained.variables
    ]
    opposed = explained.contributions.assign(noise=-explained.contributions["age"])
    table = drivers.by_measure(replace(explained, variables=tuple(paired), contributions=opposed), model, "m")
    assert len(table) == 4 and list(table.iloc[-1][["variable", "importance"]]) == ["age", 0]


def test_the_swarm_and_dependence_plots_draw_every_contribution(fitted):
    explained = drivers.explain_sample(fitted.models["logistic"], fitted.cohort, rows=80)
    drawn = np.concatenate([trace.x for trace in beeswarm_chart(explained, synthetic=True).data])
    np.testing.assert_array_equal(np.sort(drawn), np.sort(explained.contributions.to_numpy().ravel()))
    crp = dependence_chart(explained, "CRP [mg/L]", synthetic=True).data[0]
    np.testing.assert_array_equal(crp.x, explained.values["CRP [mg/L]"].dropna())
    assert set(dependence_chart(explained, "ward", synthetic=True).data[0].x) == {
        "&lt;50",
        "A",
        "B",
        "missing",
    }


@pytest.mark.parametrize("label", ["CRP", "CRP (mg/L)"])
def test_the_dependence_plot_gives_a_unit_once(label):
    values = pd.DataFrame({"crp": [1.0, 2.0]})
    variable = Variable(name="crp", label=label, kind="numeric", unit="mg/L")
    chart = dependence_chart(drivers.Explained((variable,), values, values, False), "crp", synthetic=True)
    assert chart.layout.xaxis.title.text == "CRP (mg/L)"


def test_the_trees_groups_are_the_risks_it_gives(fitted):
    model = fitted.models["tree"]
    leaves, risks = drivers.leaf_table(model), pd.Series(model.risk(fitted.cohort.frame))
    assert leaves["rows"].sum() == 900
    assert leaves["rows"] @ leaves["risk"] == pytest.approx(risks.sum())
    assert drivers.gini_table(model)["variable"][0] == "age"
    boxes = [note.text for note in tree_chart(model.card.tree, synthetic=False, depth=1).layout.annotations]
    assert len(boxes) == 3 and sum("age &gt; " in box for box in boxes) == 1


def test_the_forest_plot_draws_the_intervals(fitted):
    effects = adjusted_odds(fitted.cohort, ["age", "ward"])
    trace = odds_chart(effects).data[0]
    np.testing.assert_allclose(trace.x + trace.error_x.array, effects.table["high"])


def test_a_groups_risk_moves_by_its_binomial_error():
    rng = np.random.default_rng(0)
    ill = np.repeat([0.0, 1.0], 300)
    cohort = cohort_of(pd.DataFrame({"ill": ill}), rng.random(600) < 0.1 + 0.4 * ill)
    found = risk_stability(cohort, LOGISTIC, 60, patients=pd.DataFrame({"ill": [1.0]}))
    # The standard deviation of 60 draws is itself uncertain by about 9%.
    assert found.risks.std() == pytest.approx(np.sqrt(0.25 / 300), rel=0.25)
    assert "the middle 80% of 60 refits" in patient_sentence(found, 0)
    np.testing.assert_array_equal(stability_chart(found, 0).data[-1].y, found.risks[0])


def test_refits_resample_whole_people_and_never_see_those_scored(monkeypatch):
    cohort, seen, prepare = mixed_cohort(100).take(np.repeat(np.arange(100), 3)), [], stability.prepare
    monkeypatch.setattr(
        stability, "prepare", lambda rows, *rest: seen.append(rows.person) or prepare(rows, *rest)
    )
    scored = set(risk_stability(cohort, LOGISTIC, 10).table["id"].astype(int))
    assert len(scored) == len(seen) == 10
    assert not scored & set(np.concatenate(seen))
    assert all(len(people) == 270 and not (np.bincount(people) % 3).any() for people in seen)
