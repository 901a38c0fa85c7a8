"""One patient's stay: the risk on each day, each variable beside its normal range, and outcome levels."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covdash.bedside.wording import percent
from covdash.charts.theme import NEUTRAL, RAISES, SERIES, literal, styled, translucent

Part = dict[str, Any]
NORMAL = translucent(SERIES[2], 0.14)
RISK_HEIGHT, SMALL_HEIGHT, GAP = 150, 86, 62
_LEGEND = {"x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "font": {"size": 12}, "itemclick": False}
_LOOK = {"legend": _LEGEND, "dragmode": False, "hovermode": "closest"}


def _day_axis(days: int, ticks: int) -> Part:
    step = next((step for step in (1, 2, 3, 7, 14, 28) if days <= step * ticks), 91)
    return {"range": [0.5, days + 0.5], "tick0": 0, "dtick": step, "showgrid": False, "fixedrange": True}


def _risk(days: pd.DataFrame, average: float, chosen: int | None) -> tuple[list[Part], Part]:
    risks, day = days["risk"].to_numpy(), days["day"].to_numpy()
    top = min(1.0, 1.2 * np.nanmax([*risks, 1.5 * average]))
    line = {
        "x": day,
        "y": risks,
        "mode": "lines+markers",
        "line": {"color": RAISES, "width": 2.5},
        "marker": {"size": np.where(day == chosen, 13, 6), "opacity": 1, "line": {"width": 0}},
        "cliponaxis": False,
        "hovertext": [
            "" if np.isnan(risk) else f"Day {on}: {percent(risk)}"
            for on, risk in zip(day, risks, strict=True)
        ],
        "hoverinfo": "text",
    }
    reference = {
        "x": [0.5, len(days) + 0.5],
        "y": [average, average],
        "mode": "lines",
        "line": {"color": NEUTRAL, "width": 1.4, "dash": "dot"},
        "name": "Cohort's average",
        "showlegend": True,
        "hoverinfo": "skip",
    }
    axis = {
        "range": [0, top],
        "tickformat": ".1~%",
        "nticks": 5,
        "fixedrange": True,
        "tickfont": {"size": 12},
    }
    return [{"type": "scatter", "showlegend": False, **trace} for trace in (reference, line)], axis


def risk_by_day(
    days: pd.DataFrame, average: float, *, synthetic: bool, chosen: int | None = None, height: int = 160
) -> go.Figure:
    """`days` has `day` and `risk`. A day with no risk is a gap in the line."""
    traces, axis = _risk(days, average, chosen)
    across = _day_axis(len(days), 7) | {"tickprefix": "Day ", "tickfont": {"size": 12}, "tickangle": 0}
    layout = {"xaxis": across, "yaxis": axis, **_LOOK}
    return styled(go.Figure(traces, layout), synthetic=synthetic, height=height)


def stay_chart(
    days: pd.DataFrame, values: pd.DataFrame, average: float, *, synthetic: bool, columns: int = 3
) -> go.Figure:
    """The risk above a small chart of each variable of `values` (as from `Entry.table`)."""
    traces, axis = _risk(days, average, None)
    panels = list(values.groupby("name", sort=False))
    total = 24 + RISK_HEIGHT + -(-len(panels) // columns) * (SMALL_HEIGHT + GAP)
    layout: Part = {
        "xaxis": _day_axis(len(days), 21),
        "yaxis": axis | {"domain": [1 - (24 + RISK_HEIGHT) / total, 1 - 24 / total]},
        "annotations": [_title("<b>Risk</b>, by day of stay", "")],
        "shapes": [],
        **_LOOK,
    }
    for place, (_, panel) in enumerate(panels):
        (row, column), name, last = divmod(place, columns), str(place + 2), panel.iloc[-1]
        bottom = 1 - (24 + RISK_HEIGHT + (row + 1) * (SMALL_HEIGHT + GAP)) / total
        left = column / columns * 1.05
        small = {"tickfont": {"size": 11}, "fixedrange": True}
        layout[f"xaxis{name}"] = _day_axis(len(days), 6) | small
        layout[f"xaxis{name}"] |= {
            "domain": [left, min(left + 1.05 / columns - 0.05, 1)],
            "anchor": f"y{name}",
        }
        layout[f"yaxis{name}"] = small | {"nticks": 4, "anchor": f"x{name}", "showgrid": False}
        layout[f"yaxis{name}"]["domain"] = [max(bottom, 0), bottom + SMALL_HEIGHT / total]
        layout["annotations"].append(
            _title(f"{literal(last['variable'][:28])} <b>{literal(last['words'])}</b>", name)
        )
        if not np.isnan(last["normal_low"]):
            band = {
                "y0": last["normal_low"],
                "y1": last["normal_high"],
                "line": {"color": NORMAL, "width": 2},
            }
            refs = {"xref": f"x{name} domain", "yref": f"y{name}", "x0": 0, "x1": 1}
            layout["shapes"].append({"type": "rect", "fillcolor": NORMAL, "layer": "below", **band, **refs})
        abnormal = (panel["value"] < panel["normal_low"]) | (panel["value"] > panel["normal_high"])
        traces.append(
            {
                "type": "scatter",
                "showlegend": False,
                "x": panel["day"].to_numpy(),
                "y": panel["value"].to_numpy(),
                "xaxis": f"x{name}",
                "yaxis": f"y{name}",
                "mode": "lines+markers",
                "line": {"color": SERIES[0], "width": 1.6},
                "marker": {"size": 6, "color": np.where(abnormal, SERIES[1], SERIES[0]).tolist()},
                "hovertext": [
                    f"Day {on}: {literal(words)}"
                    for on, words in zip(panel["day"], panel["words"], strict=True)
                ],
                "hoverinfo": "text",
            }
        )
    return styled(go.Figure(traces, layout), synthetic=synthetic, height=total + 70)


def _title(text: str, axis: str) -> Part:
    refs = {"xref": f"x{axis} domain", "yref": f"y{axis} domain", "x": 0, "y": 1}
    return {
        "text": text,
        "xanchor": "left",
        "yanchor": "bottom",
        "showarrow": False,
        "font": {"size": 13},
        **refs,
    }


def levels_chart(levels: pd.DataFrame, *, synthetic: bool) -> go.Figure:
    """`level` and `probability`, from the best level to the worst."""
    count = len(levels)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": levels["probability"].to_numpy(),
        "y": list(range(count)),
        "text": [percent(chance) for chance in levels["probability"]],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {
            "color": [translucent(RAISES, share) for share in np.linspace(0.25, 1, count)],
            "cornerradius": 3,
        },
        "hoverinfo": "skip",
    }
    names = {"tickvals": list(range(count)), "ticktext": [f"{literal(level)} " for level in levels["level"]]}
    layout = {
        "xaxis": {"range": [0, 1.2], "visible": False, "fixedrange": True},
        "yaxis": names | {"autorange": "reversed", "showgrid": False, "fixedrange": True},
    }
    return styled(go.Figure([bars], layout), synthetic=synthetic, height=56 + 34 * count)
