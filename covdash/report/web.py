"""The report and the presentation as web pages. Each holds all that it needs, and may fetch nothing."""

import base64
import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from covdash.bedside.wording import NOTICE
from covdash.report import methods, tripod
from covdash.report.layout import is_figures
from covdash.report.repeating import PLAN_FILE, repeat
from covdash.report.story import SYNTHETIC, Exhibit, Story


def report_html(story: Story) -> bytes:
    parts, again = tripod.contents(story), repeat(story)
    plan = base64.b64encode(again.plan).decode() if again.plan else ""
    context = {"parts": parts, "repeat": again, "plan": plan, "plan_file": PLAN_FILE}
    return _page("report.html", story, tripod.exhibits_in(parts), context).encode()


def deck_html(story: Story, steps: Sequence[Exhibit], *, dark: bool = False) -> str:
    return _page("deck.html", story, steps, {"steps": steps, "dark": dark})


def _page(name: str, story: Story, shown: Sequence[Exhibit], context: dict[str, Any]) -> str:
    charts = [exhibit for exhibit in shown if exhibit.figure]
    return (
        _templates()
        .get_template(name)
        .render(
            story=story,
            synthetic=SYNTHETIC * story.cohort.synthetic,
            notice=NOTICE,
            disclosure=methods.disclosure(story),
            charts=charts,
            drawings=[_drawing(exhibit) for exhibit in charts],
            plotly=get_plotlyjs(),
            **context,
        )
    )


def _drawing(exhibit: Exhibit) -> dict[str, Any]:
    """Only what is drawn. What a pointer would reveal on the dashboard may hold counts."""
    assert exhibit.figure is not None
    figure = json.loads(exhibit.figure.to_json())
    figure["layout"].pop("template", None)
    for trace in figure["data"]:
        for unseen in ("customdata", "hovertemplate", "hovertext"):
            trace.pop(unseen, None)
    return figure


def _cells(table: pd.DataFrame) -> dict[str, Any]:
    return {"names": list(table.columns), "rows": table.to_numpy().tolist(), "figures": is_figures(table)}


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["cells"] = _cells
    templates.tests["exhibit"] = lambda block: isinstance(block, Exhibit)
    return templates
