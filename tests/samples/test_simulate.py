from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from covdash.samples.simulate import write_samples
from covdash.samples.simulate_admissions import LEVELS, simulate_admissions
from covdash.samples.simulate_registry import registry_chunks, simulate_registry
from covdash.samples.simulate_stays import EXAMPLE_STAY, simulate_stays

SHIPPED = Path(__file__).parents[2] / "sample_data"
DAY = pd.Timedelta(days=1)


@pytest.fixture(scope="module")
def hospital():
    return simulate_stays()


def test_the_shipped_files_are_what_the_simulator_writes(tmp_path):
    written = [path.relative_to(tmp_path) for path in write_samples(tmp_path)]
    assert set(written) == {path.relative_to(SHIPPED) for path in SHIPPED.rglob("*.csv")}
    stale = [
        name
        for name in written
        if (tmp_path / name).read_text("utf-8") != (SHIPPED / name).read_text("utf-8")
    ]
    assert not stale


@pytest.mark.parametrize("name", ["registry.csv", "admissions.csv", "stays.csv", "stays_measurements.csv"])
def test_a_sample_is_marked_synthetic_and_its_template_is_not(name):
    sample, template = pd.read_csv(SHIPPED / name), pd.read_csv(SHIPPED / "templates" / name)
    assert (sample["data_origin"] == "synthetic").all()
    assert (SHIPPED / name).stat().st_size < 1_000_000
    assert template.empty
    assert list(template) == list(sample.columns.drop("data_origin"))


def test_registry_mortality_follows_the_published_table():
    cases = simulate_registry(200_000)
    mortality = (cases["Outcome"] == "Died").groupby(cases["Age group"]).mean()
    assert mortality.iloc[4:].to_numpy() == pytest.approx([0.0084, 0.0369, 0.13, 0.241, 0.332], rel=0.3)
    assert (cases["Hospitalised"] == "Yes").mean() == pytest.approx(0.0734, abs=0.01)
    assert (cases["Outcome date"] > cases["Episode date"]).all()


def test_chunks_make_one_registry_of_different_cases():
    chunks = list(registry_chunks(2500, chunk=1000))
    whole = pd.concat(chunks)
    assert whole["Case ID"].tolist() == list(range(1, 2501))
    assert whole.dtypes.equals(chunks[0].dtypes)
    assert not chunks[0]["Age group"].equals(chunks[1]["Age group"])
    assert not simulate_registry(100, seed=1).equals(simulate_registry(100, seed=2))


def test_severity_shows_in_the_findings_without_being_given_away():
    admissions = simulate_admissions()
    crp = admissions.groupby("Severity")["CRP (mg/L)"].median()[list(LEVELS)]
    assert crp.is_monotonic_increasing
    known = admissions.dropna(subset="CRP (mg/L)")
    assert 0.75 < roc_auc_score(known["Severity"] == "Critical", known["CRP (mg/L)"]) < 0.92


def test_measurements_fall_inside_stays_that_never_overlap(hospital):
    measurements, stays = hospital
    rows = measurements.merge(stays, on="Stay ID")
    assert ((rows["Time"] > rows["Admitted"]) & (rows["Time"] < rows["Discharged"])).all()
    before = stays.sort_values("Admitted").groupby("Person ID")[["Discharged", "Outcome"]].shift().dropna()
    assert len(before) == 60
    assert (before["Discharged"] < stays.loc[before.index, "Admitted"]).all()
    assert (before["Outcome"] == "Survived").all()


def test_next_day_death_is_about_three_percent_and_partly_predictable(hospital):
    measurements, stays = hospital
    length = (stays["Discharged"] - stays["Admitted"]) / DAY
    assert 0.025 < ((stays["Outcome"] == "Died") & (length > 1)).sum() / np.floor(length).sum() < 0.035
    rows = measurements.merge(stays, on="Stay ID")
    vitals = rows[["Heart rate (/min)", "Respiratory rate (/min)", "SpO2 (%)", "Age (years)"]].dropna()
    dying = ((rows["Outcome"] == "Died") & (rows["Discharged"] - rows["Time"] < DAY))[vitals.index]
    x = ((vitals - vitals.mean()) / vitals.std()).to_numpy(float)
    assert 0.78 < roc_auc_score(dying, LogisticRegression().fit(x, dying).decision_function(x)) < 0.93


def test_the_example_patient_worsens_recovers_and_relapses_over_three_weeks(hospital):
    measurements, stays = hospital
    rows = measurements.merge(stays[stays["Stay ID"] == EXAMPLE_STAY], on="Stay ID")
    lowest = rows["SpO2 (%)"].groupby((rows["Time"] - rows["Admitted"]) // DAY).min()
    assert set(range(21)) <= set(lowest.index)
    assert lowest.loc[5:8].min() < lowest.loc[13:16].min() > lowest.loc[19:].min()
