"""covdash cluster"""

import click

from covdash.analysis import cluster_findings as words
from covdash.analysis.cluster_study import ClusterStudy, study_clusters
from covdash.cli.options import Loaded, cohort_options
from covdash.cli.printing import doubts, emit, json_option, progress
from covdash.clusters.settings import METHODS, MOST_CLUSTERS, ClusterSettings, Method


@click.command("cluster")
@cohort_options
@click.option(
    "--k", type=click.IntRange(2, MOST_CLUSTERS), help="Default: the best from 2 to 8, by silhouette."
)
@click.option("--method", type=click.Choice(list(METHODS)), default="forest", show_default=True)
@click.option("--on", "variables", multiple=True, metavar="COL", help="Cluster on these alone. Repeatable.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--assignments", is_flag=True, help="With --json, also give each patient's cluster.")
@json_option
def command(
    loaded: Loaded,
    k: int | None,
    method: Method,
    variables: tuple[str, ...],
    seed: int,
    assignments: bool,
    as_json: bool,
) -> None:
    """Find the kinds of patient in FILE, and the risk of each."""
    cohort = loaded.cohort
    study = study_clusters(
        cohort, ClusterSettings(method=method, k=k, variables=variables or None, seed=seed), progress
    )
    progress(1, "")
    checks = (*cohort.checks, *study.checks)
    if not as_json:
        click.echo("\n\n".join([*_paragraphs(study), *doubts(checks)]))
        return
    result = {
        "k": study.k,
        "clusters": study.clusters,
        "overall": study.summary.iloc[0][["patients", "events", "risk", "low", "high"]].to_dict(),
        "counted": study.noun,
        "synthetic": study.synthetic,
        "finding": words.finding(study),
        "note": f"{study.note} {study.sampling}".strip(),
        "silhouettes": study.silhouettes,
        "breakdown": study.breakdown,
        "added_risk": study.added_risk,
        "checks": [check.record() for check in checks],
    }
    if assignments:
        rows = cohort.ids.to_frame("id").assign(cluster=study.row_cluster).query("cluster > 0")
        result["assignments"] = rows if cohort.days is None else rows.drop_duplicates()
    emit(result)


def _paragraphs(study: ClusterStudy) -> list[str]:
    return [
        "Synthetic data. " * study.synthetic + words.finding(study),
        words.printed_summary(study).to_string(index=False),
        words.silhouette_finding(study),
        words.printed_breakdown(study).to_string(index=False),
        words.footnote(study, marks=False),
        words.added_finding(study),
    ]
