"""Whether a variable differs between outcome groups. Each test is R's default of that name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SIMULATED_TABLES = 9999


class Finding(NamedTuple):
    test: str = ""
    p: float = np.nan
    reason: str = ""


ONE_GROUP = Finding(reason="Not tested: fewer than two groups have values.")
CONSTANT = Finding(reason="Not tested: the values do not vary.")


def compare_means(groups: Sequence[NDArray[np.float64]]) -> Finding:
    from scipy import stats

    groups = [group for group in groups if len(group)]
    if len(groups) < 2:
        return ONE_GROUP
    flat = [np.ptp(group) == 0 for group in groups]
    if min(map(len, groups)) < 2 or all(flat) or (len(groups) > 2 and any(flat)):
        return Finding(reason="Not tested: a group has one value only.")
    if len(groups) > 2:
        return Finding("Welch's ANOVA", float(stats.f_oneway(*groups, equal_var=False).pvalue))
    moments = [moment for g in groups for moment in (g.mean(), g.std(ddof=1), len(g))]
    return Finding("Welch's t", float(stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue))


def compare_ranks(groups: Sequence[NDArray[np.float64]]) -> Finding:
    from scipy import stats

    groups = [group for group in groups if len(group)]
    if len(groups) < 2:
        return ONE_GROUP
    pooled = np.concatenate(groups)
    if np.ptp(pooled) == 0:
        return CONSTANT
    if len(groups) > 2:
        return Finding("Kruskal-Wallis", float(stats.kruskal(*groups).pvalue))
    exact = max(map(len, groups)) < 50 and len(np.unique(pooled)) == len(pooled)
    result = stats.mannwhitneyu(*groups, method="exact" if exact else "asymptotic")
    return Finding("Mann-Whitney", float(result.pvalue))


def compare_counts(counts: NDArray[np.int64]) -> Finding:
    """Chi-squared, or Fisher's test where an expected count is under 1 or over a fifth are under 5."""
    from scipy import stats

    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if counts.shape[1] < 2:
        return ONE_GROUP
    if len(counts) < 2:
        return CONSTANT
    chi_squared = stats.chi2_contingency(counts)
    if chi_squared.expected_freq.min() >= 1 and (chi_squared.expected_freq < 5).mean() <= 0.2:
        return Finding("Chi-squared", float(chi_squared.pvalue))
    if counts.shape == (2, 2):
        return Finding("Fisher's exact", float(stats.fisher_exact(counts).pvalue))
    return Finding("Fisher's, simulated", _simulated_fisher(counts))


def _simulated_fisher(counts: NDArray[np.int64]) -> float:
    """The share of random tables with these margins that are no likelier than this one."""
    from scipy import special, stats

    margins = stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=np.random.default_rng(0))
    rarity = special.gammaln(margins.rvs(SIMULATED_TABLES) + 1).sum(axis=(1, 2))
    as_rare = rarity >= special.gammaln(counts + 1).sum() - 1e-7
    return float((as_rare.sum() + 1) / (SIMULATED_TABLES + 1))
