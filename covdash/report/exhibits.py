"""Each finding, from the dashboard's own sentences, charts and tables. None where it does not apply."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from covdash.analysis import cluster_findings
from covdash.analysis.drivers import driver_sentence, printed_drivers
from covdash.bedside.forces import forces_sentence
from covdash.bedside.wording import NOT_A_TREATMENT_EFFECT, risk_words
from covdash.charts.axes import colours
from covdash.charts.calibration import calibration_chart
from covdash.charts.clusters import cluster_risk_chart
from covdash.charts.decisions import decision_chart
from covdash.charts.discrimination import pr_chart, roc_chart
from covdash.charts.drivers import driver_chart
from covdash.charts.estimates import interval_chart
from covdash.charts.outcomes import outcome_dots
from covdash.charts.waterfall import waterfall
from covdash.cohort.overview import cohort_sentence, level_table
from covdash.errors import InputError
from covdash.evaluation import findings, printed
from covdash.evaluation.tables import of
from covdash.evaluation.verdict import verdict
from covdash.evaluation.words import event_name, metric_name, with_interval
from covdash.report.pooling import HIDDEN, small
from covdash.report.safe_results import safe_clusters
from covdash.report.story import Exhibit, Story

TOP, MOST_MODELS = 8, 5


def cohort(story: Story) -> Exhibit:
    levels = level_table(story.cohort)
    figure = outcome_dots(levels, story.unit, synthetic=story.cohort.synthetic)
    return Exhibit("The cohort", cohort_sentence(story.cohort), figure, numbers=levels)


def full_verdict(story: Story) -> str:
    return story.told(verdict(story.evaluation, story.model, story.cohort))


def basis(story: Story) -> str:
    validation = story.analysis.validation if story.analysis.protocol.recipes else ""
    return story.told(findings.basis(story.evaluation, story.model, validation))


def _leading(story: Story, table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The lines of as many models as a chart can tell apart, and a note if that is not all of them."""
    others = [model for model in story.evaluation.models if model != story.model]
    note = f" Drawn are {story.model} and the best {MOST_MODELS - 1} of {len(others)} others."
    drawn = table["model"].isin([story.model, *others[: MOST_MODELS - 1]])
    return table[drawn], note * (len(others) >= MOST_MODELS)


def judgement(story: Story) -> Exhibit:
    evaluation = story.evaluation
    metric = findings.main_auroc(evaluation, story.model).metric
    areas, few = _leading(story, evaluation.metrics[evaluation.metrics["metric"] == metric])
    title = f"{metric_name(metric, evaluation)}, with its 95% interval: 0.5 is chance, 1 is perfect"
    figure = interval_chart(areas, metric, synthetic=evaluation.synthetic, title=title, reference=0.5)
    figure.update_traces(
        text=[with_interval(row) for row in areas.itertuples()],
        mode="markers+text",
        textposition="top center",
        cliponaxis=False,
    )
    lowest = np.nanmin([0.5, *areas["low"], *areas["estimate"]])
    figure.update_xaxes(range=[np.floor(10 * lowest) / 10 - 0.01, 1.02], dtick=0.1)
    figure.update_layout(margin_r=60)
    opening = story.told(findings.basis(evaluation, story.model))
    return Exhibit(
        "The verdict", full_verdict(story).partition(f" {opening}")[0], figure, note=basis(story) + few
    )


def leaderboard(story: Story) -> Exhibit:
    table = printed.leaderboard(story.evaluation)
    counts = table.columns.intersection(["Patients", "Rows", "Events"])
    table.loc[table["Model"].isin(story.hidden), counts] = HIDDEN
    numbers = story.evaluation.metrics[["model", "metric", "estimate", "low", "high"]]
    note = f"Risk of {event_name(story.evaluation)}. {basis(story)} Brackets are 95% intervals."
    return Exhibit("The figures", findings.headline(story.evaluation), None, table, note, numbers)


def _level(story: Story) -> str:
    return f"For {event_name(story.evaluation)} against all other levels. " * story.evaluation.several_levels


def _thinned(story: Story) -> str:
    """Said under each curve."""
    thinned = "Drawn through fewer points to hide small counts; the estimates use every row. " * story.hiding
    absent = "A model whose counts are hidden has no curve." * bool(story.hidden)
    return f"{_level(story)}{thinned}{absent}".strip()


def _curve(story: Story, title: str, sentence: str, chart: Callable, table: pd.DataFrame) -> Exhibit:
    if of(table, story.model).empty:
        return Exhibit(title, sentence)
    drawn, few = _leading(story, table)
    figure = chart(drawn, synthetic=story.cohort.synthetic, chosen=story.model, order=story.evaluation.models)
    if story.hiding:
        figure.update_traces(line_shape="linear")
    return Exhibit(title, sentence, figure, note=(_thinned(story) + few).strip(), numbers=table)


def discrimination(story: Story) -> Exhibit:
    sentence = findings.roc_finding(story.evaluation, story.model)
    return _curve(story, "Discrimination", sentence, roc_chart, story.shown.roc)


def precision(story: Story) -> Exhibit:
    sentence = findings.pr_finding(story.evaluation, story.model)
    if story.model in story.hidden:  # the rest is the share with the outcome, which would give the counts
        sentence = sentence.partition(", against")[0].removesuffix(".") + "."
    return _curve(story, "Precision and recall", sentence, pr_chart, story.shown.pr)


def calibration(story: Story) -> Exhibit | None:
    model, shown = story.model, story.shown
    if model in shown.points:
        return None
    sentence = story.told(findings.calibration_finding(story.evaluation, model))
    groups = of(shown.calibration, model)
    if groups.empty:
        return Exhibit("Calibration", sentence)
    figure = calibration_chart(groups, model, synthetic=shown.synthetic, colour=colours(shown.metrics)[model])
    bands = printed.risk_bands(shown, model)
    if "Rows" not in bands:
        bands = bands.rename(columns={"Patients": f"{story.unit.capitalize()}s"})
    note = "The groups are bands of risk, joined where a count would be small." * story.hiding
    return Exhibit("Calibration", sentence, figure, bands, f"{_level(story)}{note}".strip(), groups)


def usefulness(story: Story) -> Exhibit | None:
    if story.model in story.evaluation.points:
        return None
    sentence = findings.decision_finding(story.evaluation, story.model)
    return _curve(story, "Clinical usefulness", sentence, decision_chart, story.shown.decision)


def drivers(story: Story) -> Exhibit | None:
    table = of(story.analysis.drivers, story.model)
    if table.empty:
        return None
    figure = driver_chart(table, story.model, synthetic=story.cohort.synthetic, top=TOP)
    sentence, shown = driver_sentence(table, story.model), printed_drivers(table.head(2 * TOP))
    return Exhibit("What drives the risk", sentence, figure, shown, NOT_A_TREATMENT_EFFECT, table)


def clusters(story: Story) -> Exhibit | None:
    if story.clusters is None:
        return None
    whole, title = story.clusters, "Kinds of patient"
    study = safe_clusters(whole, story.cohort, story.smallest)
    first = re.split(r"(?<=\.) ", whole.note)[0]  # what follows may count the stays that were left out
    note = " ".join(
        filter(None, ["The outcome played no part in forming the clusters.", first, whole.sampling])
    )
    if study.k < 2:
        table = cluster_findings.printed_summary(whole).iloc[1:, [0, 1, -1]]
        if small(whole.clusters["patients"], story.smallest).any():
            table.iloc[:, 1] = HIDDEN
        sentence = f"The {whole.noun} fall into {whole.k} clusters."
        return Exhibit(
            title, sentence, None, table, f"Their outcomes are hidden, as a count is small. {note}"
        )
    sentence = cluster_findings.finding(study)
    if study.k < whole.k:
        sentence = sentence.replace(f" {study.k} clusters", f" {whole.k} clusters", 1)
        note = f"Clusters with a + are shown together, to hide a small count. {note}"
    table = cluster_findings.printed_summary(study)
    return Exhibit(title, sentence, cluster_risk_chart(study), table, note.strip(), study.summary)


def patient(story: Story) -> Exhibit | None:
    if (example := story.patient) is None:
        return None
    forces, outcome = example.forces, example.model.outcome
    sentence = f"This patient's risk of {outcome.label} is {risk_words(forces.risk)}."
    figure = waterfall(forces, synthetic=example.synthetic, top=6)
    figure.update_yaxes(ticktext=[label.replace("<br>", ": ") for label in figure.layout.yaxis.ticktext])
    rough = " The contributions are approximate." * forces.approximate
    return Exhibit("One patient", sentence, figure, note=f"{forces_sentence(forces)} {example.note}{rough}")


STEPS: dict[str, Callable[[Story], Exhibit | None]] = {
    "cohort": cohort,
    "verdict": judgement,
    "figures": leaderboard,
    "discrimination": discrimination,
    "precision": precision,
    "calibration": calibration,
    "usefulness": usefulness,
    "drivers": drivers,
    "clusters": clusters,
    "patient": patient,
}
USUAL_STEPS = tuple(step for step in STEPS if step != "precision")


def steps_of(story: Story, names: Iterable[str] = USUAL_STEPS) -> list[Exhibit]:
    """The named steps that apply, in the order given, each with one thing to look at."""
    steps = []
    for name in names:
        if name not in STEPS:
            raise InputError(f"There is no step “{name}”. Choose from: {', '.join(STEPS)}.")
        if step := STEPS[name](story):
            steps.append(replace(step, table=None if step.figure else _roomy(step.table)))
    return steps


def _roomy(table: pd.DataFrame | None) -> pd.DataFrame | None:
    """A short table for large type: one line is turned on its side, and a few get intervals underneath."""
    if table is None or len(table) > 4:
        return table
    if len(table) == 1:
        return pd.DataFrame(
            zip(table.columns[1:], table.iloc[0, 1:], strict=True), columns=["Measure", table.iloc[0, 0]]
        )
    return table.replace(r"(?<=\d) \((?=[\d−])", "\n(", regex=True)
