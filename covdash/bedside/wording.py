"""Risks and values in the words that a clinician would say aloud."""

import math

import numpy as np
import pandas as pd

NOTICE = (
    "covdash is research software, not a certified medical device, "
    "and not for decisions to withhold or withdraw care."
)
NOT_A_PROGNOSIS = "A low risk tomorrow is not a prognosis for the stay."
NOT_A_TREATMENT_EFFECT = "This describes the model. It is not the effect of a treatment."
FIRST_DAY = "The risk cannot be estimated yet: the model first looks 24 hours after admission."
MISSING = "missing"
YES_OR_NO = "yes/no"


def percent(risk: float) -> str:
    """Never 0% or 100%: no model knows that."""
    if risk < 0.00095:
        return "under 0.1%"
    if risk > 0.99:
        return "over 99%"
    return f"{risk:.1%}" if risk < 0.0995 else f"{risk:.0%}"


def frequency(risk: float) -> str:
    if risk < 0.00095:
        return "fewer than 1 in 1,000"
    if risk > 0.99:
        return "more than 99 in 100"
    out_of = 1000 if risk < 0.0095 else 100
    return f"about {max(1, round(risk * out_of))} in {out_of:,}"


def risk_words(risk: float) -> str:
    return f"{percent(risk)}, {frequency(risk)}"


def against_average(risk: float, average: float) -> str:
    """ "3.1 times the cohort's average of 2.9%"."""
    ratio = risk / average
    if ratio >= 1.25:
        relation = f"{ratio:.1f} times" if ratio < 9.95 else f"{ratio:.0f} times"
    else:
        relation = "close to" if ratio > 0.8 else "below" if ratio > 0.33 else "well below"
    return f"{relation} the cohort's average of {percent(average)}"


def odds_words(contribution: float) -> str:
    """What a contribution on the log-odds scale does to the odds."""
    factor = math.exp(min(abs(contribution), 20))
    return f"odds {'×' if contribution >= 0 else '÷'} {factor:,.{2 if factor < 10 else 0}f}"


def number(value: float, digits: int = 4) -> str:
    """Enough digits for any chart of vitals or labs, and no exponent."""
    digits = max(digits, len(f"{abs(value):.0f}"))
    return np.format_float_positional(value + 0.0, digits, unique=False, fractional=False, trim="-")


def value_words(value: object, unit: str = "") -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return MISSING
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    amount = float(value)  # type: ignore[arg-type]
    if unit == YES_OR_NO and amount in (0, 1):
        return "yes" if amount else "no"
    unit = shown_unit(unit)
    joint = "" if unit in ("", "%", "/min") else " ×" if unit.startswith("10") else " "
    return f"{number(amount)}{joint}{unit}"


def shown_unit(unit: str) -> str:
    """Some units of the catalogue say nothing that the name has not."""
    return "" if unit.removesuffix(" a day") in (YES_OR_NO, "points", "ratio", "pH") else unit


def bare_label(label: str, unit: str) -> str:
    """ "Age (years)" without its unit, for wherever the unit stands beside the value."""
    return label.removesuffix(f"({unit})").removesuffix(f"[{unit}]").strip() or label


def age_words(hours: float) -> str:
    """How long before a risk a value was measured."""
    days = int(hours // 24)
    return ("today", "yesterday")[days] if days < 2 else f"{days} days ago"
