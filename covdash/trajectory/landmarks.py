"""The times at which a risk is asked for: 24, 48, ... hours after admission."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.trajectory.stays import TICKS_PER_DAY, Stays, ticks


def landmarks_before(hours: NDArray[np.float64]) -> pd.DataFrame:
    """`stay` and `hour` for each whole day strictly before each stay's hour. NaN gives none."""
    days = (ticks(np.nan_to_num(hours)) - 1) // TICKS_PER_DAY
    stay = np.repeat(np.arange(len(hours)), days)
    day = np.arange(len(stay)) - np.repeat(np.cumsum(days) - days, days) + 1
    return pd.DataFrame({"stay": stay, "hour": 24.0 * day})


def times_so_far(stays: Stays) -> pd.DataFrame:
    """Each stay's landmarks and then its latest entry, or for a stay that has ended its landmarks alone.

    A stay in its first day, or which ended in it, has one row, with an hour under 24.
    """
    ended = ~np.isnan(stays.end)
    latest = np.nan_to_num(stays.latest)
    extra = np.flatnonzero(~ended | (stays.end <= 24))
    last = pd.DataFrame(
        {"stay": extra, "hour": np.where(ended, np.where(latest < 24, latest, 0), latest)[extra]}
    )
    times = pd.concat([landmarks_before(np.where(ended, stays.end, latest)), last])
    return times.sort_values("stay", kind="stable", ignore_index=True)
