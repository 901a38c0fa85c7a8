"""The Results page in a browser: its charts draw, its files download and its slider answers."""

import io

import pandas as pd
from playwright.sync_api import expect

from covdash.analysis.library import ANALYSIS_SUFFIX
from covdash.analysis.run import Protocol, run_analysis
from covdash.analysis.saved import analysis_bytes
from covdash.modelling.model_file import loads
from covdash.modelling.recipe import Recipe
from tests.browser.driving import download, press, settle, upload
from tests.cohorts import mixed_cohort


def test_charts_downloads_and_a_threshold(visit):
    protocol = Protocol(recipes=(Recipe(family="logistic"), Recipe(family="lda")))
    saved = analysis_bytes(run_analysis(mixed_cohort(400), protocol, cores=1))
    page = visit("models")
    page.get_by_role("tab", name="Saved analyses").click()
    settle(page)
    upload(page, (f"test{ANALYSIS_SUFFIX}", saved))
    press(page, "Open this file")
    expect(page.get_by_text("ranks patients best")).to_be_visible()
    expect(page.locator(".js-plotly-plot .annotation", has_text="Synthetic data")).to_have_count(4)

    name, content = download(page, "CSV")
    best = pd.read_csv(io.BytesIO(content), encoding="utf-8-sig").iloc[0]
    assert "synthetic" in name and best["metric"] == "auroc"
    expect(page.locator("blockquote").first).to_contain_text(f"{best['estimate']:.3f}")

    press(page, "Save model")
    model = loads(download(page, "Download", nth=-1)[1])
    assert model.name == best["model"]
    assert sum(band.events for band in model.card.bands) == best["events"]
    page.keyboard.press("Escape")

    page.get_by_role("tab", name="Thresholds").click()
    settle(page)
    sentence = page.locator("blockquote", has_text="or more flags")
    before = sentence.inner_text()
    page.get_by_role("slider").press("ArrowRight")
    expect(sentence).not_to_have_text(before)
