"""covdash trajectories"""

from typing import Any

import click
import pandas as pd

from covdash.analysis import stay_tables
from covdash.analysis.alerts import alert_finding, alert_table, usual_threshold
from covdash.analysis.feature_sets import (
    ComparisonSettings,
    compare_feature_sets,
    comparison_finding,
    recipe_for,
    sensitivity_table,
)
from covdash.analysis.stay_results import BREAKDOWNS, stay_results
from covdash.cli.options import Loaded, cohort_options
from covdash.cli.printing import doubts, emit_about, json_option, opening, progress
from covdash.cohort.cohort import Cohort
from covdash.cohort.words import quoted
from covdash.errors import InputError
from covdash.evaluation import printed
from covdash.evaluation.ranking import SPECIFICITIES
from covdash.evaluation.subgroups import subgroup_table
from covdash.evaluation.validation import validate
from covdash.modelling.recipe import Recipe
from covdash.trajectory import trends
from covdash.trajectory.features import FEATURE_SETS
from covdash.trajectory.follow_up import follow_up
from covdash.trajectory.patient_days import FollowUp
from covdash.values import settled

Sections = dict[str, tuple[pd.DataFrame, str, pd.DataFrame | None]]
"""Each table by its key in the JSON, with the sentence and the table that are printed for it."""
SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


def _course(followed: FollowUp, names: tuple[str, ...]) -> Sections:
    table = trends.measure_table(followed)
    sections: Sections = {
        "measurements": (table, trends.implausible_finding(table), stay_tables.printed_measures(table))
    }
    measures = {measure.name: measure for measure in followed.timeline.measures if not measure.levels}
    if unknown := [name for name in names if name not in measures]:
        raise InputError(f"{quoted(unknown)} is not a measurement. Choose among {quoted(measures, 20)}.")
    courses = [
        (trends.mean_trajectory(followed, measures[name], anchor).assign(measure=name), measures[name])
        for name in names
        for anchor in ("admission", "end")
    ]
    if courses:
        said = "\n".join(trends.trajectory_finding(*course) for course in courses)
        sections["trajectories"] = (pd.concat([table for table, _ in courses]), said, None)
    return sections


def _alerts(
    cohort: Cohort, family: str, thresholds: tuple[float, ...], groups: tuple[str, ...], seed: int
) -> Sections:
    predictions = validate(cohort, [Recipe(family=family)], seed=seed, progress=progress).predictions
    alerts = alert_table(predictions, cohort, family, sorted(thresholds) or None)
    sections: Sections = {
        "alerts": (alerts, alert_finding(alerts, usual_threshold(alerts)), stay_tables.printed_alerts(alerts))
    }
    for by, title in BREAKDOWNS.items():
        table = stay_results(predictions, cohort, by, seed=seed)
        sections[f"by_{by}"] = (table, title, printed.subgroups(table))
    for name in groups:
        table = subgroup_table(predictions, cohort, name, seed)
        sections[f"by {name}"] = (table, name, printed.subgroups(table))
    return sections


def _comparison(
    followed: FollowUp, settings: ComparisonSettings, specificities: tuple[float, ...]
) -> Sections:
    found = compare_feature_sets(followed, settings, progress)
    points = sensitivity_table(found.predictions, specificities or SPECIFICITIES, seed=settings.seed)
    return {
        "feature_sets": (
            found.summary,
            comparison_finding(found),
            stay_tables.printed_summary(found.summary),
        ),
        "tests": (found.tests, "Paired differences", stay_tables.printed_tests(found.tests)),
        "sensitivities": (points, "Sensitivity", stay_tables.printed_sensitivities(points)),
        "feature_sets_by_length": (found.by_length, "AUROC", stay_tables.printed_by_length(found.by_length)),
        "curves": (found.curves, "", None),
    }


@click.command("trajectories")
@cohort_options
@click.option("--course", multiple=True, metavar="COL", help="A measurement's mean course. Repeatable.")
@click.option(
    "--alerts", is_flag=True, help="Validate a model: alerts, and results by day and length of stay."
)
@click.option("--threshold", "thresholds", multiple=True, type=SHARE, help="A risk to alert at. Repeatable.")
@click.option(
    "--subgroup", "groups", multiple=True, metavar="COL", help="With --alerts, also by this column."
)
@click.option("--compare", is_flag=True, help="Compare feature sets on the same 70/30 splits.")
@click.option(
    "--feature-set", "sets", multiple=True, type=click.Choice(list(FEATURE_SETS)), help="Default: all."
)
@click.option("--specificity", "specificities", multiple=True, type=SHARE, help="Repeatable.")
@click.option("--repeats", type=int, default=20, show_default=True, help="Of the comparison's split.")
@click.option("--model", metavar="NAME", help="Default: recommended for --alerts, forest for --compare.")
@click.option("--seed", type=int, default=0, show_default=True)
@json_option
def command(loaded: Loaded, model: str | None, seed: int, as_json: bool, **asked: Any) -> None:
    """Follow the measurements over time in FILE: their course, alerts, and feature sets compared."""
    cohort, followed = loaded.cohort, follow_up(loaded.source, loaded.plan)
    sections = _course(followed, asked["course"])
    if asked["alerts"] or asked["thresholds"] or asked["groups"]:
        sections |= _alerts(cohort, model or "recommended", asked["thresholds"], asked["groups"], seed)
    if asked["compare"] or asked["sets"] or asked["specificities"]:
        chosen = {"sets": asked["sets"] or tuple(FEATURE_SETS), "repeats": asked["repeats"], "seed": seed}
        settings = settled(ComparisonSettings, recipe=recipe_for(model or "forest"), **chosen)
        sections |= _comparison(followed, settings, asked["specificities"])
    if as_json:
        tables = {key: table for key, (table, _, _) in sections.items()}
        emit_about(cohort, {"flow": [step.model_dump() for step in cohort.flow], **tables}, cohort.checks)
        return
    click.echo(opening(cohort, trends.patient_days_finding(cohort)))
    for _, sentence, shown in sections.values():
        if sentence:
            click.echo(f"\n{sentence}" + ("" if shown is None else f"\n{shown.to_string(index=False)}"))
    for doubt in doubts(cohort.checks):
        click.echo(f"\n{doubt}")
