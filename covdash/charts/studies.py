"""Our figures beside a study's."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.charts.axes import whiskers
from covdash.charts.rows import LEGEND_ABOVE, label_axis, rows_height
from covdash.charts.theme import SERIES, styled
from covdash.evaluation.words import NAMES


def replication_chart(table: pd.DataFrame, metric: str, *, synthetic: bool) -> go.Figure:
    """`table` is some rows of `Replication.table`."""
    rows = table[table["metric"] == metric]
    labels = rows["part"] if rows["model"].nunique() == 1 else rows["model"]
    places, figure = np.arange(len(rows)), go.Figure()
    figure.add_scatter(
        x=rows["estimate"], y=places, mode="markers", name="This cohort, with 95% interval",
        marker={"size": 12, "color": SERIES[0]}, hovertemplate="%{x:.3f}",
        error_x=whiskers(rows["estimate"], rows["low"], rows["high"]),
    )  # fmt: skip
    if rows["published"].notna().any():
        figure.add_scatter(
            x=rows["published"], y=places, mode="markers", name="Published, on the study's cohort",
            marker={"size": 13, "color": SERIES[1], "symbol": "diamond"}, hovertemplate="%{x}",
        )  # fmt: skip
    label_axis(figure, labels)
    figure.update_layout(legend=LEGEND_ABOVE, showlegend=True).update_xaxes(
        title=NAMES[metric], showgrid=True
    )
    return styled(figure, synthetic=synthetic, height=rows_height(len(rows)))
