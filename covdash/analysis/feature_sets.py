"""Does the course of a measurement say more than its latest value? Each feature set on the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pydantic import Field

from covdash.analysis.stay_results import stay_results
from covdash.cohort.schema import FeatureSet
from covdash.errors import InputError
from covdash.evaluation.by_split import each_split
from covdash.evaluation.held_out import held_out
from covdash.evaluation.predictions import Predictions
from covdash.evaluation.ranking import SPECIFICITIES, ranked
from covdash.evaluation.resampling import resample
from covdash.evaluation.results import evaluate
from covdash.evaluation.splits import Splits
from covdash.evaluation.tally import Numbers, Tally
from covdash.evaluation.validation import validate
from covdash.evaluation.words import figure
from covdash.modelling.recipe import Recipe
from covdash.trajectory.features import FEATURE_SETS, require_window
from covdash.trajectory.patient_days import FollowUp, patient_days
from covdash.values import Progress, Value, silent

GRID = np.linspace(0, 1, 101)
REFERENCE = FEATURE_SETS["last"]


def recipe_for(family: str) -> Recipe:
    """A forest has its mtry tuned out of bag in each split, since the sets differ so much in width."""
    return Recipe(family=family, settings={"mtry": (0.5, 1, 2)} if family == "forest" else {})


class ComparisonSettings(Value):
    sets: tuple[FeatureSet, ...] = tuple(FEATURE_SETS)
    recipe: Recipe = recipe_for("forest")
    repeats: int = Field(20, ge=2, le=200)
    test_share: float = Field(0.3, ge=0.05, le=0.9)
    replicates: int = Field(2000, ge=100)
    seed: int = 0


@dataclass(frozen=True, eq=False)
class FeatureComparison:
    summary: pd.DataFrame
    """model, features, metric (auroc, auprc); estimate, low and high over all held-out rows, resampling
    people; patients, events, reason; mean, sd, lower_quartile and upper_quartile over the splits."""
    curves: pd.DataFrame
    """model, curve (roc, pr), x, mean, low and high (the middle half of the splits), prevalence."""
    tests: pd.DataFrame
    """As `Evaluation.comparisons`, with each later feature set less each earlier one."""
    by_length: pd.DataFrame
    """`stay_results` for stays of up to and over four days."""
    predictions: Predictions
    """Each feature set is a model."""
    settings: ComparisonSettings

    @property
    def synthetic(self) -> bool:
        return self.predictions.synthetic


def _on_grid(counted: Tally) -> tuple[Numbers, Numbers]:
    """Sensitivity at each false-positive rate, and precision where each recall is first reached."""
    found, alarms = np.cumsum(counted.events[::-1]), np.cumsum(counted.others[::-1])
    recall, rate = np.r_[0, found / found[-1]], np.r_[0, alarms / alarms[-1]]
    reached = np.searchsorted(recall[1:], np.maximum(GRID, 1e-9) - 1e-12)
    return np.interp(GRID, rate, recall), (found / (found + alarms))[reached]


def mean_curves(predictions: Predictions) -> pd.DataFrame:
    """Each model's curves averaged over the splits that have both outcomes."""
    tables = []
    for model in predictions.models:
        held = held_out(predictions, model)
        curves = np.array([_on_grid(part.tally) for _, part in each_split(held) if part.fewest])
        for curve, y in zip(("roc", "pr"), curves.swapaxes(0, 1), strict=True):
            low, high = np.quantile(y, [0.25, 0.75], axis=0)
            line = {
                "model": model,
                "curve": curve,
                "x": GRID,
                "mean": y.mean(axis=0),
                "low": low,
                "high": high,
            }
            tables.append(pd.DataFrame(line).assign(prevalence=held.events / held.rows))
    return pd.concat(tables, ignore_index=True)


def sensitivity_table(
    predictions: Predictions,
    specificities: Sequence[float] = SPECIFICITIES,
    *,
    seed: int = 0,
    replicates: int = 2000,
) -> pd.DataFrame:
    """Each model's best sensitivity with at least each specificity (`target`), from resamples of people."""
    if not specificities or not all(0 < target < 1 for target in specificities):
        raise InputError("Give each specificity as a number between 0 and 1, such as 0.9.")
    resamples = resample(predictions.table["patient"].to_numpy(), seed=seed, replicates=replicates)
    tables = {}
    for model in predictions.models:
        held = held_out(predictions, model)
        tables[model] = ranked(held, resamples).operating_points(held.fewest, sorted(specificities))
    return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)


def _later_less_earlier(comparisons: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    tests = comparisons[comparisons["metric"].isin(["auroc", "auprc"])].copy()
    place = {name: at for at, name in enumerate(names)}
    turn = tests["model"].map(place) < tests["other"].map(place)
    tests.loc[turn, ["model", "other"]] = tests.loc[turn, ["other", "model"]].to_numpy()
    tests.loc[turn, ["estimate", "low", "high"]] = -tests.loc[turn, ["estimate", "high", "low"]].to_numpy()
    return tests.sort_values(["other", "model"], key=lambda name: name.map(place), ignore_index=True)


def compare_feature_sets(
    followed: FollowUp, settings: ComparisonSettings | None = None, progress: Progress = silent
) -> FeatureComparison:
    """Every set has the same rows and outcomes, so one seed gives them the same splits by person."""
    settings = settings or ComparisonSettings()
    splits = Splits(scheme="repeated", repeats=settings.repeats, test_share=settings.test_share)
    sets = [key for key in FEATURE_SETS if key in settings.sets]
    if len(sets) < 2:
        raise InputError("Choose at least two different feature sets to compare.")
    for key in sets:  # Before minutes are spent on the others.
        require_window(key, followed.timeline.windowing.window_days)
    names, widths, tables = [FEATURE_SETS[key] for key in sets], {}, []
    for done, (key, name) in enumerate(zip(sets, names, strict=True)):

        def step(share: float, doing: str, done: int = done, name: str = name) -> None:
            progress(0.95 * (done + share) / len(sets), f"{name}, {done + 1} of {len(sets)}")

        cohort = patient_days(followed, followed.timeline.windowing.model_copy(update={"features": key}))
        recipe = settings.recipe.model_copy(update={"name": name})
        predictions = validate(cohort, [recipe], splits, seed=settings.seed, progress=step).predictions
        widths[name] = len(cohort.variables)
        tables.append(predictions.table)
    progress(0.95, "Comparing them")
    table = pd.concat(tables, ignore_index=True).astype({"model": pd.CategoricalDtype(names)})
    predictions = replace(predictions, table=table)
    evaluation = evaluate(predictions, seed=settings.seed, replicates=settings.replicates)
    by_split = evaluation.splits.groupby(["model", "metric"])["estimate"]
    spread = by_split.describe().rename(
        columns={"std": "sd", "25%": "lower_quartile", "75%": "upper_quartile"}
    )
    wanted = pd.MultiIndex.from_product([names, ["auroc", "auprc"]], names=["model", "metric"])
    summary = evaluation.metrics.set_index(["model", "metric"]).reindex(wanted)
    summary = summary.join(spread[["mean", "sd", "lower_quartile", "upper_quartile"]]).reset_index()
    summary.insert(1, "features", summary["model"].map(widths))
    return FeatureComparison(
        summary,
        mean_curves(predictions),
        _later_less_earlier(evaluation.comparisons, names),
        stay_results(predictions, cohort, "length", seed=settings.seed),
        predictions,
        settings,
    )


def comparison_finding(comparison: FeatureComparison) -> str:
    """The best set by AUROC, and whether resampling people sets it apart from latest values."""
    areas = comparison.summary.query("metric == 'auroc'").set_index("model")["estimate"]
    best = str(areas.idxmax())
    other = REFERENCE if REFERENCE in areas and best != REFERENCE else str(areas.drop(best).idxmax())
    tests = comparison.tests[
        (comparison.tests["metric"] == "auroc") & (comparison.tests["method"] != "wilcoxon")
    ]
    test = tests[tests["model"].isin([best, other]) & tests["other"].isin([best, other])].iloc[0]
    low, high = (test["low"], test["high"]) if test["model"] == best else (-test["high"], -test["low"])
    start = f"“{best}” ranks patient-days best (AUROC {areas[best]:.3f})"
    against = f"“{other}” ({areas[other]:.3f})"
    if np.isnan(low):
        return f"{start}, but there are too few deaths to say whether it beats {against}."
    gap = f"the difference is {areas[best] - areas[other]:.3f} (95% interval {figure(low)} to {figure(high)})"
    return f"{start}, {'clearly ahead of' if low > 0 else 'but not clearly ahead of'} {against}: {gap}."
