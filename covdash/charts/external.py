"""How a second cohort differs from a model's training cohort."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.analysis.external_differences import NOTABLE
from covdash.charts.axes import GUIDE
from covdash.charts.rows import label_axis, rows_height
from covdash.charts.theme import NEUTRAL, SERIES, literal, styled, translucent

FURTHEST = 3
TOP = 12


def difference_chart(differences: pd.DataFrame, *, synthetic: bool) -> go.Figure:
    """The largest standardised differences, without their signs, since categories have none."""
    sizes = differences["difference"].abs().dropna().sort_values(ascending=False).head(TOP)
    table = differences.loc[sizes.index]
    figure = go.Figure(
        go.Bar(
            x=sizes.clip(upper=FURTHEST),
            y=np.arange(len(table)),
            orientation="h",
            marker_color=[SERIES[1] if size > NOTABLE else translucent(NEUTRAL, 0.6) for size in sizes],
            text=[literal(f"{line.training} → {line.here}") for line in table.itertuples()],
            textposition="auto",
            textangle=0,
            customdata=[f"{size:.2f}" for size in sizes],
            hovertemplate="%{customdata}<extra></extra>",
        )
    )
    figure.add_vline(NOTABLE, line=GUIDE, layer="below")
    label_axis(figure, table["label"])
    figure.update_xaxes(
        title="Standardised difference, from training → here",
        range=[0, float(np.clip(np.max(sizes.to_numpy(), initial=0), 2 * NOTABLE, FURTHEST))],
    )
    return styled(figure, synthetic=synthetic, height=rows_height(len(table)))
