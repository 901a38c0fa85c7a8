"""Compiled loops over windows. Times are ticks, and `bounds` marks each measure's values for each stay."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

F = NDArray[np.float64]
Ints = NDArray[np.int64]

RULES = ("lowest", "highest", "last", "mean", "total")
LOWEST, HIGHEST, LAST, MEAN = range(4)
EVERY_VALUE = -1


@njit(cache=True, nogil=True, inline="always")
def _first_after(time: Ints, start: int, stop: int, moment: int) -> int:
    while start < stop:
        middle = (start + stop) // 2
        if time[middle] <= moment:
            start = middle + 1
        else:
            stop = middle
    return start


@njit(cache=True, nogil=True, inline="always")
def _window(
    time: Ints, value: F, start: int, stop: int, t: int, days: int, day: int, rule: int, x: F, y: F
) -> int:
    """Put the values in (t - days, t] in `y` and their times in days from t in `x`, and count them.

    Under a daily rule each 24 hours, counted back from t, gives one value, timed at their end.
    """
    at, n = _first_after(time, start, stop, t - days * day), 0
    back = days - 1
    while at < stop and time[at] <= t:
        kept, merged = value[at], 1
        if rule == EVERY_VALUE:
            x[n] = (time[at] - t) / day
        else:
            while time[at] > t - back * day:
                back -= 1
            x[n] = -back
            while at + 1 < stop and time[at + 1] <= t - back * day:
                at += 1
                merged += 1
                if rule == LOWEST:
                    kept = min(kept, value[at])
                elif rule == HIGHEST:
                    kept = max(kept, value[at])
                elif rule == LAST:
                    kept = value[at]
                else:
                    kept += value[at]
        y[n] = kept / merged if rule == MEAN else kept
        at += 1
        n += 1
    return n


@njit(cache=True, nogil=True, inline="always")
def _sort(y: F, n: int) -> None:
    """Shell's sort: as quick as insertion on a week of days, and not quadratic on a week of minutes."""
    gap = 1
    while gap < n // 3:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, n):
            held, j = y[i], i
            while j >= gap and y[j - gap] > held:
                y[j] = y[j - gap]
                j -= gap
            y[j] = held
        gap //= 3


@njit(cache=True, nogil=True)
def _shape(x: F, y: F, n: int, out: F) -> None:
    """Slope, change, standard deviation, arc length, curvature and days since the last value."""
    out[:] = np.nan
    if n:
        out[5] = abs(x[n - 1])
    if n < 2:
        return
    mean_x = mean_y = 0.0
    for i in range(n):
        # Measured from the last value, so that a flat series gives exact zeros.
        mean_x += x[i]
        mean_y += y[i] - y[n - 1]
    mean_x, mean_y = mean_x / n, mean_y / n
    xx = xxx = xy = yy = arc = 0.0
    times = 1
    for i in range(n):
        dx, dy = x[i] - mean_x, y[i] - y[n - 1] - mean_y
        xx, xxx, xy, yy = xx + dx * dx, xxx + dx * dx * dx, xy + dx * dy, yy + dy * dy
        if i:
            arc += np.hypot(x[i] - x[i - 1], y[i] - y[i - 1])
            times += x[i] != x[i - 1]
    out[1], out[2] = y[n - 1] - y[n - 2], np.sqrt(yy / (n - 1))
    if times > 1:
        out[0], out[3] = xy / xx, arc / (x[n - 1] - x[0])
    if times > 2:
        qq = qy = 0.0
        for i in range(n):
            dx = x[i] - mean_x
            quadratic = dx * dx - xxx / xx * dx - xx / n  # Orthogonal to the constant and the line.
            qq, qy = qq + quadratic * quadratic, qy + quadratic * (y[i] - y[n - 1] - mean_y)
        if qq > 0:
            out[4] = 2 * qy / qq


@njit(cache=True, nogil=True)
def summarise(
    bounds: Ints, time: Ints, value: F, first: Ints, rules: Ints, stay: Ints, t: Ints, days: int, day: int,
    room: int, out: F,
) -> None:  # fmt: skip
    """Fill `out` (measures, the first 1, 6 or 12 statistics, rows). `first` places measures in `bounds`."""
    x, y, shape = np.empty(room), np.empty(room), np.empty(6)
    wanted = out.shape[1]
    for m in range(len(first)):
        for row in range(len(t)):
            at = first[m] + stay[row]
            n = _window(time, value, bounds[at], bounds[at + 1], t[row], days, day, rules[m], x, y)
            out[m, 0, row] = y[n - 1] if n else np.nan
            if wanted > 6:
                _shape(x, y, n, shape)
                for k in range(6):
                    out[m, 6 + k, row] = shape[k]
            if wanted > 1:
                out[m, 5, row] = n
                if n:
                    out[m, 1, row] = y[0]
                    _sort(y, n)
                    out[m, 2, row], out[m, 3, row] = y[0], y[n - 1]
                    out[m, 4, row] = (y[(n - 1) // 2] + y[n // 2]) / 2
                else:
                    for k in range(1, 5):
                        out[m, k, row] = np.nan


@njit(cache=True, nogil=True)
def by_day(
    bounds: Ints, time: Ints, value: F, first: Ints, rules: Ints, stay: Ints, t: Ints, days: int, day: int,
    out: F,
) -> None:  # fmt: skip
    """Put each day's value in `out` (measures, rows, days), the day that ends at t last."""
    x, y = np.empty(days), np.empty(days)
    for m in range(len(first)):
        for row in range(len(t)):
            at = first[m] + stay[row]
            for i in range(
                _window(time, value, bounds[at], bounds[at + 1], t[row], days, day, rules[m], x, y)
            ):
                out[m, row, days - 1 + int(x[i])] = y[i]
