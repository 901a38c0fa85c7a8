"""What is done to the variables before a family sees them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pydantic import Field

from covdash.cohort.schema import Variable
from covdash.forms.imputer import Imputation
from covdash.forms.scaling import Method
from covdash.values import Value


class Preparation(Value):
    imputation: Imputation | None = None
    """With None, missing stays distinct: trees branch on it, and other families get the mean and a mark."""
    scaling: Method = "standard"
    skewed_scaling: Method = "arctan"
    """For numbers with a long tail. Unbounded, one extreme laboratory value can drive a risk to 100%."""
    max_correlation: float | None = Field(None, gt=0, le=1)
    max_missing: float | None = Field(None, ge=0, le=1)


def pruned(frame: pd.DataFrame, variables: Sequence[Variable], preparation: Preparation) -> list[Variable]:
    """Without those that are too often missing, and the less complete of each highly correlated pair."""
    if preparation.max_missing is None and preparation.max_correlation is None:
        return list(variables)
    missing = frame[[variable.name for variable in variables]].isna().mean()
    limit = 1 if preparation.max_missing is None else preparation.max_missing
    dropped = set(missing.index[missing > limit])
    if preparation.max_correlation is not None:
        numeric = [v.name for v in variables if v.kind == "numeric" and v.name not in dropped]
        numeric.sort(key=lambda name: missing[name])
        close = frame[numeric].corr(min_periods=20).abs().to_numpy() > preparation.max_correlation
        kept = np.ones(len(numeric), bool)
        for position in range(len(numeric)):
            kept[position] = not (close[position, :position] & kept[:position]).any()
        dropped |= {name for name, keep in zip(numeric, kept, strict=True) if not keep}
    return [variable for variable in variables if variable.name not in dropped]
