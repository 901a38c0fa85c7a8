"""What a family is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from covdash.cohort.cohort import distinct
from covdash.forms.blend import Form
from covdash.forms.encoder import Encoder
from covdash.forms.scaling import Scaling
from covdash.modelling.folds import deal
from covdash.modelling.preparation import Preparation

INNER_FOLDS = 5
ENOUGH_EVENTS = 400
"""Held-out events that settle a penalty or a recalibration. Further inner folds only cost time."""

Rows = NDArray[np.int64]
Batches = Callable[[], Iterator[tuple[NDArray[np.float64], NDArray[np.bool_]]]]


@dataclass(frozen=True, eq=False)
class Training:
    """The training part of one split, for one yes-or-no question. Missing values are NaN."""

    x: NDArray[np.float64]
    y: NDArray[np.bool_]
    person: NDArray[np.int64]
    encoder: Encoder
    preparation: Preparation
    seed: int
    everything: Batches | None = None
    """Where `x` and `y` are a sample of more rows than fit in memory: one pass over all of them."""

    def take(self, rows: Rows | NDArray[np.bool_]) -> Self:
        return replace(self, x=self.x[rows], y=self.y[rows], person=self.person[rows], everything=None)

    @cached_property
    def events(self) -> int:
        """People with the rarer answer: what limits how much can be learned."""
        return min(distinct(self.person[side]) for side in (self.y, ~self.y))

    @cached_property
    def folds(self) -> list[tuple[Rows, Rows]]:
        """Inner splits by person, as rows to fit on and rows to judge on."""
        count = max(2, min(INNER_FOLDS, self.events))
        fold = deal(self.person, self.y, self.seed + 1) % count
        needed = min(count, -(-ENOUGH_EVENTS * count // max(self.events, 1)))
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(needed)]

    @cached_property
    def judged(self) -> Rows:
        """The rows that `folds` judge on, in that order."""
        return np.concatenate([judged for _, judged in self.folds])

    @cached_property
    def held_out(self) -> NDArray[np.bool_]:
        """Their answers."""
        return self.y[self.judged]

    def scaled(self) -> tuple[Scaling, NDArray[np.float64]]:
        scaling = Scaling.fit(self.x, self.encoder, self.preparation.scaling, self.preparation.skewed_scaling)
        return scaling, scaling.apply(self.x)


@dataclass(frozen=True, eq=False)
class Fitted:
    form: Form
    held_out: NDArray[np.float64] | None = None
    """Log-odds for the rows of `Training.held_out`, from fits that did not see them."""
    tuned: dict[str, float | str] = field(default_factory=dict)
    gini: NDArray[np.float64] | None = None
    """For each column, its share of the trees' fall in impurity."""
