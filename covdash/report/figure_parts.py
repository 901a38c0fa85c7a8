"""Reading a Plotly figure's text, colours, numbers and lines for a program that is not Plotly."""

import html
import re
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def writable(text: object) -> str:
    """Without the control characters that an Office file cannot hold."""
    return _UNWRITABLE.sub(" ", str(text))


def plain(marked: object) -> str:
    """The inverse of `literal`. Users' own angle brackets are escaped, so every tag is the chart's."""
    return writable(html.unescape(re.sub(r"</?b>", "", str(marked or "").replace("<br>", " ")))).strip()


def hex_of(colour: str) -> str:
    """Six digits, for a colour as the theme writes it. Opacity is dropped."""
    if colour.startswith("#"):
        return colour[1:]
    return bytes(int(part) for part in re.findall(r"[\d.]+", colour)[:3]).hex()


def numbers(values: Any) -> NDArray[np.float64]:
    return np.asarray(values, dtype=float)


def each(value: Any, count: int) -> list[Any]:
    """Plotly takes one setting for all points, or one for each."""
    return [value] * count if value is None or np.ndim(value) == 0 else list(value)


def lines_of(figure: go.Figure) -> list[go.Scatter]:
    """Each trace within the axes. A shaded band becomes its two edges, and a guide a line of its own."""
    layout, lines = figure.layout, []
    for trace in figure.data:
        x, y = numbers(trace.x), numbers(trace.y)
        if trace.fill == "toself":
            edge = {"mode": "lines", "line": {"color": trace.fillcolor, "width": 1, "dash": "dot"}}
            for name, xs, ys in zip(
                ("Upper", "Lower"), np.array_split(x, 2), np.array_split(y, 2), strict=True
            ):
                lines.append(go.Scatter(x=xs, y=ys, name=f"{name} 95% limit", showlegend=False, **edge))
        elif (error := trace.error_x).array is not None:  # LibreOffice draws no error bars along x
            ends = np.column_stack([x - numbers(error.arrayminus), x + numbers(error.array), x * np.nan])
            stroke = {"mode": "lines", "line": {"color": error.color, "width": error.thickness}}
            lines += [go.Scatter(x=ends.ravel(), y=y.repeat(3), name="95% interval", **stroke), trace]
        elif trace.line.shape == "vh":
            lines.append(go.Scatter(trace, x=np.repeat(x, 2)[:-1], y=np.repeat(y, 2)[1:]))
        else:
            lines.append(trace)
    for guide in layout.shapes:
        across = {"x": [guide.x0] * 2, "y": sorted(layout.yaxis.range), "line": guide.line.to_plotly_json()}
        lines.append(go.Scatter(name="Reference", mode="lines", **across))
    return [line for line in lines if len(line.x)]
