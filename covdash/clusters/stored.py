"""Clusters as a model file keeps them: counts, and no patient's row."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import model_validator

from covdash.cohort.describe_words import share_text
from covdash.cohort.words import listed
from covdash.forms.encoder import Encoder
from covdash.forms.routed import Router
from covdash.values import Value

ENOUGH_KNOWN = 0.5


class Clusters(Value):
    """Numbered from 0, from the lowest observed risk to the highest. People count them from 1."""

    encoder: Encoder
    router: Router
    places: tuple[int, ...]
    """The number of each of the router's clusters."""
    names: tuple[str, ...]
    patients: tuple[int, ...]
    events: tuple[int, ...]
    outcome: str
    """What the events are: "death"."""
    first_day: bool = False
    """Whether a stay is assigned by its first day's features, and events are deaths at any time in it."""

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if any(column.variable not in self.variables for column in self.encoder.inputs):
            raise ValueError("the clusters read a variable that they do not describe")
        if len(self.encoder.inputs) != self.router.trees.width:
            raise ValueError("the clusters' trees read other columns")
        if sorted(self.places) != list(range(self.k)) or not (
            len(self.names) == len(self.patients) == len(self.events) == self.k
        ):
            raise ValueError("the clusters differ in number")
        if any(
            not 0 <= events <= size or not size
            for events, size in zip(self.events, self.patients, strict=True)
        ):
            raise ValueError("a cluster's events do not fit its size")
        return self

    @property
    def k(self) -> int:
        return self.router.k

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns that `assign` needs."""
        return tuple(variable.name for variable in self.encoder.variables)

    def assign(self, frame: pd.DataFrame) -> NDArray[np.int64]:
        return np.array(self.places)[self.router.assign(self.encoder.matrix(frame))]

    def describe_patient(self, frame: pd.DataFrame) -> str:
        """The first row's cluster, unless blanks would decide it: they follow the majority at every split."""
        row, trees = frame.iloc[[0]].reindex(columns=list(self.variables)), self.router.trees
        splits = trees.feature >= 0
        use = np.bincount(trees.feature[splits], trees.cover[splits], trees.width)
        lacking = use * np.isnan(self.encoder.matrix(row)[0])
        if lacking.sum() <= (1 - ENOUGH_KNOWN) * use.sum():
            return self.describe(int(self.assign(row)[0]))
        by_variable = np.bincount(self.encoder.owners, lacking)
        labels = [self.encoder.variables[i].label for i in np.argsort(-by_variable)[:3] if by_variable[i]]
        return (
            f"Too little is recorded{' for the first day' * self.first_day} to place this patient "
            f"in a cluster. Most needed: {listed(labels)}."
        )

    def describe(self, cluster: int) -> str:
        events, patients = self.events[cluster], self.patients[cluster]
        fate = "died" if self.outcome == "death" else f"had the outcome “{self.outcome}”"
        return (
            f"Cluster {cluster + 1} of {self.k}, “{self.names[cluster]}”: {events:,} of its {patients:,} "
            f"patients ({share_text(events / patients)}) {fate}{' in the stay' if self.first_day else ''}, "
            f"against {share_text(sum(self.events) / sum(self.patients))} of the whole cohort."
        )
