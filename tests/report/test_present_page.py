from dataclasses import replace

from covdash.bedside.entry import Entry
from covdash.bedside.fields import fields_of
from covdash.bedside.patient import Patient
from covdash.bedside.wording import percent
from covdash.evaluation.findings import headline
from covdash.ui.bedside.bed import Bed, model_key
from covdash.ui.bedside.grid import Grid
from tests.report.made import Page, usual


def headings(app):
    """Of the steps in the presentation, after its cover."""
    page = Page(app.get("iframe")[0].proto.srcdoc)
    return [tag["aria-label"] for _, tag in page.tags if "data-chart" in tag], page.text


def test_the_presenter_chooses_the_steps_and_may_add_a_patient(dashboard, monkeypatch):
    monkeypatch.setattr("covdash.ui.present.choices._clusters", lambda analysis: None)
    app = dashboard.open("present", analysis=usual())
    titles, text = headings(app)
    assert titles[:3] == ["The cohort", "The verdict", "Discrimination"] and "One patient" not in titles
    assert headline(usual().evaluation) in text

    app.multiselect(key="present steps").set_value(["patient", "calibration"]).run()
    assert headings(app)[0] == ["Calibration"]
    patient = f"present patient {usual().cohort.fingerprint}"
    app.text_input(key=patient).set_value("nobody").run()
    assert "No patient in the cohort" in app.error[0].value
    app.text_input(key=patient).set_value("7").run()
    assert headings(app)[0] == ["One patient", "Calibration"] and not app.exception


def test_too_few_deaths_withhold_the_files_but_not_the_presentation(dashboard, monkeypatch):
    monkeypatch.setattr("covdash.ui.present.choices._clusters", lambda analysis: None)
    cohort = usual().cohort
    few = replace(cohort, y=cohort.y * (cohort.y.cumsum() <= 6))
    app = dashboard.open("present", analysis=replace(usual(), cohort=few))
    assert "Fewer than 10 patients" in app.error[0].value and not app.get("download_button")
    assert headings(app)[0]
    app.toggle[0].set_value(False).run()
    assert len(app.get("download_button")) == 3 and not app.error


def test_the_patient_at_the_bedside_is_shown_only_when_asked_for(dashboard, monkeypatch):
    monkeypatch.setattr("covdash.ui.present.choices._clusters", lambda analysis: None)
    model, row = usual().models[usual().evaluation.models[0]], usual().cohort.frame.dropna().head(1)
    entry = Entry(fields_of(model), None, Patient("Bed 4", row.iloc[0].to_dict()))
    app = dashboard.open("present", analysis=usual())
    app.session_state["bed"] = bed = Bed(Grid(entry), model_key(model))
    app.multiselect(key="present steps").set_value(["patient"]).run()
    assert headings(app)[0] == []
    text = headings(app.toggle(key=f"present {bed.token}").set_value(True).run())[1]
    assert f"risk of death is {percent(model.risk(row)[0])}," in text and "Bed 4" not in text
