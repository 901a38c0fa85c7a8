import os
import pickle
import signal

import numpy as np
import pandas as pd
import pytest

from covdash.analysis.library import Library
from covdash.analysis.saved import analysis_bytes
from covdash.modelling.model_file import dumps
from covdash.ui import jobs
from covdash.ui.markup import text
from covdash.ui.pool import POOL, Job
from tests.cohorts import mixed_cohort
from tests.shell import errands


def said(app):
    assert not app.exception
    kinds = (app.markdown, app.info, app.warning, app.error, app.success, app.caption)
    return " ".join(element.value for kind in kinds for element in kind)


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def picker(app):
    return app.selectbox(key="picker library")


def pick(app, label):
    return picker(app).select_index(picker(app).options.index(label)).run()


def test_the_home_page_reaches_a_result_in_one_click(dashboard):
    app = dashboard.finish(press(dashboard.open(), "See results on a sample"))
    assert app.title[0].value == "Results"
    assert "AUROC" in said(app) and "Synthetic data" in said(app)
    assert [button.label for button in dashboard.open().main.button] == ["Back to your results"]


def test_results_never_pass_for_those_of_another_cohort_or_other_settings(dashboard, analysis):
    assert "AUROC" in said(dashboard.open("results", analysis=analysis))
    app = dashboard.open("results", protocol=analysis.protocol.model_copy(update={"seed": 1}))
    assert "settings have changed" in said(app) and "AUROC" not in said(app)
    assert "AUROC" in said(press(app, "Go back to the last results"))

    app = dashboard.open("results", cohort=mixed_cohort(200, seed=1))
    assert "cohort has changed" in said(app) and "AUROC" not in said(app)
    assert not any("just trained" in option for option in picker(dashboard.open("models")).options)


@pytest.mark.parametrize(("how", "words"), [("killed", "worker process stopped"), ("cancelled", "cancelled")])
def test_a_run_that_ends_early_says_so_and_costs_no_finished_result(
    dashboard, analysis, tmp_path, how, words
):
    work = dashboard.workspace
    work.adopt(analysis)
    work.protocol = analysis.protocol.model_copy(update={"seed": 1})
    job = Job(work.owner, jobs.analysis_key(work), "Training", errands.held_until, (tmp_path / "never",))
    work.jobs["analysis"] = POOL.submit(job)
    errands.until(lambda: job.doing)
    app = dashboard.open("results")  # a new tab, as after a reload
    assert "This goes on" in said(app)
    if how == "killed":
        os.kill(int(job.doing), getattr(signal, "SIGKILL", signal.SIGTERM))
    else:
        press(app, "Cancel")
    assert words in said(dashboard.finish(app))
    assert work.latest_analysis is analysis
    press(app, "Try again")
    assert work.jobs["analysis"] is not job and not work.jobs["analysis"].ended.is_set()


def test_a_model_is_saved_renamed_published_and_deleted(dashboard, analysis, data_folder):
    app = pick(dashboard.open("models", analysis=analysis), "tree (just trained, synthetic)")
    assert not data_folder.exists()
    app.text_input[0].set_value("first")
    assert "Saved as “first”" in said(press(app, "Save"))
    assert "already exists" in said(press(app, "Save"))

    pick(app, "first (saved)").text_input[0].set_value("*second*")
    press(press(app, "Use this name"), "Put it on the shared list")
    assert [option for option in picker(app).options if "second" in option or "first" in option] == [
        "*second* (saved)",
        "*second* (shared)",
    ]
    press(app, "Yes, delete it")
    assert "*second* (saved)" not in picker(app).options and not app.warning
    (published,) = [entry for entry in Library(data_folder, "another").models() if entry.shelf != "demo"]
    assert published.model().recipe.family == "tree"


def test_a_pickle_or_a_truncated_model_is_refused_with_the_reason(dashboard, model):
    app = dashboard.open("models")
    before, whole = picker(app).value, dumps(model)
    for name, content, reason in [
        ("model.pkl", pickle.dumps({"weights": [1]}), "because opening one runs code"),
        ("model.covdash.json", whole[: len(whole) // 2], "cut short"),
    ]:
        app.file_uploader(key="file library").set_value((name, content, "application/octet-stream")).run()
        assert reason in said(app) and picker(app).value == before
    app.file_uploader(key="file library").set_value(("m.covdash.json", whole, "application/json")).run()
    assert "200 synthetic patients" in said(app)


def test_a_damaged_saved_model_says_so_and_can_be_deleted(dashboard, model):
    library = dashboard.workspace.library
    library.save_model(model, "bad")
    path = library.models()[0].path
    path.write_bytes(path.read_bytes()[:500])
    app = dashboard.open("models")
    assert "cut short" in said(app)
    press(app, "Yes, delete it")
    assert not path.exists() and not app.error


def test_a_file_is_scored_as_the_model_scores_it(dashboard, analysis):
    app = dashboard.open("models", analysis=analysis)
    pick(app, "logistic (just trained, synthetic)").segmented_control[0].set_value("Score a file").run()
    frame = analysis.cohort.frame
    content = frame.iloc[:, ::-1].to_csv(index=False).encode()
    app.file_uploader(key="file batch patients").set_value(("new.csv", content, "text/csv")).run()
    app.toggle[0].set_value(True).run()
    assert "Scored 200 rows" in said(dashboard.finish(app))
    table = app.dataframe[0].value
    np.testing.assert_allclose(table["risk"], analysis.models["logistic"].risk(frame), atol=1e-12)
    log_odds = table.filter(like="log-odds").sum(axis=1)
    np.testing.assert_allclose(1 / (1 + np.exp(-log_odds)), table["risk"], atol=1e-9)


def test_a_saved_analysis_opens_without_retraining(dashboard, analysis):
    dashboard.workspace.library.save_analysis(analysis_bytes(analysis), "March")
    app = dashboard.open("models")
    app.session_state["shelf"] = "Saved analyses"
    assert "holds patient-level rows" in said(app.run())
    app.session_state["shelf"] = "Saved analyses"
    assert press(app, "Open").title[0].value == "Results"
    assert dashboard.workspace.jobs == {}
    pd.testing.assert_frame_equal(
        dashboard.workspace.analysis.evaluation.metrics, analysis.evaluation.metrics
    )


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("> 65", r"\> 65"),
        ("*CRP*", r"\*CRP\*"),
        ("![x](y)", r"!\[x\](y)"),
        ("<b>", r"\<b\>"),
        ("=1+1", r"\=1+1"),
        ("1. first", r"1\. first"),
        (":red[$5]", r"\:red\[\$5\]"),
        ("www.example.org", "www\u2060.example.org"),
        ("a -> b", "a -\u2060\\> b"),
        ("AUROC: 0.86 (4.2%) at 10:30", "AUROC: 0.86 (4.2%) at 10:30"),
    ],
)
def test_users_text_is_escaped_and_plain_text_is_left_alone(given, written):
    assert text(given) == written
