"""From typed predictors to the matrix of numbers that every form scores."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.describe_profile import as_numbers
from covdash.cohort.schema import Variable
from covdash.values import Value

MAX_INDICATORS = 100
"""Per variable. Rarer levels share the row of zeros."""


class Input(Value):
    """One column of the matrix: NaN where its variable is missing or has a level not seen in training."""

    variable: str
    codes: dict[str, float] | None = None
    """For a categorical variable, the number that stands for each level that is not 0."""
    ranked: bool = False
    """Whether the codes put bands such as "50 to 59" in order. Otherwise they mark one level."""
    span: tuple[float, float] | None = None
    """For a date, the first and last in training. No trend is carried on beyond them, perhaps for years."""


class Encoder(Value):
    variables: tuple[Variable, ...]
    """With the levels that were seen in training."""
    inputs: tuple[Input, ...]

    @classmethod
    def fit(cls, frame: pd.DataFrame, variables: Sequence[Variable]) -> Self:
        seen, inputs = [], []
        for variable in variables:
            if variable.kind != "categorical":
                seen.append(variable)
                days = as_numbers(frame[variable.name]).dropna() if variable.kind == "date" else None
                span = None if days is None or days.empty else (days.min(), days.max())
                inputs.append(Input(variable=variable.name, span=span))
                continue
            counts = frame[variable.name].value_counts(sort=False)
            counts = counts[counts > 0].sort_index(key=lambda index: index.astype(str))
            levels = tuple(level for level in variable.levels if level in counts.index)
            seen.append(variable.model_copy(update={"levels": levels}))
            common = counts.sort_values(ascending=False, kind="stable").index[:MAX_INDICATORS]
            marked = levels[-1:] if len(levels) <= 2 else [level for level in levels if level in common]
            inputs += [Input(variable=variable.name, codes={level: 1}) for level in marked]
            if ranks := _band_ranks(levels):
                inputs.append(Input(variable=variable.name, codes=ranks, ranked=True))
            elif not levels:
                inputs.append(Input(variable=variable.name, codes={}))
        return cls(variables=tuple(seen), inputs=tuple(inputs))

    @cached_property
    def owners(self) -> NDArray[np.int64]:
        """For each column of the matrix, the position of its variable."""
        position = {variable.name: i for i, variable in enumerate(self.variables)}
        return np.array([position[column.variable] for column in self.inputs], dtype=np.int64)

    def matrix(self, frame: pd.DataFrame) -> NDArray[np.float64]:
        """Columns are found by name. Dates become days since 1970."""
        x = np.empty((len(frame), len(self.inputs)), order="F")
        numeric = [j for j, owner in enumerate(self.owners) if self.variables[owner].kind == "numeric"]
        x[:, numeric] = frame[[self.inputs[j].variable for j in numeric]].to_numpy(
            np.float64, na_value=np.nan
        )
        for position, variable in enumerate(self.variables):
            if variable.kind == "numeric":
                continue
            values, columns = frame[variable.name], np.flatnonzero(self.owners == position)
            if variable.kind == "date":
                x[:, columns[0]] = as_numbers(values).clip(*self.inputs[columns[0]].span or (None, None))
                continue
            given = values.astype("category").cat
            level = np.append(pd.Index(variable.levels).get_indexer(given.categories), -1)[given.codes]
            for j in columns:
                codes = self.inputs[j].codes or {}
                x[:, j] = np.array([*(codes.get(name, 0) for name in variable.levels), np.nan]).take(level)
        x[np.isinf(x)] = np.nan
        return x


def _band_ranks(levels: Sequence[str]) -> dict[str, float] | None:
    """The order of levels that are all bands of one quantity, such as "<20", "20 to 29", "90 and older"."""
    bands = [
        re.match(r"(?i)\s*(<|≤|under|>|≥|over)?[=\s]*(\d+(?:\.\d+)?)(?![a-z\d])", level) for level in levels
    ]
    if len(levels) < 3 or not all(bands):
        return None
    nudge = {"<": -1, "≤": -1, "under": -1, ">": 1, "≥": 1, "over": 1}
    keys = [(float(band[2]), nudge.get((band[1] or "").lower(), 0)) for band in bands if band]
    if len(set(keys)) < len(keys):
        return None
    return {level: float(rank) for rank, (_, level) in enumerate(sorted(zip(keys, levels, strict=True)))}
