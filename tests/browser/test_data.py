from playwright.sync_api import expect

from covdash.cohort import plan_file
from tests.browser.driving import choose, download, go, press, settle, upload
from tests.cohort.files import clean, csv

CLEAN = clean()


def main(page):
    return page.get_by_test_id("stMain")


def test_an_upload_and_its_choices_outlast_page_changes_and_a_reload(visit):
    """Faults 2 and 16."""
    page = visit("data")
    upload(page, ("cohort.csv", csv(CLEAN.assign(outcome=(CLEAN["outcome"] == "Died") + 1), sep=";")))
    press(page, "2 (10 rows) means death")
    press(page, "Choose by name")
    choose(page, "Left out", "income")
    press(page, "Confirm and continue")
    page.wait_for_url("**/train")
    go(page, "Data")
    page.reload()
    settle(page)
    expect(main(page)).to_contain_text("40 patients, of whom 10 (25.0%) died.")
    page.get_by_text("Save or reuse these choices").click()
    name, data = download(page, "Save the column choices")
    plan = plan_file.loads(data)
    assert (name, plan.outcome.levels[-1], plan.column("income").role) == (
        "cohort.plan.json",
        ("2",),
        "left_out",
    )


def test_names_are_shown_as_they_are_written(visit):
    """Fault 24."""
    names = ["> 65 ever", "*CRP* ever", "![x](y) ever", "<b> ever", "=1+1 ever"]
    page = visit("data")
    upload(page, ("*cohort*.csv", csv(CLEAN.assign(**dict.fromkeys(names, CLEAN["age"])))))
    for name in [*names, "*cohort*.csv"]:
        expect(main(page)).to_contain_text(name)
    assert main(page).locator("img, em, b").count() == 0
