from playwright.sync_api import expect

from covdash.samples.simulate import simulate_registry
from tests.browser.driving import PATIENCE, settle, upload


def test_a_second_file_is_uploaded_mapped_and_kept_across_a_reload(visit):
    second = simulate_registry(1500, seed=1).rename(columns={"Sex": "gender at birth"})
    page = visit("external")
    upload(page, ("second.csv", second.to_csv(index=False).encode()))
    expect(page.get_by_text("has no column for “Sex”")).to_be_visible(timeout=PATIENCE)
    page.get_by_role("combobox", name="Sex").click()
    page.get_by_role("option", name="gender at birth").click()
    answer = page.get_by_text("patients of second.csv")
    expect(answer).to_contain_text("has an AUROC of 0.", timeout=PATIENCE)
    sentence = answer.inner_text()
    page.reload()
    settle(page)
    expect(answer).to_have_text(sentence, timeout=PATIENCE)
