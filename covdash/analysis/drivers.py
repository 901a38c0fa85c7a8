"""What a fitted model leans on, from its SHAP values on a sample of the cohort."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_profile import as_numbers
from covdash.cohort.describe_words import share_text
from covdash.cohort.schema import Variable
from covdash.cohort.words import listed
from covdash.evaluation.words import called
from covdash.modelling.model import RiskModel

SAMPLE_ROWS = 500
CLEAR_TREND = 0.7
"""The rank correlation of value and contribution beyond which a variable is said to have one direction."""
DRIVER_COLUMNS = ["model", "variable", "label", "importance", "share", "direction", "rows", "approximate"]


@dataclass(frozen=True, eq=False)
class Explained:
    """Sampled rows: each variable's value, and what it added to that row's log-odds."""

    variables: tuple[Variable, ...]
    values: pd.DataFrame
    contributions: pd.DataFrame
    approximate: bool


def explain_sample(model: RiskModel, cohort: Cohort, seed: int = 0, rows: int = SAMPLE_ROWS) -> Explained:
    chosen = np.sort(np.random.default_rng(seed).permutation(cohort.rows)[:rows])
    values = cohort.frame.iloc[chosen].reset_index(drop=True)
    explanation = model.explain(values)
    return Explained(
        tuple(model.variables),
        values[[variable.name for variable in model.variables]],
        explanation.contributions.reset_index(drop=True),
        explanation.approximate,
    )


def driver_table(models: Mapping[str, RiskModel], cohort: Cohort, seed: int = 0) -> pd.DataFrame:
    """Each model's variables by `importance`, their mean absolute SHAP value in log-odds."""
    tables = [summarise(explain_sample(model, cohort, seed), name) for name, model in models.items()]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=DRIVER_COLUMNS)


def summarise(explained: Explained, model: str) -> pd.DataFrame:
    names = [variable.name for variable in explained.variables]
    directions = [
        _direction(variable, explained.values[variable.name], explained.contributions[variable.name])
        for variable in explained.variables
    ]
    labels = [variable.label for variable in explained.variables]
    return _ranked(model, explained.contributions[names], labels, directions, explained.approximate)


def by_measure(explained: Explained, model: RiskModel, name: str) -> pd.DataFrame:
    """As `summarise`, with the summaries of one measure (last, lowest, slope, ...) added up in each row."""
    measures = {m.name: m.label for m in model.timeline.measures} if model.timeline else {}
    owner = {variable.name: variable.measure or variable.name for variable in explained.variables}
    labels = {variable.name: variable.label for variable in explained.variables} | measures
    summed = explained.contributions.T.groupby(owner, sort=False).sum().T
    return _ranked(
        name, summed, [labels[key] for key in summed], [""] * summed.shape[1], explained.approximate
    )


def _ranked(
    model: str, contributions: pd.DataFrame, labels: list[str], directions: list[str], approximate: bool
) -> pd.DataFrame:
    importance = contributions.abs().mean().to_numpy()
    share = importance / importance.sum() if importance.any() else np.nan
    columns = (model, contributions.columns, labels, importance, share, directions, len(contributions))
    table = pd.DataFrame(dict(zip(DRIVER_COLUMNS, (*columns, approximate), strict=True)))
    return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def _direction(variable: Variable, values: pd.Series, contributions: pd.Series) -> str:
    """Where the model's risk is higher, to follow "Higher risk with"; empty where it is not one-sided."""
    known = values.notna().to_numpy()
    effect = contributions[known]
    if known.sum() < 3 or np.ptp(effect) < 1e-12 or values.nunique() < 2:
        return ""
    if variable.kind == "categorical":
        levels = effect.groupby(values[known], observed=True).agg(["mean", "size"])
        # A rare level may have the largest effect, but it is not why the variable matters.
        common = levels[levels["size"] >= 0.02 * len(effect)]
        return f"“{(common if len(common) > 1 else levels)['mean'].idxmax()}”"
    trend = np.corrcoef(as_numbers(values)[known].rank(), effect.rank())[0, 1]
    if abs(trend) < CLEAR_TREND:
        return ""
    words = ("earlier dates", "later dates") if variable.kind == "date" else ("lower values", "higher values")
    return words[int(trend > 0)]


def driver_sentence(drivers: pd.DataFrame, model: str) -> str:
    table = drivers[drivers["model"] == model]
    if table.empty:
        return f"{model} is an existing score, so its variables are not known here."
    top = table[table["importance"] > 1e-9].head(3)
    if top.empty:
        return f"{called(model, 'The')} gives every patient the same risk: it leans on no variable."
    lead = f"{called(model, 'The')} leans most on {listed(list(top['label']))}"
    if len(top) == len(table):
        return f"{lead}, and uses nothing else."
    return f"{lead}: {top['share'].sum():.0%} of all that moves its risks."


def gini_table(model: RiskModel) -> pd.DataFrame:
    """Each variable's share of the improvement from the model's splits; empty for a model without trees."""
    labels = {variable.name: variable.label for variable in model.variables}
    lines = [(name, labels[name], share) for name, share in model.card.gini.items()]
    table = pd.DataFrame(lines, columns=["variable", "label", "share"])
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def leaf_table(model: RiskModel) -> pd.DataFrame:
    """A single tree's groups, by falling risk, each with the rules that lead to it."""
    nodes, paths = model.card.tree, list[list[str]]()
    for node in nodes:
        paths.append([] if node.parent is None else [*paths[node.parent], node.rule])
    inner = {node.parent for node in nodes}
    lines = [
        ("; ".join(path) or node.rule, node.rows, node.risk)
        for position, (node, path) in enumerate(zip(nodes, paths, strict=True))
        if position not in inner
    ]
    return pd.DataFrame(lines, columns=["rules", "rows", "risk"]).sort_values(
        "risk", ascending=False, ignore_index=True
    )


def tree_sentence(leaves: pd.DataFrame) -> str:
    if len(leaves) < 2:
        return "Pruning left no split: the tree gives every patient the same risk."
    low, high = share_text(leaves["risk"].min()), share_text(leaves["risk"].max())
    return f"The tree sorts patients into {len(leaves)} groups, with risks from {low} to {high}."


def printed_drivers(drivers: pd.DataFrame, gini: Mapping[str, float] | None = None) -> pd.DataFrame:
    shown = {
        "Variable": drivers["label"],
        "Mean absolute SHAP": drivers["importance"].map("{:.3f}".format),
        "Share": drivers["share"].map(share_text),
    }
    if gini:
        shown["Gini share"] = drivers["variable"].map(gini).map(share_text)
    if drivers["direction"].ne("").any():
        shown["Higher risk with"] = drivers["direction"]
    return pd.DataFrame(shown)


def printed_leaves(leaves: pd.DataFrame) -> pd.DataFrame:
    rows = leaves["rows"].map("{:,}".format)
    return pd.DataFrame({"Risk": leaves["risk"].map(share_text), "Rows": rows, "Who": leaves["rules"]})
