import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from covdash.analysis import fewer as fewer_module
from covdash.analysis.fewer import (
    chosen_sentence,
    fewer_sentence,
    fewer_variables,
    how_often_chosen,
    smallest_protocol,
    smallest_within,
)
from covdash.analysis.fewer_sets import ALL, compare_sets, sets_sentence, suggested_sets, without
from covdash.analysis.opening import load_cohort
from covdash.analysis.run import Protocol
from covdash.analysis.sweep import missingness_sweep, sweep_sentence
from covdash.charts.fewer import chosen_chart, sets_chart, size_chart, sweep_chart
from covdash.errors import InputError
from covdash.evaluation.splits import Splits
from covdash.evaluation.validation import validate
from covdash.modelling.preparation import Preparation
from covdash.modelling.recipe import Recipe
from covdash.modelling.selection import METHODS, Selection, select
from tests.cohorts import cohort_of, mixed_cohort

LOGISTIC = Recipe(family="logistic")
QUICK = Protocol(recipes=(LOGISTIC,), splits=Splits(folds=3))


def validated_auroc(cohort, recipe, splits=QUICK.splits):
    table = validate(cohort, [recipe], splits).predictions.table
    if len(cohort.outcome.levels) > 2:
        return roc_auc_score(table["outcome"], table.filter(regex=r"p\d"), multi_class="ovr")
    return roc_auc_score(table["outcome"], table["risk"])


def noise_cohort(seed=0):
    rng = np.random.default_rng(seed)
    return cohort_of(pd.DataFrame(rng.normal(size=(300, 200))).add_prefix("x"), rng.random(300) < 0.4)


@pytest.fixture(scope="module")
def planted():
    cohort = mixed_cohort(900)
    return cohort, fewer_variables(cohort, QUICK)


@pytest.mark.parametrize("method", METHODS)
def test_selection_among_200_noise_columns_stays_near_chance(method):
    # Chance gives 0.5 with a standard error of about 0.04 here.
    recipe = Recipe(family="logistic", selection=Selection(method=method, size=10))
    assert validated_auroc(noise_cohort(), recipe) == pytest.approx(0.5, abs=0.1)


def test_selecting_before_the_split_would_fail_that_test():
    leaked = select(noise_cohort(), Selection(method="diversity-2", size=10))
    assert validated_auroc(noise_cohort(), Recipe(family="logistic", variables=leaked)) > 0.65


def test_noise_gives_a_flat_curve_and_seldom_a_smallest_model():
    runs = [fewer_variables(noise_cohort(seed), QUICK, "diversity-2", sizes=(3, 10)) for seed in range(5)]
    curve = np.mean([fewer.trials.table["estimate"] for fewer in runs], axis=0)
    assert list(curve) == pytest.approx([0.5] * 3, abs=0.05)
    # A 95% interval clears 0.5 by chance now and then.
    chance = [fewer for fewer in runs if smallest_within(fewer, "logistic") is None]
    assert len(chance) >= 4
    with pytest.raises(InputError, match="not clearly better than chance"):
        smallest_protocol(chance[0], "logistic")


def test_the_smallest_model_validates_to_the_figure_on_the_curve(planted):
    cohort, fewer = planted
    line = smallest_within(fewer, "logistic", 0.02)
    small, full = smallest_protocol(fewer, "logistic", 0.02).recipes
    assert line.choice == small.selection.size == 2
    assert validated_auroc(cohort, small) == pytest.approx(line.estimate, abs=1e-9)
    assert validated_auroc(cohort, full) == pytest.approx(line.estimate - line.change, abs=1e-9)
    assert line.change_low < line.change < line.change_high
    assert fewer_sentence(fewer, "logistic", 0.02).startswith(
        "With 2 variables, the logistic model stays within 0.02"
    )
    assert [check.code for check in validate(cohort, [small], QUICK.splits).checks] == [
        "size-chosen-on-same-patients"
    ]
    assert list(size_chart(fewer, "logistic", 0.02).data[-1].y) == [line.estimate]


def test_how_often_each_variable_is_chosen(planted):
    chosen = how_often_chosen(planted[1], 2)
    assert dict(zip(chosen["variable"], chosen["chosen"], strict=True)) == {"age": 3, "CRP [mg/L]": 3}
    assert chosen_sentence(chosen) == "age and CRP [mg/L] were chosen in all 3 splits."
    assert list(chosen_chart(chosen, synthetic=True).data[0].x) == [1, 1]


def test_each_split_is_ranked_once_and_without_its_held_out_rows(monkeypatch):
    seen, rank = [], fewer_module.rank
    monkeypatch.setattr(fewer_module, "rank", lambda rows, *rest: seen.append(rows.rows) or rank(rows, *rest))
    fewer_variables(mixed_cohort(300), QUICK, "diversity-1")
    assert seen == [200, 200, 200, 300]


def test_several_levels_are_judged_by_the_macro_auroc():
    cohort = mixed_cohort(300, levels=("Mild", "Severe", "Critical"))
    trials = fewer_variables(cohort, QUICK, "importance", sizes=(1,)).trials
    assert trials.metric == "macro AUROC"
    assert trials.table["estimate"][0] == pytest.approx(validated_auroc(cohort, LOGISTIC), abs=1e-9)


def test_named_sets_are_compared_with_all_variables(planted):
    cohort = planted[0]
    sets = {"No age": without(cohort, ["age"]), "<b>": without(cohort, ["noise"])}
    trials = compare_sets(cohort, sets, QUICK)
    assert list(trials.table["choice"]) == [ALL, *sets]
    expected = validated_auroc(cohort, Recipe(family="logistic", variables=sets["No age"]))
    assert trials.table["estimate"][1] == pytest.approx(expected, abs=1e-9)
    _, no_age, no_noise = sets_sentence(trials, "logistic").split("; ")
    assert "a clear change: -0." in no_age and "no clear change" in no_noise
    assert sets_chart(trials).layout.yaxis.ticktext[2] == "&lt;b&gt;"
    for bad, message in (
        ({"x": []}, "has no variable"),
        ({"x": ["Age"]}, "“Age” is not a"),
        ({}, "one or more"),
    ):
        with pytest.raises(InputError, match=message):
            compare_sets(cohort, bad, QUICK)


def test_the_sweep_is_the_preparation_setting_at_each_cut_off():
    cohort = mixed_cohort(600)
    cohort = cohort_of(cohort.frame[["CRP [mg/L]", "ward"]], cohort.y)
    trials = missingness_sweep(cohort, QUICK, (0, 0.08, 0.5))
    table = trials.table.set_index("choice")
    assert table["variables"].to_dict() == {1: 2, 0.5: 2, 0.08: 1, 0: 0}
    recipe = Recipe(family="logistic", preparation=Preparation(max_missing=0.08))
    assert table["estimate"][0.08] == pytest.approx(validated_auroc(cohort, recipe), abs=1e-9)
    assert np.isnan(table["estimate"][0]) and "no variable is left" in table["reason"][0]
    assert "lowers the AUROC of the logistic model: a cut-off of 8%" in sweep_sentence(trials, "logistic")
    assert sweep_chart(trials, "logistic").layout.xaxis.ticktext[-1] == "No limit<br>(2)"


def test_a_set_without_what_is_known_later_is_suggested():
    cohort = mixed_cohort(200)
    frame = cohort.frame[["age", "sex"]].assign(died=cohort.y, ever_in_icu=np.arange(200) % 2)
    assert list(suggested_sets(load_cohort(frame, include="ever_in_icu")).values()) == [("age", "sex")]
    assert not suggested_sets(load_cohort(frame.drop(columns="ever_in_icu")))
