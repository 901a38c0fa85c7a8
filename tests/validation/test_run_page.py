from dataclasses import replace

import pandas as pd

from covdash.analysis.duration import estimated_seconds
from covdash.analysis.run import Protocol
from covdash.evaluation.splits import Splits
from covdash.modelling.family import registry
from covdash.modelling.recipe import Recipe
from tests.cohorts import mixed_cohort

COHORT = replace(mixed_cohort(300), context=pd.DataFrame({"seen": pd.date_range("2020-01-01", periods=300)}))


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_the_choices_become_the_protocol_that_runs(dashboard):
    app = dashboard.open("train", cohort=COHORT)
    app.pills[0].set_value(["forest"]).run()
    labelled(app.text_input, "Trees").set_value("20")
    labelled(app.selectbox, "Method").set_value(2)
    labelled(app.selectbox, "Missing values").set_value(2).run()
    labelled(app.button, "Run").click().run()
    dashboard.finish(app)
    recipe = Recipe(family="forest", settings={"trees": 20}, preparation={"imputation": "mice"})
    assert dashboard.workspace.analysis.protocol == Protocol(
        recipes=[recipe], splits=Splits(scheme="temporal", column="seen")
    )


def test_every_family_can_be_edited_and_starts_from_its_defaults_or_its_preset(dashboard):
    app = dashboard.open("train", cohort=COHORT)
    app.pills[0].set_value(list(registry())).run()
    assert labelled(app.text_input, "Depths, separated by commas").value == "2, 4"
    for toggle in app.toggle:
        toggle.set_value(True)
    assert labelled(app.run().text_input, "Depths, separated by commas").value == "1, 2, 3, 4, 5, 6"
    assert not app.exception and not app.error


def test_a_bad_setting_is_named_where_run_was(dashboard):
    app = dashboard.open("train", cohort=COHORT)
    labelled(app.text_input, "Penalty").set_value("much").run()
    assert "penalty cannot be" in app.error[0].value
    assert all(button.label != "Run" for button in app.button)


def test_the_estimate_grows_with_the_work():
    def seconds(**protocol):
        return estimated_seconds(COHORT, Protocol(**protocol))

    slow = Recipe(family="xgboost", settings=dict(registry()["xgboost"].paper))
    assert seconds(splits=Splits(scheme="repeated", repeats=200)) > 5 * seconds()
    assert seconds(recipes=[slow]) > 5 * seconds(recipes=[Recipe(family="xgboost")])
