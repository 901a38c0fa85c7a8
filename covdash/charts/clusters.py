"""Clusters: their risks, the silhouette curve, added risk and the projection."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.analysis.cluster_findings import largest_added, level_titles, risk_name, risk_title
from covdash.analysis.cluster_study import ClusterStudy
from covdash.charts.axes import GUIDE, whiskers
from covdash.charts.rows import LEGEND_ABOVE, label_axis, rows_height
from covdash.charts.theme import NEUTRAL, RAISES, SERIES, literal, series_colour, styled
from covdash.cohort.describe_words import share_text

COOL_TO_WARM = (*(SERIES[i] for i in (0, 4, 9, 2, 12, 7, 1, 10, 6, 3, 11)), RAISES)


def cluster_colours(k: int) -> list[str]:
    """From blue for the lowest risk to red for the highest."""
    return [COOL_TO_WARM[round(place)] for place in np.linspace(0, len(COOL_TO_WARM) - 1, k)]


def cluster_risk_chart(study: ClusterStudy) -> go.Figure:
    clusters, overall = study.clusters, study.summary["risk"].iloc[0]
    rows = np.arange(study.k)
    figure = go.Figure(
        go.Bar(
            x=clusters["risk"],
            y=rows,
            orientation="h",
            marker_color=cluster_colours(study.k),
            error_x=whiskers(clusters["risk"], clusters["low"], clusters["high"]) | {"color": NEUTRAL},
            customdata=clusters[["low", "high"]],
            hovertemplate="%{x:.1%} (%{customdata[0]:.1%} to %{customdata[1]:.1%})<extra></extra>",
        )
    )
    for row, line in enumerate(clusters.itertuples()):
        text = f"<b>{share_text(line.risk)}</b>  {line.events:,} of {line.patients:,}"
        figure.add_annotation(
            x=1, xref="paper", y=row, text=text, xanchor="left", showarrow=False, font_size=17
        )
    figure.add_vline(overall, line=GUIDE)
    figure.add_annotation(
        x=overall,
        y=1,
        yref="paper",
        yanchor="bottom",
        text=f"Whole cohort {share_text(overall)}",
        showarrow=False,
    )
    label_axis(figure, study.titles, width=29)
    figure.update_yaxes(tickfont_size=16)
    figure.update_xaxes(
        title=literal(f"{risk_title(study.outcome)}, with its 95% interval"),
        tickformat=".1~%",
        rangemode="tozero",
    )
    styled(figure, synthetic=study.synthetic, height=110 + 68 * study.k)
    return figure.update_layout(margin_r=130 + 16 * len(f"{clusters['patients'].max():,}"), bargap=0.35)


def silhouette_chart(silhouettes: pd.DataFrame, *, synthetic: bool) -> go.Figure:
    chosen = silhouettes["chosen"].to_numpy()
    figure = go.Figure(
        go.Scatter(
            x=silhouettes["k"],
            y=silhouettes["silhouette"],
            mode="lines+markers+text",
            text=np.where(chosen, "Shown", ""),
            textposition="top center",
            cliponaxis=False,
            marker={
                "size": np.where(chosen, 16, 8),
                "color": np.where(chosen, SERIES[1], SERIES[0]),
                "opacity": 1,
            },
            hovertemplate="%{x} clusters: %{y:.3~g}<extra></extra>",
        )
    )
    figure.update_xaxes(title="Number of clusters", dtick=1)
    figure.update_yaxes(title="Mean silhouette", rangemode="tozero", tickformat=".2~r")
    return styled(figure, synthetic=synthetic, height=340)


def added_risk_chart(study: ClusterStudy) -> go.Figure:
    table, overall = largest_added(study, 14), study.summary["risk"].iloc[0]
    rows = np.arange(len(table))
    hover = "%{x:+.1f} points<extra></extra>"
    figure = go.Figure(
        [
            go.Bar(
                x=100 * table["added"],
                y=rows,
                orientation="h",
                name="Through the clusters",
                hovertemplate=hover,
            ),
            go.Scatter(
                x=100 * table["observed_added"],
                y=rows,
                error_x=whiskers(*(100 * (table[name] - overall) for name in ("risk", "low", "high"))),
                mode="markers",
                marker={"size": 11, "symbol": "diamond", "color": SERIES[1]},
                name="As observed, with 95% interval",
                hovertemplate=hover,
            ),
        ]
    )
    figure.add_vline(0, line=GUIDE)
    label_axis(figure, level_titles(table))
    figure.update_yaxes(tickfont_size=15)
    title = f"Percentage points above the overall {risk_name(study.outcome)} of {share_text(overall)}"
    figure.update_xaxes(title=literal(title), showgrid=True)
    figure.update_layout(legend=LEGEND_ABOVE, bargap=0.35)
    return styled(figure, synthetic=study.synthetic, height=rows_height(len(table)))


def projection_chart(study: ClusterStudy, *, by_outcome: bool = False) -> go.Figure:
    points = study.projection
    if by_outcome:
        names, group = list(study.outcome.levels), points["outcome"].cat.codes
        colours = [NEUTRAL, *map(series_colour, range(len(names) - 2)), RAISES]
    else:
        names, group = study.titles, points["cluster"] - 1
        colours = cluster_colours(study.k)
    figure = go.Figure(
        [
            go.Scatter(
                x=points.loc[group == position, "x"].round(2),
                y=points.loc[group == position, "y"].round(2),
                name=literal(name),
                mode="markers",
                marker={
                    "size": 7,
                    "color": colour,
                    "opacity": 0.35 if colour == NEUTRAL else 0.75,
                    "symbol": position % 5,
                },
                hoverinfo="skip",
            )
            for position, (name, colour) in enumerate(zip(names, colours, strict=True))
        ]
    )
    figure.update_xaxes(showticklabels=False, showgrid=False)
    figure.update_yaxes(showticklabels=False, showgrid=False)
    figure.update_layout(
        legend={"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant", "font_size": 15}
    )
    return styled(figure, synthetic=study.synthetic, height=560)
