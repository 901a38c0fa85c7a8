"""A clustering's findings in plain sentences, and its tables as text."""

from typing import Any

import numpy as np
import pandas as pd

from covdash.analysis.cluster_study import DOUBTFUL, STABLE, ClusterStudy
from covdash.clusters.breakdown import EVERYONE
from covdash.clusters.naming import NO, YES
from covdash.cohort.describe_words import number, share_text
from covdash.cohort.schema import Outcome
from covdash.cohort.words import capitalised, level_key, listed
from covdash.evaluation.words import share_with_interval

FEWEST_TO_NAME = 30
"""A level with fewer patients is in the table, but never the finding."""
WEAK_SILHOUETTE = 0.25


def risk_name(outcome: Outcome) -> str:
    """For the middle of a sentence."""
    if len(outcome.levels) > 2:
        return f"share “{outcome.levels[-1]}”"
    return "mortality" if outcome.label == "death" else f"risk of {outcome.label}"


def risk_title(outcome: Outcome) -> str:
    return capitalised(risk_name(outcome))


def finding(study: ClusterStudy) -> str:
    everyone, lowest, *_, highest = study.summary.itertuples()
    opening = f"The {everyone.patients:,} {study.noun} fall into {study.k} clusters"
    if highest.low <= lowest.high:
        return (
            f"{opening}. {risk_title(study.outcome)} runs from {share_text(lowest.risk)} to "
            f"{share_text(highest.risk)}, but the 95% intervals overlap."
        )
    return (
        f"{opening}. {risk_title(study.outcome)} is highest in “{highest.name}”, at "
        f"{share_text(highest.risk)} ({highest.events:,} of {highest.patients:,}), "
        f"and lowest in “{lowest.name}”, at {share_text(lowest.risk)}."
    )


def silhouette_finding(study: ClusterStudy) -> str:
    table = study.silhouettes.dropna(subset="silhouette").set_index("k")["silhouette"]
    best, width = table.idxmax(), table.max()
    sentence = f"Patients separate best into {best} clusters, with a mean silhouette of {width:.2g}"
    if best != study.k:
        sentence += f"; the {study.k} shown have {table[study.k]:.2g}"
    elif close := [k for k in table.index if k != best and table[k] >= 0.95 * width]:
        sentence += f"; {listed(close, most=12)} do about as well"
    if study.settings.method == "paper":
        return f"{sentence}. The published normalisation keeps every silhouette near zero."
    return sentence + (
        ". That is weak: the clusters shade into each other." if width < WEAK_SILHOUETTE else "."
    )


def stability_word(jaccard: float) -> str:
    if np.isnan(jaccard):
        return ""
    return "stable" if jaccard >= STABLE else "fairly stable" if jaccard >= DOUBTFUL else "unstable"


def stability_finding(study: ClusterStudy) -> str:
    stable = int((study.clusters["stability"] >= STABLE).sum())
    lowest = study.clusters.loc[study.clusters["stability"].idxmin()]
    return (
        f"{'Each' if stable == study.k else stable or 'None'} of the {study.k} clusters "
        f"{'come' if 1 < stable < study.k else 'comes'} back nearly unchanged in "
        f"resampled patients. The least stable is cluster {lowest['cluster']}, which overlaps "
        f"{lowest['stability']:.0%} with its nearest match."
    )


def level_titles(added: pd.DataFrame) -> pd.Series:
    return added["label"] + ": " + added["level"]


def largest_added(study: ClusterStudy, count: int) -> pd.DataFrame:
    """The levels that add or take away most, from the highest added risk down."""
    table = study.added_risk[study.added_risk["patients"] >= FEWEST_TO_NAME]
    return table.loc[table["added"].abs().nlargest(count).index].sort_values("added", ascending=False)


def points_text(difference: float) -> str:
    return f"{100 * difference:+z.1f}".replace("-", "−")


def added_finding(study: ClusterStudy) -> str:
    table = largest_added(study, len(study.added_risk))
    if table.empty or table["added"].iloc[0] < 0.0005:
        return f"No level with at least {FEWEST_TO_NAME} {study.noun} adds risk through its clusters."
    top = table.iloc[0]
    return (
        f"Through the clusters that its {study.noun} fall in, “{level_titles(table).iloc[0]}” adds most: "
        f"{points_text(top['added'])} points on the overall {share_text(study.summary['risk'].iloc[0])}. "
        f"Their own {risk_name(study.outcome)} is {share_text(top['risk'])}."
    )


def projection_finding(study: ClusterStudy) -> str:
    return (
        f"Each dot is one of {len(study.projection):,} {study.noun}, and alike ones lie close. "
        f"The picture holds {study.projected_share:.0%} of the differences between them; "
        "its axes have no clinical meaning."
    )


def printed_summary(study: ClusterStudy) -> pd.DataFrame:
    lines = [
        (
            title,
            f"{row.patients:,} ({share_text(row.share)})",
            f"{row.events:,}",
            share_with_interval(row.risk, row.low, row.high),
            "" if row.cluster == EVERYONE else f"{row.stability:.2f}, {stability_word(row.stability)}",
        )
        for title, row in zip(
            [study.summary["name"].iloc[0], *study.titles], study.summary.itertuples(), strict=True
        )
    ]
    risk = f"{risk_title(study.outcome)} (95% interval)"
    return pd.DataFrame(lines, columns=["Cluster", study.noun.capitalize(), "Events", risk, "Stability"])


def printed_added(study: ClusterStudy) -> pd.DataFrame:
    lines = [
        (
            row.label,
            row.level,
            f"{row.patients:,}",
            points_text(row.added),
            points_text(row.observed_added),
            share_with_interval(row.risk, row.low, row.high),
        )
        for row in study.added_risk.itertuples()
    ]
    columns = [
        "Variable",
        "Level",
        study.noun.capitalize(),
        "Added through clusters (points)",
        "Added as observed (points)",
    ]
    return pd.DataFrame(lines, columns=[*columns, f"{risk_title(study.outcome)} (95% interval)"])


def breakdown_cells(study: ClusterStudy) -> pd.DataFrame:
    """The breakdown with each line's `figure` and its `basis` as text. A yes-or-no keeps only its yes."""
    table = study.breakdown
    keys = table["level"].map(level_key)
    answers = keys.isin([*YES, *NO]).groupby(table["variable"]).transform("all")
    yes_or_no = answers & keys.isin(YES).groupby(table["variable"]).transform("any")
    table = table.assign(level=table["level"].mask(yes_or_no, ""))[~(yes_or_no & keys.isin(NO))]
    return table.join(pd.DataFrame(map(_cell, table.itertuples()), table.index, ["figure", "basis"]))


def _cell(line: Any) -> tuple[str, str]:
    if not line.known:
        return "–", "none recorded"
    if line.kind == "categorical":
        return share_text(line.share), f"{line.count:,.0f} of {line.known:,}"
    median, q1, q3 = (_quantity(value, line.kind) for value in (line.median, line.q1, line.q3))
    return median, f"{q1} to {q3}" + (f", n = {line.known:,}" if line.missing else "")


def _quantity(value: float, kind: str) -> str:
    text = number(value, kind)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def printed_breakdown(study: ClusterStudy) -> pd.DataFrame:
    """As a journal prints it: a column for the whole cohort, and one for each cluster."""
    cells = breakdown_cells(study)
    text = (cells["figure"] + " (" + cells["basis"] + ")").to_numpy().reshape(-1, study.k + 1)
    table = pd.DataFrame(
        text, columns=[study.summary["name"].iloc[0], *(f"Cluster {c + 1}" for c in range(study.k))]
    )
    rows = cells[cells["cluster"] == EVERYONE].reset_index()
    return pd.concat([rows[["label", "level"]].set_axis(["Variable", "Level"], axis=1), table], axis=1)


def footnote(study: ClusterStudy, *, marks: bool = True) -> str:
    sentences = [
        "Numbers are medians, with the range of the middle half, and n where some are missing.",
        "Percentages are of those with a value.",
        "▲ is higher or commoner than in the whole cohort, ▼ lower or rarer; two marks show a larger gap."
        * marks,
        "The outcome played no part in forming the clusters.",
        study.note,
        study.sampling,
    ]
    return " ".join(filter(None, sentences))
