"""covdash and its peers, side by side. Compare figures only within one run, on an idle machine.

With no JOB, this runs the first of these two lists.
"""

import os
import platform
import subprocess
import sys
import time
from importlib.metadata import version

import click
import psutil

from benchmarks.measuring import ROOT, environment

USUAL = {
    "toronto": "The Toronto paper's seven families on one split, against R",
    "five_families": "Five families and five folds, against PyCaret",
    "four_charts": "File to ROC, PR, calibration and SHAP summary, against explainerdashboard",
    "bootstrap": "2,000 bootstrap AUROCs, against scikit-learn and pROC",
    "windows": "Window summaries, against pandas",
    "startup": "The first page, against an empty Streamlit app",
    "pages": "Changing page, threshold or model, at two cohort sizes",
    "features": "Every other feature, at the usual size and at ten times that",
}
FURTHER = {
    "accuracy": "Accuracy on the public cohorts",
    "bedside": "Edits at the bedside, SHAP and batch scoring",
    "clusters": "Forest proximity clusters, against R",
    "leakage": "Planted leaks that are caught, and false alarms",
    "page_features": "Every other feature through its page, at two sizes",
    "reading": "From bytes to a cohort, against pandas",
    "registry": "22 million synthetic rows, through the command line",
    "visitors": "Ten browsers at once",
}
JOBS = USUAL | FURTHER
QUICK = {"accuracy": ("montefiore", "--seeds=1", "--model=logistic")}
"""For those that have no --quick."""
LISTS = ["\b\n" + "\n".join(f"{name:15}{job}" for name, job in jobs.items()) for jobs in (USUAL, FURTHER)]


@click.command(help="\n\n".join([__doc__, *LISTS]))
@click.argument("names", metavar="[JOB]...", nargs=-1, type=click.Choice(list(JOBS)))
@click.option("--quick", is_flag=True, help="Small inputs, to see that the jobs run. The ratios mean little.")
def main(names: tuple[str, ...], quick: bool) -> None:
    print(
        f"covdash {version('covdash')}, Python {platform.python_version()}, {platform.system()} "
        f"{platform.machine()}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB; "
        f"{psutil.cpu_percent(0.5):.0f}% busy before the run"
    )
    env = environment() | {"COVDASH_SCHEDULER": "local"}
    failed, total = [], 0.0
    for name in names or USUAL:
        print(f"\n== {name}: {JOBS[name]}", flush=True)
        options = QUICK.get(name, ("--quick",)) if quick else ()
        began = time.perf_counter()
        status = subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *options], cwd=ROOT, env=env)
        seconds = time.perf_counter() - began
        print(f"-- {name} {'FAILED after' if status else 'took'} {seconds:.0f} s", flush=True)
        failed += [name] * bool(status)
        total += seconds
    print(f"\n{total / 60:.1f} minutes in all.")
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
