"""What each measure did in the days up to a time t. Nothing else in covdash decides what was known at t."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.schema import Measure
from covdash.trajectory.stays import TICKS_PER_DAY, Stays, ticks


def _arguments(stays: Stays, at: pd.DataFrame, measures: Sequence[Measure], daily: bool) -> list[Any]:
    from covdash.trajectory import kernels

    stay, hour = at["stay"].to_numpy(np.int64, copy=True), at["hour"].to_numpy(float)
    position = stays.values["measure"].cat.categories.get_indexer([measure.name for measure in measures])
    # The compiled loops check no bounds.
    if (position < 0).any() or ((stay < 0) | (stay >= len(stays))).any() or not np.isfinite(hour).all():
        raise ValueError("asked for a measure, a stay or an hour that these stays do not have")
    rules = [kernels.RULES.index(measure.rule) if daily else kernels.EVERY_VALUE for measure in measures]
    t = np.where(hour < 0, 0, ticks(hour))
    return [*stays.series, position.astype(np.int64) * len(stays), np.array(rules, np.int64), stay, t]


def window_statistics(
    stays: Stays, at: pd.DataFrame, measures: Sequence[Measure], *, days: int, daily: bool, count: int
) -> NDArray[np.float64]:
    """The first `count` of the "shape" set's statistics in each window: measures by statistics by rows."""
    from covdash.trajectory import kernels

    out = np.empty((len(measures), count, len(at)))
    room = days if daily else int(np.diff(stays.series[0]).max(initial=0))
    arguments: list[Any] = [*_arguments(stays, at, measures, daily), days, TICKS_PER_DAY, room, out]
    kernels.summarise(*arguments)
    return out


def window_days(
    stays: Stays, at: pd.DataFrame, measures: Sequence[Measure], days: int
) -> NDArray[np.float64]:
    """Each window's one value a day, by each measure's rule: measures by rows by days, oldest first."""
    from covdash.trajectory import kernels

    out = np.full((len(measures), len(at), days), np.nan)
    arguments: list[Any] = [*_arguments(stays, at, measures, True), days, TICKS_PER_DAY, out]
    kernels.by_day(*arguments)
    return out
