import json

import pytest
from click.testing import CliRunner

from covdash.cli import main
from covdash.modelling.model_file import load_model
from tests.insight.test_external import patients

QUICK = ("--model", "logistic", "--folds", "3")


def run(*arguments, status=0):
    result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


@pytest.fixture
def file(tmp_path):
    patients(0).to_csv(tmp_path / "first.csv", index=False)
    return tmp_path / "first.csv"


def test_describe(file, tmp_path):
    found, frame = run("describe", file, "--adjust", "age", "--adjust", "sex", "--json"), patients(0)
    dead = next(line for line in found["table"] if (line["variable"], line["group"]) == ("age", "Died"))
    assert dead["mean"] == pytest.approx(frame["age"][frame["died"] == 1].mean()) and dead["count"] is None
    assert [line["variable"] for line in found["adjusted_odds"]] == ["age", "sex"]
    assert "Age, median (IQR)" in run(
        "describe", file, "--summary", "median", "--tables", tmp_path / "t.xlsx"
    )
    assert "t.xlsx" in run("describe", file, "--tables", tmp_path / "t.xlsx", status=2)


def test_drivers(file):
    assert "The tree model leans most on Age" in (printed := run("drivers", file, "--model", "tree"))
    assert "The tree sorts patients into" in printed
    assert len(run("drivers", file, "--model", "logistic", "--refits", 10, "--json")["stability"]) == 80


def test_the_smallest_model_is_saved_and_then_judged_on_a_second_file(file, tmp_path):
    out, second = tmp_path / "small.covdash.json", tmp_path / "second.csv"
    found = run("variables", file, *QUICK, "--margin", 0.03, "--out", out, "--json")
    model = load_model(out)
    assert {variable.name for variable in model.variables} == set(found["smallest"]["variables"])
    assert found["smallest"]["variables"] == ["age", "CRP (mg/L)"]
    patients(1).rename(columns={"age": "years"}).to_csv(second, index=False)
    assert "no column for “age”" in run("external", out, second, status=2)
    judged = run("external", out, second, "--map", "age=years", "--recalibrate", "--json")
    auroc = next(line for line in judged["metrics"] if line["metric"] == "auroc")
    assert auroc["training"] == pytest.approx(found["sizes"][1]["estimate"]) and auroc["low"] > 0.7
    assert len(judged["recalibration"]["corrections"]) == 2
    assert "does not record “Age”" in run("external", out, second, "--absent", "age", "--recalibrate")


def test_sets_and_the_sweep(file):
    printed = run(
        "variables", file, *QUICK, "--without", "No age=age", "--only", "Two=age, sex", "--sweep-missing"
    )
    assert "for “No age” it is" in printed and "Every cut-off keeps every variable." in printed
    assert "A set is NAME=COL,COL" in run("variables", file, "--without", "age", status=2)
    assert "in place of --keep" in run("variables", file, "--keep", 2, status=2)
