from pathlib import Path

import pandas as pd
import pytest

from covdash import Protocol, Recipe, run_analysis
from covdash.cohort import plan_file
from covdash.cohort.filters import parse_filter
from covdash.ui.data import files
from tests.cohort.files import clean, csv, plan_of, rows_of, workbook

CASES = Path(__file__).parent / "cases"
CLEAN = clean()


def labelled(widgets, label):
    return next(widget for widget in widgets if label in widget.label)


def upload(app, data, name="cohort.csv", label="Upload your cohort"):
    labelled(app.file_uploader, label).set_value((name, data, "application/octet-stream")).run()
    assert not app.exception


def press(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception


def unfold(app, title):
    app.session_state[f"data {title}"] = True
    return app.run()


def said(app):
    return " ".join(element.value for element in (*app.markdown, *app.error, *app.warning))


@pytest.fixture
def app(dashboard):
    return dashboard.open("data")


def test_questions_are_answered_on_the_page_one_after_another(app, dashboard):
    dated = CLEAN.assign(seen="01/02/2020", outcome=(CLEAN["outcome"] == "Died") + 1)
    dated.loc[:9, "seen"] = "03/04/2020"
    upload(app, workbook({"March": rows_of(CLEAN), "April": rows_of(dated)}), "cohort.xlsx")
    press(app, "April")
    assert dashboard.workspace.cohort is None and "Which of them means death" in said(app)
    press(app, "2 (10 rows) means death")
    press(app, "the day comes first")
    assert "40 patients, of whom 10 (25.0%) died." in said(app)
    assert dashboard.workspace.cohort.frame["seen"][0] == pd.Timestamp("2020-04-03")
    assert dashboard.workspace.plan.sheet == "April"


def test_choices_outlast_a_page_change_and_the_file_is_parsed_once(app, dashboard, monkeypatch):
    """Fault 16."""
    reads, read_table = [], files.read_table
    monkeypatch.setattr(files, "read_table", lambda *given: reads.append(given[1]) or read_table(*given))
    upload(app, csv(CLEAN))
    labelled(app.multiselect, "Left out").select("income").run()
    again = dashboard.open("home").switch_page("pages/data.py").run()
    assert labelled(again.multiselect, "Left out").value == ["income"]
    assert list(dashboard.workspace.cohort.frame) == ["seen", "age", "town", "crp"]
    assert reads == ["cohort.csv"]


def test_a_corrected_file_of_the_same_name_keeps_the_choices_and_changes_the_cohort(app, dashboard):
    """Fault 20."""
    upload(app, csv(CLEAN))
    labelled(app.multiselect, "Left out").select("income").run()
    upload(app, csv(CLEAN).replace(b"Survived", b"Died", 1))
    assert (dashboard.workspace.cohort.events, "income" in dashboard.workspace.cohort.frame) == (11, False)


def test_a_bad_file_loses_nothing_and_a_bad_choice_can_be_undone(app, dashboard):
    upload(app, csv(CLEAN))
    before = dashboard.workspace.cohort
    upload(app, CLEAN.to_parquet()[:-9], "next.parquet")
    assert "next.parquet cannot be read" in said(app) and dashboard.workspace.cohort is before
    labelled(app.selectbox, "Outcome").select("age").run()
    assert dashboard.workspace.cohort is None
    press(app, "Undo")
    assert dashboard.workspace.cohort.fingerprint == before.fingerprint


def test_open_questions_hold_back_the_cohort_and_the_confirmation(app, dashboard):
    frame = pd.read_csv(CASES / "separation_one_blank.csv")
    upload(app, csv(frame.assign(x=frame["Lactate"], los=frame["Age"] % 9)))
    assert dashboard.workspace.cohort is None and labelled(app.button, "Confirm and continue").disabled
    assert "2 open questions" in said(app)
    press(app, "Keep it")
    press(app, "Exclude it")
    cohort = dashboard.workspace.cohort
    assert ([*cohort.frame][-1], cohort.review.confirmed) == ("Lactate", False)
    press(app, "Confirm and continue")
    assert dashboard.workspace.cohort.review.confirmed and dashboard.workspace.plan.confirmed
    assert "“Lactate” was kept as a predictor by choice" in said(dashboard.open("describe"))


def test_questions_are_settled_at_once_and_a_change_withdraws_the_confirmation(app, dashboard):
    frame = pd.read_csv(CASES / "separation_one_blank.csv")
    upload(app, csv(frame.assign(x=frame["Lactate"])))
    press(app, "Give the cautious answer to all")
    press(app, "Confirm and continue")
    app = dashboard.open("data")
    assert dashboard.workspace.cohort.review.confirmed and len(dashboard.workspace.cohort.variables) == 4
    labelled(app.multiselect, "Use only these").select("Age")
    press(app, "Use only these")
    assert (list(dashboard.workspace.cohort.frame), dashboard.workspace.cohort.review.confirmed) == (
        ["Age"],
        False,
    )


def test_confirming_after_a_run_changes_the_verdict_and_the_card_without_a_rerun(app, dashboard):
    upload(app, (CASES / "later.csv").read_bytes())
    protocol = Protocol(recipes=(Recipe(family="logistic"),))
    analysis = run_analysis(dashboard.workspace.cohort, protocol, cores=1)
    assert "have not been confirmed" in said(dashboard.open("results", analysis=analysis))
    press(dashboard.open("data"), "Confirm and continue")
    assert "is fit to go on" in said(dashboard.open("results"))
    assert dashboard.workspace.analysis.evaluation is analysis.evaluation
    assert dashboard.workspace.analysis.models["logistic"].card.review.confirmed


def test_ordered_levels_are_offered_in_order(app, dashboard):
    upload(app, csv(CLEAN.assign(grade=["Severe", "Control", "Mild", "Regular"] * 10)))
    labelled(app.selectbox, "Outcome").select("grade").run()
    press(app, "Use these values")
    cohort = dashboard.workspace.cohort
    assert (cohort.outcome.levels, cohort.rows) == (("Mild", "Regular", "Severe"), 30)
    assert "outcome" not in cohort.frame


@pytest.mark.parametrize("code", ["9", "99", "U"])
def test_an_unknown_outcome_code_is_preselected_and_can_be_cleared(app, dashboard, code):
    upload(app, csv(CLEAN.assign(outcome=["1", "2", "1", "2", code] * 8)))
    press(app, "2 (16 rows) means")
    assert labelled(app.multiselect, "is not known").value == [code]
    assert dashboard.workspace.cohort.rows == 32
    labelled(app.multiselect, "is not known").unselect(code)
    press(app, "Use these values")
    assert dashboard.workspace.cohort.rows == 40


def test_a_filter_is_added_and_removed(app, dashboard):
    upload(app, csv(CLEAN))
    title = "Row filters and cohort flow"
    labelled(unfold(app, title).selectbox, "Keep rows where").select("age")
    unfold(app, title).number_input[0].set_value(60)
    labelled(unfold(app, title).button, "Add filter").click()
    labelled(unfold(app, title).button, "Remove").click()
    assert dashboard.workspace.cohort.rows == (CLEAN["age"] >= 60).sum()
    unfold(app, title)
    assert dashboard.workspace.cohort.rows == 40


def test_saved_choices_and_a_joined_table_are_taken_in(app, dashboard):
    plan = plan_of(CLEAN, exclude=["crp"], where=[parse_filter("age>=60")])
    upload(app, csv(CLEAN))
    unfold(app, "Save or reuse these choices")
    app.session_state["data Save or reuse these choices"] = True
    upload(app, plan_file.dumps(plan), "cohort.plan.json", "Use saved column choices")
    assert dashboard.workspace.plan == plan
    upload(
        unfold(app, "Further tables"), "town,density\nÉvry,6300\nZürich,4700\n".encode(), "towns.csv", "Join"
    )
    assert list(dashboard.workspace.cohort.frame) == ["seen", "age", "town", "income", "density"]
    assert "towns.csv has no row for 1 value of “town”" in said(app)


def test_measurements_ask_for_their_table_of_stays(app, dashboard):
    upload(app, b"stay_id,hour,pulse\n1,5,80\n1,30,120\n2,5,70\n2,30,75\n2,60,72\n")
    upload(app, b"stay_id,end_hour,status\n1,60,Expired\n2,80,Alive\n", "stays.csv", "second table")
    assert "2 patients give 5 patient-days, of which 1 (20.0%) were followed by death" in said(app)
    labelled(unfold(app, "What to predict, and from which days").number_input, "Hours ahead").set_value(48)
    unfold(app, "What to predict, and from which days")
    assert dashboard.workspace.cohort.events == 2


def test_a_sample_is_marked_synthetic_and_can_be_changed(app, dashboard):
    app.button(key="sample admissions").click().run()
    assert "Synthetic data" in said(app) and len(dashboard.workspace.cohort.outcome.levels) == 4
    labelled(app.selectbox, "Outcome").select("Outcome").run()
    assert dashboard.workspace.cohort.outcome.label == "death"
