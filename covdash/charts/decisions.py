"""The decision curve: what acting on each model gains over acting on everyone or no one."""

from collections.abc import Iterable

import pandas as pd
import plotly.graph_objects as go

from covdash.charts.axes import GUIDE, LEGEND_BELOW, add_band, colours, emphasised
from covdash.charts.theme import NEUTRAL, styled


def decision_chart(
    decision: pd.DataFrame, *, synthetic: bool, chosen: str | None = None, order: Iterable[str] | None = None
) -> go.Figure:
    """Treating all, and the band, are those of the chosen model's rows, or else the first model's."""
    figure, colour = go.Figure(), colours(decision, order)
    curves = dict(iter(decision.groupby("model", sort=False)))
    if curves:
        leading = chosen if chosen and chosen in curves else next(iter(curves))
        main = curves[leading]
        add_band(figure, main["threshold"], 100 * main["low"], 100 * main["high"], colour[leading])
        for curve, style in emphasised(decision, chosen, colour):
            figure.add_scatter(
                x=curve["threshold"],
                y=100 * curve["net_benefit"],
                **style,
            )
        figure.add_scatter(
            x=main["threshold"], y=100 * main["treat_all"], mode="lines", line=GUIDE, name="Act on everyone"
        )
        figure.add_scatter(
            x=[0, 1],
            y=[0, 0],
            mode="lines",
            line={"color": NEUTRAL, "width": 1.2},
            name="Act on no one",
            hoverinfo="skip",
        )
        top = 100 * max(decision["net_benefit"].max(), main["treat_all"].max(), 0.001)
        last = (
            decision.loc[100 * decision["net_benefit"] > 0.03 * top, "threshold"]
            .to_numpy(float)
            .max(initial=0)
        )
        figure.update_xaxes(range=[0, min(0.9, max(0.1, 1.15 * last))])
        figure.update_yaxes(range=[-0.15 * top, 1.15 * top])
    figure.update_xaxes(title="Risk at which one would act", tickformat=".1~%")
    figure.update_yaxes(title="Net benefit: true alarms per 100", hoverformat=".2f")
    return styled(figure.update_layout(legend=LEGEND_BELOW, hovermode="x"), synthetic=synthetic, height=470)
