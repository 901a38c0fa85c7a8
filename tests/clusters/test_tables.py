from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from statsmodels.stats.proportion import proportion_confint

from covdash.analysis import cluster_findings as words
from covdash.analysis.cluster_risks import added_risk, observed_risks
from covdash.analysis.cluster_study import study_clusters
from covdash.charts.cluster_table import breakdown_html
from covdash.charts.clusters import added_risk_chart, cluster_risk_chart, projection_chart
from covdash.clusters.breakdown import breakdown
from covdash.clusters.fitting import fit_clusters
from covdash.clusters.naming import cluster_names
from covdash.clusters.search import owners_of
from covdash.clusters.settings import ClusterSettings
from covdash.clusters.stability import overlaps
from covdash.forms.encoder import Encoder
from tests.clusters.planted import planted
from tests.cohorts import cohort_of


@pytest.fixture(scope="module")
def found():
    cohort, group = planted(risks=(0.5, 0, 0.15))
    return cohort, group, study_clusters(cohort)


def test_clusters_are_ordered_by_risk_and_add_up(found):
    cohort, group, study = found
    assert study.summary[["patients", "events"]].iloc[0].tolist() == [600, cohort.events]
    assert study.clusters[["patients", "events"]].sum().tolist() == [600, cohort.events]
    assert study.clusters["risk"].is_monotonic_increasing
    assert np.mean(study.row_cluster == np.array([3, 1, 2])[group]) > 0.95
    assert study.summary["events"][1:].tolist() == [
        cohort.event[study.row_cluster == c].sum() for c in (1, 2, 3)
    ]
    assert "Mortality is highest in “Ward A, higher urea" in words.finding(study)


def test_the_page_and_the_model_file_have_the_same_clusters(found):
    cohort, _, study = found
    clusters = fit_clusters(cohort)
    assert (clusters.assign(cohort.frame) + 1 == study.row_cluster).all()
    assert list(clusters.names) == study.clusters["name"].tolist()


def test_planted_groups_are_stable_and_slices_of_noise_are_flagged(found):
    assert (found[2].clusters["stability"] > 0.9).all()
    assert found[2].checks[0].status == "passed"
    rng = np.random.default_rng(0)
    noise = study_clusters(
        cohort_of(pd.DataFrame(rng.normal(size=(300, 10))).add_prefix("x"), rng.random(300) < 0.2)
    )
    assert noise.checks[0].status == "warning"
    assert "That is weak" in words.silhouette_finding(noise)
    assert "intervals overlap" in words.finding(noise)


def test_overlap_is_the_best_jaccard_index():
    assert overlaps(np.array([0, 0, 0, 1, 1]), np.array([1, 1, 0, 0, 0]), 2) == pytest.approx([2 / 3, 2 / 3])


def test_added_risk_matches_a_worked_example():
    # Cluster 0: 1 death in 10. Cluster 1: 3 in 5. Overall 4 in 15. Men: 2 in cluster 0 and 4 in cluster 1.
    sex = ["M"] * 2 + ["F"] * 8 + ["M"] * 4 + ["F"]
    died = [0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0]
    table = added_risk(cohort_of(pd.DataFrame({"sex": sex}), died), np.repeat([0, 1], [10, 5]), 2).set_index(
        "level"
    )
    assert table.loc["M", "added"] == pytest.approx(2 / 6 * 0.1 + 4 / 6 * 0.6 - 4 / 15)
    assert table.loc["F", "added"] == pytest.approx(8 / 9 * 0.1 + 1 / 9 * 0.6 - 4 / 15)
    assert table["risk"].to_dict() == pytest.approx({"F": 1 / 9, "M": 3 / 6})


def test_each_variables_added_risks_balance(found):
    table = found[2].added_risk
    assert (table["added"] * table["patients"]).groupby(table["variable"]).sum().abs().max() < 1e-9


def test_intervals_are_wilsons_and_repeating_a_person_does_not_narrow_them():
    died, group = np.r_[np.ones(3), np.zeros(57)], np.repeat([0, 1], [40, 20])
    once = observed_risks(cohort_of(pd.DataFrame(index=range(60)), died), group, 2)
    low, high = proportion_confint([3, 0], [40, 20], method="wilson")
    assert once[["low", "high"]].to_numpy() == pytest.approx(np.c_[low, high])
    repeated = cohort_of(pd.DataFrame(index=range(600)), died.repeat(10), np.arange(60).repeat(10))
    assert observed_risks(repeated, group.repeat(10), 2)[["low", "high"]].to_numpy() == pytest.approx(
        np.c_[low, high]
    )


def test_the_breakdown_agrees_with_pandas(found):
    cohort, _, study = found
    lines = study.breakdown.query("cluster > 0")
    by_cluster = cohort.frame.groupby(study.row_cluster)
    expected = by_cluster["age"].describe()[["mean", "50%", "25%", "75%"]]
    assert lines.query("variable == 'age'")[["mean", "median", "q1", "q3"]].to_numpy() == pytest.approx(
        expected.to_numpy()
    )
    shares = pd.crosstab(cohort.frame["ward"], study.row_cluster, normalize="columns")
    assert lines.query("variable == 'ward'")["share"].to_numpy() == pytest.approx(shares.to_numpy().ravel())
    assert lines.query("level == 'A'")["shade"].tolist() == [-2, -2, 2]
    assert np.sign(lines.query("variable == 'urea'")["shade"]).tolist() == [-1, -1, 1]
    assert not lines.query("variable == 'noise 0'")["shade"].any()
    assert set(lines["variable"].unique()[-2:]) == {"noise 0", "noise 1"}


@pytest.fixture(scope="module")
def sparse(found):
    """Cluster 1 has four patients: two with no smoking status, no woman, and no lab value."""
    frame = pd.DataFrame(
        {
            "smoker": ["Yes", "No", None, None] + ["No"] * 8,
            "sex": ["M"] * 4 + ["F", "M"] * 4,
            "lab": [np.nan] * 5 + [1, 2, 3, 4, 5, 6, 7],
            "<b>empty</b>": np.nan,
        }
    )
    table = breakdown(cohort_of(frame, np.zeros(12)), np.repeat([0, 1, 2], 4), 3)
    return replace(found[2], breakdown=table)


def test_a_percentage_shows_its_denominator(sparse):
    line = sparse.breakdown.query("variable == 'smoker' and level == 'Yes' and cluster == 1").iloc[0]
    assert line[["count", "known", "missing", "share", "shade"]].tolist() == [1, 2, 2, 0.5, 0]
    printed = words.printed_breakdown(sparse).set_index(["Variable", "Level"])
    assert printed.loc[("smoker", ""), "Cluster 1"] == "50.0% (1 of 2)"
    assert printed.loc[("lab", ""), "Cluster 2"] == "2 (1.5 to 2.5, n = 3)"


def test_a_cluster_with_no_women_has_zeros_and_one_with_no_values_has_none(sparse):
    printed = words.printed_breakdown(sparse).set_index(["Variable", "Level"])["Cluster 1"]
    assert printed["sex", "F"] == "0.0% (0 of 4)"
    assert printed["lab", ""] == "– (none recorded)"


def test_users_text_stays_text_and_synthetic_data_is_marked(sparse):
    summary = sparse.summary.assign(name="<img src=x>")
    study = replace(sparse, summary=summary, added_risk=sparse.added_risk.assign(level="<img src=x>"))
    html = breakdown_html(study)
    assert "&lt;b&gt;empty&lt;/b&gt;" in html and "<img" not in html and "Synthetic data" in html
    for chart in (cluster_risk_chart, added_risk_chart, projection_chart):
        drawn = str(chart(study).to_dict())
        assert "&lt;img" in drawn and "<img" not in drawn and "Synthetic data" in drawn


@pytest.mark.parametrize(
    ("column", "first", "second", "names"),
    [
        ("Age group", ["<50", "50-69"], ["70+"], ("Younger", "Older")),
        ("Hospitalised", ["No"], ["Yes"], ("Not hospitalised", "Hospitalised")),
        ("Ever in ICU", ["No"], ["Yes", "No"], ("Not in ICU", "More often in ICU")),
        ("COPD", [0], [1], ("No COPD", "COPD")),
        ("Sex", ["F"], ["M", "M", "M", "F"], ("Female", "Mostly male")),
        ("pH", [7.1, 7.2], [7.4], ("Lower pH", "Higher pH")),
        ("Ward", ["A"], ["B", "C"], ("Ward A", "More often ward B")),
        ("Ward", ["A", "B"], ["A", "B"], ("Much like the whole cohort",) * 2),
    ],
)
def test_a_name_says_no_more_than_is_true(column, first, second, names):
    cohort = cohort_of(pd.DataFrame({column: [*np.resize(first, 20), *np.resize(second, 20)]}), np.zeros(40))
    encoder = Encoder.fit(cohort.frame, cohort.variables)
    assert (
        cluster_names(encoder.matrix(cohort.frame), encoder, owners_of(encoder), np.repeat([0, 1], 20), 2)
        == names
    )


def test_stays_are_clustered_by_their_first_day_alone():
    first, group = planted(120)
    stay, day = np.arange(120).repeat(3), np.tile([3, 1, 2], 120)
    died = np.where(np.arange(120) < 5, np.nan, first.y)
    days = replace(
        first.take(stay),
        y=np.zeros(360, np.int8),
        days=pd.DataFrame({"day": day, "died_in_stay": died[stay]}),
    )
    days.frame.loc[day > 1, ["age", "urea"]] = np.random.default_rng(0).normal(500, 100, (240, 2))
    study = study_clusters(days, ClusterSettings(k=3, trees=50))
    assert study.summary[["patients", "events"]].iloc[0].tolist() == [115, first.y[5:].sum()]
    assert study.breakdown.query("variable == 'age'")["median"].iloc[0] == first.frame["age"][5:].median()
    by_stay = study.row_cluster.reshape(120, 3)
    assert (by_stay == by_stay[:, :1]).all() and (by_stay[:5] == -1).all()
    assert adjusted_rand_score(group[5:], by_stay[5:, 0]) > 0.8
    assert study.note.endswith("not known: 5.")
    assert "died in the stay" in fit_clusters(days).describe(0)


def test_a_cluster_of_unmeasured_patients_is_named_for_that():
    frame = pd.DataFrame(dict.fromkeys(["urea", "LDH"], np.r_[np.arange(40), np.full(20, np.nan)]))
    encoder = Encoder.fit(frame, cohort_of(frame, np.zeros(60)).variables)
    names = cluster_names(encoder.matrix(frame), encoder, encoder.owners, np.arange(60) // 20, 3)
    assert names == ("Lower urea and LDH", "Higher urea and LDH", "Few values recorded")


def test_a_rare_level_is_shaded_when_it_doubles_but_not_on_a_count_of_two():
    icu = np.r_[np.arange(1000) < 35, np.arange(3000) < 30, np.arange(10) < 2]
    table = breakdown(cohort_of(pd.DataFrame({"ICU": icu}), icu), np.repeat([0, 1, 2], [1000, 3000, 10]), 3)
    assert table.query("level == '1'")["shade"].tolist() == [0, 1, -1, 0]


def test_clusters_learned_from_a_sample_say_so(found, monkeypatch):
    cohort, _, whole = found
    assert "sample" not in words.footnote(whole)
    monkeypatch.setattr("covdash.clusters.search.POOL_ROWS", 300)
    study = study_clusters(cohort)
    assert "a random sample of 300 patients" in words.footnote(study)
    assert study.clusters["patients"].sum() == cohort.rows
