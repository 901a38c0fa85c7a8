"""One variable by outcome: violins for a quantity, bars for counts."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.charts.rows import LEGEND_ABOVE, label_axis
from covdash.charts.theme import LOWERS, RAISES, SERIES, literal, styled, translucent
from covdash.cohort.describe import EVERYONE, TableOne
from covdash.cohort.describe_words import number, share_text, with_unit


def _colours(described: TableOne) -> dict[str, str]:
    groups = [group for group in described.groups if group != EVERYONE]
    between = [SERIES[i] for i in (2, 1, 6, 7, 8, 9, 10, 3)][: len(groups) - 2]
    return dict(zip(groups, [LOWERS, *between, RAISES], strict=True))


def violin_chart(described: TableOne, densities: pd.DataFrame, name: str) -> go.Figure:
    """Each violin has the same greatest width. The bar spans the quartiles and the dot is the median."""
    test = described.tests.set_index("variable").loc[name]
    lines = described.table[described.table["variable"] == name].set_index("group")
    scale = 86_400_000 if test["kind"] == "date" else 1  # Plotly's dates are milliseconds
    figure, ticks = go.Figure(), []
    for position, (group, colour) in enumerate(_colours(described).items()):
        shape, line = densities[densities["group"] == group], lines.loc[group]
        ticks.append(f"{literal(group)}<br>n = {line['known']:,}")
        if len(shape):
            half, values = 0.42 * (shape["density"] / shape["density"].max()).to_numpy(), shape["value"]
            figure.add_scatter(
                x=position + np.concatenate([half, -half[::-1], half[:1]]),
                y=scale * np.concatenate([values, values[::-1], values[:1]]),
                fill="toself",
                fillcolor=translucent(colour, 0.3),
                mode="lines",
                line={"color": colour, "width": 1.5},
                hoverinfo="skip",
            )
        quartiles = line[["q1", "median", "q3"]].to_numpy(float)
        words = [number(value, test["kind"]) for value in quartiles]
        figure.add_scatter(
            x=[position] * 3,
            y=scale * quartiles,
            mode="lines+markers+text",
            line={"color": colour, "width": 8},
            marker={
                "size": [0, 13, 0],
                "color": "white",
                "opacity": 1,
                "line": {"color": colour, "width": 2},
            },
            text=["", f"\u2002{words[1]}", ""],
            textposition="middle right",
            hovertemplate="Median {1}, quartiles {0} to {2}<extra></extra>".format(*words),
        )
    figure.update_xaxes(
        tickvals=list(range(len(ticks))), ticktext=ticks, range=[-0.7, len(ticks) - 0.3], showgrid=False
    )
    figure.update_yaxes(
        title=literal(with_unit(test["label"], test["unit"])), type="date" if scale > 1 else "linear"
    )
    return styled(figure.update_layout(showlegend=False), synthetic=described.synthetic, height=380)


def bar_chart(described: TableOne, name: str) -> go.Figure:
    """The share of each outcome group that has each level."""
    lines = described.table[described.table["variable"] == name]
    levels, colours = lines["level"].unique(), _colours(described)
    figure = go.Figure()
    for group, colour in colours.items():
        own = lines[lines["group"] == group]
        figure.add_bar(
            x=own["share"],
            y=np.arange(len(own)),
            orientation="h",
            name=f"{literal(group)} (n = {own['known'].max():,})",
            marker_color=colour,
            text=[literal(share_text(share)) for share in own["share"]],
            textposition="outside",
            textfont_size=12,
            constraintext="none",
            customdata=own[["count", "known"]],
            hovertemplate="%{text}: %{customdata[0]:,} of %{customdata[1]:,}",
        )
    label_axis(figure, levels)
    label = described.tests.set_index("variable").loc[name, "label"]
    figure.update_xaxes(title=f"{literal(label)}: share of each outcome group", tickformat=".0%")
    figure.update_xaxes(range=[0, 1.18 * lines["share"].fillna(0.01).max()])
    figure.update_layout(legend=LEGEND_ABOVE)
    height = max(380, 110 + len(levels) * (6 + 15 * len(colours)))
    return styled(figure, synthetic=described.synthetic, height=height)
