"""Which kinds of patient a cohort holds, and which are at risk: every table of one clustering."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.analysis.cluster_risks import added_risk, observed_risks
from covdash.checks import Check, warning
from covdash.clusters.breakdown import breakdown
from covdash.clusters.fitting import Division, divide
from covdash.clusters.kmeans import project
from covdash.clusters.search import owners_of
from covdash.clusters.settings import TRIED, ClusterSettings
from covdash.clusters.stability import stability
from covdash.clusters.subjects import subjects_of
from covdash.cohort.cohort import Cohort
from covdash.cohort.schema import Outcome
from covdash.cohort.words import listed
from covdash.values import Progress, silent

ALL = "Whole cohort"
STABLE, DOUBTFUL = 0.75, 0.6
"""Hennig's bounds on a cluster's mean Jaccard index."""
POINTS = 2000


@dataclass(frozen=True, eq=False)
class ClusterStudy:
    """In every table clusters count from 1, lowest observed risk first, and cluster 0 is the whole cohort."""

    summary: pd.DataFrame
    """cluster, name, patients, share, events, risk, low, high, stability (mean Jaccard index)."""
    breakdown: pd.DataFrame
    added_risk: pd.DataFrame
    silhouettes: pd.DataFrame
    """k, silhouette, chosen, reason."""
    projection: pd.DataFrame
    """x, y, cluster, outcome, for a sample of patients."""
    projected_share: float
    row_cluster: NDArray[np.int8]
    """The cluster of each row of the cohort, or -1. A patient-day has its stay's."""
    settings: ClusterSettings
    outcome: Outcome
    noun: str
    note: str
    sampling: str
    """Says so, where the clusters were learned from only some of the rows."""
    synthetic: bool

    @property
    def k(self) -> int:
        return len(self.summary) - 1

    @property
    def clusters(self) -> pd.DataFrame:
        return self.summary.iloc[1:]

    @property
    def titles(self) -> list[str]:
        return [f"{row.cluster}. {row.name}" for row in self.clusters.itertuples()]

    @property
    def checks(self) -> tuple[Check, ...]:
        unstable = list(self.clusters.loc[self.clusters["stability"] < DOUBTFUL, "cluster"])
        if not unstable:
            evidence = "Every cluster was found again in resampled patients."
            return (Check(code="cluster-stability", status="passed", evidence=evidence),)
        which = (
            f"Clusters {listed(unstable, most=12)} change"
            if unstable[1:]
            else f"Cluster {unstable[0]} changes"
        )
        return (
            warning(
                "cluster-stability",
                (),
                f"{which} much from one resample of patients to the next.",
                "Read such a cluster as a slice of this cohort, not as a kind of patient, "
                "or try other variables or another number of clusters.",
            ),
        )


def study_clusters(
    cohort: Cohort, settings: ClusterSettings | None = None, progress: Progress = silent
) -> ClusterStudy:
    settings = settings or ClusterSettings()
    progress(0, "Finding patients who are alike")
    subjects = subjects_of(cohort)
    ks = sorted({*TRIED, *([settings.k] if settings.k else [])})
    cohort = subjects.cohort
    division = divide(cohort, settings, ks)
    labels, k = division.labels, division.k
    overlaps = stability(
        division, cohort.person, settings, lambda done, doing: progress(0.3 + done / 2, doing)
    )

    progress(0.8, "Describing the clusters")
    risks = pd.concat(
        [observed_risks(cohort, 0 * labels, 1), observed_risks(cohort, labels, k)], ignore_index=True
    )
    summary = risks.assign(
        cluster=range(k + 1),
        name=(ALL, *division.names),
        share=risks["patients"] / cohort.rows,
        stability=(np.nan, *overlaps.mean(axis=0)),
    )
    projection, projected_share = _projection(cohort, division, settings.seed)
    sampling = (
        f"The clusters were learned from a random sample of {len(division.pool):,} {subjects.noun}, "
        "and all were then assigned."
    )
    return ClusterStudy(
        summary=summary[
            ["cluster", "name", "patients", "share", "events", "risk", "low", "high", "stability"]
        ],
        breakdown=breakdown(cohort, labels, k),
        added_risk=added_risk(cohort, labels, k),
        silhouettes=_silhouettes(division, ks),
        projection=projection,
        projected_share=projected_share,
        row_cluster=np.append(labels + 1, -1).astype(np.int8)[subjects.of_row],
        settings=settings,
        outcome=cohort.outcome,
        noun=subjects.noun,
        note=subjects.note,
        sampling=sampling if len(division.pool) < cohort.rows else "",
        synthetic=cohort.synthetic,
    )


def _silhouettes(division: Division, ks: list[int]) -> pd.DataFrame:
    lines = [
        (k, division.tried[k].silhouette, k == division.k, "")
        if k in division.tried
        else (k, np.nan, False, "The patients are too alike to fill this many clusters.")
        for k in ks
    ]
    return pd.DataFrame(lines, columns=["k", "silhouette", "chosen", "reason"])


def _projection(cohort: Cohort, division: Division, seed: int) -> tuple[pd.DataFrame, float]:
    points, share = project(division.x, owners_of(division.encoder))
    shown = np.random.default_rng(seed).permutation(len(points))[:POINTS]
    rows = division.pool[shown]
    table = pd.DataFrame(points[shown], columns=["x", "y"]).assign(
        cluster=division.labels[rows] + 1,
        outcome=pd.Categorical.from_codes(cohort.y[rows], cohort.outcome.levels),
    )
    return table, share
