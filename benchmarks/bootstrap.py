"""2,000 bootstrap AUROCs against a scikit-learn loop and R's pROC, and `evaluate` as cohorts grow.

python -m benchmarks.bootstrap [--quick] [--rows 22000000]
"""

import argparse
import shutil
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from covdash.cohort.schema import Outcome
from covdash.evaluation.predictions import Predictions
from covdash.evaluation.ranking import bootstrap_auroc
from covdash.evaluation.results import evaluate

PROC = """
suppressMessages(library(pROC)); given <- commandArgs(TRUE); d <- read.csv(given[1]); set.seed(0)
took <- system.time(ci <- ci.auc(roc(d$event, d$risk, levels = c(0, 1), direction = "<"),
    method = "bootstrap", boot.n = as.integer(given[2]), boot.stratified = FALSE))
cat(took[["elapsed"]], ci[1], ci[3])
"""


def timed[T](job: Callable[[], T], runs: int = 3) -> tuple[float, T]:
    """The median time of the runs, and the result."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return float(np.median(times)), result


def synthetic(rows: int, models: int) -> Predictions:
    """Five folds, and about 5% events."""
    rng = np.random.default_rng(0)
    score, row = rng.normal(-4.5, 2.2, rows), np.tile(np.arange(rows, dtype=np.int32), models)
    table = {
        "row": row,
        "patient": row,
        "model": pd.Categorical.from_codes(
            np.arange(models, dtype=np.int8).repeat(rows), list("ABCDE"[:models])
        ),
        "split": row % 5,
        "repeat": np.int16(0),
        "outcome": np.tile((rng.random(rows) < expit(score)).astype(np.int8), models),
        "risk": np.concatenate([expit(score + rng.normal(0, 0.2 * model, rows)) for model in range(models)]),
    }
    outcome = Outcome(column="died", label="death", levels=("Survived", "Died"))
    return Predictions(pd.DataFrame(table, copy=False), outcome, synthetic=True)


def scikit_learn_loop(event: np.ndarray, risk: np.ndarray, replicates: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(event), size=len(event)) for _ in range(replicates))
    return np.array([roc_auc_score(event[rows], risk[rows]) for rows in draws])


def proc(event: np.ndarray, risk: np.ndarray, replicates: int) -> list[float] | None:
    """Seconds and limits, timed inside R; None without R and pROC."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder) / "peer.R", Path(folder) / "data.csv"
        script.write_text(PROC)
        pd.DataFrame({"event": event, "risk": risk}).to_csv(data, index=False)
        ran = subprocess.run(["Rscript", script, data, str(replicates)], capture_output=True, text=True)
    return None if ran.returncode else [float(word) for word in ran.stdout.split()[-3:]]


def against_peers(event: np.ndarray, risk: np.ndarray, replicates: int) -> None:
    ours, areas = timed(lambda: bootstrap_auroc(event=event, risk=risk, replicates=replicates))
    loop, looped = timed(lambda: scikit_learn_loop(event, risk, replicates))
    lines = {
        "covdash": [ours, *np.quantile(areas, [0.025, 0.975])],
        "scikit-learn loop": [loop, *np.quantile(looped, [0.025, 0.975])],
        "pROC": proc(event, risk, replicates),
    }
    print(f"{replicates:,} bootstrap AUROCs, {len(risk):,} synthetic rows, {len(set(risk)):,} distinct risks")
    for name, line in lines.items():
        found = (
            "not installed"
            if line is None
            else f"{line[0]:7.3f} s {line[0] / ours:6.1f}x   {line[1]:.4f} to {line[2]:.4f}"
        )
        print(f"  {name:18} {found}")


def whole_evaluation(rows: int, models: int) -> None:
    predictions = synthetic(rows, models)
    seconds, _ = timed(lambda: evaluate(predictions), runs=3 if rows < 1e6 else 1)
    tracemalloc.start()
    evaluate(predictions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"evaluate, {models} models on {rows:,} rows: {seconds:.2f} s, "
        f"{peak / 1e6:,.0f} MB beyond the predictions"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    parser.add_argument("--rows", type=int, help="also judge two models on this many rows")
    options = parser.parse_args()
    table = synthetic(5664, 1).table
    event, risk = table["outcome"].to_numpy(), table["risk"].to_numpy()
    for risks in (risk, risk.round(3)):
        against_peers(event, risks, 100 if options.quick else 2000)
    for rows in (3000,) if options.quick else (30_000, 300_000):
        whole_evaluation(rows, 5)
    if options.rows:
        whole_evaluation(options.rows, 2)


if __name__ == "__main__":
    main()
