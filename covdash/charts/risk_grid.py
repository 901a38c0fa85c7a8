"""A risk grid as a heat map and as lines. Cells with few similar patients are grey in both."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.charts.theme import NEUTRAL, RAISES, literal, series_colour, styled, translucent
from covdash.cohort.describe_words import share_text


def grid_heat_map(grid: pd.DataFrame, across: str, down: str, *, synthetic: bool) -> go.Figure:
    """`across` and `down` are the variables' labels. A grey cell shows no risk, so that none is quoted."""
    columns, rows = grid["across"].unique(), grid["down"].unique()
    risk, similar, supported = (
        grid[name].to_numpy().reshape(len(rows), len(columns)) for name in ("risk", "similar", "supported")
    )
    shared = {"showscale": False, "xgap": 3, "ygap": 3, "zmin": 0, "hoverinfo": "skip"}
    grey, reds = translucent(NEUTRAL, 0.25), [translucent(RAISES, opacity) for opacity in (0.05, 0.8)]
    figure = go.Figure(
        [
            go.Heatmap(z=np.where(supported, np.nan, 1), colorscale=[grey, grey], **shared),
            go.Heatmap(
                z=np.where(supported, risk, np.nan),
                zmax=risk[supported].max(initial=0.01),
                colorscale=reds,
                **shared,
            ),
        ]
    )
    notes = [
        {
            "x": column,
            "y": row,
            "text": (f"<b>{share_text(risk[row, column])}</b>" if enough else "too few")
            + f"<br><span style='font-size:13px'>n = {similar[row, column]:,}</span>",
            "opacity": 1 if enough else 0.6,
            "font": {"size": 18 if enough else 14},
            "showarrow": False,
        }
        for (row, column), enough in np.ndenumerate(supported)
    ]
    figure.update_layout(annotations=notes)
    figure.update_xaxes(**_ticks(columns, across), showgrid=False)
    figure.update_yaxes(**_ticks(rows, down, 24), showgrid=False, autorange="reversed")
    return styled(figure, synthetic=synthetic, height=max(300, 120 + 58 * len(rows)))


def grid_lines(grid: pd.DataFrame, across: str, down: str, *, synthetic: bool) -> go.Figure:
    """The scale is set by the supported cells, so that a wild guess cannot flatten the rest."""
    figure = go.Figure()
    for position, (level, line) in enumerate(grid.groupby("down", sort=False)):
        shared = {"customdata": line["similar"], "legendgroup": str(position), "name": literal(level)}
        hover = "%{y:.1%}, n = %{customdata:,}"
        figure.add_scatter(
            y=line["risk"],
            mode="lines",
            line={"color": translucent(NEUTRAL, 0.5), "dash": "dot", "width": 1.5},
            showlegend=False,
            hoverinfo="skip",
            **shared,
        )
        figure.add_scatter(
            y=line["risk"].where(line["supported"]),
            mode="lines+markers",
            hovertemplate=hover,
            line={"color": series_colour(position), "width": 3},
            marker={"size": 9, "symbol": position % 5},
            **shared,
        )
    top = 1.25 * grid.loc[grid["supported"], "risk"].max() if grid["supported"].any() else 1
    figure.update_xaxes(**_ticks(grid["across"].unique(), across))
    figure.update_yaxes(title="Predicted risk", tickformat=".1~%", range=[-0.02 * top, min(top, 1)])
    figure.update_layout(legend={"title_text": literal(down), "font_size": 15, "tracegroupgap": 4})
    return styled(figure, synthetic=synthetic)


def _ticks(titles: pd.Index, title: str, width: int = 12) -> dict[str, object]:
    return {
        "tickvals": list(range(len(titles))),
        "ticktext": ["<br>".join(map(literal, textwrap.wrap(text, width))) for text in titles],
        "title": literal(title),
        "tickfont_size": 15,
    }
