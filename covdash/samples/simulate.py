"""Writes the synthetic cohorts, and a blank template shaped like each."""

from pathlib import Path

import pandas as pd

from covdash.samples.simulate_admissions import simulate_admissions
from covdash.samples.simulate_registry import simulate_registry
from covdash.samples.simulate_stays import simulate_stays


def write_samples(folder: Path) -> list[Path]:
    measurements, stays = simulate_stays()
    cohorts = {
        "registry.csv": (simulate_registry(), "%Y-%m-%d"),
        "admissions.csv": (simulate_admissions(), "%Y-%m-%d"),
        "stays.csv": (stays, "%Y-%m-%d %H:%M"),
        "stays_measurements.csv": (measurements, "%Y-%m-%d %H:%M"),
    }
    (folder / "templates").mkdir(parents=True, exist_ok=True)
    written = []
    for name, (table, dates) in cohorts.items():
        table.to_csv(folder / name, index=False, date_format=dates, lineterminator="\n")
        # For real patients, so not marked synthetic. Excel needs the byte-order mark to show "°C".
        blank = pd.DataFrame(columns=table.columns.drop("data_origin"))
        blank.to_csv(folder / "templates" / name, index=False, lineterminator="\n", encoding="utf-8-sig")
        written += [folder / name, folder / "templates" / name]
    return written
