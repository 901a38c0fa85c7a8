"""Saved column choices on a later export, and a saved model's variables on new rows."""

import json

import numpy as np
import pandas as pd
import pytest

from covdash.cohort import plan_file
from covdash.cohort.build import build_cohort
from covdash.cohort.conform import conform
from covdash.cohort.filters import parse_filter
from covdash.cohort.propose import Choices, propose
from covdash.cohort.reading import read_table
from covdash.cohort.source import Table
from covdash.errors import AmbiguousInput, InputError, StoredFileError
from covdash.modelling.fitting import fit
from covdash.modelling.recipe import Recipe
from tests.cohort.files import check, clean, csv, load, plan_of, source_of

CLEAN = clean()
CHOICES = {"exclude": ["income"], "where": [parse_filter("age>=30")], "missing_codes": {"crp": [999]}}
SAVED = plan_file.dumps(plan_of(CLEAN, **CHOICES))

VERSION_1 = b"""{"format": "covdash column choices", "version": 1, "plan": {
 "columns": [{"name": "age", "role": "predictor", "kind": "numeric", "missing_codes": [999]},
             {"name": "end", "role": "outcome", "kind": "categorical"}],
 "outcome": {"column": "end", "levels": [["2"], ["1"]]},
 "where": [{"column": "age", "comparison": "!=", "values": ["5"]}]}}"""


def reused(given, saved=SAVED, **choices):
    source = source_of(given)
    return build_cohort(source, propose(source, Choices(**choices), plan_file.loads(saved)))


def test_saved_choices_give_the_same_plan_and_cohort():
    saved = plan_file.loads(SAVED)
    assert propose(source_of(CLEAN), saved=saved) == saved == plan_of(CLEAN, **CHOICES)
    assert reused(CLEAN).fingerprint == load(CLEAN, **CHOICES).fingerprint
    assert b"0001" not in SAVED and b"vry" not in SAVED


def test_a_version_1_file_stays_readable():
    cohort = reused({"age": [999, 5, 70], "end": [1, 2, 2]}, VERSION_1)
    assert (cohort.event.tolist(), cohort.frame["age"].count()) == ([True, False], 1)


def test_they_fit_next_month_s_export():
    later = clean(seed=1).assign(new=range(40, 0, -1))
    later.loc[0, "outcome"] = "Transferred"
    cohort = reused(csv(later.rename(columns=str.upper).iloc[:, ::-1], sep=";", decimal=","))
    kept = later.iloc[1:].query("age >= 30")
    assert sorted(cohort.frame) == ["AGE", "CRP", "SEEN", "TOWN"]
    np.testing.assert_array_equal(cohort.frame["CRP"], kept["crp"])
    assert cohort.events == (kept["outcome"] == "Died").sum()


def test_options_override_them():
    assert list(reused(CLEAN, include=["income"], exclude=["town"]).frame) == ["seen", "age", "crp", "income"]


def test_a_lost_column_or_a_new_outcome_stops_them():
    with pytest.raises(InputError, match="use “crp”, which table does not have"):
        reused(CLEAN.drop(columns="crp"))
    with pytest.raises(AmbiguousInput, match="“Deceased”, which the saved column choices do not cover"):
        reused(CLEAN.replace({"Died": "Deceased"}))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (SAVED[:-30], "cut short"),
        (b"[]", "other kind of file"),
        (b"[" * 100_000, "not JSON"),
        (json.dumps(json.loads(SAVED) | {"version": plan_file.VERSION + 1}).encode(), "newer covdash"),
        (SAVED.replace(b'"numeric"', b'"code"'), "at columns.2.kind"),
        (SAVED.replace(b'"Survived"', b'"Died"'), "values of its own"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_a_bad_file_of_choices_is_refused(data, message):
    with pytest.raises(StoredFileError, match=message):
        plan_file.loads(data)


TRAINING = clean(120).assign(sex=np.resize(["Male", "Female"], 120), swab=np.resize(["+", "-", "-"], 120))
COHORT = load(TRAINING, missing_codes={"crp": [999]})


def conformed(frame, **options):
    return conform(Table.of(frame), COHORT.variables, **options)


def test_reversed_columns_give_the_same_risks():
    """Fault 10."""
    model = fit(COHORT, Recipe(family="logistic"))
    again = conform(read_table(csv(TRAINING.iloc[:, ::-1].rename(columns=str.upper))), model.variables)
    np.testing.assert_array_equal(model.risk(again.frame), model.risk(COHORT.frame))
    assert np.ptp(model.risk(again.frame)) > 0.01


def test_one_row_is_typed_as_it_is_in_a_batch():
    for row in range(5):
        alone = conform(read_table(csv(TRAINING.iloc[[row]])), COHORT.variables).frame
        pd.testing.assert_frame_equal(alone.set_axis([row]), COHORT.frame.iloc[[row]], check_index_type=False)


def test_other_spellings_match_and_an_unseen_level_is_pointed_out():
    found = conformed(TRAINING.head(2).assign(sex=["m", "F"], town=["zürich", "Oslo"], crp=[999, 5]))
    assert found.frame[["sex", "town"]].to_numpy().tolist() == [["Male", "Zürich"], ["Female", "Oslo"]]
    assert found.frame["crp"].isna().tolist() == [True, False]
    assert "“town” has “Oslo” on line 2" in check(found, "unseen-levels").evidence


def test_a_mapping_finds_renamed_columns():
    renamed = TRAINING.rename(columns={"age": "years"})
    with pytest.raises(InputError, match="lacks “age”, which the model needs"):
        conformed(renamed)
    assert conformed(renamed, mapping={"age": "years"}).frame["age"].tolist() == TRAINING["age"].tolist()


def test_words_for_numbers_or_another_unit_are_refused():
    with pytest.raises(InputError, match="“age” should hold numbers, but has “old” on line 1"):
        conformed(TRAINING.head(1).assign(age="old"))
    celsius = load({"temp": ["36.6°C", "39°C"], "died": [0, 1]}).variables
    with pytest.raises(InputError, match="is in °F, but the model expects °C"):
        conform(Table.of(pd.DataFrame({"temp": ["101°F"]})), celsius)


def test_a_row_of_units_is_held_to_the_models_units():
    rows = "age,crp,died\nyears,mg/L,0/1\n50,10,0\n60,80,1\n70,20,0\n"
    variables = load(rows.encode()).variables
    assert [variable.unit for variable in variables] == ["", "mg/L"]
    same = conform(source_of(rows.replace("years,mg/L", "yrs,mg/l").encode()).table, variables)
    assert same.frame["crp"].tolist() == [10, 80, 20]
    with pytest.raises(InputError, match="is in mg/dL, but the model expects mg/L"):
        conform(source_of(rows.replace("mg/L", "mg/dL").encode()).table, variables)
