from tests.browser.driving import download, go, settle, upload
from tests.clusters.planted import planted


def test_from_an_upload_to_a_readable_breakdown_with_k_adjusted(visit):
    cohort, _ = planted(200)
    table = cohort.frame.rename(columns={"urea": "<b>urea</b>"}).assign(
        died=cohort.y, data_origin="synthetic"
    )
    page = visit("data")
    upload(page, ("cohort.csv", table.to_csv(index=False).encode()))
    go(page, "Clusters")
    page.get_by_text("The 200 patients fall into 3 clusters").wait_for()
    settle(page)
    breakdown = page.locator(".clusters")
    assert breakdown.get_by_role("rowheader", name="<b>urea</b>").is_visible()
    assert (
        breakdown.locator("td.shade2").first.evaluate("cell => parseFloat(getComputedStyle(cell).fontSize)")
        >= 20
    )

    page.get_by_role("radio", name="2", exact=True).click()
    page.get_by_text("fall into 2 clusters").wait_for()
    settle(page)
    assert breakdown.get_by_role("columnheader", name="Cluster").count() == 2
    name, content = download(page, "CSV")
    assert name == "cluster-breakdown-synthetic.csv" and b"known,missing,count,share" in content
