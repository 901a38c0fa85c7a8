import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

from covdash.bedside import scoring
from covdash.bundle import BUNDLE
from covdash.cli import main
from covdash.modelling.fitting import fit
from covdash.modelling.model_file import dumps
from tests.cohorts import cohort_of, mixed_cohort


@pytest.fixture
def predict(tmp_path, static_model):
    def run(rows, *options, model=static_model):
        (tmp_path / "model.covdash.json").write_bytes(dumps(model))
        (tmp_path / "rows.csv").write_text(
            rows if isinstance(rows, str) else rows.to_csv(index=False), "utf-8"
        )
        return CliRunner().invoke(
            main, ["predict", str(tmp_path / "model.covdash.json"), str(tmp_path / "rows.csv"), *options]
        )

    return run


@pytest.fixture
def rows():
    return mixed_cohort(30, seed=1).frame.assign(patient_id=[f"{number:03}" for number in range(30, 0, -1)])


def risks(result):
    return [line["risk"] for line in json.loads(result.stdout)["predictions"]]


def test_risks_come_in_input_order_and_explanations_add_up(predict, rows, static_model):
    lines = json.loads(predict(rows, "--explain", "--json").stdout)["predictions"]
    assert [line["id"] for line in lines] == rows["patient_id"].tolist()
    assert [line["risk"] for line in lines] == pytest.approx(static_model.risk(rows), rel=1e-12)
    for line in lines:
        assert line["scale"] == "log-odds"
        assert set(line["contributions"]) == {"age", "CRP [mg/L]", "noise", "sex", "ward"}
        assert expit(line["base"] + sum(line["contributions"].values())) == pytest.approx(line["risk"])


def test_reversed_columns_give_the_same_risks(predict, rows):
    assert risks(predict(rows[rows.columns[::-1]], "--json")) == risks(predict(rows, "--json"))


def test_batches_are_bounded_and_join_up(predict, rows, monkeypatch, static_model):
    whole = [predict(rows, "--explain", form).stdout for form in ("--json", "--csv")]
    monkeypatch.setattr(scoring, "BATCH_CELLS", 7 * (len(static_model.variables) + 10))
    sizes, score = [], scoring._scored
    monkeypatch.setattr(scoring, "_scored", lambda *given: sizes.append(len(given[2])) or score(*given))
    as_json, as_csv = (predict(rows, "--explain", form) for form in ("--json", "--csv"))
    assert sizes == [7, 7, 7, 7, 2] * 2
    assert risks(as_json) == pytest.approx([line["risk"] for line in json.loads(whole[0])["predictions"]])
    assert json.loads(as_json.stdout)["checks"] == json.loads(whole[0])["checks"]
    pd.testing.assert_frame_equal(*(pd.read_csv(io.StringIO(text)) for text in (as_csv.stdout, whole[1])))


def test_blank_words_and_an_empty_lab_work_and_are_named(predict):
    result = predict("age,CRP [mg/L],noise,sex,ward\n70,,0,M,A\n60,,0,F,A\n50,,0,,A\n40,,0,M,A\n", "--json")
    printed = json.loads(result.stdout)
    assert [line["id"] for line in printed["predictions"]] == ["2", "3", "4", "5"]
    assert all(0 < risk < 1 for risk in risks(result))
    missing = next(check["message"] for check in printed["checks"] if check["code"] == "missing-inputs")
    assert "“CRP [mg/L]” in 4 and “sex” in 1" in missing


def test_a_nearly_blank_row_is_marked(predict):
    result = predict("id,age,CRP [mg/L],noise,sex,ward\nx,,,0,,\n", "--json")
    assert json.loads(result.stdout)["predictions"][0]["note"] == "too little is known"
    assert "%" not in predict("id,age,CRP [mg/L],noise,sex,ward\nx,,,0,,\n").stdout


def test_an_absent_column_stops_with_its_name(predict, rows):
    result = predict(rows.drop(columns="sex"), "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "“sex”" in result.stderr and "Traceback" not in result.stderr
    assert "no patients" in predict(rows.head(0), "--json").stderr


def test_each_level_has_its_probability(predict, rows):
    model = fit(mixed_cohort(levels=("Mild", "Severe", "Critical")), "logistic")
    line = json.loads(predict(rows, "--json", model=model).stdout)["predictions"][0]
    assert list(line["probabilities"].values()) == pytest.approx(model.probabilities(rows)[0])
    assert line["probabilities"]["Critical"] == line["risk"]


def test_odd_names_stay_text(predict):
    cohort = mixed_cohort(200)
    frame = cohort.frame.set_axis(["> 65", "*CRP*", "![x](y)", "<b>", "=1+1"], axis=1)
    model, rows = fit(cohort_of(frame, cohort.y), "logistic"), frame.head(2).assign(id=["=2+2", "b"])
    line = json.loads(predict(rows, "--explain", "--json", model=model).stdout)["predictions"][0]
    assert (line["id"], set(line["contributions"])) == ("=2+2", set(frame))
    assert predict(rows, "--csv", model=model).stdout.splitlines()[1].startswith("'=2+2,")


def test_stays_get_their_latest_risk_or_every_days(daily_model, stays):
    data = BUNDLE / "sample_data"
    command = [
        "predict",
        BUNDLE / "models/stays.covdash.json",
        data / "stays_measurements.csv",
        "--stays",
        data / "stays.csv",
    ]
    latest, daily = (
        json.loads(CliRunner().invoke(main, [*map(str, command), "--json", *more]).stdout)
        for more in ([], ["--every-day"])
    )
    assert latest["synthetic"]
    assert [line["id"] for line in latest["predictions"]] == stays.ids.tolist()
    first = [line for line in daily["predictions"] if line["id"] == latest["predictions"][0]["id"]]
    assert [line["day"] for line in first] == list(range(1, 22))
    assert first[-1] == latest["predictions"][0]
    early = np.array([line["hour"] < 24 for line in latest["predictions"]])
    assert early.any()
    assert [line["risk"] is None for line in latest["predictions"]] == early.tolist()


def test_an_implausible_value_is_marked_on_its_row_and_no_risk_is_printed(predict):
    frame = pd.DataFrame({"age": np.arange(200) % 60 + 30.0, "temp": 36 + np.arange(200) % 7 / 2})
    model = fit(cohort_of(frame, np.arange(200) % 60 > 40), "logistic")
    rows = "id,age,temp\n-,yrs,deg C\na,70,101.3\nb,70,41\n"
    first, second = predict(rows, model=model).stdout.splitlines()[1:]
    assert "implausible" in first and "%" not in first and "%" in second
    answer = json.loads(predict(rows, "--json", model=model).stdout)
    assert ["note" in line for line in answer["predictions"]] == [True, False]
    assert [c["columns"] for c in answer["checks"] if c["code"] == "implausible-inputs"] == [["temp"]]
