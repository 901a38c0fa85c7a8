import io
import json
import pickle
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from covdash import Analysis, Cohort, Evaluation, Predictions
from covdash.analysis import saved, saved_schema
from covdash.analysis.loading import cohort_from
from covdash.analysis.run import Protocol, run_analysis
from covdash.analysis.saved import analysis_bytes, load_analysis, read_analysis, save_analysis
from covdash.errors import StoredFileError
from covdash.evaluation.splits import Splits
from covdash.modelling.preparation import Preparation
from covdash.modelling.recipe import Recipe
from covdash.samples.catalogue import SAMPLES
from covdash.values import Value
from tests.cohorts import mixed_cohort


def assert_same(a, b):
    assert type(a) is type(b)
    if isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b, check_exact=True, check_column_type=bool(a.shape[1]))
    elif isinstance(a, pd.Series):
        pd.testing.assert_series_equal(a, b, check_exact=True, check_names=False)
    elif isinstance(a, np.ndarray):
        np.testing.assert_array_equal(a, b, strict=True)
    elif is_dataclass(a):
        for field in fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, dict):
        assert list(a) == list(b)
        for key in a:
            assert_same(a[key], b[key])
    else:
        assert a.digest() == b.digest() if isinstance(a, Value) else a == b


@pytest.fixture(scope="module")
def content(analysis):
    return analysis_bytes(analysis)


def rewritten(content, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        manifest = json.loads(old.read("analysis.json"))
        change(manifest)
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "analysis.json" else old.read(name))
    return file.getvalue()


def test_an_analysis_comes_back_exactly(analysis, tmp_path):
    save_analysis(analysis, tmp_path / "a.covdash.zip")
    opened = load_analysis(tmp_path / "a.covdash.zip")
    assert_same(analysis, opened)
    assert opened.cohort.fingerprint == analysis.cohort.fingerprint
    with pytest.raises(StoredFileError, match="already exists"):
        save_analysis(analysis, tmp_path / "a.covdash.zip")


def test_so_do_several_levels_a_score_and_a_model_that_no_model_file_may_hold():
    recipe = Recipe(family="logistic", preparation=Preparation(imputation="knn"))
    protocol = Protocol(recipes=(recipe,), splits=Splits(folds=2), scores=("age",))
    analysis = run_analysis(mixed_cohort(150, levels=("Mild", "Severe", "Critical")), protocol, cores=1)
    assert_same(analysis, read_analysis(analysis_bytes(analysis)).analysis)


def test_so_do_patient_days_and_their_plan():
    source, plan = SAMPLES["stays"].load()
    cohort = cohort_from(source, plan)
    score = next(variable.name for variable in cohort.variables if variable.kind == "numeric")
    analysis = run_analysis(cohort.take(np.arange(500)), Protocol(recipes=(), scores=(score,)), cores=1)
    opened = read_analysis(analysis_bytes(analysis, plan))
    assert_same(analysis, opened.analysis)
    assert (opened.plan, opened.analysis.cohort.fingerprint) == (plan, analysis.cohort.fingerprint)


@pytest.mark.parametrize("version", range(1, saved.VERSION + 1))
def test_a_file_of_every_version_still_opens_and_shows(dashboard, version):
    opened = load_analysis(Path(__file__).with_name(f"analysis-version-{version}-synthetic.covdash.zip"))
    assert (opened.cohort.patients, opened.cohort.events, opened.cohort.synthetic) == (150, 40, True)
    held_out = opened.predictions.of("logistic")
    auroc = roc_auc_score(held_out["outcome"], held_out["risk"])
    assert opened.evaluation.metric("logistic", "auroc").estimate == pytest.approx(auroc)
    assert opened.models["logistic"].risk(opened.cohort.frame).mean() == pytest.approx(40 / 150, abs=0.01)
    app = dashboard.open("results", analysis=opened)
    assert not app.exception and f"{auroc:.3f}" in app.dataframe[0].value.to_string()


def test_the_file_is_data_only_and_says_that_it_holds_patients(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert {Path(name).suffix for name in archive.namelist()} == {".json", ".arrow", ".txt"}
    assert json.loads(archive.read("analysis.json"))["holds_patient_rows"] is True
    assert b"holds patient-level rows" in archive.read("README.txt")


def test_other_files_are_refused_with_the_reason(content, monkeypatch):
    other = io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("cohort.csv", "a,b")

    def swap_columns(manifest):
        cohort = manifest["content"]["analysis"]["cohort"]
        cohort["person"] = cohort["y"]

    for data, reason in [
        (pickle.dumps({"a": 1}), "not a saved covdash analysis"),
        (other.getvalue(), "not a saved covdash analysis"),
        (content[: len(content) // 2], "cut short or damaged"),
        (rewritten(content, lambda manifest: manifest.update(version=99)), "format 99.*Upgrade"),
        (rewritten(content, swap_columns), "damaged"),
    ]:
        with pytest.raises(StoredFileError, match=reason):
            read_analysis(data)
    monkeypatch.setattr(saved, "MAX_UNPACKED_BYTES", len(content))
    with pytest.raises(StoredFileError, match="unpacked, and the limit"):
        read_analysis(content)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(place=st.integers(0, 9_999), junk=st.binary(min_size=1, max_size=6))
def test_damage_is_refused_or_changes_nothing(analysis, content, place, junk):
    start = len(content) * place // 10_000
    try:
        opened = read_analysis(content[:start] + junk + content[start + len(junk) :])
    except StoredFileError:
        return
    assert_same(analysis, opened.analysis)


def test_an_exception_in_covdash_is_not_reported_as_damage(content, monkeypatch):
    def raise_type_error(*arguments, **keywords):
        raise TypeError("a fault in covdash")

    for target in ("covdash.analysis.saved_records.Cohort", "covdash.modelling.model_file._typed"):
        with monkeypatch.context() as patch:
            patch.setattr(target, raise_type_error)
            with pytest.raises(TypeError, match="a fault in covdash"):
                read_analysis(content)


def test_the_schema_stores_every_field():
    records = {
        Analysis: saved_schema.AnalysisRecord,
        Cohort: saved_schema.CohortRecord,
        Predictions: saved_schema.PredictionsRecord,
        Evaluation: saved_schema.EvaluationRecord,
    }
    for result_type, record_type in records.items():
        assert {field.name for field in fields(result_type)} == set(record_type.model_fields)


def test_version_1_keeps_its_fingerprint_and_its_warning_becomes_an_override():
    stored = read_analysis(Path(__file__).with_name("analysis-version-1-synthetic.covdash.zip").read_bytes())
    cohort, card = stored.analysis.cohort, stored.analysis.models["logistic"].card
    assert (cohort.fingerprint, card.review) == (card.fingerprint, None)
    assert [override.column for override in cohort.review.overrides] == ["Hospitalised"]
    assert all(column.as_recorded for column in stored.plan.columns)
