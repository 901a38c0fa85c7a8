"""The rows and folds that both sides of a comparison are given."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cohorts import COHORTS, FOLDER
from benchmarks.measuring import Side, measure
from benchmarks.ours import SPLITS, cohort_in
from covdash.evaluation.splits import split_rows

QUICK = "--quick" in sys.argv
FEW_ROWS = 1500


@contextmanager
def contest(
    job: str, cohort: str, *, complete: bool = False, one_core: bool = False
) -> Iterator[tuple[Path, Side]]:
    """A folder with cases.csv and folds.csv (-1 is never held out), and covdash's result on them."""
    if not FOLDER.is_dir():
        raise SystemExit(f"This benchmark needs the public cohorts in {FOLDER}.")
    cases = pd.read_csv(FOLDER / COHORTS[cohort]["file"]).drop(columns="case_id", errors="ignore")
    cases = cases.dropna() if complete else cases
    few = cases.sample(FEW_ROWS, random_state=0)
    with tempfile.TemporaryDirectory() as name:
        # The small run comes first in any case: it compiles what an installation compiles only once.
        for rows in (few,) if QUICK else (few, cases):
            _write(rows, Path(name), job)
            command = [sys.executable, "-m", "benchmarks.ours", job]
            ours = measure(command, Path(name), one_core=one_core)
        print(f"{cohort}: {len(rows):,} rows, {rows['died'].sum():,} deaths", flush=True)
        yield Path(name), ours


def _write(cases: pd.DataFrame, folder: Path, job: str) -> None:
    cases.to_csv(folder / "cases.csv", index=False)
    cohort, fold = cohort_in(folder), np.full(len(cases), -1)
    np.testing.assert_array_equal(cohort.y, cases["died"])
    if cohort.left_out:
        raise SystemExit(f"The two sides would not have the same columns: {cohort.left_out}")
    for number, split in enumerate(split_rows(cohort, SPLITS[job])):
        fold[split.judged] = number
    pd.DataFrame({"fold": fold}).to_csv(folder / "folds.csv", index=False)
