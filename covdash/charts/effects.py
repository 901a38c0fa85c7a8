"""Odds ratios, the pruned tree, and how risks move across refits."""

import textwrap
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from covdash.analysis.effects import Effects
from covdash.analysis.stability import Stability
from covdash.charts.axes import whiskers
from covdash.charts.rows import LEGEND_ABOVE, label_axis, rows_height
from covdash.charts.theme import LOWERS, NEUTRAL, RAISES, SERIES, literal, styled, translucent
from covdash.cohort.describe_words import odds_text, share_text
from covdash.modelling.card import TreeNode


def odds_chart(effects: Effects) -> go.Figure:
    figure, table = go.Figure(), effects.table
    traces = (("Adjusted", table, SERIES[0], -0.12), ("Unadjusted", effects.unadjusted, NEUTRAL, 0.18))
    for name, lines, colour, offset in traces:
        figure.add_scatter(
            x=lines["odds_ratio"],
            y=np.arange(len(lines)) + offset,
            error_x=whiskers(lines["odds_ratio"], lines["low"], lines["high"]),
            mode="markers",
            marker={"size": 10 if lines is table else 6, "color": colour},
            name=name,
            text=[odds_text(line) for line in lines.itertuples()],
            hovertemplate="%{text}",
        )
    for position in np.flatnonzero(table["odds_ratio"].isna()):
        figure.add_annotation(x=0, y=position - 0.12, text=" not estimable", xanchor="left", showarrow=False)
    figure.add_vline(1, line={"color": NEUTRAL, "width": 1})
    label_axis(figure, table["label"] + "\n" + table["comparison"])
    decades = np.ptp(
        np.log10([1, *table["low"].dropna().clip(1e-6), *table["high"].dropna().clip(upper=1e6)])
    )
    steps = (1,) if decades > 3 else (1, 2, 5) if decades > 0.7 else (1, 1.25, 1.5, 2, 3, 5, 6.5, 8)
    ticks = [step * 10.0**power for power in range(-6, 7) for step in steps]
    title = f"Odds ratio for {literal(effects.outcome)}, with 95% interval"
    figure.update_xaxes(
        type="log", title=title, tickvals=ticks, ticktext=[f"{t:,g}" for t in ticks], showgrid=True
    )
    figure.update_layout(legend=LEGEND_ABOVE)
    return styled(figure, synthetic=effects.synthetic, height=rows_height(len(table)) + 4 * len(table))


def tree_chart(nodes: Sequence[TreeNode], *, synthetic: bool, depth: int = 4) -> go.Figure:
    """From left to right, so that rules stay readable. Branches below `depth` are folded away."""
    level, children = [0] * len(nodes), [list[int]() for _ in nodes]
    for position, node in enumerate(nodes):
        if node.parent is not None:
            level[position] = level[node.parent] + 1
            children[node.parent].append(position)
    # Only the leaves are risks that the model gives. A branch shows the average of those below it.
    risks = [node.risk for node in nodes]
    for position in reversed(range(len(nodes))):
        if below := children[position]:
            risks[position] = float(
                np.average([risks[c] for c in below], weights=[nodes[c].rows for c in below])
            )
    place: dict[int, float] = {}
    ends: list[int] = []

    def lay_out(position: int) -> float:
        if level[position] < depth and children[position]:
            place[position] = float(np.mean([lay_out(child) for child in children[position]]))
        else:
            place[position] = len(ends)
            ends.append(position)
        return place[position]

    lay_out(0)
    figure, deepest = go.Figure(), max(level[position] for position in place)
    highest = max(risks[position] for position in place) or 1
    for position, y in place.items():
        node, x = nodes[position], level[position]
        if node.parent is not None:
            path = {"x": [x - 1, x - 0.5, x - 0.5, x], "y": [place[node.parent]] * 2 + [y] * 2}
            figure.add_scatter(**path, mode="lines", line={"color": NEUTRAL, "width": 1}, hoverinfo="skip")
        rule = textwrap.wrap(node.rule, max(18, 120 // (deepest + 1)))
        folded = " …" if position in ends and children[position] else ""
        figures = f"<b>{literal(share_text(risks[position]))}</b>, n = {node.rows:,}{folded}"
        shade = sample_colorscale(["#E4F0FB", "#F4A3AA"], risks[position] / highest)[0]
        figure.add_annotation(
            x=x,
            y=y,
            text="<br>".join([*map(literal, rule), figures]),
            showarrow=False,
            bgcolor=shade,
            borderpad=5,
            font={"size": 12, "color": "#1B1F24"},
        )
    figure.update_xaxes(visible=False, range=[-0.5, deepest + 0.5])
    figure.update_yaxes(visible=False, range=[len(ends) - 0.4, -0.6])
    return styled(figure.update_layout(showlegend=False), synthetic=synthetic, height=70 + 82 * len(ends))


def stability_chart(stability: Stability, marked: int | None = None) -> go.Figure:
    """Each patient's range across the refits, against their median. The `marked` one shows every refit."""
    table, figure = stability.table, go.Figure()
    top = float(max(table["high"].max(), 0 if marked is None else stability.risks[marked].max()))
    figure.add_scatter(
        x=[0, top],
        y=[0, top],
        mode="lines",
        line={"color": NEUTRAL, "width": 1},
        showlegend=False,
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=table["risk"],
        y=table["risk"],
        error_y=whiskers(table["risk"], table["low"], table["high"]) | {"color": translucent(LOWERS, 0.45)},
        mode="markers",
        marker={"size": 4, "color": LOWERS},
        name="Each patient: the middle 80% of refits",
        customdata=table[["low", "high"]],
        hovertemplate="%{x:.1%}: from %{customdata[0]:.1%} to %{customdata[1]:.1%}<extra></extra>",
    )
    if marked is not None:
        figure.add_scatter(
            x=np.full(stability.risks.shape[1], table["risk"][marked]),
            y=stability.risks[marked],
            mode="markers",
            marker={"size": 8, "color": translucent(RAISES, 0.7)},
            name="The chosen patient: every refit",
            hovertemplate="%{y:.1%}<extra></extra>",
        )
    figure.update_xaxes(title="Median risk over the refits", tickformat="~%")
    figure.update_yaxes(title="Risk from a refit", tickformat="~%")
    return styled(figure.update_layout(legend=LEGEND_ABOVE, showlegend=True), synthetic=stability.synthetic)
