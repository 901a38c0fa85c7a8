import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

from covdash.bedside.change import change_between, change_sentence
from covdash.bedside.forces import forces_of, forces_sentence
from covdash.bedside.wording import against_average, number, risk_words
from covdash.charts.force import LABEL_WIDTH, LABELS, force_plot, force_plots
from covdash.charts.waterfall import change_chart, waterfall
from covdash.cohort.schema import Measure, Variable

SPO2 = Measure(name="spo2", label="Oxygen saturation", unit="%")


def forces(contributions, base=-4.0):
    variables = [Variable(name=name, label=name, kind="numeric") for name in contributions]
    return forces_of(variables, pd.Series(1.0, list(contributions)), pd.Series(contributions), base)


def day(spo2, last, lowest, age):
    variables = [
        Variable(name="age", label="Age", kind="numeric", unit="years"),
        Variable(name="last", label="Last oxygen saturation", kind="numeric", unit="%", measure="spo2"),
        Variable(name="min", label="Lowest oxygen saturation", kind="numeric", unit="%", measure="spo2"),
    ]
    values = pd.Series({"age": 71, "last": spo2, "min": 80})
    added = pd.Series({"age": age, "last": last, "min": lowest})
    return forces_of(variables, values, added, logit(0.02), measures=[SPO2], latest={"spo2": spo2})


@pytest.mark.parametrize(
    ("risk", "words"),
    [
        (0.042, "4.2%, about 4 in 100"),
        (0.234, "23%, about 23 in 100"),
        (0.0996, "10%, about 10 in 100"),
        (0.0096, "1.0%, about 1 in 100"),
        (0.0042, "0.4%, about 4 in 1,000"),
        (0, "under 0.1%, fewer than 1 in 1,000"),
        (1, "over 99%, more than 99 in 100"),
    ],
)
def test_risks_in_words(risk, words):
    assert risk_words(risk) == words


def test_numbers_and_comparisons_in_words():
    assert [number(x) for x in (38.6, 82.0, 0.013, 123456.7, -0.0)] == ["38.6", "82", "0.013", "123457", "0"]
    assert against_average(0.09, 0.03) == "3.0 times the cohort's average of 3.0%"
    assert against_average(0.02, 0.03).startswith("below")


def test_features_sum_by_clinical_variable():
    summed = day(88, 0.4, 0.3, -0.5).by_measure()
    assert summed.table[["label", "value"]].to_numpy().tolist() == [
        ["Oxygen saturation", "88%"],
        ["Age", "71 years"],
    ]
    assert summed.table["contribution"].tolist() == pytest.approx([0.7, -0.5])
    assert forces_sentence(summed) == (
        "The risk is raised most by oxygen saturation (88%), and lowered most by age (71 years)."
    )


def test_what_changed_adds_up_and_is_said():
    change = change_between(day(95, -0.2, 0.2, 0), day(84, 1.0, 0.4, 0.01), ("Day 1", "Day 2"))
    assert change.table["difference"].sum() == pytest.approx(logit(change.after.risk) - logit(0.02))
    assert change_sentence(change) == (
        "Since yesterday the risk has risen from 2.0% to 7.7%, mostly through oxygen saturation (95 → 84%)."
    )
    assert expit(change_chart(change, synthetic=False).data[2].x) == pytest.approx([0.02, change.after.risk])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.floats(-3, 3), min_size=1, max_size=30), st.floats(-7, 1), st.integers(340, 1400))
def test_labels_keep_apart_and_inside_and_ticks_are_risks(contributions, base, width):
    given_forces = forces({f"x{i}": size for i, size in enumerate(contributions)}, base)
    figure = force_plot(given_forces, synthetic=False, width=width)
    low, high = figure.layout.xaxis.range
    places = [
        (note.x - low) / (high - low) * (width - 40) for note in figure.layout.annotations if note.y == LABELS
    ]
    edges = [-LABEL_WIDTH / 2, *places, width - 40 + LABEL_WIDTH / 2]
    assert all(right - left > LABEL_WIDTH - 0.01 for left, right in itertools.pairwise(edges))
    ticks = [float(text.removesuffix("%")) / 100 for text in figure.layout.xaxis.ticktext]
    assert expit(np.array(figure.layout.xaxis.tickvals, float)) == pytest.approx(ticks)
    assert next(figure.select_traces({"name": "Risk"})).x[0] == pytest.approx(base + sum(contributions))
    assert waterfall(given_forces, synthetic=False).data[2].x[1] == pytest.approx(base + sum(contributions))


def test_days_side_by_side_share_one_scale():
    figure = force_plots({"Day 1": forces({"a": -1}), "Day 7": forces({"a": 3})}, synthetic=True)
    assert figure.layout.xaxis.range == figure.layout.xaxis2.range
    assert "Synthetic data" in [note.text for note in figure.layout.annotations]


def test_names_that_look_like_markup_stay_text():
    odd = forces({"<b>": 1.0, "> 65": -0.8, "$x$": 0.6})
    written = " ".join(note.text for note in force_plot(odd, synthetic=False).layout.annotations)
    ticks = " ".join(waterfall(odd, synthetic=False).layout.yaxis.ticktext)
    for text in (written, ticks):
        assert "&lt;b&gt;" in text and "&gt; 65" in text and "&#36;x&#36;" in text
