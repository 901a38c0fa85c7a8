import pytest

from covdash.bedside.entry import Entry
from covdash.bedside.fields import fields_of
from covdash.bedside.patients import read_patients
from covdash.bundle import BUNDLE
from covdash.modelling.fitting import fit
from covdash.modelling.model_file import load_model
from covdash.samples.catalogue import SAMPLES
from tests.cohorts import mixed_cohort


@pytest.fixture(scope="session")
def daily_model():
    return load_model(BUNDLE / "models" / "stays.covdash.json")


@pytest.fixture(scope="session")
def stays(daily_model):
    return read_patients(daily_model, SAMPLES["stays"].source())


@pytest.fixture(scope="session")
def static_model():
    return fit(mixed_cohort(), "logistic")


@pytest.fixture
def blank(daily_model):
    return Entry(fields_of(daily_model), daily_model.timeline)
