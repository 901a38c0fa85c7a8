"""The results over time as they are printed, for the page, the command line and a report."""

import numpy as np
import pandas as pd

from covdash.cohort.describe_words import NONE, p_text
from covdash.evaluation.words import NAMES, figure, share_with_interval, threshold_text, with_interval


def _rounded(values: pd.Series, form: str) -> pd.Series:
    return values.map(form.format, na_action="ignore").fillna(NONE)


def printed_alerts(alerts: pd.DataFrame, *, points: bool = False) -> pd.DataFrame:
    lines = list(alerts.itertuples())
    return pd.DataFrame(
        {
            "Alert at": [threshold_text(line.threshold, points=points) for line in lines],
            "Alerts per 100 days": _rounded(alerts["alerts_per_100_days"], "{:.1f}"),
            "Deaths caught": [
                share_with_interval(x.deaths_caught, x.caught_low, x.caught_high) for x in lines
            ],
            "Patients per death caught": _rounded(alerts["patients_per_death"], "{:.1f}"),
            "Alerts per death caught": _rounded(alerts["alerts_per_death"], "{:.1f}"),
            "Lead time in hours (quartiles)": [
                NONE
                if np.isnan(x.lead_hours)
                else f"{x.lead_hours:.0f} ({x.lead_lower_quartile:.0f} to {x.lead_upper_quartile:.0f})"
                for x in lines
            ],
        }
    )


def printed_summary(summary: pd.DataFrame) -> pd.DataFrame:
    printed: dict[str, dict[str, object]] = {}
    for line in summary.itertuples():
        row = printed.setdefault(line.model, {"Feature set": line.model, "Inputs": line.features})
        row[f"{NAMES[line.metric]} (95% interval)"] = with_interval(line)
        row[f"Mean {NAMES[line.metric]} (SD)"] = f"{figure(line.mean)} ({figure(line.sd)})"
    return pd.DataFrame(list(printed.values()))


def printed_tests(tests: pd.DataFrame, metric: str = "auroc") -> pd.DataFrame:
    tests = tests[tests["metric"] == metric]
    over_splits = tests[tests["method"] == "wilcoxon"].set_index(["model", "other"])["p_value"]
    return pd.DataFrame(
        {
            "Feature set": line.model,
            "Against": line.other,
            f"Gain in {NAMES[metric]} (95% interval)": with_interval(line),
            "p, resampling people": p_text(line.p_value),
            "p, Wilcoxon over splits": p_text(over_splits.get((line.model, line.other), np.nan)),
        }
        for line in tests[tests["method"] != "wilcoxon"].itertuples()
    )


def _spread_out(table: pd.DataFrame, heading: pd.Series, cells: list[str]) -> pd.DataFrame:
    wide = table.assign(heading=heading, cell=cells).pivot(index="model", columns="heading", values="cell")
    wide = wide.reindex(index=table["model"].unique(), columns=heading.unique())
    return wide.rename_axis(index="Feature set", columns=None).reset_index()


def printed_sensitivities(table: pd.DataFrame) -> pd.DataFrame:
    cells = [share_with_interval(line.sensitivity, line.low, line.high) for line in table.itertuples()]
    return _spread_out(table, table["target"].map(lambda target: f"Specificity {100 * target:.4g}%"), cells)


def printed_by_length(by_length: pd.DataFrame) -> pd.DataFrame:
    areas = by_length[by_length["metric"] == "auroc"]
    cells = [line.reason if np.isnan(line.estimate) else with_interval(line) for line in areas.itertuples()]
    return _spread_out(areas, areas["group"], cells)


def printed_measures(measures: pd.DataFrame) -> pd.DataFrame:
    printed = measures.assign(median=_rounded(measures["median"], "{:.4g}"))
    return printed.rename(columns=lambda name: name.replace("_", " ").capitalize())
