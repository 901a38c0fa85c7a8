"""The risk, large, with the values that it rests on."""

from html import escape

import streamlit as st

from covdash.analysis.clinical_scores import NEWS2
from covdash.bedside.assessment import Assessment
from covdash.bedside.fields import KEY_FIELDS
from covdash.bedside.score_forms import finished_scores
from covdash.bedside.trust import cautions, cluster_sentence, values_used
from covdash.bedside.wording import MISSING, NOT_A_PROGNOSIS, against_average, frequency, percent
from covdash.charts.stay import levels_chart, risk_by_day
from covdash.cohort.words import capitalised
from covdash.ui.bedside.bed import Bed
from covdash.ui.bedside.grid import show_doubts
from covdash.ui.widgets import show_chart


def show_answer(bed: Bed, assessment: Assessment, day: int) -> None:
    if bed.entry.doubts:
        _card(assessment, day, _no_risk("The risk is held back while a value is in doubt."))
        show_doubts(bed.grid)
    elif reason := assessment.withheld(day):
        _card(assessment, day, _no_risk(reason) + _values(bed, assessment, day))
    else:
        grounds = _values(bed, assessment, day) + _cautions(bed, assessment, day)
        _card(assessment, day, _risk(assessment, day) + grounds)


def show_risks(assessment: Assessment, day: int) -> None:
    """Each level's probability, and each day's risk."""
    model, synthetic = assessment.model, assessment.synthetic
    if len(model.outcome.levels) > 2 and not assessment.withheld(day):
        show_chart(levels_chart(assessment.levels(day), synthetic=synthetic), "Probability of each level")
    if assessment.today > 1:
        figure = risk_by_day(assessment.days, model.card.prevalence, chosen=day, synthetic=synthetic)
        show_chart(figure, "Risk on each day")


def show_beside(bed: Bed, assessment: Assessment) -> None:
    """What else is known of the patient, each under its own outcome."""
    tiles, timed = [], assessment.model.timeline is not None
    for score, inputs in finished_scores(bed.form_entries):
        extremes = timed and score.name == NEWS2.name and not bed.form_entries[score.name].typed
        tiles.append((score.sentence(inputs), score.outcome + ", from the day's extremes" * extremes))
    if cluster := cluster_sentence(assessment):
        tiles.append((cluster, f"Patients who looked alike{' on their first day' * timed}"))
    drawn = []
    for sentence, about in tiles:
        figure, colon, rest = map(escape, sentence.partition(": "))
        drawn.append(f"<div><p><b>{figure}</b>{colon}{rest}</p><small>{escape(about)}</small></div>")
    if drawn:
        st.html(f'<div class="bedside-tiles">{"".join(drawn)}</div>')


def _card(assessment: Assessment, day: int, body: str) -> None:
    heading = escape(f"Risk of {assessment.model.outcome.label}")
    heading += f" <mark>Looking back to day {day}</mark>" * (day < assessment.today)
    st.html(f'<section class="risk-card" aria-live="polite"><p class="outcome">{heading}</p>{body}</section>')


def _no_risk(reason: str) -> str:
    return f'<p class="no-risk">{escape(reason)}</p>'


def _risk(assessment: Assessment, day: int) -> str:
    risk, timeline = float(assessment.risks[day - 1]), assessment.model.timeline
    average, shown = assessment.model.card.prevalence, percent(risk)
    people = "".join(
        f'<i class="{"on" * (risk >= 0.0095 and place < round(100 * risk))}"></i>' for place in range(100)
    )
    notes = [f"{assessment.when(day)}."] if timeline else []
    notes += [NOT_A_PROGNOSIS] if timeline and timeline.windowing.target == "horizon" else []
    trend = ""
    if day - 1 in assessment.days_with_risk and (before := percent(assessment.risks[day - 2])) != shown:
        way = "up" if risk > assessment.risks[day - 2] else "down"
        trend = f'<span class="trend {way}">{"▲" if way == "up" else "▼"} from {before} the day before</span>'
    comparison = against_average(risk, average)
    return (
        f'<div class="figures"><div><p><strong class="risk {"raised" * (risk >= 1.25 * average)}'
        f' {"wordy" * shown[0].isalpha()}">{shown}</strong>'
        f'<span class="frequency">{frequency(risk)}</span></p>'
        f"<p>{escape(capitalised(comparison))}</p>{trend}</div>"
        f'<div class="people" aria-hidden="true">{people}</div></div>'
        f'<p class="small">{escape(" ".join(notes))}</p>'
    )


def _values(bed: Bed, assessment: Assessment, day: int) -> str:
    """The key values, and any other that was typed for this day."""
    used, chips = values_used(assessment, day, bed.entry.units), []
    for place, (asked, line) in enumerate(zip(assessment.fields, used.itertuples(), strict=True)):
        typed = (asked.name, day if asked.daily else 0) in bed.entry.typed
        if line.Value != MISSING and (place < KEY_FIELDS or typed):
            age = f" <em>{line.Measured}</em>" if line.Measured not in ("", "today") else ""
            chips.append(f"<li>{escape(line.Variable)} <b>{escape(line.Value)}</b>{age}</li>")
    others = int((used["Value"] != MISSING).sum()) - len(chips)
    chips += [f'<li class="others">and {others} more</li>'] if others else []
    return f'<ul class="values-used" aria-label="Values used">{"".join(chips)}</ul>' if chips else ""


def _cautions(bed: Bed, assessment: Assessment, day: int) -> str:
    return "".join(
        f'<p class="caution">{escape(c.message)}</p>' for c in cautions(assessment, day, bed.entry.units)
    )
