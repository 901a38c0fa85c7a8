"""The breakdown as an HTML table, large enough for a projector. Marks repeat what the shading says."""

import re
from html import escape
from pathlib import Path
from typing import Any

from covdash.analysis.cluster_findings import breakdown_cells, risk_title
from covdash.analysis.cluster_study import DOUBTFUL, ClusterStudy
from covdash.charts.clusters import cluster_colours
from covdash.clusters.breakdown import EVERYONE
from covdash.cohort.describe_words import share_text

MARKS = {-2: "▼▼", -1: "▼", 0: "", 1: "▲", 2: "▲▲"}
STYLE = Path(__file__).with_suffix(".css")


def breakdown_html(study: ClusterStudy, variables: int | None = None) -> str:
    """With `variables`, only that many: those that differ most between clusters."""
    summary = list(study.summary.itertuples())
    overview = [
        _row(study.noun.capitalize(), [_cell(f"{c.patients:,}", f"{c.share:.0%}") for c in summary]),
        _row(
            risk_title(study.outcome),
            [_cell(share_text(c.risk), f"{share_text(c.low)} to {share_text(c.high)}") for c in summary],
            "95% interval",
        ),
    ]
    bodies = ["".join(overview)]
    for _, lines in list(breakdown_cells(study).groupby("variable", sort=False))[:variables]:
        label, rows = lines["label"].iloc[0], []
        for level, line in lines.groupby("level", sort=False):
            cells = [_cell(cell.figure, cell.basis, cell.shade) for cell in line.itertuples()]
            rows.append(_row(level, cells, level=True) if level else _row(label, cells))
        heading = (
            f'<tr><th colspan="{study.k + 2}">{escape(label)}</th></tr>' if lines["level"].iloc[0] else ""
        )
        bodies.append(heading + "".join(rows))
    return (
        f"<style>{STYLE.read_text('utf-8')}</style>"
        f'<div class="clusters{" many" * (study.k > 5)}" style="--columns: {study.k + 2}"><table>'
        f"{'<caption>Synthetic data</caption>' * study.synthetic}"
        f"<thead><tr><td></td>{''.join(_heading(cluster, study.k) for cluster in summary)}</tr></thead>"
        f"{''.join(f'<tbody>{body}</tbody>' for body in bodies)}</table></div>"
    )


def _heading(cluster: Any, k: int) -> str:
    if cluster.cluster == EVERYONE:
        return f'<th scope="col"><b>{escape(cluster.name)}</b></th>'
    caution = "<small>(unstable)</small>" * (cluster.stability < DOUBTFUL)
    return (
        f'<th scope="col" style="border-top-color: {cluster_colours(k)[cluster.cluster - 1]}">'
        f"<b>Cluster {cluster.cluster}</b>{escape(cluster.name)}{caution}</th>"
    )


def _row(title: str, cells: list[str], note: str = "", *, level: bool = False) -> str:
    kind, below = ' class="level"' * level, f"<small>{note}</small>" * bool(note)
    return f'<tr><th scope="row"{kind}>{escape(title)}{below}</th>{"".join(cells)}</tr>'


def _cell(figure: str, basis: str, shade: int = 0) -> str:
    # A line may break between a figure's parts, but not inside a date or "n = 12".
    parts = " ".join(
        f"<span>{escape(part)}</span>" for part in re.split("(?:(?<=,)|(?<= to)|(?<= of)) ", basis)
    )
    mark = f"<wbr><i>{MARKS[shade]}</i>" if shade else ""
    return f'<td class="shade{shade}"><span>{escape(figure)}</span>{mark}<small>{parts}</small></td>'
