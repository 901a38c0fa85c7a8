"""A fitted model with all that is needed to use it and to defend it."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import model_validator

from covdash.clusters.stored import Clusters
from covdash.cohort.review import Override
from covdash.cohort.schema import Outcome, Timeline, Variable
from covdash.modelling.card import Card
from covdash.modelling.recipe import Recipe
from covdash.modelling.scorer import Explanation, Scorer
from covdash.values import Value


class RiskModel(Value):
    """Its methods take typed predictors, as in `Cohort.frame`, and find columns by name."""

    name: str
    synthetic: bool
    outcome: Outcome
    timeline: Timeline | None = None
    recipe: Recipe
    card: Card
    scorer: Scorer
    clusters: Clusters | None = None

    @model_validator(mode="after")
    def _scores_every_level(self) -> Self:
        if len(self.scorer.stages) != len(self.outcome.levels) - 1:
            raise ValueError("the model does not match its outcome's levels")
        return self

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.scorer.encoder.variables

    @property
    def overrides(self) -> tuple[Override, ...]:
        """The safe defaults that were replaced for its training cohort."""
        return self.card.review.overrides if self.card.review else ()

    @property
    def savable(self) -> bool:
        """KNN imputation keeps training rows, and a model file never holds one."""
        return self.scorer.imputer is None or self.scorer.imputer.donors is None

    def risk(self, frame: pd.DataFrame) -> NDArray[np.float64]:
        """Each row's probability of the worst level."""
        return self.scorer.risk(frame)

    def probabilities(self, frame: pd.DataFrame) -> NDArray[np.float64]:
        """Rows by the outcome's levels, from the best to the worst."""
        return self.scorer.probabilities(frame)

    def explain(self, frame: pd.DataFrame) -> Explanation:
        return self.scorer.explain(frame)
