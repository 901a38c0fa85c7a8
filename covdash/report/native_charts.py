"""A dashboard figure as a PowerPoint chart, with its numbers in a sheet that can be edited."""

from itertools import zip_longest
from typing import Any

import numpy as np
import plotly.graph_objects as go
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from covdash.charts.theme import NEUTRAL, SERIES
from covdash.report.figure_parts import each, hex_of, lines_of, numbers, plain

INK, RULE = RGBColor.from_string("16232F"), RGBColor.from_string("D9E1EA")
TYPE = Pt(16)
Box = tuple[int, int, int, int]


def add_chart(shapes: Any, figure: go.Figure, box: Box) -> Any:
    draw = _bars if figure.data[0].type == "bar" else _curves
    frame = draw(shapes, figure, box)
    chart = frame.chart
    chart.has_title, chart.font.size, chart.font.color.rgb = False, TYPE, INK
    return frame


def _colour(colour: str) -> RGBColor:
    return RGBColor.from_string(hex_of(colour))


def _cell(marked: object) -> str:
    """The chart's sheet would take a leading sign for a formula, and an address for a link."""
    text = plain(marked)
    return f"\u200b{text}" if text.startswith(("=", "{=")) or ":" in text.partition(" ")[0][:-1] else text


def _axis(axis: Any, given: Any, *, scale: bool = True) -> None:
    """`given` is Plotly's axis."""
    if given.title.text:
        axis.axis_title.text_frame.text = plain(given.title.text)
        font = axis.axis_title.text_frame.paragraphs[0].runs[0].font
        font.size, font.bold = TYPE, False
    axis.major_tick_mark = XL_TICK_MARK.NONE
    axis.format.line.fill.background()
    axis.has_major_gridlines = scale and given.showgrid is not False
    if axis.has_major_gridlines:
        axis.major_gridlines.format.line.color.rgb = RULE
    axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW if scale else XL_TICK_LABEL_POSITION.NONE
    if given.range and not scale:
        axis.minimum_scale, axis.maximum_scale = sorted(given.range)
    elif given.range:
        # PowerPoint counts its ticks from the end of the axis, so the ends must be round.
        low, high = given.range
        step = next(s for s in np.outer(10.0 ** np.arange(-5, 6), [1, 2, 5]).flat if (high - low) / s <= 7)
        axis.minimum_scale = round(step * np.floor(low / step + 0.25), 10)
        axis.maximum_scale, axis.major_unit = round(step * np.ceil(high / step - 0.25), 10), round(step, 10)
    fine = given.range and given.range[1] < 0.07
    percent = (given.tickformat or "").endswith("%")
    axis.tick_labels.number_format = ("0.0%" if fine else "0%") if percent else "General"
    axis.tick_labels.number_format_is_linked = False


def _label(point: Any, text: str, position: Any) -> None:
    point.data_label.text_frame.text = text
    point.data_label.text_frame.word_wrap = False
    point.data_label.text_frame.paragraphs[0].runs[0].font.size = TYPE
    point.data_label.position = position


def _whiskers(series: Any, error: Any, direction: str, colour: str) -> None:
    """python-pptx has no error bars, so they are written as XML. A bar chart's have no direction."""
    if error.array is None:
        return

    def side(name: str, lengths: Any) -> str:
        points = "".join(
            f'<c:pt idx="{place}"><c:v>{length:.6g}</c:v></c:pt>'
            for place, length in enumerate(np.nan_to_num(numbers(lengths)))
        )
        head = f'<c:formatCode>General</c:formatCode><c:ptCount val="{len(lengths)}"/>'
        return f"<c:{name}><c:numLit>{head}{points}</c:numLit></c:{name}>"

    bars = parse_xml(
        f"<c:errBars {nsdecls('c', 'a')}>"
        + f'<c:errDir val="{direction}"/>' * bool(direction)
        + '<c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="1"/>'
        + side("plus", error.array)
        + side("minus", error.arrayminus)
        + f'<c:spPr><a:ln w="22225"><a:solidFill><a:srgbClr val="{hex_of(colour)}"/></a:solidFill></a:ln>'
        + "</c:spPr></c:errBars>"
    )
    series._element.find(qn("c:xVal" if direction else "c:cat")).addprevious(bars)


def _bars(shapes: Any, figure: go.Figure, box: Box) -> Any:
    """Horizontal bars. A waterfall's steps all start from zero, which keeps them simple to edit."""
    trace, layout = figure.data[0], figure.layout
    rows, steps = numbers(trace.y), trace.base is not None
    names = dict(zip(layout.yaxis.tickvals, layout.yaxis.ticktext, strict=True))
    beside = {note.y: note.text for note in layout.annotations if note.yref != "paper"}
    notes = [
        plain(beside.get(row, text)) for row, text in zip(rows, each(trace.text, len(rows)), strict=True)
    ]
    data = CategoryChartData()
    data.categories = [_cell(names[row]) for row in rows]
    if beside:  # at the end of a bar they would lie on its interval
        data.categories = [f"{name.label}\n{note}" for name, note in zip(data.categories, notes, strict=True)]
    data.add_series(_cell(layout.xaxis.title.text) or "Effect on the log-odds", numbers(trace.x).tolist())
    frame = shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box, data)
    chart, series = frame.chart, frame.chart.series[0]
    chart.has_legend, chart.plots[0].gap_width, series.invert_if_negative = False, 55, False
    for point, colour, note in zip(series.points, each(trace.marker.color, len(rows)), notes, strict=True):
        point.format.fill.solid()
        point.format.fill.fore_color.rgb = _colour(colour or SERIES[0])
        if note and not beside:
            _label(point, note, XL_LABEL_POSITION.OUTSIDE_END)
    for point in series._element.findall(qn("c:dPt")):  # without this, PowerPoint draws a negative bar white
        point.find(qn("c:idx")).addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    _whiskers(series, trace.error_x, "", NEUTRAL)
    reach = np.r_[0, numbers(trace.x)]
    room = 0.3 * (np.ptp(reach) or 1)
    span = None if beside else (reach.min() - room * (reach.min() < 0), reach.max() + room)
    _axis(chart.value_axis, go.layout.XAxis(layout.xaxis, range=span), scale=not steps)
    rows_axis = chart.category_axis
    if beside and len(rows) > 5:
        rows_axis.tick_labels.font.size = Pt(12)
    rows_axis.reverse_order, rows_axis.major_tick_mark = True, XL_TICK_MARK.NONE
    rows_axis.tick_label_position, rows_axis.format.line.color.rgb = XL_TICK_LABEL_POSITION.LOW, RULE
    chart.value_axis.tick_label_position = XL_TICK_LABEL_POSITION.HIGH  # the foot, as the rows run downwards
    chart.value_axis.visible = not steps
    _leave_room(chart, max(len(line) for name in data.categories for line in name.label.split("\n")), steps)
    return frame


def _leave_room(chart: Any, letters: int, bare: bool) -> None:
    """Left to choose, a program gives the rows' labels too little width, and then shows every other one."""
    left = min(0.04 + 0.0088 * letters, 0.48)
    sizes = {"x": left, "y": 0.02, "w": 0.97 - left, "h": 0.96 if bare else 0.79}
    layout = parse_xml(
        f'<c:layout {nsdecls("c")}><c:manualLayout><c:layoutTarget val="inner"/>'
        + '<c:xMode val="edge"/><c:yMode val="edge"/>'
        + "".join(f'<c:{name} val="{size:.3f}"/>' for name, size in sizes.items())
        + "</c:manualLayout></c:layout>"
    )
    area = chart._chartSpace.plotArea
    for given in area.findall(qn("c:layout")):
        area.remove(given)
    area.insert(0, layout)


def _curves(shapes: Any, figure: go.Figure, box: Box) -> Any:
    layout, data, lines = figure.layout, XyChartData(), lines_of(figure)
    rows = layout.yaxis.ticktext  # set where each point has a named row of its own
    longest = max(len(line.x) for line in lines)
    for line in lines:
        series = data.add_series(_cell(line.name) or "Estimate")
        # LibreOffice loses a series that is shorter than a later one, so each is padded with blanks.
        for x, y, _ in zip_longest(numbers(line.x), numbers(line.y), range(longest), fillvalue=np.nan):
            series.add_data_point(*(value if np.isfinite(x + y) else None for value in (x, y)))
    frame = shapes.add_chart(XL_CHART_TYPE.XY_SCATTER_LINES, *box, data)
    chart = frame.chart
    for series, line in zip(chart.series, lines, strict=True):
        _style(series, line)
        for place, text in enumerate(() if line.text is None else line.text):
            if np.isfinite(line.x[place]):
                _label(series.points[place], f"{plain(rows[place])}: {plain(text)}", XL_LABEL_POSITION.ABOVE)
    dots = layout.xaxis.showticklabels is False
    _axis(chart.category_axis, layout.xaxis, scale=not dots)
    _axis(chart.value_axis, layout.yaxis, scale=not (dots or rows))
    if rows:
        chart.value_axis.reverse_order = True
        chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.HIGH
    chart.has_legend = not rows
    if chart.has_legend:
        chart.legend.position = XL_LEGEND_POSITION.BOTTOM if dots else XL_LEGEND_POSITION.RIGHT
        chart.legend.include_in_layout = False
        for place in reversed([place for place, line in enumerate(lines) if line.showlegend is False]):
            entry = f'<c:legendEntry {nsdecls("c")}><c:idx val="{place}"/><c:delete val="1"/></c:legendEntry>'
            position = chart.legend._element.get_or_add_legendPos()
            position.addnext(parse_xml(entry))
    return frame


def _style(series: Any, line: go.Scatter) -> None:
    if "lines" in line.mode:
        series.marker.style, stroke = XL_MARKER_STYLE.NONE, series.format.line
        stroke.color.rgb, stroke.width = _colour(line.line.color), Pt(line.line.width)
        stroke.dash_style = {"dash": MSO_LINE.DASH, "dot": MSO_LINE.SQUARE_DOT}.get(line.line.dash)
        return
    series.format.line.fill.background()
    marker = series.marker
    marker.style, marker.size = XL_MARKER_STYLE.CIRCLE, round(1.2 * line.marker.size)
    marker.format.fill.solid()
    marker.format.fill.fore_color.rgb = _colour(line.marker.color)
    marker.format.line.fill.background()
    _whiskers(series, line.error_y, "y", line.marker.color)
