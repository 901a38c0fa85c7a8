import json
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covdash.errors import StoredFileError
from covdash.forms.blend import Form
from covdash.modelling import model_file
from covdash.modelling.family import registry
from covdash.modelling.fitting import fit
from covdash.modelling.model_file import dumps, load_model, loads, save_model
from covdash.values import _unpacked
from tests.cohorts import cohort_of, mixed_cohort

STORED = Path(__file__).parent / "stored"
COHORT = mixed_cohort(200)


@cache
def saved(family="xgboost"):
    return dumps(fit(COHORT, family))


def nodes(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from nodes(item, (*path, key))


def resealed(stored):
    stored["sha256"] = model_file._checksum({"model": stored["model"], "check": stored["check"]})
    return json.dumps(stored).encode()


def numbers_in(data):
    found = []
    for _, value in nodes(json.loads(data)):
        if isinstance(value, float):
            found.append([value])
        elif isinstance(value, dict) and "data" in value:
            with suppress(ValueError):  # an array of integers
                found.append(_unpacked(value, "<f8").ravel())
    return np.concatenate(found)


@pytest.mark.parametrize("family", registry())
def test_it_holds_no_patients_row_or_identifier(family):
    """Quantiles and ranges are single values; no patient's values are there together, raw or scaled."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(100, 10, (300, 12))).add_prefix("lab")
    cohort = cohort_of(frame, frame["lab0"] + rng.normal(0, 10, 300) > 110, person=np.arange(300) + 7_654_000)
    data = dumps(fit(cohort, family))
    stored = numbers_in(data)
    assert len(stored) > 50
    for values in (frame.to_numpy(), ((frame - frame.mean()) / frame.std(ddof=0)).to_numpy()):
        assert np.isin(values.round(9), stored.round(9)).sum(axis=1).max() <= 6
    assert b"7654" not in b"".join(str(v).encode() for p, v in nodes(json.loads(data)) if isinstance(v, int))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pickle.dumps({"a": 1}), "Pickle and joblib files are never opened"),
        (b"", "not a covdash model file"),
        (b"[" * 100_000, "not a covdash model file"),
        (b'{"format": "covdash-model", "vers', "cut short"),
        (b'{"format": "covdash-model", "version": 99}', "Upgrade covdash"),
        (b'[{"shape": [60000000]}, {"shape": [60000000]}]', "over 100,000,000 numbers"),
    ],
    ids=["pickle", "empty", "nested", "truncated", "newer", "vast"],
)
def test_what_is_not_a_model_is_refused_with_the_reason(data, message):  # fault 11
    with pytest.raises(StoredFileError, match=message):
        loads(data)


def test_a_model_that_now_scores_differently_is_refused():
    stored = json.loads(saved())
    stored["model"]["scorer"]["stages"][0]["intercept"] += 0.001
    with pytest.raises(StoredFileError, match="no longer gives the risks"):
        loads(resealed(stored))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.floats(0, 1, exclude_max=True), st.integers(0, 255))
def test_a_changed_byte_is_refused_or_changes_nothing(place, byte):
    data = bytearray(saved())
    data[int(place * len(data))] = byte
    try:
        model = loads(bytes(data))
    except StoredFileError:
        return
    assert model.digest() == loads(saved()).digest()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(["recommended", "lasso", "svm"]),
    st.floats(0, 1, exclude_max=True),
    st.sampled_from([None, -1, 0, 10**12, "x", [], {}, [1]]),
)
def test_a_wrong_part_under_a_valid_checksum_gives_our_error_or_real_risks(family, place, value):
    stored = json.loads(saved(family))
    paths = [path for path, _ in nodes(stored) if path[:2] == ("model", "scorer") and len(path) > 2]
    *parents, last = paths[int(place * len(paths))]
    part = stored
    for key in parents:
        part = part[key]
    part[last] = value
    try:
        model = loads(resealed(stored))
    except StoredFileError:
        return
    assert np.isfinite(model.explain(COHORT.frame[:3]).risk).all()


def test_saving_never_overwrites_silently_and_a_full_disk_damages_nothing(tmp_path, monkeypatch):
    model, path = loads(saved()), tmp_path / "m.covdash.json"
    save_model(model, path)
    with pytest.raises(StoredFileError, match="already exists"):
        save_model(model, path)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(StoredFileError, match="No space left"):
        save_model(loads(saved("lasso")), path, overwrite=True)
    assert list(tmp_path.iterdir()) == [path]
    assert load_model(path).digest() == model.digest()


def test_a_file_past_the_limit_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(model_file.MAX_BYTES + 10**6)
    with pytest.raises(StoredFileError, match="limit is 500 MB"):
        load_model(tmp_path / "big")


@pytest.mark.parametrize("path", sorted(STORED.glob("*.json")), ids=lambda path: path.name)
def test_files_of_every_released_version_open_and_give_the_risks_they_gave(path):
    """These files are never rewritten. Each holds the risks of its own made-up rows, which loading checks."""
    model = load_model(path)
    explained = model.explain(COHORT.frame[:5])
    assert model.synthetic and model.card.metrics and model.clusters
    assert np.ptp(explained.risk) > 0.01
    assert set(model.clusters.assign(COHORT.frame[:5])) <= set(range(model.clusters.k))


def test_the_stored_files_cover_every_form():
    stored = [json.loads(path.read_bytes()) for path in STORED.glob("*.json")]
    assert {file["version"] for file in stored} == set(range(1, model_file.VERSION + 1))
    forms = {value for file in stored for path, value in nodes(file) if path[-1:] == ("form",)}
    assert forms == {form.model_fields["form"].default for form in get_args(get_args(Form)[0])}
