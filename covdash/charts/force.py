"""The force plot: red arrows push the risk up from the base rate, blue ones push it down."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from covdash.bedside.forces import Forces
from covdash.bedside.wording import odds_words, percent
from covdash.charts.risk_axis import risk_axis, wrapped
from covdash.charts.theme import LOWERS, NEUTRAL, RAISES, literal, styled, translucent

Part = dict[str, Any]

# Heights are pixels below a plot's ruler; widths are pixels at the narrowest that the chart is shown.
MARKS, BAR_TOP, BAR_BOTTOM, LABELS, LINE = 24, 46, 80, 118, 17
RULER, TITLE = 34, 30
LABEL_WIDTH, LETTER_WIDTH, MOST_LABELS = 124, 7.2, 8
TIP, SEAM, THINNEST, MARK_WIDTH = 9, 1.2, 7, 76


@dataclass(frozen=True)
class _Arrow:
    left: float
    right: float
    contribution: float
    label: str
    value: str
    labelled: bool = False


def force_plot(forces: Forces, *, synthetic: bool, width: int = 900) -> go.Figure:
    """No two labels overlap when the chart is at least `width` pixels wide."""
    return force_plots({"": forces}, synthetic=synthetic, width=width)


def force_plots(plots: Mapping[str, Forces], *, synthetic: bool, width: int = 900) -> go.Figure:
    """Several force plots under their titles, on one scale so that they can be compared."""
    pixels = max(width - 40, 2 * LABEL_WIDTH)
    low, high = _extent(list(plots.values()), pixels)
    pixel, room = (high - low) / pixels, min(pixels // LABEL_WIDTH, MOST_LABELS)
    slot = (high - low) / room
    traces, notes, depths = [], [], []
    for row, (title, forces) in enumerate(plots.items(), 1):
        axes = {"xaxis": f"x{row}", "yaxis": f"y{row}"}
        arrows = _arrows(forces, room, pixel)
        labelled = [arrow for arrow in arrows if arrow.labelled]
        centres = _spread([(arrow.left + arrow.right) / 2 for arrow in labelled], slot, low, high)
        labels = [
            _label(a, x, int(slot / pixel / LETTER_WIDTH)) for a, x in zip(labelled, centres, strict=True)
        ]
        drawn = _funnels(list(zip(labelled, centres, strict=True)), slot)
        drawn += [*(_chevron(arrow, forces.log_odds, pixel) for arrow in arrows), *_pointers(forces, pixel)]
        written = [*labels, *_marks(forces)]
        if title:
            heading = {"text": f"<b>{literal(title)}</b>", "xanchor": "left", "yshift": RULER + 4}
            written.append({"x": low, "y": 0, **heading})
        traces += [{"type": "scatter", "mode": "lines", "hoverinfo": "skip", **axes, **t} for t in drawn]
        notes += [{"xref": f"x{row}", "yref": f"y{row}", "showarrow": False, **note} for note in written]
        depths.append(LABELS + 12 + LINE * max((n["text"].count("<br>") + 1 for n in labels), default=0))

    above = RULER + (TITLE if any(plots) else 0)
    total, top = sum(depths) + above * len(depths), 0
    layout: Part = {"annotations": notes, "showlegend": False, "dragmode": False, "hovermode": "closest"}
    ruler = {"side": "top", "showgrid": False, "showline": True, "linecolor": NEUTRAL, "ticks": "outside"}
    for row, depth in enumerate(depths, 1):
        top += above + depth
        layout[f"xaxis{row}"] = {**risk_axis(low, high, pixels), **ruler, "anchor": f"y{row}"}
        layout[f"yaxis{row}"] = {
            "domain": [1 - top / total, 1 - (top - depth) / total],
            "range": [depth, 0],
            "visible": False,
            "fixedrange": True,
        }
    return styled(go.Figure(traces, layout), synthetic=synthetic, height=total + 46)


def _extent(plots: list[Forces], pixels: int) -> tuple[float, float]:
    """Wide enough for every arrow, and for the words beside the base rate and the risk."""
    marks = [at for forces in plots for at in (forces.base, forces.log_odds)]
    ends = [
        forces.log_odds - side * np.clip(side * forces.table["contribution"].to_numpy(), 0, None).sum()
        for forces in plots
        for side in (1, -1)
    ]
    low, high = min(*ends, min(marks) - 0.3), max(*ends, max(marks) + 0.3)
    wordy = any(percent(risk)[0].isalpha() for forces in plots for risk in (forces.risk, forces.base_risk))
    for _ in range(8):
        margin = (high - low) * MARK_WIDTH * (1.35 if wordy else 1) / pixels
        low, high = min(low, min(marks) - margin), max(high, max(marks) + margin)
    return low - (high - low) * 0.015, high + (high - low) * 0.015


def _arrows(forces: Forces, room: int, pixel: float) -> list[_Arrow]:
    """From left to right. The largest of each colour meet at the risk; slivers merge at the far ends."""
    arrows, table = [], forces.table
    lines = list(enumerate(zip(table["contribution"], table["label"], table["value"], strict=True)))
    for side in (1, -1):
        at, slivers = forces.log_odds, []
        for rank, (contribution, label, value) in lines:
            size = side * contribution
            if size >= (2 if rank < room else THINNEST) * pixel:
                left, right = sorted((at, at - contribution))
                arrows.append(_Arrow(left, right, contribution, label, value, rank < room))
                at -= contribution
            elif size > 0:
                slivers.append(contribution)
        if slivers:
            left, right = sorted((at, at - sum(slivers)))
            arrows.append(_Arrow(left, right, sum(slivers), "Smaller effects", f"{len(slivers)} in all"))
    return sorted(arrows, key=lambda arrow: arrow.left)


def _spread(wanted: list[float], gap: float, low: float, high: float) -> list[float]:
    """The nearest places that keep their order, `gap` apart and inside the chart."""
    steps = gap * np.arange(len(wanted))
    packed = np.array(wanted) - steps
    rising = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2
    return (np.clip(rising, low + gap / 2, high - gap * (len(wanted) - 0.5)) + steps).tolist()


def _colour(arrow: _Arrow) -> str:
    return RAISES if arrow.contribution > 0 else LOWERS


def _chevron(arrow: _Arrow, meeting: float, pixel: float) -> Part:
    side = 1 if arrow.contribution > 0 else -1
    tail, head = (arrow.left, arrow.right)[::side]
    seam = side * min(SEAM * pixel, (arrow.right - arrow.left) / 4)
    back, front = tail + seam, head - seam
    slant = side * TIP * pixel
    front = meeting if np.isclose(head, meeting) else front
    middle = (BAR_TOP + BAR_BOTTOM) / 2
    return {
        "x": [back - slant, front - slant, front, front - slant, back - slant, back, back - slant],
        "y": [BAR_TOP, BAR_TOP, middle, BAR_BOTTOM, BAR_BOTTOM, middle, BAR_TOP],
        "fill": "toself",
        "fillcolor": translucent(_colour(arrow), 1 if arrow.labelled else 0.45),
        "line": {"width": 0},
        "hoveron": "fills",
        "hoverinfo": "text",
        "text": "<br>".join(map(literal, (arrow.label, arrow.value, odds_words(arrow.contribution)))),
    }


def _funnels(placed: list[tuple[_Arrow, float]], slot: float) -> list[Part]:
    """Tints that join arrows to the rules above their labels. Few traces keep an edit quick to draw."""
    parts = []
    for side, colour in ((1, RAISES), (-1, LOWERS)):
        tints: list[float | None] = []
        rules: list[float | None] = []
        for arrow, centre in placed:
            if side * arrow.contribution > 0:
                shift = -side * slot * TIP / LABEL_WIDTH * 0.9
                inset = min(slot * 0.015, (arrow.right - arrow.left) / 4)
                rule = [centre + slot * 0.42, centre - slot * 0.42, None]
                tints += [arrow.left + shift + inset, arrow.right + shift - inset, *rule]
                rules += rule
        count, top, bottom = len(rules) // 3, BAR_BOTTOM + 2, LABELS - 3
        tint = {"fill": "toself", "fillcolor": translucent(colour, 0.16), "line": {"width": 0}}
        parts.append({"x": tints, "y": [top, top, bottom, bottom, None] * count, **tint})
        parts.append({"x": rules, "y": [bottom, bottom, None] * count, "line": {"color": colour, "width": 2}})
    return parts


def _label(arrow: _Arrow, centre: float, letters: int) -> Part:
    value = f"<b><span style='color:{_colour(arrow)}'>{wrapped(arrow.value, letters - 1, 2)}</span></b>"
    text = f"{value}<br>{wrapped(arrow.label, letters, 4)}"
    return {
        "x": centre,
        "y": LABELS,
        "text": text,
        "yanchor": "top",
        "xanchor": "center",
        "font": {"size": 13},
    }


def _pointers(forces: Forces, pixel: float) -> list[Part]:
    """A line down from the ruler at the base rate and at the risk, and an arrow from one to the other."""
    base, end = forces.base, forces.log_odds
    colour, head = (RAISES, "arrow-right") if end > base else (LOWERS, "arrow-left")
    size = 10 if abs(end - base) > 12 * pixel else 0
    return [
        {
            "x": [base, base],
            "y": [0, BAR_TOP - 3],
            "line": {"color": NEUTRAL, "width": 1.5, "dash": "2px,3px"},
        },
        {"x": [end, end], "y": [0, BAR_BOTTOM], "line": {"color": NEUTRAL, "width": 2}, "name": "Risk"},
        {
            "x": [base, end],
            "y": [MARKS, MARKS],
            "mode": "lines+markers",
            "line": {"color": colour, "width": 2},
            "marker": {"symbol": ["circle", head], "size": [6, size], "opacity": 1, "line": {"width": 0}},
        },
    ]


def _marks(forces: Forces) -> list[Part]:
    """Each faces away from the other, so they cannot meet."""
    side = 1 if forces.log_odds > forces.base else -1
    outer, inner = ("left", "right")[::side]
    risk = percent(forces.risk)
    return [
        {
            "x": forces.log_odds,
            "y": MARKS,
            "text": f"<b><span style='color:{RAISES if side > 0 else LOWERS}'>{risk}</span></b>",
            "xanchor": outer,
            "xshift": 5 * side,
            "font": {"size": 24 if risk[0].isdigit() else 16},
        },
        {
            "x": forces.base,
            "y": MARKS,
            "text": f"Base rate<br>{percent(forces.base_risk)}",
            "xanchor": inner,
            "align": inner,
            "xshift": -6 * side,
            "font": {"size": 12},
        },
    ]
