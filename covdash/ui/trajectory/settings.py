"""What to predict, from which days, and how each measurement is read."""

from typing import Any, get_args

import streamlit as st

from covdash.cohort.plan import Plan, TimePlan
from covdash.cohort.schema import DailyRule, Measure, TimeUnit, Windowing
from covdash.cohort.source import Source
from covdash.trajectory.editing import edited_measures, measure_sheet
from covdash.trajectory.features import FEATURE_SETS
from covdash.ui.widgets import problems
from covdash.ui.workspace import workspace

TARGETS = {"horizon": "Death within the hours below", "stay": "Death in this stay"}
FEATURES_HELP = """
- **Admission only**: the first day's values.
- **Latest values**: the most recent value in the window.
- **Summaries**: first, last, lowest, highest, median and count.
- **Splines**: the latest value and a smooth curve, where five days have values.
- **Summaries and shape**: also trend, change, variability, arc length, curvature and the value's age.
"""


def _windowing(now: Windowing, key: str) -> Windowing:
    left, right = st.columns(2)
    target = left.selectbox(
        "What to predict", TARGETS, list(TARGETS).index(now.target), TARGETS.__getitem__, key=f"target {key}"
    )
    features = right.selectbox(
        "What the model sees of each measurement",
        FEATURE_SETS,
        list(FEATURE_SETS).index(now.features),
        FEATURE_SETS.__getitem__,
        key=f"features {key}",
        help=FEATURES_HELP,
    )
    first, second, third = st.columns(3)
    ahead: dict[str, Any] = {
        "max_value": 24.0 * 365,
        "step": 6.0,
        "format": "%g",
        "disabled": target == "stay",
    }
    horizon = first.number_input(
        "Hours ahead", 1.0, value=float(now.horizon_hours), key=f"horizon {key}", **ahead
    )
    gap = second.number_input(
        "After a gap of (hours)",
        0.0,
        value=float(now.gap_hours),
        key=f"gap {key}",
        help="Time to act on a warning. Days whose stay ends within the gap are left out.",
        **ahead,
    )
    days = third.number_input("Days to look back", 1, 60, now.window_days, key=f"window {key}")
    daily = st.checkbox(
        "Reduce each measurement to one value a day",
        now.daily,
        key=f"daily {key}",
        help="Without this, the model needs every timed value, and refuses values typed day by day.",
    )
    measured = st.checkbox(
        "Predict only on days with a measurement", now.measured_days_only, key=f"only {key}"
    )
    chosen = {"target": target, "features": features, "horizon_hours": horizon, "gap_hours": gap}
    return Windowing(**chosen, window_days=days, daily=daily, measured_days_only=measured)


def _measures(source: Source, time: TimePlan, key: str) -> tuple[Measure, ...]:
    work = workspace()
    loaded = work.source is not None and work.source.digest == source.digest and work.cohort
    if not (loaded and work.cohort and work.cohort.timeline):
        st.caption("Units and ranges can be edited here once the columns are settled.")
        return time.measures
    now, edits = work.cohort.timeline.measures, time.measures
    number = st.column_config.NumberColumn
    with st.form(f"measures {key}", border=False):
        st.caption(
            "Values outside the plausible range count as missing. Stating another unit brings its ranges, "
            "and converts no value. The normal range is only drawn."
        )
        sheet = st.data_editor(
            measure_sheet(now),
            key=f"sheet {key} {hash(now)}",
            hide_index=True,
            disabled=["Column"],
            placeholder="",
            column_config={
                "Daily value": st.column_config.SelectboxColumn(
                    options=get_args(DailyRule), required=True, width=95
                ),
                "Column": st.column_config.TextColumn(width=130, pinned=True),
                "Name": st.column_config.TextColumn(width=160),
                "Unit": st.column_config.TextColumn(width=75),
                **{
                    f"{kind} {side}": number(format="%g", width=110)
                    for kind in ("Plausible", "Normal")
                    for side in ("from", "to")
                },
            },
        )
        with st.container(horizontal=True):
            apply = st.form_submit_button("Apply these changes")
            restore = st.form_submit_button("Go back to the proposals", type="tertiary", disabled=not edits)
    if apply:
        with problems():
            return edited_measures(sheet, now, edits)
    return () if restore else edits


def time_settings(source: Source, plan: Plan) -> Plan:
    """The plan with the user's settings. The caller keeps it, and passes it back on the next run."""
    if plan.time is None:
        return plan
    # Settings that arrive from elsewhere, such as a saved plan, must replace what the widgets hold.
    state = st.session_state.setdefault("time settings", {"shown": None, "turn": 0})
    if state["shown"] != (source.digest, plan.time.windowing, plan.time.unit):
        state["turn"] += 1
    key, unit = str(state["turn"]), plan.time.unit
    windowing = _windowing(plan.time.windowing, key)
    if any(column.kind == "numeric" for column in (*plan.having("time"), *plan.having("end"))):
        units = get_args(TimeUnit)
        unit = st.radio(
            "Times that are numbers count", units, units.index(unit), horizontal=True, key=f"unit {key}"
        )
    state["shown"] = source.digest, windowing, unit
    measures = plan.time.measures
    fold = st.expander("Units, daily values and plausible ranges", key="measure sheet", on_change="rerun")
    if fold.open:
        with fold:
            measures = _measures(source, plan.time, key)
    return plan.model_copy(update={"time": TimePlan(windowing=windowing, unit=unit, measures=measures)})
