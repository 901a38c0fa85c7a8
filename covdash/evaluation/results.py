"""Judges predictions once, into tables that pages, reports and the command line only look up."""

from dataclasses import replace

import numpy as np
import pandas as pd

from covdash.cohort.cohort import distinct
from covdash.errors import InputError
from covdash.evaluation.by_split import split_table
from covdash.evaluation.calibration_curves import binned, risk_bands, smooth
from covdash.evaluation.comparisons import Contender, comparison_table, contender
from covdash.evaluation.held_out import HeldOut, held_out
from covdash.evaluation.levels import confusion_table, level_curves
from covdash.evaluation.metrics import Judged, metric_rows
from covdash.evaluation.notes import note_table
from covdash.evaluation.predictions import Predictions
from covdash.evaluation.resampling import Resamples, resample
from covdash.evaluation.tables import COLUMNS, Evaluation, stacked
from covdash.evaluation.thresholds import distribution, threshold_tables
from covdash.modelling.cores import on_threads

__all__ = ["Evaluation", "evaluate", "metric_table"]

MOST_ROWS_SIDE_BY_SIDE = 1_000_000
"""With more, models are judged in turn, so that only one's sorted arrays are in memory at a time."""


def evaluate(
    predictions: Predictions, *, seed: int = 0, replicates: int = 1000, cores: int = -1
) -> Evaluation:
    """Every measure, curve and comparison, with 95% intervals from `replicates` resamples of people."""
    resamples = _resamples(predictions, seed, replicates)
    rows = distinct(predictions.table["row"].to_numpy())
    held = {model: held_out(predictions, model) for model in predictions.models}

    def judge(one: HeldOut) -> tuple[dict[str, pd.DataFrame], Contender]:
        # A copy takes the sorted arrays with it when it goes.
        judged = Judged(replace(one), resamples)
        found = _tables(judged, predictions) | {"notes": note_table(judged, rows)}
        return found, contender(judged, found["splits"])

    if max(len(one.row) for one in held.values()) > MOST_ROWS_SIDE_BY_SIDE:
        cores = 1
    tables, contenders = {}, {}
    for model, result in zip(held, on_threads(judge, zip(held.values()), cores), strict=True):
        tables[model], contenders[model] = result
    order = sorted(held, key=lambda model: _standing(tables[model]["metrics"]))
    whole = {
        name: stacked(name, {model: tables[model].get(name, pd.DataFrame()) for model in order})
        for name in COLUMNS
    }
    pairs = comparison_table({model: held[model] for model in order}, contenders, resamples)
    whole["comparisons"] = pairs.reindex(columns=whole["comparisons"].columns)
    return Evaluation(
        **whole,
        outcome=predictions.outcome,
        points=predictions.points,
        synthetic=predictions.synthetic,
        scheme=predictions.scheme,
        row_name=predictions.row_name,
        candidates=predictions.candidates,
    )


def metric_table(predictions: Predictions, *, seed: int = 0, replicates: int = 1000) -> pd.DataFrame:
    """The figures of `evaluate(...).metrics` alone, with models in the order given."""
    resamples = _resamples(predictions, seed, replicates)
    return stacked(
        "metrics",
        {model: Judged(held_out(predictions, model), resamples).table() for model in predictions.models},
    )


def _resamples(predictions: Predictions, seed: int, replicates: int) -> Resamples:
    if predictions.table.empty:
        raise InputError("There are no predictions to judge. Choose at least one model or score.")
    return resample(predictions.table["patient"].to_numpy(), seed=seed, replicates=replicates)


def _standing(metrics: pd.DataFrame) -> tuple[float, ...]:
    estimates = dict(zip(metrics["metric"], metrics["estimate"], strict=True))
    return tuple(-np.nan_to_num(estimates.get(name, 0), nan=-1) for name in ("auroc", "auroc_worst"))


def _tables(judged: Judged, predictions: Predictions) -> dict[str, pd.DataFrame]:
    held, resamples, names = judged.held, judged.resamples, predictions.outcome.levels
    assert resamples is not None
    tables = {"metrics": judged.table(), "splits": split_table(held, predictions.labels)}
    if not held.rows:
        return tables
    tables["thresholds"], tables["decision"] = threshold_tables(held, resamples)
    tables["distribution"] = distribution(held)
    if judged.ranked:
        tables["roc"] = tables["pr"] = judged.ranked.curve()
        tables["operating"] = judged.ranked.operating_points(held.fewest)
    if not held.points and judged.binned:
        tables["calibration"] = pd.concat([binned(held, resamples), smooth(*judged.binned, held.fewest)])
        tables["bands"] = risk_bands(held)
    if levels := judged.levels:
        tables["levels"] = pd.concat(
            metric_rows(
                {what: found.interval(level.held.fewest) for what, found in level.estimates.items()},
                level.held,
            ).assign(level=name)
            for level, name in zip(levels.each, names, strict=True)
        )
        tables["level_curves"] = level_curves(levels, names)
        tables["confusion"] = confusion_table(levels, names)
    return tables
