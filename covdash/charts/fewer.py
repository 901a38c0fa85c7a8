"""AUROC against the number of variables, a named set or a missingness cut-off."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.analysis.fewer import Fewer, smallest_within
from covdash.analysis.fewer_trials import Trials
from covdash.analysis.sweep import cut_off_words
from covdash.charts.axes import GUIDE, add_band, whiskers
from covdash.charts.rows import LEGEND_ABOVE, label_axis, ranked_bars
from covdash.charts.theme import NEUTRAL, literal, series_colour, styled
from covdash.evaluation.words import with_interval


def _curves(trials: Trials, model: str, title: str, words: Callable[[Any], str]) -> go.Figure:
    """The choices at even steps, rising. Only `model` has its interval drawn, or none could be read."""
    figure, choices = go.Figure(), sorted(trials.table["choice"].unique())
    for position, name in enumerate(trials.models):
        lines = trials.of(name).sort_values("choice").reset_index(drop=True)
        colour = series_colour(position)
        if name == model:
            add_band(figure, lines.index.to_series(), lines["low"], lines["high"], colour)
        figure.add_scatter(
            x=lines.index,
            y=lines["estimate"],
            name=literal(name),
            mode="lines+markers",
            line={"color": colour, "width": 3 if name == model else 1.5},
            text=[with_interval(line, "auroc") for line in lines.itertuples()],
            hovertemplate="%{text}",
        )
    figure.update_xaxes(title=title, tickvals=list(range(len(choices))), ticktext=[*map(words, choices)])
    figure.update_yaxes(title=f"{trials.metric} on held-out patients")
    figure.update_layout(legend=LEGEND_ABOVE, showlegend=True, hovermode="x unified")
    return styled(figure, synthetic=trials.synthetic)


def size_chart(fewer: Fewer, model: str, margin: float) -> go.Figure:
    full, smallest = next(fewer.trials.of(model).itertuples()), smallest_within(fewer, model, margin)
    figure = _curves(
        fewer.trials, model, "Number of variables", lambda n: "All" if n == full.choice else str(n)
    )
    if smallest is not None:
        figure.add_hline(
            full.estimate - margin,
            line=GUIDE,
            annotation={"text": f"{margin:g} below all variables"},
            annotation_position="bottom right",
        )
        figure.add_scatter(
            x=[int((fewer.trials.of(model)["choice"] < smallest.choice).sum())],
            y=[smallest.estimate],
            mode="markers",
            marker={"symbol": "circle-open", "size": 22, "color": NEUTRAL, "line_width": 3},
            name="Smallest within the margin",
            hoverinfo="skip",
        )
    return figure


def sweep_chart(trials: Trials, model: str) -> go.Figure:
    kept = trials.of(model).set_index("choice")["variables"]
    title = "Most missing values allowed in a variable (and variables kept)"
    return _curves(trials, model, title, lambda cut: f"{cut_off_words(cut)}<br>({kept[cut]:.0f})")


def sets_chart(trials: Trials) -> go.Figure:
    figure, models = go.Figure(), trials.models
    for position, model in enumerate(models):
        lines = trials.of(model)
        figure.add_scatter(
            x=lines["estimate"],
            y=np.arange(len(lines)) + 0.7 * ((position + 0.5) / len(models) - 0.5),
            error_x=whiskers(lines["estimate"], lines["low"], lines["high"]),
            mode="markers",
            marker={"size": 11, "color": series_colour(position)},
            name=literal(model),
            text=[with_interval(line, "auroc") for line in lines.itertuples()],
            hovertemplate="%{text}",
        )
    sets = trials.table["choice"].unique()
    label_axis(figure, sets)
    figure.update_xaxes(title=f"{trials.metric} on held-out patients, with 95% interval", showgrid=True)
    figure.update_layout(legend=LEGEND_ABOVE, showlegend=True)
    return styled(figure, synthetic=trials.synthetic, height=130 + len(sets) * (40 + 16 * len(models)))


def chosen_chart(chosen: pd.DataFrame, *, synthetic: bool) -> go.Figure:
    table = chosen.head(15)
    notes = [f"{line.chosen} of {line.splits}" for line in table.itertuples()]
    shares = table["chosen"] / table["splits"]
    figure = ranked_bars(table["label"], shares, notes, "Share of splits that chose it", synthetic=synthetic)
    return figure.update_xaxes(tickformat=".0%", hoverformat=".0%", range=[0, 1])
