"""Every variable, overall and in each cluster, with the number of patients that each figure rests on."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.clusters.naming import standard_ranks
from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_odds import as_levels
from covdash.cohort.describe_profile import as_numbers
from covdash.cohort.describe_words import with_unit

EVERYONE = 0
"""In a table's `cluster` column. The clusters themselves count from 1."""
COLUMNS = [
    "variable", "label", "kind", "level", "cluster", "known", "missing", "count", "share",
    "mean", "median", "q1", "q3", "difference", "shade",
]  # fmt: skip
SHADES = (0.2, 0.5)
"""Cohen's small and medium differences."""
RATIO = 1.5

Index = NDArray[np.int64]


def breakdown(cohort: Cohort, labels: Index, k: int) -> pd.DataFrame:
    """A line for each variable, level and cluster; the variables that differ most come first.

    `share` is `count` over `known`. `difference` is from the whole cohort in standard deviations, of ranks
    for a quantity. `shade` grades it from -2 to 2, and is 0 where chance could explain it. Dates are days
    since 1970.
    """
    sizes = _with_total(np.bincount(labels, minlength=k))
    parts = []
    for variable in cohort.variables:
        values = cohort.frame[variable.name]
        levels = as_levels(values, variable)
        counted = levels is not None and len(levels.cat.categories) > 0
        if levels is not None and counted:
            part = _counts(levels, labels, k)
        else:
            part = _quantities(as_numbers(values).astype(float).to_numpy(), labels, k)
        parts.append(
            part.assign(
                variable=variable.name,
                label=with_unit(variable.label, variable.unit),
                kind="categorical" if counted else "date" if variable.kind == "date" else "numeric",
                missing=sizes[part["cluster"]] - part["known"],
            )
        )
    table = pd.concat(parts, ignore_index=True).reindex(columns=COLUMNS)
    gap = table["difference"].fillna(0)
    clear = gap.abs() * np.sqrt(table["known"] * cohort.patients / cohort.rows) >= 2
    everyone = table["share"].to_numpy(float)[:: k + 1].repeat(k + 1)
    # A rare level can double without moving far in standard deviations, and a count of 1 or 2 shows nothing.
    far = (table["share"] >= RATIO * everyone) | (table["share"] <= everyone / RATIO)
    few = np.maximum(table["count"], everyone * table["known"]) < 5
    grade = np.maximum(np.searchsorted(SHADES, gap.abs(), "right"), far)
    table["shade"] = (np.sign(gap) * grade * (clear & ~few)).astype(int)
    # The variance between clusters, less what chance would put there, in the level that has most.
    between = (gap**2 * table["known"] - 1).groupby([table["variable"], table["level"]]).sum()
    order = table["variable"].map(between.groupby(level=0).max())
    return table.iloc[np.argsort(-order.to_numpy(), kind="stable")].reset_index(drop=True)


def _with_total(by_cluster: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([by_cluster.sum(axis=-1, keepdims=True), by_cluster], axis=-1)


def _counts(levels: pd.Series, labels: Index, k: int) -> pd.DataFrame:
    names, codes = levels.cat.categories, levels.cat.codes.to_numpy(np.int64)
    cells = np.bincount((codes + 1) * k + labels, minlength=(len(names) + 1) * k)
    count = _with_total(cells.reshape(-1, k)[1:])
    known = count.sum(axis=0)
    share = count / np.where(known > 0, known, np.nan)
    spread = np.sqrt(share[:, :1] * (1 - share[:, :1]))
    return pd.DataFrame(
        {
            "level": np.repeat(names.astype(str), k + 1),
            "cluster": np.tile(np.arange(k + 1), len(names)),
            "known": np.tile(known, len(names)),
            "count": count.ravel(),
            "share": share.ravel(),
            "difference": ((share - share[:, :1]) / np.where(spread > 0, spread, 1)).ravel(),
        }
    )


def _quantities(values: NDArray[np.float64], labels: Index, k: int) -> pd.DataFrame:
    present = ~np.isnan(values)
    values, labels = values[present], labels[present]
    ranks, lines = standard_ranks(values), []
    for cluster in range(k + 1):
        rows = slice(None) if cluster == EVERYONE else labels == cluster - 1
        own = values[rows]
        line = {"level": "", "cluster": cluster, "known": len(own)}
        if len(own):
            q1, median, q3 = np.quantile(own, [0.25, 0.5, 0.75])
            difference = 0.0 if cluster == EVERYONE else ranks[rows].mean()
            line |= {"mean": own.mean(), "median": median, "q1": q1, "q3": q3, "difference": difference}
        lines.append(line)
    return pd.DataFrame(lines)
