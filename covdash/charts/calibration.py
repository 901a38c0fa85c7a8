"""Observed against predicted risk, and how the risks are spread."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import logit

from covdash.charts.axes import GUIDE, LEGEND_BELOW, add_band, whiskers
from covdash.charts.risk_axis import risk_axis
from covdash.charts.theme import LOWERS, NEUTRAL, RAISES, SERIES, styled


def calibration_chart(
    calibration: pd.DataFrame,
    model: str,
    *,
    synthetic: bool,
    magnified: bool = False,
    colour: str = SERIES[0],
) -> go.Figure:
    """`magnified` uses logarithmic axes, which open out the low risks where most patients are."""
    table = calibration[calibration["model"] == model]
    groups, curve = (table[table["kind"] == kind] for kind in ("binned", "smooth"))
    reached = np.r_[0.01, table["predicted"], table["observed"], groups["high"]].astype(float)
    top = min(1.0, 1.08 * reached.max())
    bottom = max(1e-4, min(0.01, groups["predicted"].min() / 2)) if magnified else 0.0
    # A logarithmic axis has no zero, so a group without events sits on its edge.
    groups = groups[["predicted", "observed", "low", "high"]].clip(lower=bottom)
    figure = go.Figure()
    figure.add_scatter(x=[bottom, 1], y=[bottom, 1], mode="lines", line=GUIDE, name="Ideal", hoverinfo="skip")
    if len(curve):
        add_band(figure, curve["predicted"], curve["low"], curve["high"], colour)
        figure.add_scatter(
            x=curve["predicted"],
            y=curve["observed"],
            mode="lines",
            line={"color": colour, "width": 2.5},
            name="Smoothed",
            hovertemplate="Predicted %{x}, observed about %{y}<extra></extra>",
        )
    figure.add_scatter(
        x=groups["predicted"],
        y=groups["observed"],
        error_y=whiskers(groups["observed"], groups["low"], groups["high"]),
        customdata=table.loc[groups.index, ["events", "rows", "predicted", "observed"]],
        mode="markers",
        marker={"color": colour, "size": 9},
        name="Groups, with 95% intervals",
        hovertemplate="Predicted %{customdata[2]:.1%}, observed %{customdata[3]:.1%} "
        "(%{customdata[0]:,.0f} of %{customdata[1]:,.0f})<extra></extra>",
    )
    scale: dict[str, object] = {"range": [-0.015 * top, 1.015 * top]}
    if magnified:
        scale = {
            "type": "log",
            "range": np.log10([bottom / 1.1, top * 1.1]),
            "tickvals": np.outer(10.0 ** np.arange(-4, 1), [1, 3]).ravel(),
        }
    figure.update_xaxes(title="Predicted risk", tickformat=".2~%", hoverformat=".1%", **scale)
    figure.update_yaxes(title="Observed", tickformat=".2~%", hoverformat=".1%", **scale)
    return styled(figure.update_layout(legend=LEGEND_BELOW), synthetic=synthetic, height=470)


def distribution_chart(
    distribution: pd.DataFrame, model: str, *, synthetic: bool, threshold: float | None = None
) -> go.Figure:
    """Events above the line and the rest below, each as shares of its own kind."""
    table = distribution[distribution["model"] == model]
    points = bool(table["points"].iloc[0])
    scaled = np.asarray if points else logit
    low, high = scaled(table["low"].to_numpy(float)), scaled(table["high"].to_numpy(float))
    form = ".3~g" if points else ".2~%"
    figure, tallest = go.Figure(), 0.0
    for column, name, sign, colour in (
        ("events", "With the outcome", 1, RAISES),
        ("others", "Without", -1, LOWERS),
    ):
        shares = table[column] / (table[column].sum() or 1)
        tallest = max(tallest, shares.max())
        figure.add_bar(
            x=(low + high) / 2,
            y=sign * shares,
            width=0.92 * (high - low),
            marker_color=colour,
            name=name,
            customdata=table[["low", "high", column]],
            hovertemplate=f"%{{customdata[0]:{form}}} to %{{customdata[1]:{form}}}: %{{customdata[2]:,.0f}}",
        )
    if threshold is not None:
        # A whole score has a bar of its own, all of which is flagged.
        centred = np.isclose((low + high) / 2, threshold) & points
        figure.add_vline(
            float(low[centred][0] if centred.any() else scaled(threshold)),
            line=GUIDE | {"color": NEUTRAL, "width": 2},
        )
    step = next(step for step in (0.02, 0.05, 0.1, 0.25, 0.5) if tallest <= 3 * step)
    ticks = step * np.arange(-3, 4)
    figure.update_yaxes(
        title="Share of each kind", tickvals=ticks, ticktext=[f"{abs(tick):.0%}" for tick in ticks]
    )
    figure.update_xaxes(
        title="Score" if points else "Predicted risk", **({} if points else risk_axis(low[0], high[-1], 520))
    )
    return styled(
        figure.update_layout(barmode="overlay", legend=LEGEND_BELOW), synthetic=synthetic, height=380
    )
