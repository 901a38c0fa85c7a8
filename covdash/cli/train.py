"""covdash train"""

from pathlib import Path

import click

from covdash.analysis.run import Protocol, run_analysis
from covdash.cli.evaluate import report
from covdash.cli.options import OUT, Loaded, cohort_options
from covdash.cli.printing import json_option, overwrite_option, progress
from covdash.cli.protocol import protocol_options
from covdash.errors import InputError, StoredFileError
from covdash.modelling.model_file import NEEDS_ROWS, save_model
from covdash.storage import refuse_if_taken


@click.command("train")
@protocol_options
@cohort_options
@click.option("--out", type=OUT, required=True, metavar="MODEL", help="The model file to write.")
@click.option("--name", help="What the model is called on the pages.")
@overwrite_option
@json_option
def command(
    loaded: Loaded, protocol: Protocol, out: Path, name: str | None, overwrite: bool, as_json: bool
) -> None:
    """Validate one model on the cohort in FILE, then fit it to all rows and save it."""
    if len(protocol.recipes) != 1:
        raise InputError(
            "A model file holds one model. Compare several with evaluate, then name one with --model."
        )
    if "knn" in (protocol.recipes[0].preparation.imputation or ""):
        raise StoredFileError(NEEDS_ROWS)
    refuse_if_taken(out, overwrite)
    analysis = run_analysis(loaded.cohort, protocol, progress)
    (model,) = analysis.models.values()
    save_model(model.model_copy(update={"name": name or model.name}), out, overwrite)
    report(analysis, as_json, {"model_file": str(out)})
    click.echo(f"Saved {out}", err=True)
