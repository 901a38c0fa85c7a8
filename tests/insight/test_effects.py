import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from covdash.analysis.effects import adjusted_odds, odds_sentence, supported_variables
from covdash.errors import InputError
from tests.cohorts import cohort_of, mixed_cohort

NUMBERS = ["odds_ratio", "low", "high"]


def statsmodels_odds(frame, y, **options):
    x = pd.DataFrame({"age": frame["age"] / 10, "noise": frame["noise"]})
    fitted = sm.Logit(y, sm.add_constant(x)).fit(disp=0, tol=1e-12, **options)
    return np.exp(np.column_stack([fitted.params, fitted.conf_int()])[1:])


def test_adjusted_odds_match_statsmodels():
    cohort = mixed_cohort(500)
    effects = adjusted_odds(cohort, ["age", "noise"])
    np.testing.assert_allclose(effects.table[NUMBERS], statsmodels_odds(cohort.frame, cohort.y), rtol=1e-6)
    assert odds_sentence(effects).startswith("The clearest association with death is age, per 10:")


def test_repeated_rows_get_intervals_by_person():
    once = mixed_cohort(300)
    cohort = once.take(np.repeat(np.arange(300), np.arange(300) % 7 + 1))
    clustered = {"groups": cohort.person, "use_correction": False}
    expected = np.log(statsmodels_odds(cohort.frame, cohort.y, cov_type="cluster", cov_kwds=clustered))
    expected = expected[:, :1] + (expected - expected[:, :1]) * np.sqrt(300 / 299)
    np.testing.assert_allclose(
        adjusted_odds(cohort, ["age", "noise"]).table[NUMBERS], np.exp(expected), rtol=1e-6
    )


def test_a_level_without_deaths_and_a_copied_column_spoil_no_other_estimate():
    cohort = mixed_cohort(500)
    spared = (np.arange(500) < 60) & ~cohort.event
    frame = cohort.frame.assign(months=cohort.frame["age"] * 12, child=np.where(spared, "yes", "no"))
    table = adjusted_odds(cohort_of(frame, cohort.y), ["age", "noise", "months", "child"]).table
    expected = statsmodels_odds(frame[~spared], cohort.y[~spared])
    np.testing.assert_allclose(table[NUMBERS][:2], expected, rtol=1e-5)
    assert table[NUMBERS][2:].isna().all(axis=None)
    assert "follows from" in table["reason"][2] and "same outcome" in table["reason"][3]


def test_gaps_and_few_events_are_warned_of_and_avoided_by_default():
    cohort = mixed_cohort(150)
    cohort.frame.loc[:99, "noise"] = np.nan
    checks = adjusted_odds(cohort, ["age", "noise", "ward"]).checks
    assert [check.status for check in checks] == ["warning", "warning"] and checks[1].columns == ("noise",)
    assert supported_variables(cohort, ["noise", "age", "sex"]) == ["age", "sex"]
    with pytest.raises(InputError, match="“Age” is not a predictor"):
        adjusted_odds(cohort, ["Age"])
