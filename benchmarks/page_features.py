"""Each feature through its page, in a browser, on synthetic files of two sizes.

A time runs from the click or upload to the page's last visible change. Models get the Run page's default:
five folds, intervals, a final model and clusters.
"""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from benchmarks.features import ADMISSIONS, STAYS, too_steep
from benchmarks.pages import WATCH
from covdash.modelling.family import registry
from covdash.modelling.selection import METHODS
from covdash.samples.simulate_admissions import simulate_admissions
from covdash.samples.simulate_stays import simulate_stays
from covdash.trajectory.features import FEATURE_SETS
from covdash.ui.train.preparation import IMPUTATIONS
from tests.browser.driving import choose, download, go, new_visitor, press, settle, upload
from tests.browser.serving import chromium, serve

Timings = Iterator[tuple[str, float]]


def as_file(table: pd.DataFrame, name: str) -> tuple[str, bytes]:
    return name, table.to_csv(index=False).encode()


def seconds(page, act: Callable[[], object], until: str = "[data-testid=stMain]") -> float:
    began = page.evaluate("performance.now()")
    act()
    page.locator(until).first.wait_for()
    settle(page)
    ended = page.evaluate("Math.max(window.times.drawn ?? 0, window.times.answered ?? 0)")
    if page.get_by_test_id("stAlertContentError").count() or ended < began:
        raise SystemExit(f"A step failed on this page:\n{page.get_by_test_id('stMain').inner_text()}")
    return (ended - began) / 1000


def downloading(page, label: str, nth: int = 0) -> float:
    began = page.evaluate("performance.now()")
    download(page, label, nth)
    return (page.evaluate("performance.now()") - began) / 1000


def run(page, family: str, *settings: tuple[str, str]) -> float:
    go(page, "Run")
    main = page.get_by_test_id("stMain")
    for title in (entry.title for entry in registry().values()):
        pill = main.get_by_role("button", name=title, exact=True)
        if (pill.get_attribute("aria-pressed") == "true") != (title == registry()[family].title):
            pill.click()
            settle(page)
    if settings:
        main.get_by_text("Missing values, scaling and fewer variables").click()
        page.wait_for_timeout(700)  # a list that opens while the panel is still unfolding closes again
    for label, option in settings:
        choose(page, label, option)
    return seconds(page, main.get_by_role("button", name=re.compile("Run$")).click, "text=Is it fit for use?")


def admissions(page, scale: float) -> Timings:
    file = as_file(simulate_admissions(int(ADMISSIONS * scale)).drop(columns="Severity"), "admissions.csv")
    go(page, "Data")
    yield "read a file", seconds(page, partial(upload, page, file), "text=Confirm and continue")
    yield "describe", seconds(page, partial(go, page, "Describe"), ".table-one")
    yield "clusters", seconds(page, partial(go, page, "Clusters"), ".js-plotly-plot")
    for family in registry():
        yield f"family {family}", run(page, family)
    for way, words in list(IMPUTATIONS.items())[1:]:
        yield f"impute {way}", run(page, "logistic", ("Missing values", words))
    for way, words in METHODS.items():
        chosen = ("Missing values", IMPUTATIONS[None]), ("Choose variables by", words)
        yield f"select {way}", run(page, "logistic", *chosen)
    run(page, "xgboost", ("Choose variables by", "Use them all"))
    press(page, "Save model")
    yield "save a model", downloading(page, "Download", -1)
    model = download(page, "Download", -1)
    page.keyboard.press("Escape")
    go(page, "Present")
    for label, kind in (("Report", ".html"), ("Slides", ".pptx"), ("Tables", ".xlsx")):
        yield f"report {kind}", downloading(page, label)
    go(page, "Models")
    press(page, "Open a file")
    yield "load a model", seconds(page, partial(upload, page, model))
    page.keyboard.press("Escape")
    page.get_by_text("Score a file").click()
    settle(page)
    yield "score a file", seconds(page, partial(upload, page, file), "blockquote")


def stays(page, scale: float) -> Timings:
    measurements, roster = simulate_stays(int(STAYS * scale))
    table = measurements.drop(columns="data_origin").merge(roster, on="Stay ID")
    go(page, "Data")
    upload(page, as_file(table, "stays.csv"))
    page.get_by_text("What to predict, and from which days").click()
    for features, words in FEATURE_SETS.items():
        page.get_by_role("combobox", name="What the model sees").click()
        yield f"{features} features", seconds(page, page.get_by_role("option", name=words, exact=True).click)


def at_size(browser, address: str, scale: float) -> pd.Series:
    found = {}
    for journey in (admissions, stays):
        page = new_visitor(browser, address)
        page.evaluate(WATCH)
        found |= dict(journey(page, scale))
        page.context.close()
    return pd.Series(found)


def main() -> None:
    small, large = (0.2, 0.3) if "--quick" in sys.argv else (1, 10)
    with chromium() as browser, serve(log=subprocess.DEVNULL) as address:
        # The larger goes first, so that what a server does only once cannot hide any growth.
        larger, usual = (at_size(browser, address, scale) for scale in (large, small))
    print(
        f"{ADMISSIONS * small:g} admissions or {STAYS * small:g} stays (synthetic), then {large / small:g}x"
    )
    print(f"{'seconds':24}{'page':>8}{'larger':>8}{'growth':>8}")
    for name, first in usual.items():
        steep = too_steep(first, larger[name], large / small)
        print(f"{name:24}{first:8.2f}{larger[name]:8.2f}{larger[name] / first:7.1f}x{'  TOO STEEP' * steep}")


if __name__ == "__main__":
    main()
