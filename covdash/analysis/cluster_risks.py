"""Observed risk in each cluster, and the risk that each level of a variable adds through its clusters."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cohort import Cohort
from covdash.evaluation.intervals import wilson
from covdash.evaluation.subgroups import groups_of

Index = NDArray[np.int64]


def observed_risks(cohort: Cohort, group: Index, groups: int) -> pd.DataFrame:
    """`patients`, `events` and `risk` in each group, with Wilson's 95% limits `low` and `high`.

    Where people have several rows, the limits use the effective size that their totals imply (Kish).
    """
    rows, events = np.bincount(group, minlength=groups), np.bincount(group[cohort.event], minlength=groups)
    size = np.where(rows > 0, rows, np.nan)
    risk = events / size
    if cohort.patients < cohort.rows:
        pairs, pair = np.unique(cohort.person * groups + group, return_inverse=True)
        totals = np.bincount(pair, cohort.event - risk[group])
        variance = np.bincount(pairs % groups, totals**2, groups) / size**2
        people = np.bincount(pairs % groups, minlength=groups)
        effective = risk * (1 - risk) / np.where(variance > 1e-15, variance, np.nan)
        size = np.minimum(np.where(np.isnan(effective), people, effective), size)
    low, high = wilson(risk, size)
    return pd.DataFrame({"patients": rows, "events": events, "risk": risk, "low": low, "high": high})


def added_risk(cohort: Cohort, labels: Index, k: int) -> pd.DataFrame:
    """A line for each level of each variable. Numbers and dates are cut into quarters.

    `through_clusters` is the clusters' risks, weighted by where the level's patients fall, and `added` is
    that less the overall risk. `risk` and `observed_added` are the same for what happened to those patients.
    """
    overall = cohort.event.mean()
    cluster_risk = np.bincount(labels, cohort.event, k) / np.maximum(np.bincount(labels, minlength=k), 1)
    parts = []
    for variable in cohort.variables:
        codes, names = groups_of(cohort.frame[variable.name])
        codes = codes.astype(np.int64)
        part = observed_risks(cohort, codes, len(names))
        through = np.bincount(codes, cluster_risk[labels], len(names)) / part["patients"].clip(lower=1)
        parts.append(
            part.assign(variable=variable.name, label=variable.label, level=names, through_clusters=through)
        )
    table = pd.concat(parts).query("patients > 0").reset_index(drop=True)
    table = table.assign(added=table["through_clusters"] - overall, observed_added=table["risk"] - overall)
    return table[
        [
            "variable",
            "label",
            "level",
            "patients",
            "events",
            "through_clusters",
            "added",
            "risk",
            "low",
            "high",
            "observed_added",
        ]
    ]
