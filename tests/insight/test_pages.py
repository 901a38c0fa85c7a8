from covdash.cohort.source import Source, Table
from covdash.ui.data.draft import Draft
from tests.cohorts import cohort_of, mixed_cohort


def said(app):
    assert not app.exception and not app.error
    return " ".join(part.value for part in app.markdown).replace("\\", "")


def opened(app, key, tab):
    app.session_state[key] = tab
    return app.run()


def test_table_one_keeps_names_as_text(dashboard):
    cohort = mixed_cohort(300)
    app = dashboard.open("describe", cohort=cohort_of(cohort.frame.rename(columns={"age": "<b>"}), cohort.y))
    assert f"Of 300 patients, {cohort.events} " in said(app)
    table = next(part.proto.body for part in app.get("html") if "table-one" in part.proto.body)
    assert "<td>&lt;b&gt;, mean (SD)</td>" in table


def test_every_view_of_the_drivers(dashboard, fitted):
    app = dashboard.open("drivers", analysis=fitted)
    assert "The tree model leans most on age" in said(app.selectbox[0].select("tree").run())
    views = {"Effects": "Each dot", "Tree": "The tree sorts", "Odds ratios": "The clearest association"}
    for tab, words in views.items():
        assert words in said(opened(app, "drivers view", tab))
    assert "Gini importance" in [tab.label for tab in app.tabs]


def test_a_curve_is_not_shown_for_other_settings_and_one_click_builds_the_smallest(dashboard):
    app = dashboard.open("variables", cohort=mixed_cohort(600))
    app.multiselect[0].set_value(["lda"]).run().button(key="start fewer").click().run()
    assert "lda model stays within 0.01" in said(dashboard.finish(app))
    assert "stays within" not in said(app.selectbox[0].set_value("importance").run())
    app.selectbox[0].set_value("elimination").run()
    app = dashboard.open("variables")
    assert "lda model stays within 0.01" in said(app)
    dashboard.finish(app.button(key="build smallest").click().run())
    analysis = dashboard.workspace.analysis
    small, full = analysis.models.values()
    assert len(small.variables) == small.recipe.selection.size < len(full.variables)
    assert "size-chosen-on-same-patients" in [check.code for check in analysis.checks]


def test_a_second_file_is_mapped_and_leaves_the_first_alone(dashboard, fitted):
    second = mixed_cohort(400, seed=1)
    frame = second.frame.rename(columns={"age": "years"}).assign(died=second.y)
    dashboard.workspace.kept["second file"] = Draft(Source(Table.of(frame, "second")))
    app = dashboard.open("external", analysis=fitted)
    assert "no column for “age”" in app.error[0].value
    next(box for box in app.selectbox if box.label == "age").set_value("years").run()
    assert "On 400 patients of second, the logistic model has an AUROC" in said(dashboard.finish(app))
    views = {"How the cohorts differ": "in training", "Recalibration": "Brier score", "Thresholds": "alarm"}
    for tab, words in views.items():
        assert words in said(opened(app, "external view", tab))
    assert dashboard.workspace.analysis is fitted
