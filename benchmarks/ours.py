"""covdash's side of each comparison, with its default settings. It runs in the folder of the cases."""

import csv
import sys
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.cohorts import HOSPITAL_USE
from benchmarks.peers.clock import Clock
from covdash import Cohort, Protocol, Recipe, Splits, fit, load_cohort, run_analysis, validate
from covdash.charts.calibration import calibration_chart
from covdash.charts.discrimination import pr_chart, roc_chart
from covdash.charts.drivers import driver_chart
from covdash.ui.worker import warm_up

SEVEN = ("logistic", "lasso", "gam", "lda", "tree", "forest", "xgboost")
FIVE = ("logistic", "lda", "tree", "forest", "xgboost")
SPLITS = {"toronto": Splits(scheme="repeated"), "five_families": Splits(), "four_charts": Splits()}


def cohort_in(folder: Path) -> Cohort:
    """With every column of the file, as the peers have."""
    path = folder / "cases.csv"
    with path.open() as file:
        names = next(csv.reader(file))
    return load_cohort(path, outcome="died", include=[name for name in names if name in HOSPITAL_USE])


def toronto(clock: Clock, splits: Splits) -> pd.DataFrame:
    with clock("reading"):
        cohort = cohort_in(Path())
    tables = []
    for family in SEVEN:
        with clock(family):
            tables.append(validate(cohort, [Recipe(family=family)], splits, cores=1).predictions.table)
    return pd.concat(tables)


def five_families(clock: Clock, splits: Splits) -> pd.DataFrame:
    """PyCaret ends by refitting its best model, so this does too."""
    with clock("all"):
        cohort, recipes = cohort_in(Path()), tuple(Recipe(family=family) for family in FIVE)
        analysis = run_analysis(cohort, Protocol(recipes=recipes, splits=splits), refit=False)
        fit(cohort, analysis.evaluation.models[0])
    return analysis.predictions.table


def four_charts(clock: Clock, splits: Splits) -> pd.DataFrame:
    """All that the Run page does, though the peer holds out only the first fold."""
    with clock("all"):
        analysis = run_analysis(
            cohort_in(Path()), Protocol(recipes=(Recipe(family="xgboost"),), splits=splits)
        )
        found = analysis.evaluation
        for figure in (
            roc_chart(found.roc, synthetic=False),
            pr_chart(found.pr, synthetic=False),
            calibration_chart(found.calibration, "xgboost", synthetic=False),
            driver_chart(analysis.drivers, "xgboost", synthetic=False),
        ):
            figure.to_json()
    return analysis.predictions.table.query("split == 0")


def main(job: str) -> None:
    warm_up()
    clock, jobs = Clock(), {function.__name__: function for function in (toronto, five_families, four_charts)}
    table = jobs[job](clock, SPLITS[job])
    if (pd.read_csv("folds.csv")["fold"].to_numpy()[table["row"]] != table["split"]).any():
        raise SystemExit("These are not the folds that the peer is given.")
    by_fold = table.groupby(["model", "split"]).apply(lambda own: roc_auc_score(own["outcome"], own["risk"]))
    clock.report(by_fold.groupby("model").mean().to_dict())


if __name__ == "__main__":
    main(sys.argv[1])
