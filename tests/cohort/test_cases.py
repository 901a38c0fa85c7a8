"""Files on which a default once gave a wrong number, through the command line."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from click.testing import CliRunner

import covdash
from covdash.cli import main
from covdash.cohort import plan_file
from covdash.samples.catalogue import FOLDER

CASES = Path(__file__).parent / "cases"
STORED = Path(__file__).parent / "stored"
MEASUREMENTS = FOLDER / "stays_measurements.csv"
FAVOURABLE = "is fit to go on"


def run_command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def read_json(*arguments):
    result = run_command(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def evaluate_case(name, *options):
    return read_json("evaluate", CASES / name, "--model", "logistic", *options)


def get_auroc(result):
    return next(row["estimate"] for row in result["metrics"] if row["metric"] == "auroc")


@pytest.mark.parametrize(
    ("name", "leaks", "expected_auroc"),
    [
        ("leak_last_contact.csv", {"fdate"}, 0.72),
        ("leak_duration_of_stay.csv", {"D.O.D", "Duration of stay"}, 0.72),
        ("leak_relapse_free.csv", {"Disease-free interval (months)"}, 0.72),
        ("redcap_form_complete.csv", {"day_90_visit_complete"}, 0.73),
        ("later.csv", {"Ever in ICU"}, 0.79),
        ("coded_category.csv", set(), 0.821),
        ("coded_category.sav", set(), 0.821),
    ],
)
def test_the_default_predictors_give_the_honest_auroc(name, leaks, expected_auroc):
    result = evaluate_case(name)
    assert {row["column"] for row in result["left_out"]} - {"Patient ID"} == leaks
    assert get_auroc(result) == pytest.approx(expected_auroc, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        ([CASES / "separation_one_blank.csv"], "--exclude Lactate"),
        ([CASES / "direction_survival_status.csv"], "--positive"),
        ([MEASUREMENTS, "--stays", CASES / "stays_death_no_end.csv"], "--untimed-deaths"),
    ],
)
@pytest.mark.parametrize("command", ["evaluate", "describe"])
def test_a_doubt_stops_the_command_and_names_the_option(command, arguments, option):
    result = run_command(command, *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert option in result.stderr


def test_the_answered_direction_gives_a_well_patient_a_low_risk():
    cohort = covdash.load_cohort(CASES / "direction_survival_status.csv", positive="1")
    patient = pd.DataFrame({"age": [30.0], "sex": pd.Categorical(["F"]), "crp": [5.0]})
    assert cohort.outcome.label == "death"
    assert covdash.fit(cohort, "logistic").risk(patient)[0] < 0.02


@pytest.mark.parametrize(
    ("name", "expected_counts"),
    [
        ("id_record_number.csv", (474, 1500, 253)),
        ("outcome_dates_mixed.csv", (1500, 1500, 298)),
        ("redcap_events.csv", (600, 600, 113)),
        ("redcap_repeats.csv", (600, 600, 113)),
    ],
)
def test_patients_and_deaths_are_counted(name, expected_counts):
    cohort = covdash.load_cohort(CASES / name)
    assert (cohort.patients, cohort.rows, cohort.events) == expected_counts
    assert [*cohort.frame][:3] == ["age", "sex", "crp"]


def test_a_repeated_form_gives_its_first_instance():
    rows = pd.read_csv(CASES / "redcap_repeats.csv")
    expected = rows.loc[rows["redcap_repeat_instance"] == 1, "lactate"]
    np.testing.assert_array_equal(
        covdash.load_cohort(CASES / "redcap_repeats.csv").frame["lactate"], expected
    )


@pytest.mark.parametrize(
    ("name", "column", "expected_odds_ratio"),
    [("codes.csv", "Age", 1.69), ("codes_95_to_99.csv", "age", 1.77)],
)
def test_missing_codes_do_not_distort_the_odds_ratio(name, column, expected_odds_ratio):
    cohort = covdash.load_cohort(CASES / name)
    age = cohort.frame[column]
    fitted = sm.Logit(cohort.y, sm.add_constant(age / 10), missing="drop").fit(disp=False)
    assert age.mean() == pytest.approx(65, abs=2)
    assert np.exp(fitted.params[column]) == pytest.approx(expected_odds_ratio, abs=0.01)


def test_ranges_units_and_levels():
    typos = covdash.load_cohort(CASES / "typo_in_training.csv").frame
    assert (typos["SpO2"].max(), typos["Age"].max() < 120) == (100, True)
    assert covdash.load_cohort(CASES / "mixed_fahrenheit.csv").frame["Temperature"].between(34, 42).all()
    stages = covdash.load_cohort(CASES / "lettered_levels.csv").frame["ckd_stage"]
    assert {"3a", "3b"} < set(stages) and not stages.hasnans


def test_recent_open_cases_do_not_inflate_the_risk_of_later_patients():
    def compute_late_risk(**options):
        cohort = covdash.load_cohort(CASES / "recent_active.csv", **options)
        late_patients = cohort.frame.assign(**{"Onset date": pd.Timestamp("2020-06-25")})
        return covdash.fit(cohort, "logistic").risk(late_patients).mean(), cohort.review.overrides

    risk, overrides = compute_late_risk()
    assert risk == pytest.approx(0.16, abs=0.04) and not overrides
    risk, (override,) = compute_late_risk(keep_recent=True)
    assert risk > 0.3 and override.risks_bias


def test_deaths_with_no_time_are_dated_or_censored_as_asked():
    def load_stays(answer):
        return covdash.load_cohort(
            MEASUREMENTS, stays=CASES / "stays_death_no_end.csv", untimed_deaths=answer
        )

    dated, censored = load_stays("last-measurement"), load_stays("censor")
    assert (censored.events, censored.review.overrides[0].risks_bias) == (109, True)
    assert 155 <= dated.events <= 162 and not dated.review.overrides[0].risks_bias


def test_a_favourable_verdict_needs_confirmed_predictors_and_no_leak():
    def get_verdict(*options):
        return evaluate_case("later.csv", *options)["verdicts"]["logistic"]

    assert "have not been confirmed" in get_verdict()
    assert FAVOURABLE in get_verdict("--confirm-predictors")
    assert FAVOURABLE in get_verdict("--predictor", "Age", "--predictor", "SpO2")
    for options in (["--confirm-predictors", "--include"], ["--predictor", "Age", "--predictor"]):
        verdict = get_verdict(*options, "Ever in ICU")
        assert FAVOURABLE not in verdict and "“Ever in ICU” was kept as a predictor by choice" in verdict


def test_the_predictors_and_the_coding_are_printed():
    output = run_command("evaluate", CASES / "later.csv", "--model", "logistic").stdout
    assert "Predictors: Age, Sex, SpO2, CRP (mg/L)." in output and "where Died means death" in output


def test_an_override_goes_with_the_model_its_predictions_and_the_report(tmp_path):
    statement = "“Ever in ICU” was kept as a predictor by choice"
    file, model, report = CASES / "later.csv", tmp_path / "m.covdash.json", tmp_path / "r.html"
    options = ["--include", "Ever in ICU", "--confirm-predictors", "--model", "logistic"]
    run_command("train", file, *options, "--out", model)
    run_command("report", file, *options, "--no-clusters", "--out", report)
    external_file = tmp_path / "external.csv"
    pd.read_csv(file).head(1000).to_csv(external_file, index=False)
    external_verdict = read_json("external", model, external_file)["verdict"]
    outputs = [
        run_command("describe", file, *options[:2]).stdout,
        run_command("predict", model, file).stderr,
        run_command("predict", model, file, "--csv").stdout.splitlines()[-1],
        read_json("predict", model, file)["checks"][0]["message"],
        report.read_text("utf-8"),
        external_verdict,
    ]
    assert [statement in output for output in outputs] == [True] * len(outputs)
    assert FAVOURABLE not in external_verdict


def test_a_score_alone_raises_no_question_about_other_columns():
    result = read_json("evaluate", CASES / "separation_one_blank.csv", "--score", "Age")
    assert "confirmed" not in result["verdicts"]["Age"]


def test_a_confirmed_plan_stays_confirmed_until_a_predictor_is_added(tmp_path):
    path = tmp_path / "later.plan.json"
    path.write_bytes(plan_file.dumps(covdash.load(CASES / "later.csv", confirm_predictors=True).plan))
    for options, expected in (({}, True), ({"exclude": "Sex"}, True), ({"include": "Ever in ICU"}, False)):
        assert covdash.load_cohort(CASES / "later.csv", plan=path, **options).review.confirmed == expected


@pytest.mark.parametrize(
    ("version", "name", "fingerprint", "overridden"),
    [
        (1, "later", "dfbd10ae9f1ddd18", ["Ever in ICU"]),
        (1, "codes", "58fe5ace8a9aa43a", ["Age", "SpO2"]),
        (1, "recent_active", "d60619843e09dfb2", ["Onset date", "CRP (mg/L)"]),
        (1, "leak_relapse_free", "c94807f1bbbc0ff6", ["Disease-free interval (months)"]),
        (1, "redcap_form_complete", "032c292b46a5c2ea", ["day_90_visit_complete"]),
        (1, "direction_survival_status", "b1362cb7b363c88d", []),
        (1, "stays_death_no_end", "956a22f2e3dd7eb6", ["Discharged"]),
        (2, "mixed_fahrenheit", "4e4b62f245ec6790", []),
    ],
)
def test_a_stored_plan_gives_the_cohort_that_it_gave(version, name, fingerprint, overridden):
    """Each fingerprint was recorded by the release that wrote the plan."""
    files = {"file": CASES / f"{name}.csv"}
    if name.startswith("stays"):
        files = {"file": MEASUREMENTS, "stays": files["file"]}
    cohort = covdash.load_cohort(**files, plan=STORED / f"version-{version}-{name}.plan.json")
    assert cohort.fingerprint.startswith(fingerprint)
    assert [override.column for override in cohort.review.overrides] == overridden
    assert cohort.review.confirmed == (version > 1)
