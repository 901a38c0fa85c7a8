"""Several visitors, reloads, and what may leave the machine."""

import io
import json
import re
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import PATIENCE, download, go, new_visitor, press, settle, upload
from tests.browser.identity_provider import CLIENT, identity_provider
from tests.browser.serving import free_port, serve

ODD_NAMES = ["> 65", "*CRP*", "![x](y)", "<b>", "=1+1"]


def cohort_file(patients, names=("age", "urea"), died=None):
    rng = np.random.default_rng(patients)
    table = pd.DataFrame(rng.normal(60, 10, (patients, len(names))).round(1), columns=list(names))
    worst_first = (table.iloc[:, 0] + rng.normal(0, 10, patients)).rank(ascending=False)
    table["outcome"] = np.where(worst_first <= (died or patients // 4), "Died", "Survived")
    return "cohort.csv", table.to_csv(index=False).encode()


def main(page):
    return page.get_by_test_id("stMain")


def test_two_visitors_with_files_of_one_name_see_nothing_of_each_other(visit):
    first = visit("data")
    upload(first, cohort_file(137))
    expect(main(first)).to_contain_text("137 patients")
    assert urlsplit(first.url)[2:] == ("/data", "", "")  # nothing in the link says whose it is
    second = visit("data")
    expect(main(second)).to_contain_text("Or try a sample")
    upload(second, cohort_file(211))
    first.reload()
    for page, own, other in ((first, "137", "211"), (second, "211", "137")):
        expect(main(page)).to_contain_text(f"{own} patients")
        expect(main(page)).not_to_contain_text(f"{other} patients")
    press(second, "Your work")
    press(second, "Clear it now")
    expect(main(second)).to_contain_text("See results on a sample")
    go(first, "Home")
    expect(main(first)).to_contain_text("137 patients")


@pytest.fixture
def watched(browser, server):
    """A visitor's page, with every address that it asks for, or that the browser stops it from asking for."""
    with browser.new_context(viewport={"width": 1366, "height": 900}) as context:
        context.set_default_timeout(PATIENCE)
        page, asked = context.new_page(), []
        context.on("request", lambda request: asked.append(request.url))
        page.on("websocket", lambda socket: asked.append(socket.url))
        page.expose_function("stopped", lambda address: asked.append(address))
        page.add_init_script("addEventListener('securitypolicyviolation', e => stopped(e.blockedURI))")
        yield page, asked


def test_a_whole_visit_survives_a_reload_in_training_and_asks_nothing_of_other_hosts(watched, server):
    page, asked = watched
    page.goto(f"{server}/bedside")
    charts = page.get_by_test_id("stPlotlyChart")
    expect(charts.locator(".trace").first).to_be_attached()
    go(page, "Data")
    upload(page, cohort_file(160, ODD_NAMES))
    press(page, "Keep it")
    go(page, "Results")
    page.get_by_role("button", name="Validate the recommended model").click()
    expect(main(page)).to_contain_text(re.compile("Training and validating|AUROC"))
    page.get_by_test_id("stSidebarNav").get_by_text("Models", exact=True).click()
    page.reload()
    settle(page)
    go(page, "Results")
    expect(main(page)).to_contain_text("160 patients with 40 events")

    # Every chart draws, with users' names as they were written.
    expect(charts.first).to_be_visible()
    settle(page)
    for chart in charts.all():
        chart.scroll_into_view_if_needed()
        expect(chart.locator(".trace").first).to_be_attached()
    ticks = page.locator(".ytick text").all_text_contents()
    assert set(ODD_NAMES) <= set(ticks)
    assert main(page).locator("img").count() == 0
    name, content = download(page, "CSV")
    assert name.endswith(".csv") and len(pd.read_csv(io.BytesIO(content))) > 0

    # The same file with one outcome corrected.
    go(page, "Data")
    press(page, "Use another file")
    upload(page, cohort_file(160, ODD_NAMES, died=41))
    page.keyboard.press("Escape")
    go(page, "Results")
    expect(main(page)).to_contain_text("The cohort has changed since the last run")
    expect(main(page)).not_to_contain_text("AUROC")
    hosts = {urlsplit(address).netloc for address in asked if not address.startswith(("data:", "blob:"))}
    assert hosts == {urlsplit(server).netloc}


@pytest.fixture
def guarded(browser, tmp_path):
    """A server with sign-in, whose list has one address."""
    port = free_port()
    with identity_provider() as issuer:
        auth = {
            "redirect_uri": f"http://localhost:{port}/oauth2callback",
            "cookie_secret": "a secret for this test alone, of ample length",
            "client_id": CLIENT,
            "client_secret": "mock",
            "server_metadata_url": f"{issuer}/.well-known/openid-configuration",
        }
        lines = ["[auth]", *(f"{name} = {json.dumps(value)}" for name, value in auth.items())]
        lines += ["[covdash]", 'allowed_users = ["listed@example.org"]']
        (tmp_path / "secrets.toml").write_text("\n".join(lines))
        with serve(f"--secrets.files={tmp_path / 'secrets.toml'}", port=port) as address:
            yield address
            for context in browser.contexts:
                context.close()


def sign_in(page, email):
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Email").fill(email)
    page.get_by_role("button", name="Continue").click()


def test_sign_in_admits_only_the_listed_and_their_work_follows_them(browser, guarded):
    page = new_visitor(browser, f"{guarded}/bedside")  # the server's very first request is for a page
    expect(main(page)).to_contain_text("Sign in to covdash")
    expect(page.get_by_text("Bedside")).to_have_count(0)
    sign_in(page, "stranger@example.org")
    expect(main(page)).to_contain_text("not on this server's list")
    expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)

    page.get_by_role("button", name="Sign out").click()
    sign_in(page, "listed@example.org")
    go(page, "Data")
    upload(page, cohort_file(137))
    expect(main(page)).to_contain_text("137 patients")

    page.context.clear_cookies()  # as another browser
    page.goto(f"{guarded}/data")
    expect(main(page)).to_contain_text("Sign in to covdash")
    sign_in(page, "listed@example.org")
    expect(main(page)).to_contain_text("137 patients")
