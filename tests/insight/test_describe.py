from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from covdash.charts.describe import bar_chart, violin_chart
from covdash.cohort.describe import EVERYONE, table_one
from covdash.cohort.describe_people import densities, people_of
from covdash.cohort.describe_profile import Profile, profile, standardised_difference
from covdash.cohort.describe_tests import compare_counts
from covdash.cohort.describe_words import printed, table_one_sentence, with_unit
from covdash.errors import InputError
from tests.cohort.files import load
from tests.cohorts import cohort_of, mixed_cohort

# In R: x <- c(61, 72, ...); g <- rep(0:1, c(10, 8)); h <- rep(0:2, each = 6)
X = np.array([61, 72, 55, 48, 80, 67, 59, 70, 44, 63, 77, 85, 69, 91, 74, 88, 58, 79.0])
G, H = np.repeat([0, 1], [10, 8]), np.repeat([0, 1, 2], 6)


def close(expected):
    return pytest.approx(expected, rel=1e-6)


def test_a_quantity_in_two_groups_matches_r():
    described = table_one(cohort_of(pd.DataFrame({"x": X, "tied": X.round(-1)}), G))
    x, tied = described.tests.itertuples()
    assert x.p == close(0.00809066417553)  # t.test(x ~ g)
    assert x.rank_p == close(0.01554001554002)  # wilcox.test(x ~ g)
    assert tied.rank_p == close(0.01371083007813)  # wilcox.test(round(x, -1) ~ g, exact = FALSE)
    # c(mean(x), sd(x), quantile(x, 1:3 / 4))
    summary = described.table.loc[0, ["mean", "sd", "q1", "median", "q3"]]
    assert list(summary) == close([68.8888888889, 13.3014324257, 59.5, 69.5, 78.5])
    # summary(glm(g ~ I(x / 10), binomial, control = list(epsilon = 1e-14)))
    odds = described.odds.iloc[0]
    interval = np.exp(1.40415119183 + np.array([0, -1, 1]) * 1.959963985 * 0.662812464159)
    assert [odds.odds_ratio, odds.low, odds.high, odds.p] == close([*interval, 0.0341349165579])
    assert odds.comparison == "per 10"


def test_a_quantity_in_three_groups_matches_r():
    found = table_one(cohort_of(pd.DataFrame({"x": X}), H, levels=("a", "b", "c"))).tests.iloc[0]
    assert found.p == close(0.23158974419883)  # oneway.test(x ~ h)
    assert found.rank_p == close(0.26206013293154)  # kruskal.test(x ~ h)


@pytest.mark.parametrize(
    ("counts", "test", "p"),
    [
        ([[30, 12], [20, 25]], "Chi-squared", close(0.0199658000142)),  # chisq.test(counts)
        ([[30, 12], [20, 25], [9, 14], [0, 0]], "Chi-squared", close(0.0121452180762)),
        ([[9, 1], [2, 6]], "Fisher's exact", close(0.0128205128205)),  # fisher.test(counts)
        # Three standard errors of 9,999 draws.
        ([[9, 1], [2, 6], [3, 2]], "Fisher's, simulated", pytest.approx(0.0152106609234, abs=0.0037)),
    ],
)
def test_counts_match_r(counts, test, p):
    assert compare_counts(np.array(counts))[:2] == (test, p)


def test_a_level_has_the_odds_ratio_of_its_two_by_two_table_and_shares_leave_out_gaps():
    copd = np.repeat(["Yes", "No", None, "Yes", "No"], [12, 40, 7, 25, 20])
    described = table_one(cohort_of(pd.DataFrame({"COPD": copd}), np.repeat([0, 1], [59, 45])))
    expected, odds = sm.stats.Table2x2([[25, 12], [20, 40]]), described.odds.iloc[0]
    assert [odds.odds_ratio, odds.low, odds.high] == close(
        [expected.oddsratio, *expected.oddsratio_confint()]
    )
    assert printed(described).iloc[1:, :5].to_numpy().tolist() == [
        ["\u2003No", "60 (61.9%)", "40 (76.9%)", "20 (44.4%)", "reference"],
        ["\u2003Yes", "37 (38.1%)", "12 (23.1%)", "25 (55.6%)", "4.17 (1.74 to 9.97)"],
        ["\u2003Missing, n", "7", "7", "0", ""],
    ]


def test_what_cannot_be_estimated_has_a_reason_and_no_number():
    frame = pd.DataFrame(
        {
            "empty": np.nan,
            "blank": pd.Categorical([None] * 18),
            "constant": 3.0,
            "splits": X + 100 * G,
            "dead only": np.where(G, X, np.nan),
            "zero cell": np.where(np.arange(18) < 4, "rare", "usual"),
        }
    )
    cohort = cohort_of(frame, G)
    described = table_one(cohort)
    assert described.odds["odds_ratio"].isna().all() and described.odds["reason"].ne("").all()
    assert list(described.tests["p"].isna()) == list(described.tests["reason"].ne("")) == [1, 1, 1, 0, 1, 0]
    assert "nan" not in printed(described).to_csv()
    for name in ("empty", "constant", "dead only"):
        assert violin_chart(described, densities(people_of(cohort), name), name).data


def test_repeating_rows_changes_nothing():
    cohort = mixed_cohort(200)
    once, thrice = table_one(cohort), table_one(cohort.take(np.repeat(np.arange(200), 3)))
    pd.testing.assert_frame_equal(printed(once), printed(thrice))
    assert "600 rows belong to 200 people" in thrice.note and not once.note


def test_patient_days_are_described_at_the_first_day_and_by_how_the_stay_ended():
    days = pd.DataFrame({"day": [2, 1, 1, 2, 3, 1, 1], "died_in_stay": [0, 0, 1, 1, 1, np.nan, 0]})
    frame = pd.DataFrame({"pulse": [99, 70, 110, 120, 130, 80, 60]})
    cohort = cohort_of(frame, [0, 0, 0, 0, 1, 0, 0], person=[0, 0, 1, 1, 1, 2, 1])
    described = table_one(replace(cohort, days=days))
    assert described.groups == {EVERYONE: 2, "Survived the stay": 1, "Died in the stay": 1}
    assert list(described.table["mean"]) == [90, 70, 110]
    assert described.note.endswith("not known: 1.")


def test_the_sentence_names_real_differences_and_not_chance_ones():
    assert "most from the others in age, CRP [mg/L]" in table_one_sentence(table_one(mixed_cohort(1500)))
    rng = np.random.default_rng(0)
    noise = cohort_of(pd.DataFrame(rng.normal(size=(100, 40))).add_prefix("x"), rng.random(100) < 0.3)
    assert table_one_sentence(table_one(noise)).endswith("by more than chance could.")


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 50), st.integers(1, 50)), min_size=2, max_size=6))
def test_the_difference_between_shares_is_the_mahalanobis_distance(counts):
    shares = (np.array(counts) / np.sum(counts, axis=0)).T
    pooled = sum(np.diag(p) - np.outer(p, p) for p in shares[:, 1:]) / 2
    gap = shares[0, 1:] - shares[1, 1:]
    first, second = (Profile(missing=0, shares=dict(zip("abcdef", p, strict=False))) for p in shares)
    expected = np.sqrt(gap @ np.linalg.solve(pooled, gap))
    assert standardised_difference(first, second) == pytest.approx(expected, abs=1e-6)


def test_a_profile_keeps_no_mean_of_a_few_people():
    cohort = cohort_of(pd.DataFrame({"x": np.where(H == 0, X, np.nan)}), G, person=np.arange(18) // 3)
    assert profile(cohort.frame, cohort.variables, cohort.person)["x"].mean is None


def test_charts_show_the_table_with_text_kept_literal():
    cohort = mixed_cohort(400)
    described, shape = table_one(cohort), densities(people_of(cohort), "age")
    for _, group in shape.groupby("group"):
        assert np.trapezoid(group["density"], group["value"]) == pytest.approx(0.98, abs=0.02)
    dead = cohort.frame["age"][cohort.event]
    assert list(violin_chart(described, shape, "age").data[-1].y) == list(dead.quantile([0.25, 0.5, 0.75]))
    bars = bar_chart(described, "ward")
    assert bars.layout.yaxis.ticktext[0] == "&lt;50" and sum(bars.data[1].x) == pytest.approx(1)
    assert bars.layout.annotations[0].text == "Synthetic data"


def test_a_cohort_with_no_variables_says_so():
    with pytest.raises(InputError, match="no variable to describe"):
        table_one(load({"id": range(4), "died": [0, 1, 0, 1]}))


def test_a_long_tail_does_not_set_the_step_of_an_odds_ratio():
    troponin = np.r_[np.arange(96) / 4, 20_000, 30_000, 40_000, 50_000]
    died = (np.arange(100) % 4 == 0) | (troponin > 20)
    assert table_one(load({"troponin": troponin, "died": died})).odds["comparison"].tolist() == ["per 10"]


@pytest.mark.parametrize(
    ("label", "unit", "shown"),
    [
        ("Highest prothrombin time", "s", "Highest prothrombin time (s)"),
        ("Patient's pause", "s", "Patient's pause (s)"),
        ("CRP (mg/L)", "mg/L", "CRP (mg/L)"),
        ("SpO2 [%]", "%", "SpO2 [%]"),
        ("Age in years", "years", "Age in years"),
    ],
)
def test_a_unit_is_said_once(label, unit, shown):
    assert with_unit(label, unit) == shown
