"""The presentation under the keyboard, and the report with no network."""

from playwright.sync_api import expect

from covdash.analysis.library import ANALYSIS_SUFFIX
from covdash.analysis.saved import analysis_bytes
from covdash.report.writing import write_report
from tests.browser.driving import PATIENCE, download, go, press, settle, upload
from tests.report.made import AWKWARD, Page, Slides, awkward, usual


def test_from_a_saved_analysis_to_full_screen_and_the_files(visit):
    page = visit("models")
    page.get_by_role("tab", name="Saved analyses").click()
    settle(page)
    upload(page, (f"usual{ANALYSIS_SUFFIX}", analysis_bytes(usual())))
    press(page, "Open this file")
    go(page, "Present")
    deck = page.frame_locator("iframe")
    expect(deck.get_by_text("Kinds of patient", exact=True)).to_be_attached(timeout=PATIENCE)
    expect(deck.get_by_role("button", name="SVG")).to_be_disabled()  # its script has run

    deck.get_by_role("button", name="Present full screen").click()
    expect(deck.get_by_role("button")).to_have_count(0)
    step = deck.locator("section:visible")
    for key, title in [("ArrowRight", "The cohort"), ("Space", "The verdict"), ("End", "Kinds of patient"),
                       ("PageUp", "What drives the risk"), ("4", "Discrimination")]:  # fmt: skip
        page.keyboard.press(key)
        expect(step.locator(".kicker")).to_have_text(title)
        expect(step.locator(".js-plotly-plot .trace").first).to_be_attached()
    sentence = step.locator("h2").inner_text()
    page.evaluate("document.exitFullscreen()")

    with page.expect_download() as arriving:
        deck.get_by_role("button", name="SVG").click()
    assert arriving.value.suggested_filename == "discrimination-synthetic.svg"
    assert "Synthetic data" in arriving.value.path().read_text("utf-8")
    name, report = download(page, "Report")
    assert name.endswith("synthetic.html") and sentence in Page(report).text
    assert sentence in Slides(download(page, "Slides")[1]).charts


def test_the_report_draws_offline_with_users_text_as_typed_and_fits_the_paper(browser, tmp_path):
    write_report(awkward(), path := tmp_path / "report.html", patient="3")
    with browser.new_context(offline=True) as context:
        context.set_default_timeout(PATIENCE)
        page, asked, faults = context.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path.as_uri())
        charts = page.locator(".chart")
        expect(charts).to_have_count(8)
        expect(charts.filter(has=page.locator(".trace"))).to_have_count(8)
        drivers = page.locator("[data-name^='What drives'] .ytick text")
        assert set(drivers.all_text_contents()) == set(AWKWARD)
        assert asked == [path.as_uri()] and not faults

        with page.expect_download() as arriving:
            page.get_by_role("button", name="PNG").first.click()
        assert arriving.value.path().read_bytes().startswith(b"\x89PNG")

        page.emulate_media(media="print")
        page.set_viewport_size({"width": 680, "height": 1000})  # A4 inside its margins
        assert page.evaluate("document.documentElement.scrollWidth") <= 680
