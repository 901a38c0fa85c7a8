"""The report, the slides and the workbook say what the dashboard says."""

import io
import re
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from covdash.bedside.wording import NOTICE, percent
from covdash.errors import InputError, StoredFileError
from covdash.evaluation.tables import of
from covdash.modelling.preparation import Preparation
from covdash.modelling.recipe import Recipe
from covdash.report import methods
from covdash.report.exhibits import STEPS, steps_of
from covdash.report.writing import KINDS, rendered, story_of, write_report
from tests.cohorts import mixed_cohort
from tests.report.made import (
    AWKWARD,
    Page,
    Slides,
    analysed,
    awkward,
    cells_of,
    sheets_of,
    usual,
    usual_clusters,
)


@pytest.fixture(scope="module")
def files():
    story = story_of(usual(), clusters=usual_clusters())
    return {kind: rendered(story, kind) for kind in KINDS}


def test_the_files_have_the_numbers_and_sentences_of_the_results_page(dashboard, files):
    app = dashboard.open("results", analysis=usual())
    leaderboard = cells_of(app.dataframe[0].value)
    said = [element.value.replace("\\", "").removeprefix("> ") for element in app.markdown]
    page, slides, sheets = Page(files[".html"]), Slides(files[".pptx"]), sheets_of(files[".xlsx"])

    assert leaderboard in page.tables and leaderboard in slides.tables
    assert cells_of(sheets["The figures"].drop(columns="data_origin")) == leaderboard
    for words in ("ranks patients", "of the time", "calibration slope", "leans most on"):
        sentence = next(one for one in said if words in one and "fit for use" not in one)
        assert sentence in page.text and sentence in slides.titles
        assert sentence in set(sheets["Findings"]["Finding"])
    assert next(one for one in said if "fit for use?" in one).partition("** ")[2] in page.text


def test_table_one_is_that_of_the_describe_page(dashboard):
    app = dashboard.open("describe", cohort=usual().cohort)
    shown = next(table for element in app.get("html") for table in Page(element.proto.body).tables)
    report = Page(rendered(story_of(usual(), smallest=1), ".html"))
    assert [line[:-1] for line in shown] in report.tables


def points_of(chart, name):
    series = next(series for series in chart.series if series.name == name)._element
    return [[float(v.text) for v in series.xpath(f"c:{axis}Val//c:v")] for axis in "xy"]


def test_the_slides_charts_are_native_and_hold_the_dashboards_numbers():
    analysis = usual()
    story = story_of(analysis, smallest=1, clusters=usual_clusters(), patient="5")
    content = rendered(story, ".pptx", STEPS)
    drawn = Slides(content).charts
    charts = {
        name: drawn[step.sentence]
        for name, step in zip(STEPS, steps_of(story, STEPS), strict=True)
        if step.figure
    }
    assert len(charts) == len(STEPS) - 1
    assert not [name for name in zipfile.ZipFile(io.BytesIO(content)).namelist() if "/media/" in name]

    model, evaluation = story.model, analysis.evaluation
    roc, decision = of(evaluation.roc, model), of(evaluation.decision, model)
    assert np.allclose(
        points_of(charts["discrimination"], model), [1 - roc["specificity"], roc["sensitivity"]]
    )
    assert np.allclose(points_of(charts["usefulness"], model)[1], 100 * decision["net_benefit"])
    assert np.allclose(charts["drivers"].series[0].values, of(analysis.drivers, model)["importance"])
    assert np.allclose(charts["clusters"].series[0].values, usual_clusters().clusters["risk"])
    areas = evaluation.metrics.query("metric == 'auroc'")
    assert np.allclose(points_of(charts["verdict"], "Estimate")[0], areas["estimate"])
    ends = points_of(charts["verdict"], "95% interval")[0]
    assert np.allclose(ends, areas[["low", "high"]].to_numpy().ravel())
    reach = [float(v.text) for v in charts["clusters"].series[0]._element.xpath("c:errBars/c:plus//c:v")]
    assert np.allclose(usual_clusters().clusters["risk"] + reach, usual_clusters().clusters["high"])
    editable = sheets_of(charts["drivers"].part.chart_workbook.xlsx_part.blob)["Sheet1"]
    assert editable.iloc[:, 0].tolist() == of(analysis.drivers, model)["label"].tolist()


def test_thinned_curves_pass_through_the_dashboards_own_points():
    story = story_of(usual())
    risk, event = (
        of(usual().predictions.table, story.model).sort_values("row")["risk"],
        usual().cohort.event,
    )
    for point in of(story.shown.roc, story.model).dropna().itertuples():
        assert point.sensitivity == pytest.approx((risk[event] >= point.threshold).mean())
        assert point.specificity == pytest.approx((risk[~event] < point.threshold).mean())
    for band in of(story.shown.bands, story.model).itertuples():
        inside = risk.between(band.low, band.high, "left").to_numpy()
        assert (band.rows, band.events) == (inside.sum(), event[inside].sum())


def test_the_report_follows_tripod_and_says_what_it_must_once(files):
    page, cohort = Page(files[".html"]), usual().cohort
    items = [int(piece.removeprefix("Item ")) for piece in page.pieces if piece.startswith("Item ")]
    assert items == list(range(2, 28))
    assert page.text.count(NOTICE) == Slides(files[".pptx"]).text.count(NOTICE) == 1
    assert cohort.fingerprint in page.text and "Author to supply" in page.text
    links = [value for _, tag in page.tags for name, value in tag.items() if name in ("src", "href")]
    assert all(link.startswith(("#", "data:")) for link in links)


def test_synthetic_data_is_marked_on_every_chart_slide_and_sheet(files):
    assert all("Synthetic data" in str(drawing["layout"]) for drawing in Page(files[".html"]).drawings)
    for slide in Slides(files[".pptx"]).slides:
        assert any("Synthetic data" in shape.text for shape in slide.shapes if shape.has_text_frame)
    assert all(set(sheet["data_origin"]) == {"synthetic"} for sheet in sheets_of(files[".xlsx"]).values())


def test_a_patient_appears_only_when_added_and_never_by_identifier():
    analysis = usual()
    cohort = replace(analysis.cohort, ids="MRN" + analysis.cohort.ids)
    analysis = replace(analysis, cohort=cohort)
    plain, added = (Page(rendered(story_of(analysis, patient=who), ".html")) for who in (None, "MRN5"))
    assert "no patient's row" in plain.text and "This patient" not in plain.text
    risk = analysis.models[analysis.evaluation.models[0]].risk(cohort.frame.iloc[[5]])[0]
    assert f"This patient's risk of death is {percent(risk)}," in added.text
    assert "MRN" not in added.text + str(added.drawings)
    with pytest.raises(InputError, match="No patient in the cohort has the identifier “5”"):
        story_of(analysis, patient="5")


def test_users_text_stays_text():
    story = story_of(awkward(), title="<h1>x\x01</h1>")
    page, content = Page(rendered(story, ".html")), rendered(story, ".pptx")
    assert all(name in page.text for name in [*AWKWARD, "=<u>mine</u>", "<h1>x"])
    assert not {"i", "u", "img"} & {tag for tag, _ in page.tags}

    chart = next(chart for title, chart in Slides(content).charts.items() if "leans most" in title)
    assert {label.lstrip("\u200b") for label in chart.plots[0].categories} == set(AWKWARD)
    books = [chart.part.chart_workbook.xlsx_part.blob for chart in Slides(content).charts.values()]
    for book in map(zipfile.ZipFile, map(io.BytesIO, [*books, rendered(story, ".xlsx")])):
        assert not any(b"</f>" in book.read(name) for name in book.namelist())


def test_methods_are_written_from_the_settings_used():
    preparation = Preparation(imputation="mice", max_missing=0.4, scaling="min-max")
    recipe = Recipe(family="logistic", settings={"penalty": 2.5}, preparation=preparation, name="mine")
    story = story_of(analysed(mixed_cohort(200), recipe, folds=2, repeats=2))
    words = methods.recipe_words(story, recipe)
    assert all(part in words for part in ("penalty 2.5", "over 40%", "scaled to their range"))
    assert "For mine, missing values were filled once, by chained equations." in methods.missing_data(story)
    assert "2-fold cross-validation by person, repeated 2 times, with seed 0" in methods.validation(story)


def test_several_levels_are_reported_level_by_level():
    story = story_of(analysed(mixed_cohort(400, levels=("Mild", "Severe", "Critical")), "logistic"))
    assert "Results by level" in Page(rendered(story, ".html")).text
    assert "For “Critical” against all other levels" in Slides(rendered(story, ".pptx")).text


def test_slides_follow_the_chosen_steps():
    story = story_of(usual())
    titles = Slides(rendered(story, ".pptx", ["drivers", "patient", "cohort"])).titles
    assert "leans most on" in titles[1] and titles[2].startswith("700 patients")
    with pytest.raises(InputError, match="There is no step “roc”"):
        steps_of(story, ["roc"])


def test_writing_refuses_other_kinds_and_never_overwrites_silently(tmp_path):
    with pytest.raises(InputError, match=r"must end in \.html"):
        write_report(usual(), tmp_path / "report.pdf")
    write_report(usual(), path := tmp_path / "report.XLSX", model="lda")
    with pytest.raises(StoredFileError, match="already exists"):
        write_report(usual(), path)
    assert "Every measure of lda" in sheets_of(path.read_bytes())


@pytest.mark.parametrize(
    ("families", "options"),
    [
        (["lda"], {"scheme": "temporal", "column": "day", "test_share": 0.1}),
        (["lda"], {"scheme": "site", "column": "site"}),
        (["lda"], {"scheme": "forecast", "column": "day", "days_ahead": (20, 23)}),
        ([], {"scores": ("points", "constant", "backwards")}),
    ],
)
def test_every_kind_of_validation_and_score_can_be_reported(families, options):
    cohort, line = mixed_cohort(260), np.arange(260)
    context = {
        "day": pd.Timestamp("2020-03-01") + pd.to_timedelta(line // 4, "D"),
        "site": pd.Categorical(np.where(line < 14, "Small", np.where(line % 2, "East", "West"))),
        "points": cohort.frame["age"] // 10,
        "constant": 0.25,
        "backwards": 1 / (1 + cohort.frame["age"]),
    }
    analysis = analysed(replace(cohort, context=pd.DataFrame(context)), *families, **options)
    for model in analysis.evaluation.models:
        story = story_of(analysis, model=model, subgroups=())
        text = Page(rendered(story, ".html")).text
        assert analysis.validation in text and not re.search(r"\b(nan|None)\b|with [1-9] events", text)
        assert Slides(rendered(story, ".pptx")).titles[2] in text
