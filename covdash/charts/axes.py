"""What the charts of validation results share."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from covdash.charts.theme import NEUTRAL, literal, series_colour, translucent

GUIDE = {"color": NEUTRAL, "dash": "dash", "width": 1.2}
LEGEND_BELOW = {
    "orientation": "h",
    "yref": "container",
    "y": 0,
    "yanchor": "bottom",
    "x": 0,
    "font": {"size": 13},
}
SHARE = {"range": [-0.015, 1.015], "tickformat": ".0%", "hoverformat": ".1%"}
_CURVE_TITLES = {
    "roc": ("False alarms (1 − specificity)", "Sensitivity"),
    "pr": ("Sensitivity (recall)", "Alarms that are right (precision)"),
}


def curve_axes(figure: go.Figure, curve: str) -> None:
    across, up = _CURVE_TITLES[curve]
    figure.update_xaxes(title=across, **SHARE).update_yaxes(title=up, **SHARE)


def colours(table: pd.DataFrame, order: Iterable[str] | None = None, by: str = "model") -> dict[str, str]:
    """`order` keeps each model's colour in a table that lacks some of them."""
    names = table[by].unique() if order is None else order
    return {name: series_colour(position) for position, name in enumerate(names)}


def emphasised(
    table: pd.DataFrame, chosen: str | None, colour: dict[str, str], by: str = "model"
) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """Each line's rows and style. The chosen one stands out, and comes last so that it is in front."""
    lines = enumerate(table.groupby(by, sort=False))
    for rank, (name, rows) in sorted(lines, key=lambda line: line[1][0] == chosen):
        faded = chosen is not None and name != chosen
        line = {"color": colour[name], "width": 1.6 if faded else 3 if chosen else 2.2}
        style = {"name": literal(name), "mode": "lines", "line": line, "opacity": 0.7 if faded else 1}
        yield rows, style | {"legendrank": rank + 1}


def add_band(figure: go.Figure, x: pd.Series, low: pd.Series, high: pd.Series, colour: str) -> None:
    known = low.notna()
    figure.add_scatter(
        x=[*x[known], *x[known][::-1]],
        y=[*high[known], *low[known][::-1]],
        mode="none",
        fill="toself",
        fillcolor=translucent(colour, 0.16),
        hoverinfo="skip",
        showlegend=False,
    )


def whiskers(value: pd.Series, low: pd.Series, high: pd.Series) -> dict[str, Any]:
    return {"array": high - value, "arrayminus": value - low, "thickness": 1.5, "width": 0}
