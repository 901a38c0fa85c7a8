"""The findings that only the report and the workbook have room for."""

import pandas as pd

from covdash.cohort.describe_words import footnote, table_one_sentence
from covdash.evaluation import findings, printed
from covdash.evaluation.comparisons import against
from covdash.evaluation.sample_size import sample_size
from covdash.evaluation.subgroups import subgroup_columns, subgroup_finding, subgroup_table
from covdash.evaluation.tables import of
from covdash.report.pooling import HIDDEN, without
from covdash.report.safe_cohort import check_words, safe_flow, safe_table_one
from covdash.report.safe_results import safe_estimates
from covdash.report.story import Exhibit, Story

MOST_SPLITS = 40
STATUS = {"failed": "Failed", "warning": "Warning", "passed": "Passed", "not_applicable": "Does not apply"}


def flow(story: Story) -> Exhibit | None:
    return (
        Exhibit("Cohort flow", "", table=safe_flow(story.cohort, story.smallest))
        if story.cohort.flow
        else None
    )


def characteristics(story: Story, most: int | None = None) -> Exhibit | None:
    if not story.cohort.variables:
        return None
    described, table = safe_table_one(story.cohort, story.smallest, most)
    joined = " Levels with a small count were joined before anything was computed." * story.hiding
    tests = ", ".join(sorted({test for test in table.loc[table["p"].str.contains(r"\d"), "Test"] if test}))
    note = footnote(described) + joined + f" Tests: {tests}." * bool(tests)
    if most and len(described.tests) > most:
        note = f"The {most} of {len(described.tests):,} variables that differ most between outcomes. {note}"
    return Exhibit("Table 1", table_one_sentence(described), table=table.drop(columns="Test"), note=note)


def left_out(story: Story) -> Exhibit | None:
    lines = [(one.column, without(one.reason, range(1, story.smallest))) for one in story.cohort.left_out]
    return (
        Exhibit("Columns left out", "", table=pd.DataFrame(lines, columns=["Column", "Why"]))
        if lines
        else None
    )


def checks(story: Story) -> Exhibit | None:
    found = [*story.analysis.checks, *(story.clusters.checks if story.clusters else ())]
    found.sort(key=lambda check: list(STATUS).index(check.status))
    lines = dict.fromkeys((STATUS[check.status], check.code, check_words(check)) for check in found)
    table = pd.DataFrame(list(lines), columns=["Result", "Check", "Finding"])
    return Exhibit("Checks", "", table=table) if lines else None


def size(story: Story) -> Exhibit:
    found = sample_size(story.evaluation, story.model, story.cohort)
    table = printed.riley_criteria(found.criteria) if len(found.criteria) else None
    return Exhibit("Sample size", found.check.evidence, table=table)


def measures(story: Story) -> Exhibit:
    table = printed.all_measures(story.evaluation, story.model)
    if "Note" in table:
        table["Note"] = table["Note"].map(story.told)
    return Exhibit(f"Every measure of {story.model}", "", table=table)


def levels(story: Story) -> Exhibit | None:
    evaluation, model = story.evaluation, story.model
    if of(evaluation.levels, model).empty:
        return None
    table = safe_estimates(of(evaluation.levels, model), printed.levels(evaluation, model), story.smallest)
    return Exhibit("Results by level", findings.levels_finding(evaluation, model), table=table)


def comparisons(story: Story) -> Exhibit | None:
    evaluation, model = story.evaluation, story.model
    if len(evaluation.models) < 2:
        return None
    table = printed.comparisons(evaluation, against(evaluation.comparisons, model))
    table = table.drop(columns=["Shared patients"] * story.hiding)
    note = (
        f"Differences are {model} minus the other. p values are not adjusted for the number of comparisons."
    )
    return Exhibit("Paired comparisons", findings.comparison_finding(evaluation, model), None, table, note)


def splits(story: Story) -> Exhibit | None:
    evaluation, model = story.evaluation, story.model
    own, title = of(evaluation.splits, model), "Results by split"
    if own["split"].nunique() < 2:
        return None
    sentence = findings.splits_finding(evaluation, model)
    if own["split"].nunique() > MOST_SPLITS:
        spread = printed.split_spread(evaluation, findings.main_auroc(evaluation, model).metric)
        return Exhibit(title, sentence, table=spread)
    table = safe_estimates(own, printed.splits(evaluation, model), story.smallest)
    # The sentence names the lowest and the highest, which may be the ones that are hidden.
    return Exhibit(title, "" if (table == HIDDEN).any(axis=None) else sentence, table=table)


def subgroups(story: Story) -> list[Exhibit]:
    analysis, found = story.analysis, []
    for column in story.grouped_by:
        table = subgroup_table(
            analysis.predictions, story.cohort, column, analysis.protocol.seed, models=[story.model]
        )
        shown = safe_estimates(table, printed.subgroups(table), story.smallest)
        title = f"Results by {subgroup_columns(story.cohort)[column]}"
        found.append(Exhibit(title, subgroup_finding(table, story.model), table=shown))
    return found
