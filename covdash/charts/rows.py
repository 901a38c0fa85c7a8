"""Charts with one labelled row for each variable."""

import textwrap
from collections.abc import Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.charts.theme import SERIES, literal, styled

LEGEND_ABOVE = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}


def label_axis(figure: go.Figure, labels: Iterable[object], width: int = 44) -> None:
    """Rows 0, 1, ... from the top. Positions, not categories, so that two equal labels stay two rows."""
    ticks = ["<br>".join(map(literal, _wrapped(str(label), width))) for label in labels]
    figure.update_yaxes(
        tickvals=list(range(len(ticks))), ticktext=ticks, range=[len(ticks) - 0.4, -0.6], showgrid=False
    )


def _wrapped(label: str, width: int) -> list[str]:
    """About 88 letters at most, broken where the label says or else at a space."""
    if "\n" in label:
        return [textwrap.shorten(line, 60, placeholder="…") for line in label.split("\n", 1)]
    return textwrap.wrap(label, width, max_lines=88 // width, placeholder="…")


def rows_height(rows: int) -> int:
    return 120 + 38 * max(rows, 2)


def ranked_bars(
    labels: pd.Series, sizes: pd.Series, notes: Iterable[str], title: str, *, synthetic: bool
) -> go.Figure:
    figure = go.Figure(
        go.Bar(
            x=sizes,
            y=np.arange(len(sizes)),
            orientation="h",
            marker_color=SERIES[0],
            text=[literal(note) for note in notes],
            textposition="auto",
            textangle=0,
            textfont_size=13,
            insidetextfont_color="white",
            customdata=[literal(label) for label in labels],
            hovertemplate="%{customdata}: %{x}<extra></extra>",
        )
    )
    label_axis(figure, labels)
    figure.update_xaxes(title=title, hoverformat=".3f", showgrid=True)
    return styled(figure, synthetic=synthetic, height=rows_height(len(sizes)))
