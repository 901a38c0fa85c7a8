"""Estimates with their intervals, and their spread over splits."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.charts.axes import GUIDE, LEGEND_BELOW, colours, emphasised, whiskers
from covdash.charts.rows import label_axis, rows_height
from covdash.charts.theme import NEUTRAL, SERIES, literal, styled
from covdash.evaluation.words import IDEAL, NAMES


def interval_chart(
    table: pd.DataFrame,
    metric: str,
    *,
    synthetic: bool,
    by: str = "model",
    title: str = "",
    reference: float | None = None,
) -> go.Figure:
    """A row for each model, group or split of a metric table. One without an estimate shows its reason."""
    rows = table[table["metric"] == metric].reset_index(drop=True)
    figure = go.Figure(
        go.Scatter(
            x=rows["estimate"],
            y=rows.index,
            error_x=whiskers(rows["estimate"], rows["low"], rows["high"])
            | {"thickness": 2, "color": SERIES[0]},
            customdata=rows[["low", "high", "events"]],
            mode="markers",
            marker={"size": 10, "color": SERIES[0]},
            hovertemplate=(
                "%{x:.3f} (%{customdata[0]:.3f} to %{customdata[1]:.3f}), "
                "%{customdata[2]:,} events<extra></extra>"
            ),
        )
    )
    notes = [
        {
            "text": literal(reason),
            "x": 0.01,
            "xref": "paper",
            "xanchor": "left",
            "y": position,
            "showarrow": False,
            "font": {"size": 13, "color": NEUTRAL},
        }
        for position, reason in rows.loc[rows["estimate"].isna(), "reason"].items()
    ]
    figure.update_layout(annotations=notes)
    reference = IDEAL.get(metric) if reference is None else reference
    if reference is not None:
        figure.add_vline(reference, line=GUIDE)
    label_axis(figure, rows[by])
    figure.update_xaxes(title=title or NAMES[metric], showgrid=True)
    return styled(figure, synthetic=synthetic, height=rows_height(len(rows)))


def spread_chart(
    splits: pd.DataFrame, metric: str, *, synthetic: bool, title: str = "", order: Iterable[str] | None = None
) -> go.Figure:
    """Each model's results over the splits, as a box with every split a dot."""
    table = splits[splits["metric"] == metric].dropna(subset="estimate")
    figure, colour = go.Figure(), colours(splits, order)
    for position, (name, part) in enumerate(table.groupby("model", sort=False)):
        figure.add_box(
            x=part["estimate"],
            y=np.full(len(part), position),
            text=part["label"].map(literal),
            orientation="h",
            boxpoints="all",
            pointpos=0,
            jitter=0.5,
            width=0.6,
            marker={"color": colour[name], "size": 6 if len(part) < 50 else 3},
            line_width=1.2,
            hoveron="points",
            hovertemplate="%{text}: %{x:.3f}<extra></extra>",
            showlegend=False,
        )
    label_axis(figure, table["model"].unique())
    figure.update_xaxes(title=f"{title or NAMES[metric]} in each split", showgrid=True)
    return styled(figure, synthetic=synthetic, height=rows_height(table["model"].nunique()) + 40)


def horizon_chart(
    splits: pd.DataFrame,
    metric: str,
    *,
    synthetic: bool,
    title: str = "",
    chosen: str | None = None,
    order: Iterable[str] | None = None,
) -> go.Figure:
    """Each model's results along splits that have an order, as forecasts further and further ahead do."""
    table = splits[splits["metric"] == metric]
    figure, colour = go.Figure(), colours(splits, order)
    for part, style in emphasised(table, chosen, colour):
        figure.add_scatter(
            x=part["split"],
            y=part["estimate"],
            text=part["label"].map(literal),
            hovertemplate="%{text}: %{y:.3f}",
            **style | {"mode": "lines+markers"},
        )
    labels = table.drop_duplicates("split").sort_values("split")
    labels = labels.iloc[:: 1 + len(labels) // 8]
    figure.update_xaxes(tickvals=labels["split"], ticktext=labels["label"].map(literal))
    figure.update_yaxes(title=title or NAMES[metric])
    return styled(figure.update_layout(legend=LEGEND_BELOW), synthetic=synthetic)
