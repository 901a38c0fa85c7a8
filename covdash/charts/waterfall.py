"""Steps from one risk to another: from the base rate to today's, or from yesterday's to today's."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import expit

from covdash.bedside.change import Change
from covdash.bedside.forces import NOTICEABLE, Forces
from covdash.bedside.wording import odds_words, percent
from covdash.charts.risk_axis import risk_axis, wrapped
from covdash.charts.theme import LOWERS, NEUTRAL, RAISES, styled
from covdash.cohort.words import counted


def waterfall(forces: Forces, *, synthetic: bool, top: int = 10, width: int = 900) -> go.Figure:
    return _steps(forces.table, forces.base, ("Base rate", "This patient"), top, width, synthetic)


def change_chart(change: Change, *, synthetic: bool, top: int = 7, width: int = 900) -> go.Figure:
    steps = change.table.assign(value=change.table["moved"], contribution=change.table["difference"])
    return _steps(steps, change.before.log_odds, change.titles, top, width, synthetic)


def _steps(
    table: pd.DataFrame, start: float, ends: tuple[str, str], top: int, width: int, synthetic: bool
) -> go.Figure:
    shown = table.head(top)
    shown = shown[shown["contribution"].abs() >= NOTICEABLE]
    labels = [
        f"{wrapped(label, 38, 1)}<br><b>{wrapped(value, 38, 1)}</b>"
        for label, value in zip(shown["label"], shown["value"], strict=True)
    ]
    sizes, rest = shown["contribution"].tolist(), table["contribution"].iloc[len(shown) :]
    if rest.any():
        labels.append(counted(len(rest), "other"))
        sizes.append(rest.sum())
    path = start + np.cumsum([0, *sizes])
    rows = np.arange(1, len(sizes) + 1)
    pixels = max(width - 280, 200)
    margin = max(np.ptp(path), 0.4) * 90 / max(pixels - 180, 100)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": sizes,
        "base": path[:-1],
        "y": rows,
        "width": 0.56,
        "marker": {"color": [RAISES if size > 0 else LOWERS for size in sizes], "cornerradius": 3},
        "text": [odds_words(size) for size in sizes],
        "textposition": "outside",
        "textfont": {"size": 13},
        "constraintext": "none",
        "cliponaxis": False,
        "hovertext": [
            f"{label}<br>{percent(expit(before))} to {percent(expit(after))}"
            for label, before, after in zip(labels, path[:-1], path[1:], strict=True)
        ],
        "hoverinfo": "text",
    }
    joins = {
        "type": "scatter",
        "mode": "lines",
        "x": [at for step in path for at in (step, step, None)],
        "y": [at for row in range(len(path)) for at in (row + 0.2, row + 0.8, None)],
        "line": {"color": NEUTRAL, "width": 1},
        "hoverinfo": "skip",
    }
    risks = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [path[0], path[-1]],
        "y": [0, len(path)],
        "text": [f" <b>{percent(expit(at))}</b>" for at in (path[0], path[-1])],
        "textposition": "middle right",
        "textfont": {"size": [15, 20]},
        "marker": {"size": 12, "color": [NEUTRAL, RAISES if path[-1] > start else LOWERS]},
        "hoverinfo": "skip",
    }
    layout = {
        "xaxis": {**risk_axis(path.min() - margin, path.max() + margin, pixels), "showgrid": True},
        "yaxis": {
            "tickvals": list(range(len(path) + 1)),
            "ticktext": [f"<b>{wrapped(ends[0], 38, 1)}</b>", *labels, f"<b>{wrapped(ends[1], 38, 1)}</b>"],
            "tickfont": {"size": 13},
            "range": [len(path) + 0.5, -0.5],
            "showgrid": False,
            "fixedrange": True,
        },
        "showlegend": False,
        "dragmode": False,
    }
    return styled(go.Figure([bars, joins, risks], layout), synthetic=synthetic, height=110 + 42 * len(path))
