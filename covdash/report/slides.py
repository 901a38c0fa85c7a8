"""The steps as PowerPoint slides, whose text, charts and tables can all be edited."""

import io
import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Inches, Pt

from covdash.bedside.wording import NOTICE
from covdash.report import methods, tables
from covdash.report.figure_parts import writable
from covdash.report.layout import is_figures
from covdash.report.native_charts import INK, Box, add_chart
from covdash.report.repeating import provenance, repeat
from covdash.report.story import SYNTHETIC, Exhibit, Story
from covdash.report.tripod import cautions

BLUE, NAVY, SOFT, PALE, TINT, WHITE, AMBER = map(
    RGBColor.from_string, ("0F6CAD", "10304C", "566573", "B5D6F0", "F1F6FB", "FFFFFF", "B86E00")
)
WIDTH, HEIGHT, MARGIN = 13.333, 7.5, 0.7
BODY_TOP, BODY_HEIGHT = 2.0, 4.7
COVER, POINTS, TITLE_ONLY = 0, 1, 5
TABLE_ROWS, MOST_POINTS, MOST_VARIABLES = 11, 5, 10


def slides_bytes(story: Story, steps: Sequence[Exhibit]) -> bytes:
    deck = _blank_deck()
    _cover(deck, story)
    for step in steps:
        _step(deck, story, step)
    limits = cautions(story)
    for start in range(0, len(limits), MOST_POINTS):
        slide = _slide(deck, story, Exhibit("Limits", "What to keep in mind"), POINTS)
        _write(slide.placeholders[1], "\n".join(limits[start : start + MOST_POINTS]), 20, INK)
        for paragraph in slide.placeholders[1].text_frame.paragraphs:
            paragraph.space_before = Pt(14)
    for extra in filter(None, (tables.flow(story), tables.characteristics(story, MOST_VARIABLES))):
        _step(deck, story, Exhibit("Appendix", extra.title, table=extra.table, note=extra.note))
    again = repeat(story, "report.pptx")
    facts = pd.concat([provenance(story), pd.DataFrame({"Item": ["Command"], "Value": [again.command]})])
    note = f"{again.note} {methods.disclosure(story)}"
    _step(deck, story, Exhibit("Appendix", "How to repeat this analysis", table=facts, note=note))
    properties = deck.core_properties
    properties.title = writable(story.heading)[:255]
    properties.author = properties.last_modified_by = properties.comments = ""
    deck.save(file := io.BytesIO())
    return file.getvalue()


def _box(top: float, height: float, left: float = MARGIN, width: float = WIDTH - 2 * MARGIN) -> Box:
    return Inches(left), Inches(top), Inches(width), Inches(height)


def _place(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = box


def _blank_deck() -> Any:
    """Wide slides, with the layouts set so that a slide added by hand matches the rest."""
    deck = Presentation()
    stretch = Inches(WIDTH) / (deck.slide_width or 1)
    deck.slide_width, deck.slide_height = Inches(WIDTH), Inches(HEIGHT)
    for layout in (*deck.slide_layouts, deck.slide_master):
        for shape in layout.placeholders:
            _place(shape, (int(stretch * shape.left), shape.top, int(stretch * shape.width), shape.height))
    layouts = deck.slide_layouts
    for kind in (POINTS, TITLE_ONLY):
        _place(layouts[kind].placeholders[0], _box(0.75, 1.2))
    _place(layouts[POINTS].placeholders[1], _box(BODY_TOP - 0.4, BODY_HEIGHT + 0.6))
    _place(layouts[COVER].placeholders[0], _box(2.3, 1.7))
    _place(layouts[COVER].placeholders[1], _box(4.1, 1.3))
    layouts[COVER].background.fill.solid()
    layouts[COVER].background.fill.fore_color.rgb = NAVY
    return deck


def _write(
    shape: Any, text: str, size: float, colour: RGBColor, *, bold: bool = False, right: bool = False
) -> None:
    frame = shape.text_frame
    frame.text, frame.word_wrap = writable(text), True
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.RIGHT if right else PP_ALIGN.LEFT
        for font in (paragraph.font, *(run.font for run in paragraph.runs)):
            font.size, font.bold, font.color.rgb = Pt(size), bold, colour


def _fitting(text: str, height: float, largest: int) -> int:
    """The largest type at which the text fits this height, for letters half an em wide."""
    across = 72 * (WIDTH - 2 * MARGIN - 0.2)
    sizes = range(largest, 8, -1)
    return next((s for s in sizes if math.ceil(len(text) * s / 2 / across) * 1.2 * s <= 72 * height), 8)


def _cover(deck: Any, story: Story) -> None:
    slide = deck.slides.add_slide(deck.slide_layouts[COVER])
    _write(slide.shapes.title, story.heading, _fitting(story.heading, 1.6, 48), WHITE, bold=True)
    slide.shapes.title.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
    lines = [story.subheading, SYNTHETIC if story.cohort.synthetic else story.cohort.name]
    _write(slide.placeholders[1], "\n".join(lines), 22, PALE)
    _write(slide.shapes.add_textbox(*_box(6.75, 0.4)), NOTICE, 13, PALE)


def _slide(deck: Any, story: Story, step: Exhibit, layout: int = TITLE_ONLY) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    shapes = slide.shapes
    _write(shapes.title, step.sentence, _fitting(step.sentence, 1.15, 27), INK, bold=True)
    shapes.title.text_frame.vertical_anchor = MSO_ANCHOR.TOP
    shapes.title.text_frame.auto_size = MSO_AUTO_SIZE.NONE
    _write(shapes.add_textbox(*_box(0.38, 0.4, width=8)), step.title, 16, BLUE, bold=True)
    if story.cohort.synthetic:
        mark = shapes.add_textbox(*_box(0.38, 0.4, WIDTH - MARGIN - 3, 3))
        _write(mark, "Synthetic data", 16, AMBER, bold=True, right=True)
    if step.note:
        _write(shapes.add_textbox(*_box(6.78, 0.55)), step.note, _fitting(step.note, 0.5, 13), SOFT)
    return slide


def _step(deck: Any, story: Story, step: Exhibit) -> None:
    top = BODY_TOP - 0.5 * (len(step.sentence) < 60)
    if step.figure or step.table is None:
        slide = _slide(deck, story, step)
        if step.figure:
            frame = add_chart(slide.shapes, step.figure, _box(top, BODY_TOP + BODY_HEIGHT - top))
            frame._element.nvGraphicFramePr.cNvPr.set("descr", writable(step.sentence))
        return
    for part in _pages(step.table):
        _table(_slide(deck, story, step).shapes, part, step.table, top)


def _pages(table: pd.DataFrame) -> list[pd.DataFrame]:
    """A variable's indented lines stay with it where they can."""
    pages = []
    while len(table) > TABLE_ROWS:
        heads = [line for line in range(4, TABLE_ROWS + 1) if not table.iloc[line, 0].startswith("\u2003")]
        end = max(heads, default=TABLE_ROWS)
        pages.append(table.iloc[:end])
        table = table.iloc[end:]
    return [*pages, table]


def _table(shapes: Any, frame: pd.DataFrame, whole: pd.DataFrame, top: float) -> None:
    """Sized for the `whole` that this is a page of, so that its pages match."""
    lines = [list(frame.columns), *frame.to_numpy().tolist()]
    widest = 90 if len(whole.columns) < 4 else 26  # letters, beyond which a cell wraps
    longest = [
        max(len(name) // 2, *map(len, "\n".join([*name.split(), *cells]).split("\n")))
        for name, cells in whole.items()
    ]
    letters = [3 + min(length, widest) for length in longest]
    rows = 1 + min(len(whole), TABLE_ROWS) + max(longest) // 100
    width, height = WIDTH - 2 * MARGIN - 0.2, min(0.8, (BODY_TOP + BODY_HEIGHT - top - 0.3) / rows)
    size = max(10, min(20, int(30 * height), int(72 * width / sum(letters) / 0.48)))
    box = _box(top + 0.1, height * len(lines), MARGIN + 0.1, width)
    table, right = shapes.add_table(len(lines), len(letters), *box).table, is_figures(whole)
    for column, share in zip(table.columns, letters, strict=True):
        column.width = Inches(width * share / sum(letters))
    for number, (row, line) in enumerate(zip(table.rows, lines, strict=True)):
        for cell, text, figures in zip(row.cells, line, right, strict=True):
            _write(cell, text, size, INK if number else WHITE, bold=not number, right=figures)
            cell.vertical_anchor, cell.margin_top, cell.margin_bottom = MSO_ANCHOR.MIDDLE, Pt(1), Pt(1)
            cell.fill.solid()
            cell.fill.fore_color.rgb = (WHITE if number % 2 else TINT) if number else NAVY
