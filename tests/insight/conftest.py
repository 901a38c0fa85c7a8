import pytest

from covdash.analysis.run import Protocol, run_analysis
from covdash.evaluation.splits import Splits
from covdash.modelling.recipe import Recipe
from tests.cohorts import mixed_cohort


@pytest.fixture(scope="session")
def fitted():
    """A logistic model and a tree, validated on a cohort where age, CRP and sex raise the risk."""
    recipes = (Recipe(family="logistic"), Recipe(family="tree"))
    return run_analysis(mixed_cohort(900), Protocol(recipes=recipes, splits=Splits(folds=3)))
