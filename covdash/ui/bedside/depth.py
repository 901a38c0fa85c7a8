"""The force plot, and the tabs beneath it. Only the open tab is worked out."""

import math

import numpy as np
import pandas as pd
import streamlit as st

from covdash.bedside.assessment import Assessment
from covdash.bedside.change import change_sentence, what_if_sentence
from covdash.bedside.entry import read_number
from covdash.bedside.forces import forces_sentence
from covdash.bedside.trust import cautions, provenance_sentence, similar_risk_sentence, values_used
from covdash.bedside.wording import NOT_A_TREATMENT_EFFECT, number, odds_words, shown_unit
from covdash.charts.force import force_plot, force_plots
from covdash.charts.stay import stay_chart
from covdash.charts.waterfall import change_chart, waterfall
from covdash.ui.bedside.bed import Bed
from covdash.ui.bedside.grid import page_width
from covdash.ui.bedside.scores import show_scores
from covdash.ui.widgets import finding, show_chart, show_checks, show_table, table_downloads, text


def chosen_day(bed: Bed, assessment: Assessment, edited: int = 0) -> int:
    """Today, unless the user is looking back. An edit to a later day must be seen, so it ends that."""
    key = _day_key(bed, assessment)
    if edited > st.session_state.get(key, assessment.today):
        bed.looks += 1
    return int(st.session_state.get(_day_key(bed, assessment), assessment.today))


def _day_key(bed: Bed, assessment: Assessment) -> str:
    return f"day {bed.token} {assessment.today} {bed.looks}"


def day_slider(bed: Bed, assessment: Assessment) -> None:
    if (today := assessment.today) > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Look back", width="content")
            key = _day_key(bed, assessment)
            st.slider("Day shown", 1, today, today, format="Day %d", key=key, label_visibility="collapsed")


def show_why(assessment: Assessment, day: int) -> None:
    if assessment.withheld(day):
        st.caption("This day could not be scored. Look back to another.")
        return
    forces = assessment.forces(day).by_measure()
    st.markdown(f"**Why{f', on day {day}' * (day < assessment.today)}?** {text(forces_sentence(forces))}")
    show_chart(force_plot(forces, synthetic=assessment.synthetic, width=page_width()), "Force plot")
    notes = [
        "Red raises the risk and blue lowers it, from the base rate: the model's risk for a typical patient."
    ]
    windowing = assessment.model.timeline.windowing if assessment.model.timeline else None
    if windowing and windowing.features not in ("last", "admission"):
        notes.append(
            f"An arrow sums a variable's last {windowing.window_days} days, and shows its latest value."
        )
    st.caption(" ".join(notes + ["The shares are approximate; their sum is exact."] * forces.approximate))


def show_depth(bed: Bed, assessment: Assessment, day: int) -> None:
    timed = assessment.model.timeline is not None
    views = {
        **({"What changed": _changed, "The stay": _stay, "Compare days": _compare} if timed else {}),
        "Every contribution": _contributions,
        "What if": _what_if,
        "Can I trust it?": _trust,
        "NEWS2 and 4C": _scores,
    }
    tabs = st.tabs(list(views), key=f"bedside tabs {timed}", on_change="rerun")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                if bed.entry.doubts:
                    st.caption("Settle the value that is in doubt first.")
                elif assessment.withheld(day) and view not in (_scores, _stay, _compare):
                    st.caption("This appears once the risk can be estimated.")
                else:
                    view(bed, assessment, day)


def _changed(bed: Bed, assessment: Assessment, day: int) -> None:
    if (change := assessment.change(day)) is None:
        st.caption("This appears once two days in a row are scored.")
        return
    finding(change_sentence(change, "Since yesterday" if day == assessment.today else f"Since day {day - 1}"))
    show_chart(change_chart(change, synthetic=assessment.synthetic, width=page_width()), "What changed")
    st.caption(
        "A variable can move the risk with no new value: old days drop out, and variables act together."
    )
    table_downloads(change.table, "What changed", synthetic=assessment.synthetic)


def _stay(bed: Bed, assessment: Assessment, day: int) -> None:
    values, average = bed.entry.table(), assessment.model.card.prevalence
    if values.empty:
        st.caption("This appears once a day has values.")
        return
    columns = min(max(page_width() // 250, 1), 4)
    show_chart(
        stay_chart(assessment.days, values, average, synthetic=assessment.synthetic, columns=columns),
        "The stay",
    )
    st.caption("Green is a usual adult range, and laboratories differ. Orange values lie outside it.")
    table = values.pivot(index="day", columns="name", values="words")
    table_downloads(assessment.days.join(table, on="day"), "The stay", synthetic=assessment.synthetic)


def _compare(bed: Bed, assessment: Assessment, day: int) -> None:
    days = assessment.days_with_risk
    spread = sorted({days[max(len(days) * third // 3 - 1, 0)] for third in (1, 2, 3)}) if days else []
    key = f"compared {bed.token} {days}"
    chosen = st.multiselect(
        "Days to compare", days, spread, lambda on: f"Day {on}", key=key, max_selections=6
    )
    if chosen:
        plots = {f"Day {on}": assessment.forces(on).by_measure() for on in sorted(chosen)}
        show_chart(
            force_plots(plots, synthetic=assessment.synthetic, width=page_width()), "Force plots by day"
        )


def _contributions(bed: Bed, assessment: Assessment, day: int) -> None:
    features, synthetic = assessment.forces(day), assessment.synthetic
    summed = features.by_measure()
    shown = summed
    if len(summed.table) < len(features.table):
        detail = st.segmented_control(
            "Detail",
            ["By clinical variable", "By feature"],
            default="By clinical variable",
            required=True,
            label_visibility="collapsed",
        )
        shown = features if detail == "By feature" else summed
    show_chart(waterfall(shown, synthetic=synthetic, width=page_width()), "Waterfall")
    table = features.table
    if len(summed.table) < len(table):
        words = {g.name: f"{g.label}: {odds_words(g.contribution)}" for g in summed.table.itertuples()}
        group = st.selectbox("Open a variable to its features", words, format_func=words.__getitem__)
        table = table[table["group"] == group]
    readable = pd.DataFrame(
        {"Feature": table["label"], "Value": table["value"], "Effect": table["contribution"].map(odds_words)}
    )
    exported = features.table[["group_label", "label", "value", "contribution"]].set_axis(
        ["variable", "feature", "value", "log-odds"], axis=1
    )
    show_table(exported, "Contributions", synthetic=synthetic, shown=readable)


def _what_if(bed: Bed, assessment: Assessment, day: int) -> None:
    fields = {each.name: each for each in assessment.fields if each.kind != "date"}
    if not fields:
        return
    left, right = st.columns(2)
    asked = fields[
        left.selectbox(
            "Alter", fields, format_func=lambda name: f"{fields[name].label}", key=f"alter {bed.token}"
        )
    ]
    now, unit = assessment.latest[asked.name].iloc[day - 1], bed.entry.unit(asked.name)
    key, label = f"if {bed.token} {day} {asked.name} {unit} {now}", f"From {text(asked.words(now, unit))} to"
    if asked.levels or asked.kind == "categorical":
        level = right.selectbox(label, asked.levels, None, key=key)
        value = level if level is None or asked.kind == "categorical" else asked.levels.index(level)
    else:
        start = None if pd.isna(now) else float(number(asked.converted(now, asked.unit, unit)))
        spread = np.ptp(asked.converted(np.array(asked.trained or (0, 100)), asked.unit, unit))
        step = 10.0 ** min(math.floor(math.log10(max(spread, 1e-3) / 10)), 1)
        label += f" ({text(shown_unit(unit))})" * bool(shown_unit(unit))
        typed = right.number_input(label, value=start, step=step, format="%g", key=key)
        reading = None if typed in (None, start) else read_number(asked, round(typed, 9), unit)
        if reading and reading.doubt:
            st.error(text(reading.doubt), icon=":material/help:")
            return
        value = reading.value if reading else None
    if value is None:
        st.caption(
            f"Alter a value to see the risk move. The patient's own values stay. {NOT_A_TREATMENT_EFFECT}"
        )
        return
    change = assessment.what_if(day, asked, value)
    finding(
        what_if_sentence(change, asked.label, asked.words(value, unit) if not asked.levels else str(level))
    )
    st.caption(NOT_A_TREATMENT_EFFECT)
    show_chart(change_chart(change, synthetic=assessment.synthetic, width=page_width(), top=3), "What if")


def _trust(bed: Bed, assessment: Assessment, day: int) -> None:
    finding(similar_risk_sentence(assessment.model, assessment.risks[day - 1]))
    st.markdown(text(provenance_sentence(assessment.model)))
    show_checks(cautions(assessment, day, bed.entry.units))
    used = values_used(assessment, day, bed.entry.units)
    show_table(used.loc[:, (used != "").any()], "Values used", synthetic=assessment.synthetic)


def _scores(bed: Bed, assessment: Assessment, day: int) -> None:
    show_scores(bed.forms, day, daily=assessment.model.timeline is not None)
