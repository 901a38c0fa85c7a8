"""Whether the same clusters are found again in resampled patients (Hennig's bootstrap)."""

import numpy as np
from numpy.typing import NDArray

from covdash.clusters.fitting import Division
from covdash.clusters.search import owners_of, partitions
from covdash.clusters.settings import ClusterSettings
from covdash.values import Progress, silent

RESAMPLES = 12

Index = NDArray[np.int64]


def overlaps(labels: Index, others: Index, k: int) -> NDArray[np.float64]:
    """Each cluster's Jaccard index with the most like cluster of another partition of the same rows."""
    both = np.bincount(labels * k + others, minlength=k * k).reshape(k, k)
    either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
    return np.asarray((both / np.maximum(either, 1)).max(axis=1))


def stability(
    division: Division, person: Index, settings: ClusterSettings, progress: Progress = silent
) -> NDArray[np.float64]:
    """Resamples by clusters. Each resample draws people, and repeats the whole search at the same k."""
    rng, k = np.random.default_rng([settings.seed, 2]), division.k
    who = np.unique(person[division.pool], return_inverse=True)[1]
    people, owners = who.max() + 1, owners_of(division.encoder)
    # A resample that cannot fill k clusters has found none of them again, so its line stays at 0.
    found = np.zeros((RESAMPLES, k))
    for resample in range(RESAMPLES):
        progress(resample / RESAMPLES, "Checking that the clusters come back in resampled patients")
        rows = np.repeat(
            np.arange(len(who)), np.bincount(rng.integers(people, size=people), minlength=people)[who]
        )
        afresh = settings.model_copy(update={"seed": int(rng.integers(2**31))})
        if again := partitions(division.x[rows], owners, [k], afresh).get(k):
            found[resample] = overlaps(division.labels[division.pool], again.rule.assign(division.x), k)
    return found
