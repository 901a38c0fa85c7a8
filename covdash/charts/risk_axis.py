"""An axis that is laid out in log-odds, where contributions add up, and read in risk."""

import textwrap
from typing import Any

from scipy.special import logit

from covdash.charts.theme import literal

# In the order in which they get a place: the roundest first.
_TICKS = (
    50, 10, 1, 90, 0.1, 99, 0.01, 99.9, 0.001, 5, 20, 2, 80, 95, 0.5, 0.2, 30, 70, 98, 0.05, 0.02,
    3, 40, 60, 15, 7, 1.5, 0.3, 0.7, 4, 25, 75, 85, 0.03, 0.003, 0.0001, 99.99,
)  # fmt: skip
_TICK_PIXELS = 58


def risk_axis(low: float, high: float, pixels: float) -> dict[str, Any]:
    """Plotly's settings for an axis from `low` to `high` log-odds, with ticks that have room to be read."""
    gap = (high - low) * _TICK_PIXELS / pixels
    ticks: dict[float, str] = {}
    for tick in _TICKS:
        at = float(logit(tick / 100))
        if low + gap / 3 <= at <= high - gap / 3 and all(abs(at - other) >= gap for other in ticks):
            ticks[at] = f"{tick:g}%"
    places = sorted(ticks)
    return {
        "range": [low, high],
        "tickvals": places,
        "ticktext": [ticks[at] for at in places],
        "tickangle": 0,
        "fixedrange": True,
    }


def wrapped(text: str, letters: int, lines: int) -> str:
    """Users' text, broken into lines that fit and made safe for Plotly."""
    broken = textwrap.wrap(text, letters)
    if len(broken) > lines:
        broken[lines - 1] = f"{broken[lines - 1][: letters - 1]}…"
    return "<br>".join(literal(line) for line in broken[:lines])
