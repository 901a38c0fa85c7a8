import os

import pytest
from playwright.sync_api import expect

from tests.browser.driving import PATIENCE, new_visitor
from tests.browser.serving import browser_path, chromium, serve

expect.set_options(timeout=PATIENCE / 2)


@pytest.fixture(scope="session")
def browser():
    if browser_path() is None:
        message = "browser tests need Chromium or Chrome on PATH, or its path in COVDASH_BROWSER"
        pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    """The address of one server for all tests. Each visitor has a workspace and saved models of their own."""
    with serve() as address:
        yield address


@pytest.fixture
def visit(browser, server):
    """`visit("data")` opens that page as a new visitor. Options are those of Playwright's `new_context`."""
    yield lambda path="", **options: new_visitor(browser, f"{server}/{path}", **options)
    for context in browser.contexts:
        context.close()
