"""covdash evaluate"""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from covdash.analysis.run import Analysis, Protocol, run_analysis
from covdash.cli.options import OUT, Loaded, cohort_options
from covdash.cli.printing import (
    doubts,
    emit_about,
    find_coding,
    format_design,
    json_option,
    opening,
    overwrite_option,
    progress,
)
from covdash.cli.protocol import protocol_options
from covdash.evaluation.printed import leaderboard
from covdash.evaluation.subgroups import subgroup_table
from covdash.evaluation.verdict import verdict
from covdash.storage import refuse_if_taken, write_atomically


@click.command("evaluate")
@protocol_options
@cohort_options
@click.option(
    "--subgroup", "subgroups", multiple=True, metavar="COL", help="Also judge within each of its groups."
)
@click.option("--tables", type=OUT, help="Write every table to this Excel workbook.")
@click.option("--save", type=OUT, help="Save the analysis, which holds patients' rows, to open on the page.")
@overwrite_option
@json_option
def command(
    loaded: Loaded,
    protocol: Protocol,
    subgroups: tuple[str, ...],
    tables: Path | None,
    save: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Validate models, or existing scores, on the cohort in FILE."""
    for path in filter(None, (tables, save)):
        refuse_if_taken(path, overwrite)
    analysis = run_analysis(loaded.cohort, protocol, progress, refit=save is not None)
    groups = {
        name: subgroup_table(analysis.predictions, analysis.cohort, name, seed=protocol.seed)
        for name in subgroups
    }
    if save:
        from covdash.analysis.saved import save_analysis

        save_analysis(analysis, save, overwrite=overwrite)
    if tables:
        from covdash.report.sheets import workbook_bytes

        sheets = {
            name: table
            for name, table in vars(analysis.evaluation).items()
            if isinstance(table, pd.DataFrame)
        }
        sheets |= {f"by {name}": table for name, table in groups.items()}
        write_atomically(tables, workbook_bytes(sheets, synthetic=analysis.cohort.synthetic), overwrite)
    report(analysis, as_json, {"subgroups": groups} if groups else {})
    if not as_json:
        for name, table in groups.items():
            click.echo(
                f"\nBy {name}\n{table.to_string(index=False, float_format='{:.3f}'.format, na_rep='')}"
            )


def report(analysis: Analysis, as_json: bool, more: dict[str, Any]) -> None:
    cohort, evaluation = analysis.cohort, analysis.evaluation
    verdicts = {model: verdict(evaluation, model, cohort) for model in evaluation.models}
    if as_json:
        data = {
            "validation": analysis.validation,
            "flow": [step.model_dump() for step in cohort.flow],
            "left_out": [column.model_dump() for column in cohort.left_out],
            "metrics": evaluation.metrics,
            "comparisons": evaluation.comparisons,
            "verdicts": verdicts,
        }
        emit_about(cohort, data | more, analysis.checks, fingerprint=cohort.fingerprint)
        return
    rows = f"{cohort.rows:,} {'patient-days' if cohort.timeline else 'rows'}"
    lines = [
        opening(
            cohort,
            f"{cohort.patients:,} patients, {rows}, "
            f"{cohort.events:,} events ({cohort.outcome.label}), {len(cohort.variables):,} predictors.",
        ),
        *(
            f"  Not a predictor: {column.column}. {column.reason}"
            for column in cohort.left_out
            if column.column not in analysis.protocol.scores
        ),
        f"\n{format_design(cohort) if analysis.protocol.recipes else find_coding(cohort)}",
        f"\nJudged by {analysis.validation}. Brackets are 95% intervals.",
        leaderboard(evaluation).to_string(index=False),
        "",
        verdicts[evaluation.models[0]],
    ]
    click.echo("\n\n".join(["\n".join(lines), *doubts(analysis.checks)]))
