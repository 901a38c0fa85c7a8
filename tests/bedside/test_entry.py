from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from covdash.bedside.assessment import Assessment
from covdash.bedside.entry import Entry
from covdash.bedside.fields import fields_of, static_field
from covdash.bedside.paste import pasted
from covdash.cohort.schema import Variable
from covdash.errors import InputError

PULSE, SPO2, TEMPERATURE, CREATININE = (
    "Heart rate (/min)",
    "SpO2 (%)",
    "Temperature (°C)",
    "Creatinine (µmol/L)",
)


def test_fields_are_blank_and_in_order_of_importance(blank):
    importance = [field.importance for field in blank.fields]
    assert importance == sorted(importance, reverse=True)
    assert {cell for field in blank.fields for cell in blank.cells(field.name)} == {("", "")}
    assert blank.named[SPO2].prompt == "Lowest oxygen saturation"


@pytest.mark.parametrize(
    ("text", "value"), [("38.6", 38.6), ("38,6", 38.6), (" 38.6 °C", 38.6), ("100.4F", 38), ("n/a", np.nan)]
)
def test_numbers_as_people_type_them(blank, text, value):
    entry = blank.typing({(TEMPERATURE, 1): text})
    assert not entry.doubts
    np.testing.assert_equal(entry.by_day[TEMPERATURE], [value])


@pytest.mark.parametrize(
    ("name", "text", "question"),
    [
        (
            PULSE,
            "910",
            "Heart rate, day 1: 910/min is outside the plausible 0 to 350/min. Correct or clear it.",
        ),
        (PULSE, "8o", "“8o” is not a number"),
        (PULSE, "80 kg", "does not know the unit kg"),
        (CREATININE, "1,200", "could be 1200 or 1.2"),
        (TEMPERATURE, "101.5", "Did you mean 101.5 °F?"),
        ("On oxygen", "2", "is not one of No, Yes"),
    ],
)
def test_a_doubted_value_is_questioned_and_the_old_one_is_not_used(blank, name, text, question):
    entry = blank.typing({(PULSE, 1): "80"}).typing({(name, 1): text})
    assert question in entry.question((name, 1))
    assert entry.cells(name) == [(text, "wrong")]
    assert np.isnan(entry.by_day[name][0])


def test_switching_units_converts_good_values_and_rereads_doubted_ones(blank):
    entry = blank.typing({(TEMPERATURE, 1): "38.6", (TEMPERATURE, 2): "101.3"}).in_unit(TEMPERATURE, "°F")
    assert entry.by_day[TEMPERATURE] == [38.6, 38.5]
    assert entry.cells(TEMPERATURE) == [("101.5", "high"), ("101.3", "high")]
    assert [text for text, _ in entry.in_unit(TEMPERATURE, "°C").cells(TEMPERATURE)] == ["38.6", "38.5"]
    typed = blank.in_unit(CREATININE, "mg/dL").typing({(CREATININE, 1): "2"})
    assert typed.by_day[CREATININE] == pytest.approx([176.8], abs=0.1)


def test_an_edit_replaces_all_of_that_days_readings_and_no_others(blank, stays):
    entry = replace(blank, base=stays.patient(0))
    edited = entry.typing({(SPO2, 3): "100", (PULSE, 2): ""})
    expected = pd.DataFrame({name: entry.by_day[name] for name in (SPO2, PULSE, TEMPERATURE)})
    expected.loc[2, SPO2], expected.loc[1, PULSE] = 100, np.nan
    pd.testing.assert_frame_equal(pd.DataFrame({name: edited.by_day[name] for name in expected}), expected)


def test_a_removed_day_does_not_come_back(blank, stays):
    entry = replace(blank, base=stays.patient(0)).typing({(PULSE, 21): "77"}).with_days(20).with_days(21)
    assert np.isnan([entry.by_day[name][20] for name in (PULSE, SPO2)]).all()


def test_a_model_of_denser_data_refuses_daily_entry(blank):
    windowing = blank.timeline.windowing.model_copy(update={"daily": False})
    dense = replace(blank, timeline=blank.timeline.model_copy(update={"windowing": windowing}))
    with pytest.raises(InputError, match="trained on every value"):
        dense.typing({(PULSE, 1): "80"})


def test_the_weather_is_not_held_to_a_patients_temperature():
    def plausible(name, trained):
        return static_field(Variable(name=name, label=name, kind="numeric"), trained).plausible

    assert plausible("Mean temperature (°C)", (-12, 27)) is None
    assert plausible("temp", (35, 41)) == (24, 45)
    assert plausible("temp", (95, 105)) == (75.2, 113)
    assert plausible("temp", (35, 105)) is None


@pytest.mark.parametrize(
    "block",
    [
        "Pulse\tTemp (°F)\tSats\r\n80\t98.6\t97\r\n95\t100.4\t\r\n",
        "\tDay 1\tDay 2\nHR\t80\t95\nTemperature (°F)\t98.6\t100.4\nLowest oxygen saturation\t97\t",
        "Day\tspo2\tHeart rate\tTemp (°F)\n2\t\t95\t100.4\n1\t97\t80\t98.6",
        "Date\tspo2\tHeart rate\tTemp (°F)\n13/04/2020\t97\t80\t98.6\n14/04/2020\t\t95\t100.4",
    ],
)
def test_a_pasted_block_goes_in_by_name_either_way_round(blank, block):
    entry, note = pasted(blank, block, (CREATININE, 1))
    assert not note
    np.testing.assert_equal(
        [entry.by_day[name] for name in (PULSE, TEMPERATURE, SPO2)], [[80, 95], [37, 38], [97, np.nan]]
    )


def test_a_block_without_names_goes_in_by_position_and_says_so(blank):
    first, second = [field.name for field in blank.fields if field.daily][1:3]
    entry, note = pasted(blank, "60\t61\n62\t63\n", (first, 2))
    assert [entry.typed[name, day].text for name in (first, second) for day in (2, 3)] == [
        "60",
        "61",
        "62",
        "63",
    ]
    assert entry.base.days == 3
    assert "by position" in note


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("Time\tPulse\n2020-04-13 08:00\t80\n2020-04-13 20:00\t90", "fall on one day"),
        ("Hour\tPulse\n1\t80\n2\t90", "does not give each row a day"),
        ("Pulse\tHR\n80\t90", "pasted twice"),
        ("Age\tPulse\n80\t90\n61\t70", "several patients"),
        ("Patient ID\tPulse\nA1\t90\nA2\t70", "several patients"),
        ("Highest SpO2\tPulse\n99\t70", "asks for lowest oxygen saturation"),
        ("1\n" * 40, "does not fit"),
    ],
)
def test_a_block_that_is_not_one_patients_days_is_refused(blank, block, message):
    with pytest.raises(InputError, match=message):
        pasted(blank, block, (PULSE, 1))


def test_the_one_patient_form_takes_a_pasted_row(static_model):
    form = Entry(fields_of(static_model), None)
    entry, note = pasted(form, "SEX\tAge\tCRP [mg/L]\tbed\nmale\t70\t<5\t12", ("age", 0))
    assert entry.patient.static == {"sex": "M", "age": 70, "CRP [mg/L]": 5}
    assert note == "The model does not use “bed”."
    frame = pd.DataFrame({"age": [70.0], "CRP [mg/L]": 5.0, "noise": np.nan, "sex": "M", "ward": None})
    assert Assessment(static_model, entry.patient).risks[0] == static_model.risk(frame)[0]
