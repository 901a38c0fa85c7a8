"""ROC and precision-recall curves, for each model or for each level of one model."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.charts.axes import GUIDE, LEGEND_BELOW, colours, curve_axes, emphasised
from covdash.charts.theme import NEUTRAL, literal, styled
from covdash.cohort.describe_words import share_text


def roc_chart(
    roc: pd.DataFrame,
    *,
    synthetic: bool,
    chosen: str | None = None,
    by: str = "model",
    order: Iterable[str] | None = None,
) -> go.Figure:
    """`by="level"` draws one model's part of `level_curves`."""
    figure, colour = go.Figure(), colours(roc, order, by)
    figure.add_scatter(
        x=[0, 1], y=[0, 1], mode="lines", line=GUIDE, name="Chance", hoverinfo="skip", legendrank=2000
    )
    for curve, style in emphasised(roc, chosen, colour, by):
        figure.add_scatter(
            x=1 - curve["specificity"],
            y=curve["sensitivity"],
            hovertemplate="Finds %{y} of events, with %{x} false alarms",
            **style,
        )
    curve_axes(figure, "roc")
    return styled(figure.update_layout(legend=LEGEND_BELOW), synthetic=synthetic, height=470)


def pr_chart(
    pr: pd.DataFrame,
    *,
    synthetic: bool,
    chosen: str | None = None,
    by: str = "model",
    order: Iterable[str] | None = None,
) -> go.Figure:
    """Drawn in steps, so that the area is the AUPRC. Curves on other rows get their own prevalence line."""
    figure, colour = go.Figure(), colours(pr, order, by)
    for curve, style in emphasised(pr, chosen, colour, by):
        figure.add_scatter(
            x=curve["sensitivity"],
            y=curve["precision"],
            line_shape="vh",
            hovertemplate="Finds %{x} of events; %{y} of alarms are right",
            **style,
        )
    floors = pr.groupby(by, sort=False)["prevalence"].first().round(9).drop_duplicates()
    for name, floor in floors.items():
        line = GUIDE | {"color": NEUTRAL if len(floors) == 1 else colour[name]}
        figure.add_scatter(
            x=[0, 1],
            y=[floor, floor],
            mode="lines",
            line=line,
            name="Prevalence",
            legendgroup="prevalence",
            showlegend=name == floors.index[0],
            hovertemplate="%{y}",
        )
    curve_axes(figure, "pr")
    return styled(figure.update_layout(legend=LEGEND_BELOW), synthetic=synthetic, height=470)


def confusion_chart(confusion: pd.DataFrame, model: str, *, synthetic: bool) -> go.Figure:
    """Shaded by share of the observed level, so that a rare level is as easy to read as a common one."""
    table = confusion[confusion["model"] == model]
    names = [literal(level) for level in table["observed"].unique()]
    shape = len(names), len(names)
    cells = [f"<b>{cell.rows:,.0f}</b><br>{share_text(cell.share)}" for cell in table.itertuples()]
    figure = go.Figure(
        go.Heatmap(
            z=table["share"].to_numpy(float).reshape(shape),
            text=np.reshape(cells, shape),
            texttemplate="%{text}",
            textfont={"size": 15, "color": "#16232E"},
            colorscale=[[0, "#EEF5FB"], [1, "#5FB0E8"]],
            zmin=0,
            zmax=1,
            xgap=3,
            ygap=3,
            showscale=False,
            hoverinfo="skip",
        )
    )
    ticks = {"tickvals": list(range(len(names))), "ticktext": names, "showgrid": False}
    figure.update_xaxes(title="Most likely level", **ticks)
    figure.update_yaxes(title="What happened", autorange="reversed", **ticks)
    return styled(figure, synthetic=synthetic, height=420)
