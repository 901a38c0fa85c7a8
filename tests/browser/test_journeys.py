"""The analyst's and the bedside user's way through the product, from an unedited file."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from covdash.bedside.wording import percent
from covdash.modelling.model_file import loads
from covdash.samples.catalogue import FOLDER
from tests.browser.driving import download, go, press, settle, upload


def main(page):
    return page.get_by_test_id("stMain")


def validate_logistic(page):
    press(page, "Confirm and continue")
    page.wait_for_url("**/train")
    settle(page)
    main(page).get_by_text("Recommended", exact=True).click()
    expect(main(page)).not_to_contain_text("It needs no settings")
    main(page).get_by_role("button", name=re.compile("Run$")).click()
    page.wait_for_url("**/results")
    for heading in ("ROC curve", "Precision and recall", "Calibration", "What drives the risk"):
        expect(page.get_by_role("heading", name=heading, exact=True)).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)


def expect_clusters(page, patients):
    go(page, "Clusters")
    expect(main(page)).to_contain_text(f"The {patients} patients fall into")
    expect(main(page).locator("table")).to_contain_text("Mortality")


@pytest.mark.parametrize("real", [False, True], ids=["sample", "toronto"])
def test_from_an_upload_to_the_four_views(visit, request, real):
    file = request.getfixturevalue("real_data") / "toronto" / "cases.csv" if real else FOLDER / "registry.csv"
    page = visit("data")
    upload(page, file)
    validate_logistic(page)
    expect(page.locator("blockquote").first).to_contain_text(re.compile(r"AUROC 0\.93"))
    expect_clusters(page, "29,603" if real else "8,000")


def test_montefiore_s_workbook_needs_only_the_defaults(visit, real_data):
    page = visit("data")
    upload(page, real_data / "montefiore" / "workbook.xlsx")
    predictors = pd.read_csv(io.BytesIO(download(page, "CSV")[1])).set_index("Column")
    assert not predictors.loc[["LOS", "LOS_Y"], "Use"].any()
    validate_logistic(page)
    expect_clusters(page, "4,711")
    go(page, "Describe")
    table_one = download(page, "CSV", nth=-1)[1].decode()
    assert re.search(r'IL6[^\n]*?,"?38\.0 ', table_one) and "LOS" not in table_one


def test_from_the_tongji_workbook_to_a_force_plot_of_one_of_its_patients(visit, real_data):
    from covdash.analysis.opening import load_source
    from covdash.bedside.scoring import score_source

    workbook = real_data / "tongji" / "time_series_375_prerpocess_en.xlsx"
    page = visit("data")
    upload(page, workbook)
    expect(main(page)).to_contain_text(re.compile("3,867.*162"))
    validate_logistic(page)
    press(page, "Save model")
    model = loads(download(page, "Download", nth=-1)[1])
    page.keyboard.press("Escape")

    go(page, "Bedside")
    press(page, "Open patients")
    upload(page, workbook, nth=-1)
    expected = percent(score_source(model, load_source(workbook)).table["risk"].iloc[0])
    expect(page.locator(".risk-card .risk")).to_have_text(expected)
    expect(
        page.locator(".st-key-bedside_why .annotation-text", has_text=re.compile(f"^{expected}$"))
    ).to_be_visible()
