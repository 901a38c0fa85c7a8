import pytest

from covdash.analysis.run import Protocol, run_analysis
from covdash.evaluation.splits import Splits
from covdash.modelling.recipe import Recipe
from tests.cohorts import mixed_cohort


@pytest.fixture(scope="session")
def analysis():
    protocol = Protocol(recipes=(Recipe(family="logistic"), Recipe(family="tree")), splits=Splits(folds=2))
    return run_analysis(mixed_cohort(200), protocol, cores=1)


@pytest.fixture(scope="session")
def model(analysis):
    return analysis.models["logistic"]
