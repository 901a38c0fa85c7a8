"""Ten browsers type at the bedside, first on an idle server and then during another visitor's training run.

Each has a patient of its own, and every risk shown is checked against that patient's. The delay is from
Enter to the new value standing beside its risk. The browsers share the machine with the server.

python -m benchmarks.visitors [--quick]
"""

import subprocess
import sys
import time

import numpy as np

from covdash.bedside.assessment import Assessment
from covdash.bedside.entry import Entry
from covdash.bedside.fields import fields_of
from covdash.bedside.wording import percent
from covdash.bundle import BUNDLE
from covdash.modelling.family import registry
from covdash.modelling.model_file import load_model
from tests.browser.driving import go, new_visitor, press, settle
from tests.browser.serving import chromium, serve

PULSE = "Heart rate (/min)"
SECONDS_BETWEEN_ENTRIES = 5
"""For each visitor."""
# Timed inside the page, so that one script can keep all the browsers busy at once.
ENTER = """(input, pulse) => {
    input.focus();
    input.value = pulse;
    input.dispatchEvent(new Event('input'));
    const began = performance.now();
    input.blur();
    window.answer = new Promise(resolve => {
        const watch = new MutationObserver(() => {
            const used = [...document.querySelectorAll('.values-used b')].map(value => value.textContent);
            if (!used.includes(`${pulse}/min`)) return;
            watch.disconnect();
            resolve([performance.now() - began, document.querySelector('.risk-card .risk')?.textContent]);
        });
        watch.observe(document.body, { childList: true, subtree: true, characterData: true });
        setTimeout(() => resolve([60000, 'no answer']), 60000);
    });
}"""


class Bed:
    def __init__(self, browser, address, model, number):
        self.model, self.number, self.turn, self.expected = model, number, 0, None
        self.entry = Entry(fields_of(model), model.timeline)
        self.page = new_visitor(browser, f"{address}/bedside")
        press(self.page, "New patient")
        self.values = {
            "Respiratory rate (/min)": str(16 + 2 * number),
            "SpO2 (%)": str(97 - 2 * number),
            "Temperature (°C)": "38.1",
        }
        for name, value in self.values.items():
            self.cell(name).fill(value)
            self.cell(name).blur()
        settle(self.page)

    def cell(self, name):
        return self.page.get_by_label(f"{self.entry.named[name].prompt}, day 1", exact=True)

    def enter(self):
        self.turn += 1
        self.values[PULSE] = str(70 + 10 * (self.turn % 8) + self.number)
        self.cell(PULSE).evaluate(ENTER, self.values[PULSE])

    def answer(self):
        """The delay in seconds, and whether the page is right."""
        milliseconds, shown = self.page.evaluate("window.answer")
        patient = self.entry.typing({(name, 1): value for name, value in self.values.items()}).patient
        errors = self.page.get_by_test_id("stAlertContentError").count()
        return milliseconds / 1000, not errors and shown == percent(Assessment(self.model, patient).risks[0])


def rounds(beds, count, before_each=lambda: None):
    answers = []
    for _ in range(count):
        before_each()
        for bed in beds:
            bed.enter()
            time.sleep(SECONDS_BETWEEN_ENTRIES / len(beds))
        answers += [bed.answer() for bed in beds]
    return np.array(answers)


def begin_training(browser, address):
    """Every family on the sample of hospital stays, which outlasts the measurement."""
    page = new_visitor(browser, f"{address}/data")
    press(page, "Use this sample", 2)
    go(page, "Run")
    for name, family in registry().items():
        if name not in ("recommended", "logistic"):  # those are chosen already
            page.get_by_test_id("stButtonGroup").first.get_by_text(family.title, exact=True).click()
            settle(page)
    page.get_by_test_id("stMain").get_by_role("button", name="Run", exact=True).click()
    page.get_by_text("Training and validating").wait_for()
    return page


def main():
    visitors, count = (2, 2) if "--quick" in sys.argv else (10, 6)
    model = load_model(BUNDLE / "models" / "stays.covdash.json")
    with serve(log=subprocess.DEVNULL) as address, chromium() as browser:
        beds = [Bed(browser, address, model, number) for number in range(visitors)]
        rounds(beds, 1)
        idle = rounds(beds, count)
        trainer, training = begin_training(browser, address), []
        busy = rounds(
            beds, count, lambda: training.append(trainer.get_by_text("Training and validating").count())
        )
    print(f"{visitors} browsers, each entering a value every {SECONDS_BETWEEN_ENTRIES} s")
    for title, answers in (("Idle server", idle), ("During training", busy)):
        median, late = np.percentile(answers[:, 0], [50, 95])
        wrong = int((answers[:, 1] == 0).sum())
        print(
            f"{title:16} median {median:.2f} s, 95th percentile {late:.2f} s, {wrong} of {len(answers)} wrong"
        )
    ratio = np.percentile(busy[:, 0], 95) / np.percentile(idle[:, 0], 95)
    print(f"Ratio of the 95th percentiles: {ratio:.2f}. Training ran in {sum(training)} of {count} rounds.")
    return int(not (idle[:, 1].all() and busy[:, 1].all() and all(training)))


if __name__ == "__main__":
    sys.exit(main())
