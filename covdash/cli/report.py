"""covdash report"""

from pathlib import Path

import click

from covdash.analysis.cluster_study import ClusterStudy, study_clusters
from covdash.analysis.run import Protocol, run_analysis
from covdash.cli.evaluate import report
from covdash.cli.options import OUT, Loaded, cohort_options
from covdash.cli.printing import json_option, overwrite_option, progress
from covdash.cli.protocol import protocol_options
from covdash.clusters.settings import MOST_CLUSTERS, ClusterSettings
from covdash.cohort.cohort import Cohort
from covdash.cohort.words import quoted
from covdash.errors import InputError
from covdash.report.exhibits import STEPS, USUAL_STEPS
from covdash.report.patient import rows_of
from covdash.report.pooling import SMALLEST
from covdash.report.safe_cohort import require_reportable
from covdash.report.writing import kind_of, rendered, story_of
from covdash.storage import refuse_if_taken, write_atomically

option = click.option


@click.command("report")
@protocol_options
@cohort_options
@option("--out", "outs", type=OUT, multiple=True, required=True, help=".html, .pptx or .xlsx. Repeatable.")
@option("--title", default="", help="Default: Predicting, and the outcome.")
@option("--focus", metavar="MODEL", help="The model that the charts are about. Default: the best.")
@option("--subgroup", "subgroups", multiple=True, metavar="COL", help="Default: sex, age and ethnicity.")
@option("--step", "steps", multiple=True, type=click.Choice(list(STEPS)), help="Each slide, in order.")
@option("--clusters/--no-clusters", default=True, help="Find kinds of patient (the default), or not.")
@option("--k", type=click.IntRange(2, MOST_CLUSTERS), help="The number of clusters. Default: the best.")
@option("--patient", metavar="ID", help="Explain this patient's risk. It puts their values in the file.")
@option(
    "--smallest",
    type=click.IntRange(1),
    default=SMALLEST,
    show_default=True,
    help="Hide counts under this. 1 hides none.",
)
@overwrite_option
@json_option
def command(
    loaded: Loaded,
    protocol: Protocol,
    outs: tuple[Path, ...],
    title: str,
    focus: str | None,
    subgroups: tuple[str, ...],
    steps: tuple[str, ...],
    clusters: bool,
    k: int | None,
    patient: str | None,
    smallest: int,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Validate as `evaluate` does, and write a report, slides or a workbook of tables."""
    # Whatever can be refused is refused before the long run.
    kinds = {path: kind_of(path) for path in outs}
    for path in kinds:
        refuse_if_taken(path, overwrite)
    require_reportable(loaded.cohort, smallest)
    names = [*(recipe.title for recipe in protocol.recipes), *protocol.scores]
    if focus is not None and focus not in names:
        raise InputError(f"--focus must name one of the models: {quoted(names, 20)}.")
    if patient is not None:
        rows_of(loaded.cohort, patient)

    analysis = run_analysis(loaded.cohort, protocol, progress)
    story = story_of(
        analysis,
        model=focus,
        patient=patient,
        title=title,
        smallest=smallest,
        subgroups=subgroups or None,
        clusters=_clusters(loaded.cohort, k) if clusters else None,
        source=loaded.source,
        plan=loaded.plan,
    )
    files = {path: rendered(story, kind, steps or USUAL_STEPS) for path, kind in kinds.items()}
    for path, content in files.items():
        write_atomically(path, content, overwrite)
        click.echo(f"Wrote {path}", err=True)
    report(analysis, as_json, {"files": [str(path) for path in files]})


def _clusters(cohort: Cohort, k: int | None) -> ClusterStudy | None:
    try:
        study = study_clusters(cohort, ClusterSettings(k=k), progress)
    except InputError as error:
        if k is not None:
            raise
        click.echo(f"The report has no clusters. {error}", err=True)
        return None
    progress(1, "")
    return study
