"""What a model leans on: importance bars, the SHAP beeswarm and dependence plots."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from covdash.analysis.drivers import Explained
from covdash.charts.rows import LEGEND_ABOVE, label_axis, ranked_bars, rows_height
from covdash.charts.theme import LOWERS, NEUTRAL, RAISES, SERIES, literal, styled
from covdash.cohort.describe_profile import as_numbers
from covdash.cohort.describe_words import with_unit

EFFECT = "Effect on the log-odds (SHAP)"
SWARMS = 12


def driver_chart(drivers: pd.DataFrame, model: str, *, synthetic: bool, top: int = 12) -> go.Figure:
    table = drivers[drivers["model"] == model].head(top)
    notes = [f"higher risk with {direction}" if direction else "" for direction in table["direction"]]
    kind = "approximate SHAP" if table["approximate"].any() else "SHAP"
    title = f"Average effect on the log-odds (mean absolute {kind} value)"
    return ranked_bars(table["label"], table["importance"], notes, title, synthetic=synthetic)


def gini_chart(gini: pd.DataFrame, *, synthetic: bool, top: int = 12) -> go.Figure:
    table = gini.head(top)
    notes = [f"{share:.0%}" for share in table["share"]]
    title = "Share of the improvement from all splits"
    figure = ranked_bars(table["label"], table["share"], notes, title, synthetic=synthetic)
    return figure.update_xaxes(tickformat=".0%", hoverformat=".1%")


def _swarm(effects: NDArray[np.float64], step: float) -> NDArray[np.float64]:
    """Offsets that stack dots of nearly equal effect on either side of their row."""
    pile = pd.Series(effects).groupby(np.round(effects / step)).cumcount().to_numpy()
    return np.ceil(pile / 2) * np.where(pile % 2, 1, -1) * 0.38 / max(pile.max() / 2 + 0.5, 8)


def _ranks(numbers: pd.Series) -> pd.Series:
    """From 0 at the lowest value to 1 at the highest, however many are tied."""
    ranks = numbers.rank() - numbers.rank().min()
    return ranks / (ranks.max() or 1)


def _shown(values: pd.Series) -> pd.Series:
    text = values.map("{:.4g}".format) if values.dtype == float else values.astype(str)
    return text.where(values.notna(), "missing").map(literal)


def beeswarm_chart(explained: Explained, *, synthetic: bool) -> go.Figure:
    """One dot for each row and variable. Colour is the value's rank, where values have an order."""
    names = explained.contributions.abs().mean().sort_values(ascending=False, kind="stable").index[:SWARMS]
    variables = {variable.name: variable for variable in explained.variables}
    every = explained.contributions[names].to_numpy()
    # One wild laboratory value would otherwise squeeze every other dot against the axis.
    reach = 1.5 * float(np.quantile(np.abs(every), 0.998))
    low, high, beyond = max(every.min(), -reach), min(every.max(), reach), int((np.abs(every) > reach).sum())
    step = float(high - low) / 120 or 1.0
    parts = []
    for position, name in enumerate(names):
        values, effects = explained.values[name], explained.contributions[name].to_numpy()
        ranks = np.nan if variables[name].kind == "categorical" else _ranks(as_numbers(values))
        spot = {"x": effects, "y": position + _swarm(effects, step), "rank": ranks, "text": _shown(values)}
        parts.append(pd.DataFrame(spot))
    dots = pd.concat(parts)
    ordered, other = dots[dots["rank"].notna()], dots[dots["rank"].isna()]
    scale = {
        "color": ordered["rank"],
        "colorscale": [LOWERS, "#A45BB8", RAISES],
        "cmin": 0,
        "cmax": 1,
        "colorbar": {"title": "Value", "tickvals": [0, 1], "ticktext": ["Low", "High"], "thickness": 12},
    }
    figure = go.Figure()
    for part, marker, name in ((other, {"color": NEUTRAL}, "A category, or missing"), (ordered, scale, "")):
        figure.add_scatter(
            x=part["x"],
            y=part["y"],
            text=part["text"],
            mode="markers",
            marker={"size": 5, "opacity": 0.75, **marker},
            name=name,
            showlegend=bool(name),
            hovertemplate="%{text}: %{x:+.2f}<extra></extra>",
        )
    figure.add_vline(0, line={"color": NEUTRAL, "width": 1})
    label_axis(figure, [variables[name].label for name in names])
    figure.update_xaxes(title=f"← lowers the risk   {EFFECT}   raises it →")
    if beyond and reach:
        figure.update_xaxes(range=[low - 3 * step, high + 3 * step])
        note = f"Dots beyond the edges: {beyond}"
        figure.add_annotation(text=note, x=1, y=0, xref="paper", yref="paper", showarrow=False, font_size=12)
    figure.update_layout(legend=LEGEND_ABOVE)
    return styled(figure, synthetic=synthetic, height=rows_height(len(names)) + 40)


def dependence_chart(explained: Explained, name: str, *, synthetic: bool) -> go.Figure:
    """One variable's effect against its value. Spread at one value comes from interactions."""
    variable = next(variable for variable in explained.variables if variable.name == name)
    values, effects = explained.values[name], explained.contributions[name]
    known = values.notna()
    dots = {"marker": {"size": 6, "opacity": 0.6, "color": SERIES[0]}, "showlegend": False}
    figure = go.Figure()
    if variable.kind == "categorical":
        order = [*map(literal, values.cat.remove_unused_categories().cat.categories)]
        figure.add_box(x=_shown(values), y=effects, boxpoints="all", pointpos=0, jitter=0.5, **dots)
        figure.update_xaxes(type="category", categoryarray=order)
    else:
        figure.add_scatter(x=values[known], y=effects[known], mode="markers", name="", **dots)
        if not known.all():
            figure.add_hline(
                effects[~known].mean(),
                line={"color": NEUTRAL, "dash": "dot"},
                annotation_text=f"Average when missing ({(~known).sum()} rows)",
            )
    figure.add_hline(0, line={"color": NEUTRAL, "width": 1})
    figure.update_xaxes(title=literal(with_unit(variable.label, variable.unit)))
    figure.update_yaxes(title=EFFECT, hoverformat="+.2f")
    return styled(figure, synthetic=synthetic)
