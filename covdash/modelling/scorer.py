"""From typed predictors to risks. Validation, batches and the bedside all go through here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, model_validator

from covdash.errors import InputError
from covdash.forms.blend import Form
from covdash.forms.encoder import Encoder
from covdash.forms.imputer import Imputer
from covdash.forms.links import expit
from covdash.values import Value

BATCH_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Explanation:
    """In each row, the base plus the contributions is the log-odds of the risk."""

    base: float
    contributions: pd.DataFrame
    """Rows by variable names."""
    risk: NDArray[np.float64]
    approximate: bool
    """Whether the shares were sampled or rescaled. Their sum is exact all the same."""
    scale: Literal["log-odds"] = "log-odds"


def matrices(
    frame: pd.DataFrame, encoder: Encoder, imputer: Imputer | None
) -> Iterator[tuple[slice, NDArray[np.float64]]]:
    """What the forms read, a batch of rows at a time."""
    if absent := [variable.name for variable in encoder.variables if variable.name not in frame]:
        raise InputError(f"The model needs these columns, even if blank: {', '.join(absent)}.")
    for start in range(0, len(frame), BATCH_ROWS):
        rows = slice(start, start + BATCH_ROWS)
        x = encoder.matrix(frame.iloc[rows])
        yield rows, imputer.apply(x) if imputer else x


class Scorer(Value):
    encoder: Encoder
    imputer: Imputer | None = None
    stages: tuple[Form, ...] = Field(min_length=1)
    """The log-odds of the worst level; then of the next, among those who escape the worst; and so on."""

    @model_validator(mode="after")
    def _parts_join(self) -> Self:
        parts = [*self.stages, *([self.imputer] if self.imputer else [])]
        if any(part.width != len(self.encoder.inputs) for part in parts):
            raise ValueError("the model's parts read different columns")
        return self

    def risk(self, frame: pd.DataFrame) -> NDArray[np.float64]:
        risk = np.empty(len(frame))
        for rows, x in matrices(frame, self.encoder, self.imputer):
            risk[rows] = expit(self.stages[0].score(x))
        return risk

    def probabilities(self, frame: pd.DataFrame) -> NDArray[np.float64]:
        chances = np.empty((len(frame), len(self.stages) + 1))
        for rows, x in matrices(frame, self.encoder, self.imputer):
            remaining = np.ones(len(x))
            for step, stage in enumerate(self.stages, start=1):
                score = stage.score(x)
                chances[rows, -step] = remaining * expit(score)
                remaining *= expit(-score)
            chances[rows, 0] = remaining
        return chances

    def explain(self, frame: pd.DataFrame) -> Explanation:
        form, names = self.stages[0], [variable.name for variable in self.encoder.variables]
        risk, contributions = np.empty(len(frame)), np.zeros((len(frame), len(names)))
        base = form.explain(np.empty((0, form.width)))[0] if frame.empty else 0.0
        for rows, x in matrices(frame, self.encoder, self.imputer):
            score, (base, values) = form.score(x), form.explain(x)
            if not np.allclose(base + values.sum(axis=1), score, rtol=1e-6, atol=1e-6):
                raise ArithmeticError("the contributions do not add up to the risk")
            np.add.at(contributions[rows].T, self.encoder.owners, values.T)
            risk[rows] = expit(score)
        table = pd.DataFrame(contributions, index=frame.index, columns=names)
        return Explanation(float(base), table, risk, approximate=not form.exact)
