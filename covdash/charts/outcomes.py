"""A cohort's outcomes as a field of dots."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.charts.axes import LEGEND_BELOW
from covdash.charts.theme import RAISES, SERIES, literal, styled
from covdash.cohort.describe_words import share_text

BEST = "#A9BCCD"


def outcome_dots(levels: pd.DataFrame, unit: str, *, synthetic: bool) -> go.Figure:
    """A hundred dots, or a thousand where a level is rare, from the worst level to the best."""
    shares = levels["Share"].to_numpy(float)[::-1]
    dots, rows, size = (100, 5, 24) if shares[shares > 0].min() >= 0.01 else (1000, 20, 7)
    ends = np.round(dots * np.r_[0, shares.cumsum()]).astype(int)
    colours = [RAISES, *(SERIES[i] for i in (1, 0, 2, 6, 7, 9, 10, 3)[: len(levels) - 2]), BEST]
    figure = go.Figure()
    for place, level in enumerate(levels[::-1].itertuples()):
        column, row = np.divmod(np.arange(ends[place], ends[place + 1]), rows)
        figure.add_scatter(
            x=column,
            y=rows - 1 - row,
            mode="markers",
            marker={"color": colours[place], "size": size},
            name=f"{literal(level.Level)}: {level.Rows:,} ({share_text(level.Share)})",
            hoverinfo="skip",
        )
    bare = {"showgrid": False, "showticklabels": False}
    figure.update_xaxes(title=f"Of every {dots:,} {unit}s", range=[-0.6, dots // rows - 0.4], **bare)
    figure.update_yaxes(range=[-0.6, rows - 0.4], **bare)
    return styled(figure.update_layout(legend=LEGEND_BELOW), synthetic=synthetic, height=300)
