"""No count from 1 to 9 can be read from a file, or worked out from its totals, percentages or charts."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from covdash.checks import Check
from covdash.cohort.cohort import FlowStep
from covdash.cohort.describe import table_one
from covdash.cohort.describe_words import printed
from covdash.errors import InputError
from covdash.evaluation.tables import of
from covdash.report import exhibits, tables
from covdash.report.pooling import pool_neighbours, pool_rare, without
from covdash.report.safe_cohort import check_words, safe_flow, safe_table_one
from covdash.report.safe_results import safe_clusters
from covdash.report.writing import rendered, story_of
from tests.cohorts import cohort_of, mixed_cohort
from tests.report.made import Page, analysed, sheets_of, usual, usual_clusters

COUNT = st.integers(0, 12) | st.integers(0, 60)
CELLS = st.lists(st.tuples(COUNT, COUNT), min_size=2, max_size=7).map(np.array)
CELLS = CELLS.filter(lambda cells: (cells.sum(axis=0) >= 10).all())


def safe(counts):
    counts = np.abs(np.round(np.asarray(counts, float), 6))
    return not ((counts > 0) & (counts < 10)).any()


def cohort_with(cells):
    """A line of `cells` for each ward, the last for patients whose ward is not recorded."""
    names = np.array([*"ABCDEFG"[: len(cells) - 1], None], dtype=object)
    ward = np.repeat(np.repeat(names, 2), cells.ravel())
    return cohort_of(pd.DataFrame({"ward": ward}), np.repeat(np.tile([0, 1], len(cells)), cells.ravel()))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(CELLS)
def test_pooling_leaves_no_small_cell_and_loses_no_one(cells):
    runs, pooled = np.add.reduceat(cells, pool_neighbours(cells, 10)), pool_rare(cells, 10)
    assert safe(runs) and runs.any(axis=1).all() and runs.sum() == cells.sum()
    assert safe(cells[~pooled]) and safe(cells[pooled].sum(axis=0))
    assert pooled.any() != safe(cells)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(CELLS)
def test_table_one_shows_no_small_count_and_leaves_none_as_a_remainder(cells):
    text = safe_table_one(cohort_with(cells), 10)[1]
    for column, total in zip(text.columns[1:4], (cells.sum(), *cells.sum(axis=0)), strict=True):
        counts = [int(cell.split()[0]) for cell in text[column] if cell[:1].isdigit()]
        assert safe(counts) and safe(total - sum(counts))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(CELLS, st.data())
def test_a_small_count_could_have_been_another_and_table_one_the_same(cells, data):
    """So nothing in the table, with its percentages, odds ratios and p values, can give the count away."""
    cells = np.vstack([[[4, 3], [5, 4], [30, 30]], cells[:4]])
    other, outcome = cells.copy(), data.draw(st.sampled_from([0, 1]))
    other[:2, outcome] += data.draw(st.sampled_from([1, 2])) * np.array([1, -1])
    pd.testing.assert_frame_equal(*(safe_table_one(cohort_with(each), 10)[1] for each in (cells, other)))
    assert not printed(table_one(cohort_with(cells))).equals(printed(table_one(cohort_with(other))))


def test_table_one_is_the_dashboards_where_nothing_is_small():
    cohort = cohort_with(np.array([[40, 12], [25, 0], [10, 30], [11, 10]]))
    pd.testing.assert_frame_equal(safe_table_one(cohort, 10)[1], printed(table_one(cohort)))


def test_a_yes_or_no_with_a_small_cell_keeps_only_its_totals():
    text = safe_table_one(cohort_with(np.array([[90, 20], [3, 27], [0, 0]])), 10)[1]
    assert text.iloc[2, :5].tolist() == ["\u2003B", "30 (21.4%)", "hidden", "hidden", "hidden"]
    assert text["p"][0] == "hidden"


def test_numbers_give_away_neither_a_few_gaps_nor_a_few_values():
    died, spread = np.arange(100) < 40, np.arange(100.0)
    frame = pd.DataFrame(
        {
            "gaps": np.where(spread % 40 == 0, np.nan, spread),
            "rare": np.where(spread % 20 == 0, spread, np.nan),
            "coded": np.where(spread < 3, 2.0, 1.0),
        }
    )
    text = safe_table_one(cohort_of(frame, died), 10)[1].iloc[:, 1:4].to_numpy().tolist()
    assert text[1] == ["up to 20", "hidden", "hidden"]
    assert text[2:4] == [["hidden"] * 3, ["80 to 100", "hidden", "hidden"]]
    assert text[5] == ["100 (100.0%)", "hidden", "hidden"]  # a mean of 1.03 would say three


@pytest.mark.parametrize(
    ("steps", "shown"),
    [
        ([("Read from a", 500), ("Left out", 40), ("In the cohort", 460)], ["500", "40", "460"]),
        (
            [("Read from a", 503), ("Left out", 40), ("Left out", 3), ("In the cohort", 460)],
            ["over 500", "40", "hidden", "460"],
        ),
        (
            [("Stays in the file", 375, "stays"), ("Over", 16, "stays"), ("Deaths", 12, "deaths"),
             ("Stays in the cohort", 357, "stays")],
            ["over 373", "16", "hidden", "357"],
        ),
    ],
)  # fmt: skip
def test_the_flow_hides_small_steps_and_small_remainders(steps, shown):
    flow = tuple(FlowStep(**dict(zip(("step", "count", "unit"), step, strict=False))) for step in steps)
    assert safe_flow(replace(mixed_cohort(50), flow=flow), 10)["Count"].tolist() == shown


def counts_from_charts(story):
    """The events and non-events at or above each cut, as a reader could recover them from what is drawn."""
    whole = story.evaluation.metric(story.model, "auroc")
    events, others, found = whole.events, whole.rows - whole.events, []

    def line(exhibit, name):
        trace = next(trace for trace in exhibit.figure.data if trace.name == name)
        return np.array(trace.x, float), np.array(trace.y, float)

    false, true = line(exhibits.discrimination(story), story.model)
    found += zip(true * events, false * others, strict=True)
    true, right = line(exhibits.precision(story), story.model)
    found += [(t * events, t * events * (1 / r - 1)) for t, r in zip(true, right, strict=True) if r > 0]
    bands = of(story.shown.bands, story.model)[::-1]
    if story.evaluation.scheme == "kfold":  # otherwise the curves count fractions of patients
        found += zip(bands["events"].cumsum(), (bands["rows"] - bands["events"]).cumsum(), strict=True)
    found = np.array(sorted(np.round(found, 6).tolist()))
    if (decision := exhibits.usefulness(story)).figure:
        for cut, benefit in zip(*line(decision, story.model), strict=True):
            at_known_cuts = 100 * (found[:, 0] - found[:, 1] * cut / (1 - cut)) / whole.rows
            assert np.isclose(at_known_cuts, benefit, atol=1e-4).any() or not story.hiding
    return found


@pytest.mark.parametrize("seed", range(4))
def test_no_small_count_lies_between_any_two_cuts_of_any_charts(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(150, 1500))
    risk = expit(rng.normal(rng.uniform(-2.5, 0), rng.uniform(0.5, 2.5), rows))
    frame, context = pd.DataFrame({"x": rng.normal(size=rows)}), pd.DataFrame({"vendor": risk})
    analysis = analysed(cohort_of(frame, rng.random(rows) < risk, context=context), scores=("vendor",))
    assert safe(np.diff(counts_from_charts(story_of(analysis)), axis=0))
    assert not safe(np.diff(counts_from_charts(story_of(analysis, smallest=1)), axis=0))


def test_repeated_splits_are_hidden_as_well():
    story = story_of(analysed(mixed_cohort(400), "logistic", scheme="repeated", repeats=6))
    bands = story.shown.bands
    assert safe(np.diff(counts_from_charts(story), axis=0))
    assert safe(bands["events"]) and safe(bands["rows"] - bands["events"]) and len(bands) > 1


def test_a_score_missing_for_a_few_shows_neither_its_counts_nor_its_curves():
    cohort = mixed_cohort(613)
    points = cohort.frame["age"].mask(np.arange(613) < 4)
    story = story_of(
        analysed(replace(cohort, context=points.to_frame("points")), "logistic", scores=("points",)),
        model="points",
    )
    page = Page(rendered(story, ".html"))
    assert not re.search(r"(?<![\d.])609\b|for 4 of", page.text) and "[hidden] patients" in page.text
    assert set(story.shown.roc["model"]) == {"logistic"}


def test_a_cluster_with_few_deaths_is_joined_to_its_neighbour():
    study, cohort = usual_clusters(), usual().cohort
    smallest = int(study.clusters["events"].iloc[0]) + 1
    joined = safe_clusters(study, cohort, smallest).clusters
    assert joined["cluster"].iloc[0].startswith("1+2") and joined["events"].min() >= smallest
    assert (joined["patients"].sum(), joined["events"].sum()) == (cohort.rows, cohort.events)


def test_a_subgroup_with_few_deaths_has_no_figures():
    analysis = usual()
    few = np.where(analysis.cohort.event, analysis.cohort.event.cumsum() <= 3, np.arange(700) < 200)
    context = pd.DataFrame({"site": pd.Categorical(np.where(few, "Few", "Many"))})
    story = story_of(replace(analysis, cohort=replace(analysis.cohort, context=context)), subgroups="site")
    table = tables.subgroups(story)[0].table.set_index("Group")
    assert set(table.loc["Few"]) == {"hidden"} and "Events" not in table


def test_the_workbook_and_the_pages_source_hold_no_more_than_is_shown():
    story = story_of(usual(), clusters=usual_clusters())
    for sheet in sheets_of(rendered(story, ".xlsx")).values():
        if {"rows", "events"} <= set(sheet):
            assert safe(sheet["events"].dropna()) and safe((sheet["rows"] - sheet["events"]).dropna())
    assert "customdata" not in str(Page(rendered(story, ".html")).drawings)


def test_a_calibration_groups_share_is_not_set_beside_the_bands():
    sentence = "The risks are wrong in places (15.9% observed where 37.6% was predicted): slope 0.94."
    assert story_of(usual()).told(sentence) == "The risks are wrong in places: slope 0.94."


def test_a_cohort_with_few_deaths_is_refused_with_the_way_out():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=80)})
    analysis = analysed(cohort_of(frame, np.arange(80) < 7, context=frame.add_prefix("a")), scores=("ax",))
    with pytest.raises(InputError, match=r"Fewer than 10 patients have the outcome “Died”.*--smallest 1"):
        story_of(analysis)
    assert "It shows small counts" in Page(rendered(story_of(analysis, smallest=1), ".html")).text


def test_checks_quote_no_cell_identifier_or_line():
    evidence = "In “Age 2”, 3 cells could not be read: “Mrs Smith” on line 7."
    check = Check(code="unreadable-cells", status="warning", columns=("Age 2",), evidence=evidence)
    assert check_words(check) == "Some cells could not be read, and count as missing. It concerns “Age 2”."
    unknown = Check(code="new", status="warning", evidence="It is blank for “S17”.", remedy="Fill it in.")
    assert check_words(unknown) == "The details are in the dashboard. Fill it in."


def test_only_whole_counts_are_taken_out_of_a_sentence():
    sentence = "7 of 1,007 by 7-fold, AUROC 0.7 or 17 more; not known: 7."
    assert without(sentence, [7]) == "[hidden] of 1,007 by 7-fold, AUROC 0.7 or 17 more; not known: [hidden]."
