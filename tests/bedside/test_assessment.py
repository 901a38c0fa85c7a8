from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from covdash.analysis.opening import load
from covdash.bedside.assessment import Assessment
from covdash.bedside.entry import Entry
from covdash.bedside.fields import fields_of
from covdash.bedside.opening import blank_sheet, open_patients
from covdash.bedside.patient import Patient
from covdash.bedside.patients import read_patients
from covdash.bedside.scoring import score_patients, score_source
from covdash.bedside.trust import cautions, cluster_sentence, similar_risk_sentence, values_used
from covdash.bedside.wording import percent
from covdash.charts.force import force_plot
from covdash.cohort.source import Source, Table
from covdash.modelling.card import RiskBand
from covdash.modelling.fitting import fit
from covdash.modelling.recipe import Recipe
from covdash.report.patient_summary import patient_summary
from tests.cohorts import cohort_of, mixed_cohort

VITALS = {
    "Heart rate (/min)": "118",
    "SpO2 (%)": "84",
    "Respiratory rate (/min)": "30",
    "Temperature (°C)": "38.6",
}


def typed_again(model, patient):
    """The stay as someone would copy it into a blank grid, a day's one value at a time."""
    blank = Entry(fields_of(model), model.timeline)
    cells = {
        (name, day): value if isinstance(value, str) else repr(float(value))
        for name, values in replace(blank, base=patient).by_day.items()
        for day, value in enumerate(values, blank.named[name].daily)
        if pd.notna(value)
    }
    cells = {cell: text.removesuffix(".0") for cell, text in cells.items()}
    return blank.with_days(patient.days).typing(cells).patient


def test_bedside_and_batch_risks_are_equal_on_every_day(daily_model, stays):
    few = stays.head(12)
    batch = score_patients(daily_model, few, every_day=True).table
    for position, (_, days) in enumerate(batch.groupby("id", sort=False)):
        expected = days["risk"].where(days["note"] == "")
        patient = few.patient(position)
        np.testing.assert_array_equal(Assessment(daily_model, patient).risks, expected)
        if patient.now >= 24:
            np.testing.assert_array_equal(
                Assessment(daily_model, typed_again(daily_model, patient)).risks, expected
            )
    assert batch["risk"].count() > 50


def test_an_open_stay_is_scored_at_its_latest_entry(daily_model):
    facts = {v.name: None for v in daily_model.variables if not v.measure}
    rows = pd.DataFrame([{"ID": "a", "Hour": hour, **VITALS, **facts} for hour in (3, 30, 53.5)])
    rows.loc[3] = rows.loc[0].replace({"a": "new"})
    patients = read_patients(daily_model, Source(Table.of(rows)))
    table = score_patients(daily_model, patients).table
    assessment = Assessment(daily_model, patients.patient(0))
    assert assessment.days["hour"].tolist() == [24, 48, 53.5]
    assert assessment.risks[-1] == table["risk"][0]
    assert assessment.when(3) == "As of day 3, 54 hours after admission"
    assert np.isnan(table["risk"][1])
    assert "24 hours after admission" in Assessment(daily_model, patients.patient(1)).withheld(1)


@pytest.mark.parametrize("family", ["forest", "xgboost"])
def test_a_risk_of_two_percent_ends_at_two_percent_on_an_axis_of_risks(family):
    cohort = mixed_cohort(1200)
    cohort = replace(cohort, y=cohort.y * (np.arange(cohort.rows) % 3 == 0))
    model = fit(cohort, family)
    risks = model.risk(cohort.frame)
    row = np.abs(risks - 0.02).argmin()
    assert 0.015 < risks[row] < 0.025
    forces = Assessment(model, Patient(static=cohort.frame.iloc[row].to_dict())).forces(1)
    figure = force_plot(forces, synthetic=True)
    assert expit(next(figure.select_traces({"name": "Risk"})).x[0]) == pytest.approx(risks[row])
    assert any(f">{percent(risks[row])}<" in note.text for note in figure.layout.annotations)
    ticks = [float(text.removesuffix("%")) for text in figure.layout.xaxis.ticktext]
    assert len(ticks) > 3
    assert 100 * expit(np.array(figure.layout.xaxis.tickvals)) == pytest.approx(ticks)


def test_one_row_with_an_unseen_level_has_its_batch_risk_and_the_level_is_pointed_out(static_model):
    rows = pd.DataFrame(
        {"age": [70, 50], "CRP [mg/L]": 80, "noise": 0, "sex": ["M", "F"], "ward": ["Z", "A"]}
    )
    batch, alone = (score_source(static_model, Source(Table.of(part))) for part in (rows, rows.head(1)))
    typed = Entry(fields_of(static_model), None).typing({(name, 0): str(rows[name][0]) for name in rows})
    assessment = Assessment(static_model, typed.patient)
    assert assessment.risks[0] == pytest.approx(batch.table["risk"][0], rel=1e-12)
    assert alone.table["risk"][0] == pytest.approx(batch.table["risk"][0], rel=1e-12)
    assert "“Z”" in next(check.message for check in alone.checks if check.code == "unseen-levels")
    assert [check.evidence for check in cautions(assessment, 1)] == [
        "The model saw little or nothing of ward “Z”."
    ]


def test_with_too_little_there_is_no_risk_and_what_is_asked_for_is_enough(daily_model, blank):
    assessment = Assessment(daily_model, blank.typing({("Age (years)", 0): "80"}).patient)
    assert np.isnan(assessment.risks).all()
    asked = [
        field
        for field in blank.fields
        if field.prompt and field.prompt.lower() in assessment.withheld(1).lower()
    ]
    assert 0 < len(asked) < 8
    answered = blank.typing({(field.name, 1): str(field.trained[1]) for field in asked})
    assert Assessment(daily_model, answered.patient).withheld(1) == ""


def test_a_one_day_stay_has_a_risk_and_says_what_is_missing(daily_model, blank):
    assessment = Assessment(daily_model, blank.typing({(name, 1): x for name, x in VITALS.items()}).patient)
    assert assessment.forces(1).risk == pytest.approx(assessment.risks[0])
    assert assessment.change(1) is None
    assert "Systolic BP (mmHg)" in next(
        c.columns for c in cautions(assessment, 1) if c.code == "missing-inputs"
    )


def test_values_are_shown_with_their_age_until_they_leave_the_window(daily_model, blank):
    entry = blank.typing({(name, 1): x for name, x in VITALS.items()}).typing(
        {("Heart rate (/min)", 3): "260"}
    )
    assessment = Assessment(daily_model, entry.with_days(8).patient)

    def used(day, units=None):
        return (
            values_used(assessment, day, units)
            .set_index("Variable")[["Value", "Measured"]]
            .apply(tuple, axis=1)
        )

    assert used(3)["Heart rate"] == ("260/min", "today")
    assert used(2)["Oxygen saturation"] == ("84%", "yesterday")
    assert used(7, {"Temperature (°C)": "°F"})["Temperature"] == ("101.5 °F", "6 days ago")
    assert used(8)["Oxygen saturation"] == ("missing", "")
    assert assessment.days_with_risk == [1, 2, 3, 4, 5, 6, 7]
    codes = {
        day: {check.code for check in cautions(assessment, day)} - {"missing-inputs"} for day in (1, 2, 3)
    }
    assert codes == {1: set(), 2: {"nothing-today"}, 3: {"outside-training-range"}}


def test_what_if_is_the_risk_of_typing_that_value_and_changes_nothing(daily_model, blank, stays):
    entry = replace(blank, base=stays.patient(0))
    assessment = Assessment(daily_model, entry.patient)
    before = assessment.risks.copy()
    change = assessment.what_if(8, entry.named["SpO2 (%)"], 70.0)
    typed = Assessment(daily_model, entry.typing({("SpO2 (%)", 8): "70"}).patient)
    assert change.after.risk == pytest.approx(typed.risks[7])
    assert change.after.risk > change.before.risk == pytest.approx(before[7])
    np.testing.assert_array_equal(Assessment(daily_model, entry.patient).risks, before)


def test_levels_add_up_and_the_worst_is_the_risk():
    cohort = mixed_cohort(levels=("Mild", "Severe", "Critical"))
    assessment = Assessment(fit(cohort, "logistic"), Patient(static=cohort.frame.iloc[0].to_dict()))
    levels = assessment.levels(1)
    assert levels["level"].tolist() == ["Mild", "Severe", "Critical"]
    assert levels["probability"].sum() == pytest.approx(1)
    assert levels["probability"].iloc[-1] == pytest.approx(assessment.risks[0])


def test_a_stay_belongs_to_the_cluster_of_its_first_day(daily_model, stays, static_model):
    first_day = stays.features(daily_model, pd.DataFrame({"stay": [0], "hour": [24.0]}))
    cluster = daily_model.clusters.assign(first_day)[0]
    sentence = cluster_sentence(Assessment(daily_model, stays.patient(0)))
    assert (
        f"{daily_model.clusters.events[cluster]} of its {daily_model.clusters.patients[cluster]}" in sentence
    )
    assert cluster_sentence(Assessment(static_model, Patient())) == ""


def test_what_happened_at_a_similar_risk(static_model):
    bands = (
        RiskBand(low=0, high=0.1, rows=200, patients=200, events=9),
        RiskBand(low=0.1, high=0.5, rows=4, patients=4, events=0),
        RiskBand(low=0.5, high=1, rows=0, patients=0, events=0),
    )
    model = static_model.model_copy(update={"card": static_model.card.model_copy(update={"bands": bands})})
    assert similar_risk_sentence(model, 0.04) == (
        "In validation, 200 patients had a risk under 10%, and death followed in 9 (4.5%)."
    )
    assert similar_risk_sentence(model, 0.1).endswith("followed in 0. That is too few to judge by.")
    assert "untested" in similar_risk_sentence(model, 1.0)
    assert "not been validated" in similar_risk_sentence(static_model, 0.04)


def test_the_summary_shows_odd_names_as_text_and_needs_no_network():
    cohort = mixed_cohort(200)
    odd = cohort_of(cohort.frame.rename(columns={"age": "<b>", "noise": "</script>"}), cohort.y)
    assessment = Assessment(fit(odd, "logistic"), Patient(static=odd.frame.iloc[0].to_dict()))
    page = patient_summary(assessment, 1, title="<i>7</i>").decode()
    body = page[page.rindex("<body>") :]
    assert "<span>&lt;b&gt;</span>" in body and "&lt;i&gt;7" in body and "&lt;/script&gt;" in body
    assert body.count("</script>") == body.count("<script") == 2
    assert "src=" not in body
    assert percent(assessment.risks[0]) in body and "Synthetic data" in body and "not a certified" in body


def test_an_eicu_stay_typed_as_daily_values_gets_the_risks_of_its_hourly_file(real_data):
    folder = real_data / "eicu"
    loaded = load(
        folder / "measurements.parquet", stays=folder / "stays.csv", outcome="status", positive="Expired"
    )
    kept = tuple(
        v.name for v in loaded.cohort.variables if v.measure in (None, "hr", "o2sat", "sbp", "lact", "urine")
    )
    model = fit(loaded.cohort, Recipe(family="logistic", variables=kept))
    patients = read_patients(model, loaded.source)
    hourly = pd.read_parquet(folder / "measurements.parquet")
    for position in np.flatnonzero(patients.latest["hour"] >= 120)[:4]:
        patient = patients.patient(position)
        rows = hourly[hourly["stay_id"].astype(str) == patient.id]
        # The daily values are worked out here from the file, by the rules that the grid's labels state.
        by_day = rows.groupby(np.ceil(rows["hour"] / 24).clip(lower=1).astype(int))
        days = by_day[["hr", "o2sat", "sbp", "lact"]].agg(
            {"hr": "max", "o2sat": "min", "sbp": "min", "lact": "last"}
        )
        days = days.assign(urine=by_day["urine"].sum(min_count=1)).loc[: patient.days]
        cells = {(name, day): repr(float(x)) for (day, name), x in days.stack().dropna().items()}
        entry = Entry(fields_of(model), model.timeline, Patient(static=patient.static)).with_days(
            patient.days
        )
        typed = Assessment(model, entry.typing(cells).patient)
        trained = model.risk(loaded.cohort.frame[loaded.cohort.ids == patient.id])
        assert len(trained) >= 5
        assert typed.risks == pytest.approx(trained, rel=1e-5)
        assert Assessment(model, patient).risks == pytest.approx(trained, rel=1e-12)


def test_the_unedited_tongji_workbook_gives_a_force_plot(real_data):
    workbook = next((real_data / "tongji").glob("*.xlsx"))
    loaded = load(workbook, outcome="outcome", positive="1", accept_missing_codes=True, features="last")
    model = fit(loaded.cohort, "lda")
    assessment = Assessment(model, read_patients(model, loaded.source).patient(0))
    trained = model.risk(loaded.cohort.frame[loaded.cohort.ids == assessment.patient.id])
    assert assessment.risks[-1] == pytest.approx(trained[-1], rel=1e-9)
    figure = force_plot(assessment.forces(assessment.today).by_measure(), synthetic=False)
    assert expit(next(figure.select_traces({"name": "Risk"})).x[0]) == pytest.approx(trained[-1])


def test_the_blank_sheet_filled_in_gets_the_risks_of_the_grid(daily_model, blank):
    days = [VITALS, VITALS | {"SpO2 (%)": "95"}]
    rows = pd.DataFrame([{"ID": "a", "Day": day, **values} for day, values in enumerate(days, 1)])
    sheet = rows.reindex(columns=blank_sheet(daily_model).columns).to_csv(index=False).encode()
    opened = open_patients(daily_model, [("ward.csv", sheet)]).patient(0)
    typed = blank.typing({(name, day): x for day, values in enumerate(days, 1) for name, x in values.items()})
    assert (
        Assessment(daily_model, opened).risks.tolist()
        == Assessment(daily_model, typed.patient).risks.tolist()
    )
