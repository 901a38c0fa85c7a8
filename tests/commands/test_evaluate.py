import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

import covdash
from covdash.analysis.command import protocol_arguments
from covdash.cli import COMMANDS, main
from covdash.cli.protocol import protocol_options
from tests.cohorts import mixed_cohort


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def figures(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def aurocs(printed):
    return {row["model"]: row["estimate"] for row in printed["metrics"] if row["metric"] == "auroc"}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    cohort, path = mixed_cohort(400), tmp_path_factory.mktemp("cases") / "cases.csv"
    table = cohort.frame.assign(
        patient=[f"{number:04}" for number in range(400)],
        status=np.where(cohort.y, "Died", "Survived"),
        vendor=cohort.frame["age"] / 200,
    )
    table.to_csv(path, index=False)
    return path


def test_the_json_has_the_documented_shape_and_the_python_apis_numbers(cases):
    printed = figures(
        "evaluate", cases, "--outcome", "status", "--id", "patient", "--model", "logistic", "--seed", 3
    )
    cohort = covdash.load_cohort(cases, outcome="status", id="patient")
    analysis = covdash.run_analysis(
        cohort, covdash.Protocol(recipes=[covdash.Recipe(family="logistic")], seed=3)
    )
    assert printed["cohort"].items() >= {"patients": 400, "rows": 400, "events": cohort.events}.items()
    metrics = {row["metric"]: row for row in printed["metrics"]}
    for name in (
        "auroc",
        "auprc",
        "brier",
        "calibration_slope",
        "calibration_intercept",
        "observed_expected",
    ):
        expected = analysis.evaluation.metric("logistic", name)
        assert [metrics[name][key] for key in ("estimate", "low", "high")] == [
            expected.estimate,
            expected.low,
            expected.high,
        ]
    assert all(check.keys() >= {"code", "status", "columns", "message"} for check in printed["checks"])


def test_a_score_alone_trains_nothing_and_beside_a_model_is_not_its_input(cases):
    table = pd.read_csv(cases)
    alone = figures("evaluate", cases, "--outcome", "status", "--score", "vendor")
    assert aurocs(alone) == {
        "vendor": pytest.approx(roc_auc_score(table["status"] == "Died", table["vendor"]))
    }
    beside = figures("evaluate", cases, "--outcome", "status", "--score", "vendor", "--model", "lda")
    assert aurocs(beside).keys() == {"lda", "vendor"} and "vendor" not in beside["predictors"]


def test_train_saves_a_model_that_predict_uses_and_never_overwrites(cases, tmp_path):
    out = tmp_path / "model.covdash.json"
    train = ("train", cases, "--outcome", "status", "--model", "gam", "--out", out)
    assert "5-fold cross-validation by person" in run(*train).stdout
    expected = covdash.load_model(out).risk(covdash.load_cohort(cases, outcome="status").frame)
    assert [row["risk"] for row in figures("predict", out, cases)["predictions"]] == pytest.approx(expected)
    again = run(*train)
    assert again.exit_code == 2 and "already exists" in again.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--outcome", "dead"], "dead"),
        (["--model", "forrest"], "Choose from: recommended"),
        (["--folds", "1"], "folds cannot be 1"),
        (["--model", "forest", "--set", "forest.tress=5"], 'no setting "tress"'),
        (["--set", "forest.trees=50"], "for a model that --model names"),
        (["--score", "sex"], "does not hold numbers"),
        (["--score", "APACHE"], 'no column "APACHE"'),
        (["--split-by", "ward"], "need --validation"),
        (["--features", "last"], "measurements over time"),
        (["--recipe", "[]"], "must be a JSON object"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(cases, options, message):
    result = run("evaluate", cases, "--outcome", "status", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_outcome_of_1_and_2_must_be_explained(cases, tmp_path):  # fault 2
    table, path = pd.read_csv(cases), tmp_path / "coded.csv"
    table.assign(status=np.where(table["status"] == "Died", 1, 2)).to_csv(path, index=False)
    asked = run("evaluate", path, "--outcome", "status")
    assert asked.exit_code == 2 and "--positive" in asked.stderr
    printed = figures("evaluate", path, "--outcome", "status", "--positive", 1, "--model", "lda")
    assert printed["cohort"]["events"] == (table["status"] == "Died").sum()


@pytest.mark.parametrize(
    "protocol",
    [
        {},
        {"recipes": [], "scores": ["NEWS2"]},
        {"splits": {"scheme": "repeated", "repeats": 1, "test_share": 0.3}, "seed": 7},
        {"splits": {"scheme": "forecast", "column": "on", "outcome_date": "end", "days_ahead": (3, 9)}},
        {"splits": {"scheme": "temporal", "column": "on", "cut": "2020-06-01"}},
        {
            "recipes": [
                {},
                {"family": "forest", "settings": {"trees": 20}, "variables": ["a"], "selection": {}},
            ]
        },
    ],
)
def test_a_protocols_arguments_give_that_protocol(protocol):
    import click

    protocol, seen = covdash.Protocol(**protocol), []
    command = click.command()(protocol_options(lambda protocol: seen.append(protocol)))
    CliRunner().invoke(command, protocol_arguments(protocol), catch_exceptions=False)
    assert seen == [protocol]


def test_every_command_is_listed_and_every_api_name_is_there():
    listed = run("--help").stdout
    assert all(f"\n  {name} " in listed for name in COMMANDS)
    assert [getattr(covdash, name).__name__ for name in covdash.__all__] == covdash.__all__


@pytest.mark.parametrize(
    ("file", "options", "counts"),
    [
        ("toronto/cases.csv", ["--outcome", "died"], (29_603, 1_457)),
        (
            "tongji/time_series_375_prerpocess_en.xlsx",
            [
                "--outcome=outcome",
                "--id=PATIENT_ID",
                "--time=RE_DATE",
                "--start=Admission time",
                "--end=Discharge time",
            ],
            (3_867, 162),
        ),
        (
            "eicu/measurements.parquet",
            [
                "--stays=eicu/stays.csv",
                "--outcome=status",
                "--id=stay_id",
                "--person=person_id",
                "--time=hour",
                "--end=end_hour",
            ],
            (3_862, 62),
        ),
    ],
    ids=["toronto", "tongji", "eicu"],
)
def test_real_cohorts_go_from_file_to_explained_risk(real_data, monkeypatch, tmp_path, file, options, counts):
    monkeypatch.chdir(real_data)
    out = tmp_path / "model.covdash.json"
    trained = figures("train", file, *options, "--model", "logistic", "--out", out)
    assert (trained["cohort"]["rows"], trained["cohort"]["events"]) == counts
    assert aurocs(trained)["logistic"] > 0.7
    stays = [option for option in options if option.startswith("--stays")]
    first = next(
        row for row in figures("predict", out, file, *stays, "--explain")["predictions"] if row["risk"]
    )
    assert np.log(first["risk"] / (1 - first["risk"])) == pytest.approx(
        first["base"] + sum(first["contributions"].values())
    )
