"""REDCap exports, whose event and repeat rows become one patient."""

import numpy as np
import pytest

from covdash.cohort.questions import OpenQuestions
from tests.cohort.files import load


def load_rows(*lines, **choices):
    return load("\n".join(lines).encode(), **choices)


def get_outcomes(cohort):
    return dict(zip(cohort.ids, cohort.y.tolist(), strict=True))


def test_predictors_come_from_baseline_and_the_outcome_from_follow_up():
    cohort = load_rows(
        "record_id,redcap_event_name,crp,mrs,died",
        "1,start_arm_1,10,,0",
        "1,month_3_arm_1,99,2,0",
        "2,start_arm_2,,,0",
        "2,month_3_arm_2,80,,1",
        "3,start_arm_1,30,,0",
        "4,start_arm_1,40,,1",
        "5,start_arm_2,50,,0",
        "5,month_3_arm_2,,1,0",
    )
    assert get_outcomes(cohort) == {"1": 0, "2": 1, "4": 1, "5": 0}
    np.testing.assert_array_equal(cohort.frame, [[10], [np.nan], [40], [50]])
    assert "only after baseline" in {one.column: one.reason for one in cohort.left_out}["mrs"]


@pytest.mark.parametrize(("name", "alive", "dead"), [("died", "0", "1"), ("death_date", "", "2021-03-15")])
def test_a_record_lost_before_the_usual_last_event_has_no_outcome(name, alive, dead):
    cohort = load_rows(
        f"record_id,redcap_event_name,age,crp,{name}",
        *(f"{record},screening_arm_1,{60 + record},," for record in range(1, 6)),
        *(f"{record},baseline_arm_1,,{record}," for record in range(1, 6)),
        *(f"{record},day_7_arm_1,,9,{dead if record == 1 else alive}" for record in range(1, 5)),
        *(f"{record},day_90_arm_1,,9,{alive}" for record in (2, 3)),
    )
    assert (get_outcomes(cohort), list(cohort.frame)) == ({"1": 1, "2": 0, "3": 0}, ["age", "crp"])


def test_a_form_that_only_deaths_fill_in_leaves_the_others_alive():
    cohort = load_rows(
        "record_id,redcap_event_name,age,died", "1,start_arm_1,60,0", "1,end_arm_1,,1", "2,start_arm_1,70,0"
    )
    assert get_outcomes(cohort) == {"1": 1, "2": 0}


def test_a_repeating_form_is_a_question_unless_it_is_a_recognised_measurement():
    lines = (
        "record_id,redcap_repeat_instrument,redcap_repeat_instance,age,lactate,ae_grade,died",
        "1,,,60,,,0",
        "1,labs,1,,1.2,,",
        "1,adverse_events,1,,,2,",
        "2,,,70,,,1",
        "2,labs,1,,3.1,,",
        "2,adverse_events,1,,,4,",
    )
    with pytest.raises(OpenQuestions) as asked:
        load_rows(*lines)
    assert [question.column for question in asked.value.questions] == ["ae_grade"]
    assert list(load_rows(*lines, exclude=["ae_grade"]).frame) == ["age", "lactate"]
