"""From a cohort to its clusters. The outcome only numbers them, once they are found."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from covdash.clusters.naming import cluster_names
from covdash.clusters.search import FEWEST_ROWS, Partition, best_k, owners_of, partitions, pool_of
from covdash.clusters.settings import TRIED, ClusterSettings
from covdash.clusters.stored import Clusters
from covdash.clusters.subjects import subjects_of
from covdash.cohort.cohort import Cohort
from covdash.cohort.words import quoted
from covdash.errors import InputError
from covdash.forms.encoder import Encoder
from covdash.forms.routed import Router
from covdash.forms.trees import BATCH_CELLS
from covdash.machine import CORES

MOST_THREADS = 4
"""Each holds a batch of rows."""

Index = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Division:
    """One cohort's rows in clusters, numbered from the lowest observed risk."""

    labels: Index
    names: tuple[str, ...]
    places: Index
    """The number of each of the rule's clusters."""
    tried: dict[int, Partition]
    encoder: Encoder
    pool: Index
    """The rows that the clusters were learned from."""
    x: NDArray[np.float64]
    """Those rows, encoded."""

    @property
    def k(self) -> int:
        return len(self.names)


def divide(cohort: Cohort, settings: ClusterSettings, ks: Sequence[int]) -> Division:
    """Tries each of `ks`, and keeps the settings' k or else the best."""
    if cohort.patients < FEWEST_ROWS:
        raise InputError(f"Clusters need at least {FEWEST_ROWS} patients, and there are {cohort.patients}.")
    wanted = cohort.frame.columns if settings.variables is None else settings.variables
    if unknown := [name for name in wanted if name not in cohort.frame]:
        raise InputError(f"Cannot cluster on {quoted(unknown)}. Choose among {quoted(list(cohort.frame))}.")
    if not len(wanted):
        raise InputError("Choose at least one variable to cluster on.")

    pool = pool_of(cohort.rows, settings.seed)
    sample = cohort.frame.iloc[pool]
    encoder = Encoder.fit(sample, [variable for variable in cohort.variables if variable.name in wanted])
    x, owners = encoder.matrix(sample), owners_of(encoder)
    tried = partitions(x, owners, ks, settings)
    if not tried or (settings.k and settings.k not in tried):
        raise InputError(
            f"The patients are too alike in {quoted(list(wanted))} to fill {settings.k or 2} clusters. "
            f"Choose {'fewer clusters or ' if (settings.k or 2) > 2 else ''}more variables."
        )
    k = settings.k or best_k(tried)

    step = max(1, BATCH_CELLS // x.shape[1])
    batches = (cohort.frame.iloc[start : start + step] for start in range(0, cohort.rows, step))
    with ThreadPoolExecutor(min(CORES, MOST_THREADS)) as threads:
        found = np.concatenate(
            list(threads.map(lambda rows: tried[k].rule.assign(encoder.matrix(rows)), batches))
        )
    sizes = np.bincount(found, minlength=k)
    places = np.lexsort((-sizes, np.bincount(found, cohort.event, k) / sizes)).argsort()
    labels = places[found]
    return Division(
        labels, cluster_names(x, encoder, owners, labels[pool], k), places, tried, encoder, pool, x
    )


def fit_clusters(cohort: Cohort, *, k: int | None = None, seed: int = 0) -> Clusters:
    """Clusters by forest proximity, ready to assign new patients. Stays are clustered by their first day."""
    subjects = subjects_of(cohort)
    division = divide(subjects.cohort, ClusterSettings(k=k, seed=seed), [k] if k else TRIED)
    router = division.tried[division.k].rule
    assert isinstance(router, Router)
    return Clusters(
        encoder=division.encoder,
        router=router,
        places=tuple(division.places.tolist()),
        names=division.names,
        patients=tuple(np.bincount(division.labels).tolist()),
        events=tuple(np.bincount(division.labels[subjects.cohort.event], minlength=division.k).tolist()),
        outcome=subjects.cohort.outcome.label,
        first_day=subjects.first_day,
    )
