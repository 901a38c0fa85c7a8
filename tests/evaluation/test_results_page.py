from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from covdash.analysis.run import Protocol, run_analysis
from covdash.evaluation.findings import threshold_finding
from covdash.evaluation.splits import Splits
from covdash.modelling.recipe import Recipe
from covdash.ui.markup import text
from tests.cohorts import mixed_cohort

SCORE = "*Score* ![x](y)"
LOGISTIC = Recipe(family="logistic")


def analysis_of(levels=("Survived", "Died"), recipes=(LOGISTIC,), **splits):
    cohort = mixed_cohort(400, levels=levels)
    context = {
        SCORE: (cohort.frame["CRP [mg/L]"] // 40).clip(upper=6),
        "site": pd.Categorical(np.arange(400) % 3).rename_categories(["North", "<b>", "South"]),
        "day": pd.Timestamp("2020-03-01") + pd.to_timedelta(np.arange(400) // 5, "D"),
    }
    cohort = replace(cohort, context=pd.DataFrame(context))
    return run_analysis(cohort, Protocol(recipes=recipes, scores=(SCORE,), splits=Splits(**splits)), cores=1)


@pytest.fixture(scope="module")
def analysis():
    return analysis_of(folds=3)


def view(app, name):
    app.session_state["results view"] = name
    app.run()
    assert not app.exception and not app.error
    return app


def words(app):
    return " ".join(element.value for element in (*app.markdown, *app.caption))


def test_it_opens_with_the_answer_the_leaderboard_and_four_charts(dashboard, analysis):
    app = view(dashboard.open("results", analysis=analysis), "Overview")
    area = analysis.evaluation.metric(LOGISTIC.title, "auroc")
    assert (
        app.dataframe[0].value["AUROC"].iloc[0] == f"{area.estimate:.3f} ({area.low:.3f} to {area.high:.3f})"
    )
    assert list(app.dataframe[0].value["Model"]) == [LOGISTIC.title, SCORE]
    assert len(app.get("plotly_chart")) == 4
    assert "ranks patients best" in words(app) and "Synthetic data" in words(app)
    assert text(SCORE) in words(app) and SCORE not in words(app)


def test_changing_threshold_or_model_reads_no_prediction(dashboard, analysis):
    app = view(dashboard.open("results", analysis=replace(analysis, predictions=None)), "Thresholds")
    app.select_slider[0].set_value(0.4)
    assert text(threshold_finding(analysis.evaluation, LOGISTIC.title, 0.4)) in words(view(app, "Thresholds"))
    app.main.selectbox[0].select(SCORE)
    assert "A score of 3 or more flags" in words(view(app, "Thresholds"))
    assert "A points score ranks patients but gives no risk" in words(view(app, "Overview"))


@pytest.mark.parametrize(
    ("settings", "tabs"),
    [
        ({"scheme": "repeated", "repeats": 6}, "Overview Thresholds Subgroups Comparisons Splits Details"),
        (
            {"levels": ("Mild", "<b>", "Critical"), "folds": 2},
            "Overview Levels Thresholds Subgroups Comparisons Splits Details",
        ),
        ({"recipes": ()}, "Overview Thresholds Subgroups Details"),
    ],
    ids=["repeated", "levels", "score alone"],
)
def test_every_view_draws_a_table_for_every_model(dashboard, settings, tabs):
    analysis = analysis_of(**settings)
    app = dashboard.open("results", analysis=analysis)
    assert [tab.label for tab in app.tabs] == tabs.split()
    for model in analysis.evaluation.models:
        app.main.selectbox[0].select(model)
        for tab in tabs.split():
            only_leaderboard = model == SCORE and tab in ("Overview", "Levels")
            assert (len(view(app, tab).dataframe) == 1) == only_leaderboard


@pytest.mark.parametrize(
    ("settings", "labels", "said"),
    [
        ({"scheme": "site", "column": "site"}, {"North", "<b>", "South"}, "leaving out each site"),
        (
            {"scheme": "forecast", "column": "day", "days_ahead": (20, 21)},
            {"20 days", "21 days"},
            "retrospective",
        ),
    ],
)
def test_sites_and_forecasts_are_shown_by_name(dashboard, settings, labels, said):
    app = view(dashboard.open("results", analysis=analysis_of(**settings)), "Splits")
    assert set(app.dataframe[-1].value["Split"]) == labels
    assert said in words(app)
