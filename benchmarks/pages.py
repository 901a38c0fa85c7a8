"""How soon a change of page, threshold or model shows in a browser, with results loaded. Synthetic data.

"Answered" is from the click or key to the end of the page's script, and "drawn" to the page's last
visible change.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from covdash import Protocol, Recipe, load_cohort, run_analysis
from covdash.analysis.saved import analysis_bytes
from covdash.samples.simulate_registry import simulate_registry
from tests.browser.driving import go, new_visitor, press, settle, upload
from tests.browser.serving import chromium, serve

TARGET = 0.3
MODELS = ("logistic", "lda")
PAGES = (
    "Data",
    "Describe",
    "Run",
    "Drivers",
    "Variables",
    "External",
    "Bedside",
    "Models",
    "Present",
    "Results",
)
WATCH = """() => {
    const app = document.querySelector('[data-testid=stApp]'), note = name => () => {
        window.times[name] = performance.now();
    };
    for (const kind of ['pointerup', 'keydown']) document.addEventListener(kind, note('asked'), true);
    window.times = {};
    new MutationObserver(() => app.dataset.testScriptState === 'notRunning' && note('answered')())
        .observe(app, { attributeFilter: ['data-test-script-state'] });
    // A fifth of a second after a grid is painted, its hidden copy for screen readers is written.
    new MutationObserver(changes => changes.some(change => !change.target.parentElement?.closest('canvas')
        && change.target.tagName !== 'CANVAS') && note('drawn')())
        .observe(app, { childList: true, characterData: true, subtree: true });
}"""


def saved_results(rows: int) -> bytes:
    cohort = load_cohort(
        simulate_registry(rows), outcome="Outcome", positive="Died", id="Case ID", include="Hospitalised"
    )
    return analysis_bytes(
        run_analysis(cohort, Protocol(recipes=tuple(Recipe(family=name) for name in MODELS)))
    )


def delay(page, act: Callable[[], None]) -> list[float]:
    page.evaluate("window.times = {}")
    act()
    page.wait_for_function("window.times.answered > window.times.asked")
    settle(page)
    times = page.evaluate("window.times")
    return [(end - times["asked"]) / 1000 for end in (times["answered"], max(times.values()))]


def changes(page, rounds: int) -> dict[str, list[list[float]]]:
    def pick() -> None:
        page.get_by_role("option", selected=False).first.click()

    def slide() -> None:
        page.get_by_role("slider").first.press("ArrowRight")

    page.evaluate(WATCH)
    found: dict[str, list[list[float]]] = {}
    for _ in range(rounds):
        for title in PAGES:
            link = page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True)
            found.setdefault(f"page: {title}", []).append(delay(page, link.click))
    for _ in range(rounds):
        page.get_by_role("combobox", name="Look closer at").click()
        found.setdefault("model", []).append(delay(page, pick))
    delay(page, page.get_by_role("tab", name="Thresholds").click)
    return found | {"threshold": [delay(page, slide) for _ in range(rounds)]}


def at_size(browser, content: bytes, rounds: int) -> pd.DataFrame:
    with serve(log=subprocess.DEVNULL) as address:
        page = new_visitor(browser, address)
        go(page, "Models")
        page.get_by_role("tab", name="Saved analyses").click()
        page.get_by_text("Or an analysis file").wait_for()
        upload(page, ("results.covdash.zip", content))
        press(page, "Open this file")
        page.get_by_role("combobox", name="Look closer at").wait_for()
        settle(page)
        found = changes(page, rounds)
        page.context.close()
    lines = {name: [times[0][1], *np.median(times[1:], axis=0)] for name, times in found.items()}
    return pd.DataFrame(lines, index=["first time", "answered", "drawn"]).T


def main() -> None:
    sizes, rounds = ((1000, 2000), 2) if "--quick" in sys.argv else ((30_000, 300_000), 4)
    files = [saved_results(rows) for rows in sizes]
    with chromium() as browser:
        small, large = map(partial(at_size, browser, rounds=rounds), files)
    table = pd.concat([small, large], axis=1, keys=[f"{rows:,} rows" for rows in sizes]).round(2)
    table["growth", "drawn"] = (large["drawn"] / small["drawn"]).map("{:.1f}x".format)
    slowest = np.maximum(small, large)
    for stage in ("answered", "drawn"):
        table[f"under {TARGET} s", stage] = np.where(slowest[stage] < TARGET, "met", "MISSED")
    print(f"Seconds, on synthetic cases: the first time (drawn), then the median of {rounds - 1}")
    print(table.to_string())


if __name__ == "__main__":
    main()
