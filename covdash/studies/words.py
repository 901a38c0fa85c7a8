"""A replication as a sentence and as printed tables."""

import pandas as pd

from covdash.cohort.describe_words import NONE
from covdash.evaluation.words import NAMES, called
from covdash.studies.running import Replication


def replication_finding(replication: Replication) -> str:
    aurocs = replication.table[replication.table["metric"] == "auroc"].dropna(subset="estimate")
    if aurocs.empty:
        return f"No AUROC could be estimated on {replication.cohort}."
    compared = aurocs.dropna(subset="published")
    first = (compared if len(compared) else aurocs)["part"].iloc[0]
    rows = compared if len(compared) else aurocs
    best = rows[rows["part"] == first].sort_values(["published", "estimate"]).iloc[-1]
    interval = f" (95% interval {best.low:.3f} to {best.high:.3f})" if pd.notna(best.low) else ""
    cohort = replication.cohort + " (synthetic data)" * replication.synthetic
    here = f"AUROC {best.estimate:.3f}{interval} on {cohort}"
    if pd.isna(best.published):
        return f"{called(best.model, 'The')} has {here}."
    return (
        f"{called(best.model, 'The')} had AUROC {best.published:g} on the study's own patients. Here it "
        f"has {here}."
    )


def printed_part(replication: Replication, part: str) -> pd.DataFrame:
    """Models by measures. Each cell has covdash's figure, with the study's in brackets."""
    rows = replication.table[replication.table["part"] == part]
    cells = [
        (NONE if pd.isna(row.estimate) else f"{row.estimate:.{_digits(row.metric)}f}")
        + ("" if pd.isna(row.published) else f" [{row.published:.{_digits(row.metric)}f}]")
        for row in rows.itertuples()
    ]
    wide = rows.assign(cell=cells).pivot_table("cell", "model", "metric", aggfunc="first", sort=False)
    return wide.rename(columns=NAMES).rename_axis(index="Model", columns=None).reset_index()


def _digits(metric: str) -> int:
    return {"brier": 4, "auroc": 3, "auprc": 3}.get(metric, 2)
