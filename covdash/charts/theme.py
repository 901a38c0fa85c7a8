"""The one look of every chart: colour-blind safe, and legible on a light or a dark page."""

import html

import plotly.graph_objects as go

SERIES = (
    "#1F7FC4", "#E08A00", "#009E73", "#CC6BA3", "#56B4E9", "#D55E00", "#8C6FD1",
    "#A39500", "#8A8F98", "#1B9AAA", "#A9714B", "#E0529C", "#5E9C2F",
)  # fmt: skip
RAISES = "#E0414F"
LOWERS = "#2A86D6"
NEUTRAL = "#8A8F98"
GRID = "rgba(138, 143, 152, 0.22)"


def series_colour(position: int) -> str:
    return SERIES[position % len(SERIES)]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"


def literal(text: object) -> str:
    """Users' text as Plotly must be given it, since Plotly reads tags, `%{...}` and `$...$`."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def styled(figure: go.Figure, *, synthetic: bool, height: int = 440) -> go.Figure:
    """Every chart ends here. The synthetic mark is part of the figure, so it survives an export."""
    # Assigned one by one, which takes a fraction of the time of Plotly's update methods.
    layout = figure.layout
    layout.height, layout.colorway, layout.font.size = height, SERIES, 15
    layout.paper_bgcolor = layout.plot_bgcolor = "rgba(0, 0, 0, 0)"
    layout.margin.l, layout.margin.r, layout.margin.t, layout.margin.b = 10, 20, 36, 10
    for axis in (*figure.select_xaxes(), *figure.select_yaxes()):
        axis.gridcolor, axis.zeroline, axis.automargin = GRID, False, True
    if synthetic:
        figure.add_annotation(
            text="Synthetic data",
            x=0,
            y=1,
            xref="paper",
            yref="paper",
            xanchor="left",
            yanchor="bottom",
            yshift=14,
            showarrow=False,
            font={"size": 12, "color": NEUTRAL},
        )
    return figure
