"""What a user does in the browser, each step waiting until the page has answered."""

PATIENCE = 120_000
"""Milliseconds. Generous, because a wait ends as soon as its condition holds."""

_IDLE = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    const busy = app?.dataset.testScriptState !== 'notRunning'
        || !document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
        || document.querySelector('[data-testid=stSkeleton], [data-stale=true]');
    if (busy || !window.idleSince) window.idleSince = performance.now();
    return performance.now() - window.idleSince > 250;
}"""

# An uploader in a form starts no run.
_WATCH_FOR_A_RUN = """input => {
    window.ran = input.closest('[data-testid=stForm]') ? null : new Promise(resolve => {
        const app = document.querySelector('[data-testid=stApp]');
        new MutationObserver(() => resolve()).observe(app, { attributeFilter: ['data-test-script-state'] });
        setTimeout(resolve, 10000);
    });
}"""


def settle(page):
    """Wait until the script has run and its elements are drawn. Background jobs may still be running."""
    page.evaluate("window.idleSince = 0")
    page.wait_for_function(_IDLE, polling=30, timeout=PATIENCE)


def new_visitor(browser, address, **options):
    context = browser.new_context(**{"viewport": {"width": 1366, "height": 900}, **options})
    context.set_default_timeout(PATIENCE)
    page = context.new_page()
    page.goto(address)
    settle(page)
    return page


def go(page, title):
    page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
    settle(page)


def press(page, label, nth=0):
    page.get_by_role("button", name=label).nth(nth).click()
    settle(page)


def upload(page, file, nth=0):
    """`file` is a path, or a name and its bytes."""
    if isinstance(file, tuple):
        file = {"name": file[0], "mimeType": "application/octet-stream", "buffer": file[1]}
    with page.expect_response(lambda response: "upload_file" in response.url):
        page.locator("input[type=file]").nth(nth).evaluate(_WATCH_FOR_A_RUN)
        page.locator("input[type=file]").nth(nth).set_input_files(file)
    page.evaluate("window.ran")
    settle(page)


def choose(page, label, option):
    """Pick from a select box or a multiselect."""
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option).first.click()
    page.keyboard.press("Escape")
    settle(page)


def download(page, label, nth=0):
    """The name and the bytes of the file that a button gives."""
    with page.expect_download() as arriving:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=label).nth(nth).click()
    return arriving.value.suggested_filename, arriving.value.path().read_bytes()
