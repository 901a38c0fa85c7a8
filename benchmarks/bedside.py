"""How soon an edit to a 21-day stay shows, SHAP against shap on a default forest, and scoring as files grow.

python -m benchmarks.bedside [--quick] [--browser]
"""

import argparse
import statistics
import time
import tracemalloc
from collections.abc import Callable

import numpy as np
import pandas as pd

from covdash.analysis.loading import cohort_from
from covdash.bedside.assessment import Assessment
from covdash.bedside.entry import Entry
from covdash.bedside.fields import fields_of
from covdash.bedside.patients import Patients, read_patients
from covdash.bedside.scoring import scored_batches
from covdash.bundle import BUNDLE
from covdash.charts.force import force_plot
from covdash.modelling.model import RiskModel
from covdash.modelling.model_file import load_model
from covdash.samples.catalogue import SAMPLES

TARGET_SECONDS, TARGET_RATIO = 0.3, 50
# From the keystroke that ends an edit until the force plot has been drawn again.
EDIT_IN_BROWSER = """(input, text) => new Promise(done => {
    const plot = document.querySelector('.st-key-bedside_why');
    const watch = new MutationObserver(() => {
        const labels = [...plot.querySelectorAll('.annotation-text')];
        if (!labels.some(label => label.textContent.startsWith(text + '%Oxygen'))) return;
        watch.disconnect();
        done((performance.now() - start) / 1000);
    });
    watch.observe(plot, { subtree: true, childList: true });
    input.value = text;
    input.dispatchEvent(new Event('input'));
    const start = performance.now();
    input.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }));
})"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(what: str, times: list[float]) -> None:
    median = statistics.median(times)
    print(f"{what}: median {median:.3f} s, slowest {max(times):.3f} s (target {TARGET_SECONDS} s)")


def edits(model: RiskModel, entry: Entry, count: int) -> list[float]:
    def edit(text: str) -> None:
        assessment = Assessment(model, entry.typing({("SpO2 (%)", 21): text}).patient)
        assessment.sentence(21)
        force_plot(assessment.forces(21).by_measure(), synthetic=True).to_json()

    return [seconds(lambda value=value: edit(str(value))) for value in range(60, 61 + count)][1:]


def edits_in_browser(count: int) -> list[float]:
    from tests.browser.driving import new_visitor, settle
    from tests.browser.serving import chromium, serve

    times = []
    with serve() as address, chromium() as browser:
        page = new_visitor(browser, f"{address}/bedside")
        for value in range(60, 61 + count):
            times.append(
                page.get_by_label("Lowest oxygen saturation, day 21").evaluate(EDIT_IN_BROWSER, str(value))
            )
            settle(page)
    return times[1:]


def against_shap(model: RiskModel, rows: pd.DataFrame, trees: int) -> None:
    import shap
    from sklearn.ensemble import RandomForestClassifier

    cohort, encoder = cohort_from(*SAMPLES["stays"].load()), model.scorer.encoder
    forest = RandomForestClassifier(trees, random_state=0, n_jobs=-1).fit(
        encoder.matrix(cohort.frame), cohort.y
    )
    explainer = shap.TreeExplainer(forest)
    theirs = seconds(lambda: explainer.shap_values(encoder.matrix(rows)))
    ours = statistics.median(seconds(lambda: model.explain(rows)) for _ in range(9))
    print(
        f"SHAP for {len(rows)} rows: the demo model {ours:.4f} s; shap on a default forest of "
        f"{trees:,} trees {theirs:.2f} s; {theirs / ours:.0f} times as fast (target {TARGET_RATIO})"
    )


def growing_files(sizes: list[int]) -> None:
    model = load_model(BUNDLE / "models" / "registry.covdash.json")
    sample = read_patients(model, SAMPLES["registry"].source()).static
    for size in sizes:
        patients = Patients(pd.Series(np.arange(size)), sample.sample(size, replace=True, random_state=0))
        assert len(patients.latest) == size
        tracemalloc.start()
        took = seconds(lambda patients=patients: sum(1 for _ in scored_batches(model, patients)))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"Scoring {size:,} rows: {took:.1f} s, and at most {peak / 1e6:.0f} MB beyond the rows themselves"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--browser", action="store_true", help="also time the whole page in Chromium")
    options = parser.parse_args()
    count = 5 if options.quick else 20
    model = load_model(BUNDLE / "models" / "stays.covdash.json")
    entry = Entry(
        fields_of(model), model.timeline, read_patients(model, SAMPLES["stays"].source()).patient(0)
    )
    report("An edit, to the 21 risks and the force plot", edits(model, entry, count))
    if options.browser:
        report("An edit in Chromium, to the force plot on screen", edits_in_browser(count))
    against_shap(model, Assessment(model, entry.patient).frame, 20 if options.quick else 1000)
    growing_files([20_000] if options.quick else [300_000, 3_000_000])


if __name__ == "__main__":
    main()
