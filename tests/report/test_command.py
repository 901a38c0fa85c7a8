"""covdash report, and the command that each report gives to repeat itself."""

import base64
import json
import shlex

import pytest
from click.testing import CliRunner

from covdash.analysis.opening import load
from covdash.cli import main
from covdash.report.repeating import repeat
from covdash.report.writing import rendered, story_of
from tests.cohorts import mixed_cohort
from tests.report.made import Page, Slides, analysed, sheets_of, usual

FILE = "ward's $HOME; cases.csv"
QUICK = ["--model", "logistic", "--folds", "2", "--no-clusters"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    cohort = mixed_cohort(260)
    cohort.frame.assign(**{"died (28 d)": cohort.y}).to_csv(tmp_path / FILE, index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments, status=0):
    result = CliRunner().invoke(main, ["report", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.mark.parametrize(
    ("options", "by_plan"),
    [(["--exclude", "CRP [mg/L]", "--seed", "3"], False), (["--where", "age>=45", "--impute", "mean"], True)],
)
def test_the_command_in_a_report_gives_the_same_report(folder, options, by_plan):
    run(FILE, "--outcome", "died (28 d)", *QUICK, *options, "--title", "It's ours", "--out", "first.html")
    first = Page((folder / "first.html").read_bytes())
    files = {tag["download"]: tag["href"].partition(",")[2] for _, tag in first.tags if "download" in tag}
    assert bool(files) == by_plan
    for name, content in files.items():
        (folder / name).write_bytes(base64.b64decode(content))
    run(*shlex.split(next(piece for piece in first.pieces if piece.startswith("covdash report")))[2:])
    second = Page((folder / "report.html").read_bytes())
    assert second.tables == first.tables and second.drawings == first.drawings


def test_one_run_writes_every_kind_with_the_figures_it_prints(folder):
    outs = ["--out", "a.html", "--out", "a.pptx", "--out", "a.xlsx"]
    printed = json.loads(run(FILE, "--outcome", "died (28 d)", *QUICK, *outs, "--json").stdout)
    area = next(row for row in printed["metrics"] if row["metric"] == "auroc")
    cell = "{estimate:.3f} ({low:.3f} to {high:.3f})".format(**area)
    assert cell in Page((folder / "a.html").read_bytes()).text
    assert cell in Slides((folder / "a.pptx").read_bytes()).tables[0][1]
    assert sheets_of((folder / "a.xlsx").read_bytes())["The figures"]["AUROC"][0] == cell


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "a.pdf"], "must end in .html"),
        (["--out", "absent/a.html"], "there is no folder"),
        (["--out", "a.html", "--focus", "forest"], "--focus must name one of the models: “logistic”"),
        (["--out", "a.html", "--patient", "nobody"], "No patient in the cohort"),
        (["--out", "a.html", "--subgroup", "site"], "There is no column “site”"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_written(folder, options, message):
    assert message in run(FILE, "--outcome", "died (28 d)", *QUICK, *options, status=2).stderr
    assert [path.name for path in folder.iterdir()] == [FILE]


def test_a_report_made_without_the_plan_says_that_its_command_is_incomplete():
    assert "column choices were not given" in repeat(story_of(usual())).note


def test_tongji_as_patient_days(real_data):
    roles = {"id": "PATIENT_ID", "time": "RE_DATE", "start": "Admission time", "end": "Discharge time"}
    file = real_data / "tongji" / "time_series_375_prerpocess_en.xlsx"
    loaded = load(file, outcome="outcome", features="last", window_days=3, **roles)
    story = story_of(analysed(loaded.cohort, "lda", folds=2), source=loaded.source, plan=loaded.plan)
    text = Page(rendered(story, ".html")).text
    assert "3,867 patient-days, of which 162" in text and "latest value over the last 3 days" in text
    assert "--start 'Admission time' --end 'Discharge time' --features last --window-days 3" in text
    assert str(real_data) not in text
