"""Forest proximity and k = 2 to 8, against R's randomForest and clara; then a million rows' peak memory."""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from covdash.analysis.cluster_study import study_clusters
from covdash.analysis.opening import load
from covdash.clusters.fitting import divide, fit_clusters
from covdash.clusters.settings import TRIED, ClusterSettings
from covdash.samples.simulate_registry import simulate_registry

TREES = 500
NOT_PREDICTORS = ["Case ID", "Outcome date", "Outcome", "data_origin"]
# clara takes coordinates, not dissimilarities, so it is given the rows of the dissimilarity matrix.
IN_R = """
suppressMessages({library(randomForest); library(cluster)})
given <- commandArgs(TRUE); x <- read.csv(given[1], stringsAsFactors = TRUE)
x$Episode.date <- as.numeric(as.Date(x$Episode.date)); set.seed(0)
cat(sum(system.time({
  apart <- 1 - randomForest(x, ntree = as.integer(given[2]), proximity = TRUE)$proximity
  widths <- sapply(2:8, function(k) clara(apart, k)$silinfo$avg.width)
})[1:2]))
"""


def cohort_in(cases: pd.DataFrame, folder: str):
    path = Path(folder) / "registry.parquet"
    cases.to_parquet(path)
    return load(path, outcome="Outcome", id="Case ID", include="Hospitalised").cohort


def seconds(function, *args) -> float:
    start = time.process_time()
    function(*args)
    return time.process_time() - start


def against_r(rows: int, folder: str) -> None:
    cases = simulate_registry(2 * rows).dropna().sample(rows, random_state=0)
    cohort = cohort_in(cases, folder)
    first = seconds(fit_clusters, cohort)
    ours = seconds(divide, cohort, ClusterSettings(trees=TREES), TRIED)
    print(f"{rows:,} synthetic rows, {TREES} trees, k = 2 to 8, processor time")
    print(f"  covdash                 {ours:7.2f} s  (first call, 200 trees and imports: {first:.2f} s)")
    if shutil.which("Rscript") is None:
        print("  R is not installed, so there is no ratio.")
        return
    cases.drop(columns=NOT_PREDICTORS).to_csv(Path(folder) / "x.csv", index=False)
    (Path(folder) / "clara.R").write_text(IN_R)
    theirs = float(subprocess.check_output(["Rscript", "clara.R", "x.csv", str(TREES)], cwd=folder))
    print(f"  R randomForest + clara  {theirs:7.2f} s  ratio {theirs / ours:.0f} (target 20)")


def at_scale(rows: int, folder: str) -> None:
    cohort = cohort_in(simulate_registry(rows), folder)
    fitting, tables = seconds(fit_clusters, cohort), seconds(study_clusters, cohort)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{rows:,} synthetic rows: clusters {fitting:.1f} s; with stability and every table {tables:.1f} s")
    print(f"  peak memory of the whole process, reading included: {peak / 1e9:.2f} GB (target under 2)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small inputs, to see that it runs")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as folder:
        against_r(300 if quick else 3000, folder)
        at_scale(20_000 if quick else 1_000_000, folder)


if __name__ == "__main__":
    main()
