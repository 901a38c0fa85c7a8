from playwright.sync_api import expect

from tests.browser.driving import choose, go, press, settle


def test_settings_made_on_the_data_page_are_kept_and_change_the_patient_days(visit):
    page = visit("trajectories")
    press(page, "Use this sample")
    expect(page.get_by_text("are followed by death in the next 24 hours")).to_be_visible()
    choose(page, "Measurement", "Oxygen saturation")
    expect(page.get_by_text("lowest oxygen saturation averaged")).to_be_visible()

    go(page, "Data")
    page.get_by_text("What to predict, and from which days").click()
    page.get_by_label("Hours ahead").fill("48")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_label("After a gap of (hours)", exact=True).fill("6")
    page.keyboard.press("Enter")
    settle(page)

    go(page, "Trajectories")
    page.reload()
    expect(page.get_by_text("are followed by death 6 to 54 hours from now")).to_be_visible()
