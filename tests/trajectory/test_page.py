import pytest

from covdash.analysis.loading import cohort_from
from covdash.analysis.run import Protocol, run_analysis
from covdash.modelling.recipe import Recipe
from tests.cohorts import mixed_cohort
from tests.trajectory.ward import planned, simulated


@pytest.fixture(scope="module")
def loaded():
    rows, stays = simulated(90)
    rows.loc[0, "pulse"] = 910
    source, plan = planned(rows, stays, features="last")
    return {"source": source, "plan": plan, "cohort": cohort_from(source, plan)}


def said(app, view=None):
    if view:
        app.session_state["trajectories view"] = view
        app.run()
    assert not app.exception and not app.error
    return " ".join(element.value for element in (*app.markdown, *app.info)).replace("\\", "")


def test_a_cohort_without_time_is_told_what_to_do(dashboard):
    app = dashboard.open("trajectories", cohort=mixed_cohort(60))
    assert "needs measurements over time" in said(app)
    assert app.button(key="sample stays")


def test_the_course_and_the_count_of_implausible_values(dashboard, loaded):
    app = dashboard.open("trajectories", **loaded)
    assert f"90 stays give {loaded['cohort'].rows} patient-days, of which 30" in said(app)
    assert "highest heart rate averaged" in said(app)
    assert "> 1 of " in said(app, "Measurements")


def test_alerts_and_breakdowns_work_from_a_saved_analysis(dashboard, loaded):
    analysis = run_analysis(loaded["cohort"], Protocol(recipes=(Recipe(family="logistic"),)))
    app = dashboard.open("trajectories", analysis=analysis)
    assert "does not hold the timed measurements" in said(app)
    assert "of 30 deaths" in said(app, "Alerts")
    said(app, "By day and group")
    assert app.dataframe[0].value["Group"].tolist()[:2] == ["All patients", "Day 1"]


def test_one_click_compares_feature_sets_and_a_new_setting_hides_the_old_result(dashboard, loaded):
    app = dashboard.open("trajectories", **loaded)
    view = "Feature sets"
    said(app, view)
    app.multiselect(key="compared sets").set_value(["admission", "last"])
    app.selectbox(key="compared family").set_value("logistic")
    app.number_input(key="compared repeats").set_value(2)
    said(app, view)
    next(button for button in app.button if button.label == "Compare feature sets").click()
    said(app, view)
    assert "“Latest values” ranks patient-days best" in said(dashboard.finish(app), view)
    app.number_input(key="compared repeats").set_value(3)
    assert "ranks patient-days best" not in said(app, view)
