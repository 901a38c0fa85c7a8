import itertools
import re

import pytest
from playwright.sync_api import expect

from covdash.bedside.assessment import Assessment
from covdash.bedside.entry import Entry
from covdash.bedside.fields import fields_of
from covdash.bedside.wording import percent
from covdash.bundle import BUNDLE
from covdash.modelling.fitting import fit
from covdash.modelling.model_file import dumps, load_model
from tests.browser.driving import choose, download, press, settle, upload
from tests.cohorts import cohort_of, mixed_cohort

VITALS = {
    "Heart rate (/min)": "80",
    "Respiratory rate (/min)": "27",
    "Temperature (°C)": "38.6",
    "SpO2 (%)": "93",
}
PULSE, TEMPERATURE, SPO2 = "Highest heart rate", "Highest temperature", "Lowest oxygen saturation"
LABEL_BOXES = """() =>
    [...document.querySelectorAll('.st-key-bedside_why :is(.annotation-text, .xtick text)')]
    .map(label => label.getBoundingClientRect().toJSON())"""


@pytest.fixture(scope="module")
def blank():
    model = load_model(BUNDLE / "models" / "stays.covdash.json")
    return model, Entry(fields_of(model), model.timeline)


def cell(page, label, day=1):
    return page.get_by_label(f"{label}, day {day}" if day else label, exact=True)


def expect_risk(page, blank, values):
    model, entry = blank
    typed = entry.typing({(name, 1): text for name, text in values.items()})
    expected = percent(Assessment(model, typed.patient).risks[0])
    expect(page.locator(".risk-card .risk")).to_have_text(expected)
    expect(
        page.locator(".st-key-bedside_why .annotation-text", has_text=re.compile(f"^{expected}$"))
    ).to_be_visible()


def paste(field, text):
    field.evaluate(
        """(input, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData('text/plain', text);
            input.dispatchEvent(new ClipboardEvent('paste', { clipboardData, cancelable: true }));
        }""",
        text,
    )


def test_everything_typed_is_scored_and_nothing_stale_is_shown(visit, blank):
    page = visit("bedside")
    card = page.locator(".risk-card")
    press(page, "New patient")
    expect(card).to_contain_text("Too little is known")

    # Four vitals in a row, with no pause for the page to answer.
    for name, text in VITALS.items():
        cell(page, blank[1].named[name].prompt).focus()
        page.keyboard.type(text + "\n")
    for used in (
        "Heart rate 80/min",
        "Respiratory rate 27/min",
        "Temperature 38.6 °C",
        "Oxygen saturation 93%",
    ):
        expect(card).to_contain_text(used)
    expect_risk(page, blank, VITALS)

    # A click elsewhere, with no Enter.
    cell(page, SPO2).click()
    page.keyboard.type("82")
    page.get_by_role("heading", name="Bedside").click()
    expect(card).to_contain_text("Oxygen saturation 82%")
    values = VITALS | {"SpO2 (%)": "82"}
    expect_risk(page, blank, values)

    cell(page, PULSE).fill("910")
    expect(page.get_by_text("910/min is outside the plausible")).to_be_visible()
    expect(page.locator(".risk-card .risk, .js-plotly-plot")).to_have_count(0)
    expect(page.get_by_role("button", name="Print")).to_be_disabled()
    cell(page, PULSE).fill("110")
    cell(page, TEMPERATURE).fill("101.3")
    expect(page.get_by_text("Did you mean 101.3 °F?")).to_be_visible()
    expect(card.locator(".risk")).to_have_count(0)
    press(page, "Yes, it is °F")
    expect(card).to_contain_text("Temperature 101.3 °F")
    expect_risk(page, blank, values | {"Heart rate (/min)": "110", "Temperature (°C)": "38.5"})
    page.get_by_label("Unit of Highest temperature").select_option("°C")
    expect(cell(page, TEMPERATURE)).to_have_value("38.5")

    press(page, "Add today")
    expect(card).to_contain_text("Nothing is entered for day 2")
    paste(cell(page, PULSE, 2), "Pulse\tSpO2\n125\t80\n131\t78\n")
    expect(cell(page, SPO2, 3)).to_have_value("78")
    expect(card).to_contain_text("Heart rate 131/min")
    expect(page.get_by_text("Since yesterday the risk has")).to_be_visible()

    page.get_by_role("slider").press("ArrowLeft")
    expect(card).to_contain_text("Looking back to day 2")
    expect(card).to_contain_text("Heart rate 125/min")
    cell(page, PULSE, 3).fill("140")
    expect(card).to_contain_text("Heart rate 140/min")


def test_nothing_typed_for_one_patient_or_model_passes_for_the_next(visit):
    page = visit("ward")
    table = page.get_by_test_id("stDataFrame")
    expect(table.locator("canvas").first).to_be_visible()
    # Sorted by id, the second row is no longer the second highest risk.
    second = "S0002"
    table.click(position={"x": 100, "y": 18})
    expect(table.get_by_test_id("glide-cell-1-1")).to_have_text(second)
    table.click(position={"x": 36, "y": 100})
    expect(page.get_by_role("heading", name=f"Patient {second}")).to_be_visible()
    settle(page)

    was = cell(page, PULSE).input_value()
    cell(page, PULSE).fill("177")
    choose(page, "Patient", "S0003")
    expect(page.get_by_role("heading", name="Patient S0003")).to_be_visible()
    expect(cell(page, PULSE)).not_to_have_value("177")
    page.get_by_role("combobox", name="Patient").fill(second)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=f"Patient {second}")).to_be_visible()
    settle(page)
    expect(cell(page, PULSE)).to_have_value(was)

    cell(page, PULSE).fill("177")
    press(page, "New patient")
    expect(cell(page, PULSE)).to_have_value("")
    expect(page.locator(".risk-card .risk, .values-used")).to_have_count(0)

    cell(page, TEMPERATURE).fill("41.7")
    cohort = mixed_cohort(200)
    names = ["> 65", "*CRP*", "![x](y)", "<b>", "=1+1"]
    odd = fit(cohort_of(cohort.frame.set_axis(names, axis=1), cohort.y), "logistic")
    press(page, "Open a file")
    upload(page, ("odd.covdash.json", dumps(odd)))
    page.keyboard.press("Escape")
    expect(page.locator(".risk-card .outcome")).to_have_text("Risk of death")
    expect(page.locator(".risk-card .risk, .values-used")).to_have_count(0)

    for name, text in zip(names, ("90", "300", "0"), strict=False):
        cell(page, name, 0).fill(text)
    cell(page, "<b>", 0).select_option("M")
    for used in ("> 65 90", "*CRP* 300", "![x](y) 0", "<b> M"):
        expect(page.locator(".values-used")).to_contain_text(used)
    why = page.locator(".st-key-bedside_why")
    expect(why.get_by_text("The risk is raised most by")).to_contain_text("*CRP* (300)")
    expect(why.locator(".annotation-text", has_text="<b>")).to_be_visible()
    expect(page.get_by_test_id("stMain").locator("img")).to_have_count(0)


def test_the_example_fits_a_tablet_and_prints_on_one_page(visit):
    page = visit("bedside", viewport={"width": 820, "height": 1180}, has_touch=True)
    expect(page.get_by_role("heading", name="Example patient")).to_contain_text("Synthetic data")
    expect(page.locator(".st-key-bedside_why .annotation-text").first).to_be_visible()
    settle(page)
    boxes = page.evaluate(LABEL_BOXES)
    assert len(boxes) > 8 and all(0 < box["left"] < box["right"] < 820 for box in boxes)
    for a, b in itertools.combinations(boxes, 2):
        assert (
            a["right"] <= b["left"]
            or b["right"] <= a["left"]
            or a["bottom"] <= b["top"]
            or b["bottom"] <= a["top"]
        )
    assert cell(page, PULSE, 21).bounding_box()["height"] >= 44
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")

    risk = page.locator(".risk-card .risk").text_content()
    summary = page.context.new_page()
    summary.set_content(download(page, "Print")[1].decode())
    expect(summary.locator(".risk")).to_have_text(risk)
    expect(summary.locator(".annotation-text", has_text="Base rate")).to_be_visible()
    assert len(re.findall(rb"/Type /Page\b", summary.pdf(format="Letter"))) == 1
    summary.close()

    page.get_by_text("NEWS2 and 4C only").click()
    expect(page.get_by_text("No NEWS2 yet")).to_be_visible()
    paste(
        cell(page, "Pulse", 0),
        "Pulse\t115\nRR\t22\nSpO2\t95\nSBP\t120\nTemp\t37\nAir or oxygen\tair\nConsciousness\talert",
    )
    expect(page.get_by_text("NEWS2 5: medium clinical risk.")).to_be_visible()
