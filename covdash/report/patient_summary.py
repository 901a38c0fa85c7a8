"""One patient on one printed page. The file holds its own charts, so it opens with no network."""

from collections.abc import Mapping
from datetime import datetime
from importlib.resources import files

from covdash.bedside.assessment import Assessment
from covdash.bedside.change import change_sentence
from covdash.bedside.entry import Entry
from covdash.bedside.forces import forces_sentence
from covdash.bedside.score_forms import finished_scores
from covdash.bedside.trust import (
    cautions,
    cluster_sentence,
    provenance_sentence,
    similar_risk_sentence,
    values_used,
)
from covdash.bedside.wording import MISSING, NOT_A_PROGNOSIS, NOTICE, against_average, frequency, percent
from covdash.charts.force import force_plot
from covdash.charts.stay import levels_chart, risk_by_day
from covdash.errors import InputError

WIDTH, VALUES = 700, 20


def patient_summary(
    assessment: Assessment,
    day: int,
    *,
    title: str,
    units: Mapping[str, str] | None = None,
    forms: Mapping[str, Entry] | None = None,
) -> bytes:
    import jinja2
    from plotly.offline import get_plotlyjs

    if reason := assessment.withheld(day):
        raise InputError(reason)
    model, synthetic, risk = assessment.model, assessment.synthetic, assessment.risks[day - 1]
    forces, change = assessment.forces(day).by_measure(), assessment.change(day)
    figures = {"why": force_plot(forces, synthetic=synthetic, width=WIDTH).update_layout(width=WIDTH)}
    if len(model.outcome.levels) > 2:
        figures["beside"] = levels_chart(assessment.levels(day), synthetic=synthetic)
    elif day > 1:
        days = assessment.days.head(day)
        figures["beside"] = risk_by_day(
            days, model.card.prevalence, chosen=day, synthetic=synthetic, height=180
        )
    if "beside" in figures:
        figures["beside"].update_layout(width=WIDTH // 2, font_size=11)
    used = values_used(assessment, day, units)
    used = used[used["Value"] != MISSING]
    scores = finished_scores(forms or {})
    next_day = model.timeline is not None and model.timeline.windowing.target == "horizon"
    template = (files(__package__) / "patient_summary.html").read_text("utf-8")
    return (
        jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined)
        .render(
            title=title,
            synthetic=synthetic,
            printed=f"{datetime.now():%d %b %Y, %H:%M}",
            outcome=model.outcome.label,
            risk=percent(risk),
            frequency=frequency(risk),
            comparison=against_average(risk, model.card.prevalence),
            when=assessment.when(day),
            why=forces_sentence(forces),
            change=change_sentence(change, f"Since day {day - 1}") if change else "",
            values=used.head(VALUES).to_dict("records"),
            more=max(len(used) - VALUES, 0),
            cautions=[check.message for check in cautions(assessment, day, units)],
            beside=[f"{score.sentence(inputs)} {score.outcome}." for score, inputs in scores],
            trust=[
                similar_risk_sentence(model, risk),
                cluster_sentence(assessment),
                provenance_sentence(model),
            ],
            notices=[*[NOT_A_PROGNOSIS] * next_day, NOTICE, *(score.credit for score, _ in scores)],
            plotly=get_plotlyjs(),
            figures={
                name: figure.update_layout(template="plotly_white").to_html(
                    full_html=False, include_plotlyjs=False, config={"staticPlot": True}
                )
                for name, figure in figures.items()
            },
        )
        .encode()
    )
