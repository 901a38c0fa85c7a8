"""Accuracy on the public cohorts: five folds by person, averaged over seeds.

python -m benchmarks.accuracy                       # recommended, on every cohort
python -m benchmarks.accuracy toronto --model all   # every family
"""

import click
import pandas as pd

from benchmarks.cohorts import COHORTS, public_cohort
from covdash.evaluation.results import metric_table
from covdash.evaluation.splits import Splits
from covdash.evaluation.validation import validate
from covdash.modelling.family import registry
from covdash.modelling.recipe import Recipe

METRICS = ["auroc", "auprc", "brier", "calibration_slope"]


@click.command()
@click.argument("cohorts", nargs=-1, type=click.Choice(list(COHORTS)))
@click.option("--model", "families", multiple=True, default=["recommended"])
@click.option("--seeds", default=3)
@click.option("--features")
def main(cohorts: tuple[str, ...], families: tuple[str, ...], seeds: int, features: str | None) -> None:
    recipes = [Recipe(family=name) for name in (registry() if "all" in families else families)]
    for name in cohorts or COHORTS:
        cohort = public_cohort(name, **({"features": features} if features else {}))
        splits = Splits(folds=10 if name == "tongji-death-in-stay" else 5)
        runs = pd.concat(
            metric_table(validate(cohort, recipes, splits, seed=seed).predictions, replicates=100)
            for seed in range(seeds)
        )
        table = runs.pivot_table("estimate", "model", "metric", observed=True, sort=False)[METRICS]
        print(f"\n{name}: {cohort.rows:,} rows, {cohort.events:,} events\n{table.round(5)}", flush=True)


if __name__ == "__main__":
    main()
