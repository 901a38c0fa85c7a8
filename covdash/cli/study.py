"""covdash study"""

import click

from covdash.cli.options import Loaded, cohort_options
from covdash.cli.printing import emit, json_option, progress
from covdash.studies.presets import studies
from covdash.studies.running import Effort, run_study
from covdash.studies.words import printed_part, replication_finding
from covdash.values import settled


@click.command("study")
@click.argument("name", type=click.Choice(list(studies())))
@cohort_options
@click.option(
    "--max-splits", type=int, help="At most this many random splits. Default: as many as the study."
)
@click.option("--paper-settings", is_flag=True, help="Give each family the study's settings. Much slower.")
@click.option("--seed", type=int, default=0, show_default=True)
@json_option
def command(name: str, loaded: Loaded, as_json: bool, **effort: object) -> None:
    """Run a study's protocol on the cohort in FILE, beside its published figures."""
    replication = run_study(name, loaded, settled(Effort, **effort), progress)
    if as_json:
        emit(
            {
                "results": replication.table,
                "differences": replication.differences,
                "synthetic": replication.synthetic,
            }
        )
        return
    click.echo(f"{replication_finding(replication)}\nThe study's figures are in brackets.")
    for part in replication.table["part"].unique():
        click.echo(f"\n{part}\n{printed_part(replication, part).to_string(index=False)}")
    click.echo("\n" + "\n".join(f"- {difference}" for difference in replication.differences))
