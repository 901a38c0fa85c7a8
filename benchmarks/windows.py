"""Window summaries against a pandas loop and grouped rolling: python -m benchmarks.windows [--quick]."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from covdash.cohort.schema import Measure, Timeline, Windowing
from covdash.trajectory.features import STATISTICS, features_at
from covdash.trajectory.landmarks import times_so_far
from covdash.trajectory.stays import Stays, stays_of

NAMES = [f"v{number}" for number in range(50)]
SUMMARIES = STATISTICS["summary"]
LOOP_ROWS = 1000
"""The loop is timed on this many patient-days and scaled up, as each costs the same."""


def daily_table(rows: int) -> pd.DataFrame:
    """Synthetic stays of about nine days, with ten vitals on most days and forty labs on half."""
    rng = np.random.default_rng(0)
    stay = np.sort(rng.integers(rows // 9, size=rows))
    values = rng.normal(size=(rows, len(NAMES)))
    values[rng.random(values.shape) < np.where(np.arange(len(NAMES)) < 10, 0.05, 0.5)] = np.nan
    table = pd.DataFrame(values, columns=NAMES).assign(stay=stay)
    return table.assign(hour=24.0 * (table.groupby("stay").cumcount() + 1))


def timeline(features: Any) -> Timeline:
    measures = tuple(Measure(name=name, label=name) for name in NAMES)
    return Timeline(windowing=Windowing(features=features), measures=measures)


def as_stays(table: pd.DataFrame) -> Stays:
    count = table["stay"].max() + 1
    values = pd.DataFrame(
        {
            "stay": np.tile(table["stay"], len(NAMES)),
            "hour": np.tile(table["hour"], len(NAMES)),
            "measure": pd.Categorical.from_codes(np.arange(len(NAMES)).repeat(len(table)), NAMES),
            "value": table[NAMES].to_numpy().ravel("F"),
        }
    )
    return stays_of(pd.RangeIndex(count), pd.DataFrame(index=range(count)), values, timeline("last").measures)


def by_covdash(table: pd.DataFrame, features: str = "summary") -> pd.DataFrame:
    """From the same table as the peers, so sorting and cleaning the values are counted."""
    return features_at(as_stays(table), table[["stay", "hour"]], timeline(features))


def by_rolling(table: pd.DataFrame) -> np.ndarray:
    rolling = table.groupby("stay")[NAMES].rolling(7, min_periods=0)
    return np.stack([getattr(rolling, name)().to_numpy() for name in SUMMARIES], axis=2)


def by_loop(table: pd.DataFrame) -> np.ndarray:
    rows = []
    for _, stay in table.groupby("stay"):
        for t in stay["hour"]:
            w = stay.loc[(stay["hour"] > t - 168) & (stay["hour"] <= t), NAMES]
            rows.append([w.ffill().iloc[-1], w.bfill().iloc[0], w.min(), w.max(), w.median(), w.count()])
    return np.array(rows, float).swapaxes(1, 2)


def one_stay(days: pd.DataFrame, line: Timeline) -> pd.DataFrame:
    stays = as_stays(days)
    return features_at(stays, times_so_far(stays), line)


def timed(function: Callable[[], Any], times: int = 3) -> tuple[float, Any]:
    best = np.inf
    for _ in range(times):
        began = time.perf_counter()
        result = function()
        best = min(best, time.perf_counter() - began)
    return best, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="A tenth of the size.")
    quick = parser.parse_args().quick
    rows, looped = (3400, 100) if quick else (34_000, LOOP_ROWS)
    table = daily_table(rows)
    ours, found = timed(lambda: by_covdash(table))
    rolling, expected = timed(lambda: by_rolling(table))
    loop, first = timed(lambda: by_loop(table[:looped]), 1)
    loop *= rows / looped
    np.testing.assert_allclose(found, expected.reshape(rows, -1), atol=1e-12)
    np.testing.assert_allclose(found[:looped], first.reshape(looped, -1), atol=1e-12)
    print(f"{rows:,} synthetic patient-days x {len(NAMES)} variables, six summaries; all three agree")
    print(f"covdash                 {ours:8.3f} s")
    print(f"pandas grouped rolling  {rolling:8.3f} s  {rolling / ours:6.1f}x (target 3x)")
    print(
        f"pandas loop             {loop:8.3f} s  {loop / ours:6.1f}x (target 100x; from {looped:,} windows)"
    )
    tenth, days = daily_table(rows // 10), table.head(21).assign(stay=0, hour=24.0 * np.arange(1, 22))
    print("\nfeature set   a tenth     whole   one 21-day stay")
    for features in STATISTICS:
        single = timed(partial(one_stay, days, timeline(features)), 10)[0]
        small, whole = (timed(partial(by_covdash, part, features), 2)[0] for part in (tenth, table))
        print(f"{features:10} {small:8.3f} s {whole:7.3f} s {1000 * single:8.1f} ms")


if __name__ == "__main__":
    main()
