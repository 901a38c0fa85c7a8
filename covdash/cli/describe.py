"""covdash describe"""

from pathlib import Path
from typing import get_args

import click

from covdash.analysis.effects import adjusted_odds, odds_footnote, odds_sentence, printed_odds
from covdash.cli.options import OUT, Loaded, cohort_options
from covdash.cli.printing import answer, json_option, overwrite_option
from covdash.cohort.describe import table_one
from covdash.cohort.describe_words import Summary, footnote, printed, table_one_sentence
from covdash.storage import write_atomically


@click.command("describe")
@cohort_options
@click.option(
    "--summary", type=click.Choice(get_args(Summary)), default="auto", help="Default: medians where skewed."
)
@click.option("--adjust", multiple=True, metavar="COL", help="Adjusted odds ratios for these. Repeatable.")
@click.option("--tables", type=OUT, help="Write an Excel workbook.")
@overwrite_option
@json_option
def command(
    loaded: Loaded,
    summary: Summary,
    adjust: tuple[str, ...],
    tables: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Describe the cohort in FILE by outcome: a Table 1 with tests and odds ratios."""
    cohort, described = loaded.cohort, table_one(loaded.cohort)
    shown = printed(described, summary)
    numbers = {"table": described.table, "tests": described.tests, "odds": described.odds}
    words, checks = [table_one_sentence(described), shown, footnote(described)], []
    if adjust:
        effects = adjusted_odds(cohort, adjust)
        numbers["adjusted_odds"], checks = effects.table, list(effects.checks)
        words += [odds_sentence(effects), printed_odds(effects), odds_footnote(effects)]
    if tables:
        from covdash.report.sheets import workbook_bytes

        write_atomically(
            tables, workbook_bytes({"Table 1": shown, **numbers}, synthetic=cohort.synthetic), overwrite
        )
    answer(cohort, as_json, {"groups": described.groups, **numbers, "note": described.note}, words, checks)
