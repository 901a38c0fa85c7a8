"""Charts of measurements over time, of feature sets compared, and of alerts."""

import pandas as pd
import plotly.graph_objects as go

from covdash.charts.axes import GUIDE, LEGEND_BELOW, SHARE, add_band, curve_axes, whiskers
from covdash.charts.theme import LOWERS, NEUTRAL, RAISES, SERIES, literal, styled, translucent
from covdash.cohort.describe_words import with_unit
from covdash.cohort.schema import Measure
from covdash.evaluation.words import threshold_text
from covdash.trajectory.days import day_label
from covdash.trajectory.features import FEATURE_SETS

GROUP_STYLES = ((LOWERS, "circle"), (RAISES, "diamond"))
"""For the stays without the event, then those with it."""


def trajectory_chart(
    trajectory: pd.DataFrame, measure: Measure, *, synthetic: bool, span: tuple[float, float] | None = None
) -> go.Figure:
    """Means with 95% bands over the normal range. `span` gives charts side by side one scale."""
    figure, drawn = go.Figure(), trajectory.dropna(subset="mean")
    for group, (colour, symbol) in zip(trajectory["group"].unique(), GROUP_STYLES, strict=True):
        line = drawn[drawn["group"] == group]
        add_band(figure, line["day"], line["low"], line["high"], colour)
        figure.add_scatter(
            x=line["day"],
            y=line["mean"],
            customdata=line["stays"],
            name=group,
            mode="lines+markers",
            line={"color": colour, "width": 2.5},
            marker={"symbol": symbol, "size": 7},
            hovertemplate="%{y:.4~g} in %{customdata:,} stays",
        )
    low, high = span or (drawn["low"].min(), drawn["high"].max())
    if high > low:
        figure.update_yaxes(range=[low - (high - low) / 15, high + (high - low) / 15])
    if measure.normal and measure.normal[0] < measure.normal[1] and len(drawn):
        figure.add_hrect(
            *measure.normal,
            fillcolor=translucent(NEUTRAL, 0.12),
            line_width=0,
            layer="below",
            name="Normal range",
            showlegend=bool(measure.normal[0] < high and measure.normal[1] > low),
        )
    forwards = trajectory["day"].iloc[0] > 0
    figure.update_xaxes(title="Day of stay" if forwards else "Days before death or discharge")
    if not forwards:
        days = trajectory["day"].unique()[::-1][:: 1 + trajectory["day"].nunique() // 9]
        figure.update_xaxes(tickvals=days, ticktext=[str(-day) for day in days])
    figure.update_yaxes(title=literal(with_unit(day_label(measure), measure.unit)))
    return styled(figure.update_layout(legend=LEGEND_BELOW, hovermode="x"), synthetic=synthetic)


def mean_curve_chart(curves: pd.DataFrame, curve: str, *, synthetic: bool) -> go.Figure:
    """The mean `roc` or `pr` curve of each feature set, in a band with the middle half of the splits."""
    figure, table = go.Figure(), curves[curves["curve"] == curve]
    colours = dict(zip(FEATURE_SETS.values(), (NEUTRAL, *SERIES), strict=False))
    for name, line in table.groupby("model", sort=False):
        colour = colours.get(name, NEUTRAL)
        add_band(figure, line["x"], line["low"], line["high"], colour)
        figure.data[-1].update(legendgroup=name, opacity=0.6)
        figure.add_scatter(
            x=line["x"], y=line["mean"], name=literal(name), legendgroup=name, mode="lines", line_color=colour
        )
    prevalence = table["prevalence"].iloc[0]
    floor, name = (
        ([0, 1], "Chance") if curve == "roc" else ([prevalence] * 2, f"Prevalence, {prevalence:.1%}")
    )
    figure.add_scatter(x=[0, 1], y=floor, mode="lines", line=GUIDE, name=name, hoverinfo="skip")
    curve_axes(figure, curve)
    legend = LEGEND_BELOW | {"tracegroupgap": 0}
    return styled(figure.update_layout(legend=legend, hovermode="x"), synthetic=synthetic, height=500)


def alert_chart(alerts: pd.DataFrame, chosen: float, *, synthetic: bool, points: bool = False) -> go.Figure:
    """What each threshold costs in alerts, and what it gains in deaths caught."""
    is_chosen = alerts["threshold"] == chosen
    names = [threshold_text(threshold, points=points) for threshold in alerts["threshold"]]
    # A threshold that raises no alert would pile its label on the origin.
    labels = [name if rate else "" for name, rate in zip(names, alerts["alerts_per_100_days"], strict=True)]
    figure = go.Figure(
        go.Scatter(
            x=alerts["alerts_per_100_days"],
            y=alerts["deaths_caught"],
            error_y=whiskers(alerts["deaths_caught"], alerts["caught_low"], alerts["caught_high"])
            | {"color": translucent(SERIES[0], 0.4)},
            text=labels,
            customdata=names,
            mode="lines+markers+text",
            textposition="bottom right",
            cliponaxis=False,
            line_color=SERIES[0],
            marker={
                "size": is_chosen.map({True: 16, False: 8}),
                "color": is_chosen.map({True: SERIES[1], False: SERIES[0]}),
                "opacity": 1,
                "line_width": 0,
            },
            hovertemplate="At %{customdata}: %{x:.1f} alerts per 100 days, %{y} caught<extra></extra>",
        )
    )
    figure.update_xaxes(title="Alerts per 100 patient-days", rangemode="tozero")
    figure.update_yaxes(title="Deaths caught", **SHARE)
    return styled(figure, synthetic=synthetic, height=400)
