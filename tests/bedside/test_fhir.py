import json

import numpy as np
import pytest

from covdash.bedside.assessment import Assessment
from covdash.bedside.fhir import read_bundle
from covdash.bundle import BUNDLE
from covdash.errors import InputError
from covdash.modelling.model_file import load_model

PERSON = {"resourceType": "Patient", "id": "p7", "gender": "male", "birthDate": "1950-04-16"}
STAY = {
    "resourceType": "Encounter",
    "class": {"code": "IMP"},
    "subject": {"reference": "Patient/p7"},
    "period": {"start": "2020-04-15T10:00:00+02:00"},
}
DAY_1, DAY_2 = "2020-04-16T08:00:00Z", "2020-04-17T10:00:00+02:00"


def reading(code, value, unit):
    coding = [
        {"system": "http://snomed.info/sct", "code": "8867-4"},
        {"system": "http://loinc.org", "code": code},
    ]
    return {"code": {"coding": coding}, "valueQuantity": {"value": value, "code": unit}}


def observation(code, value, unit, time=DAY_1, **more):
    about = {"resourceType": "Observation", "status": "final", "subject": {"reference": "Patient/p7"}}
    return {**about, "effectiveDateTime": time, **reading(code, value, unit), **more}


def bundle(*resources, **more):
    entries = [{"fullUrl": f"urn:uuid:{place}", "resource": found} for place, found in enumerate(resources)]
    return json.dumps({"resourceType": "Bundle", "type": "collection", "entry": entries, **more}).encode()


def values(patients):
    return sorted(patients.patient(0).values.itertuples(index=False, name=None))


def test_a_bundle_gets_the_risks_of_the_same_values_typed(daily_model, blank):
    pressure = observation(
        "85354-9", None, "", component=[reading("8480-6", 95, "mm[Hg]"), reading("8462-4", 60, "mm[Hg]")]
    )
    patients = read_bundle(
        daily_model,
        bundle(
            PERSON, STAY, pressure,
            observation("8867-4", 120, "/min", "2020-04-15T09:00:00Z"),
            observation("8867-4", 101, "{beats}/min"),
            observation("59408-5", 91, "%", subject={"reference": "urn:uuid:0"}),
            observation("8310-5", 100.4, "[degF]"),
            observation("9279-1", 28, "/min", DAY_2),
            observation("3094-0", 28, "mg/dL", DAY_2),
        ),
    )  # fmt: skip
    typed = blank.typing(
        {
            ("Age (years)", 0): "69",
            ("Sex", 0): "Male",
            ("Systolic BP (mmHg)", 1): "95",
            ("Diastolic BP (mmHg)", 1): "60",
            ("Heart rate (/min)", 1): "120",
            ("SpO2 (%)", 1): "91",
            ("Temperature (°C)", 1): "38",
            ("Respiratory rate (/min)", 2): "28",
            ("Urea (mmol/L)", 2): "9.996",
        }
    )
    assert (patients.ids.tolist(), patients.checks) == (["p7"], ())
    risks = Assessment(daily_model, patients.patient(0)).risks
    assert len(risks) == 2 and not np.isnan(risks).any()
    assert risks == pytest.approx(Assessment(daily_model, typed.patient).risks)


@pytest.mark.parametrize(
    ("left_out", "code"),
    [
        (observation("8867-4", 150, "/min", status="entered-in-error"), "fhir-withdrawn"),
        (observation("0000-0", 150, "/min"), "fhir-unmatched"),
        (observation("8867-4", None, "/min"), "fhir-no-value"),
        (observation("8867-4", 150, "/min", None), "fhir-no-value"),
        (observation("8867-4", 150, "/min", "2020-04-01T10:00:00Z"), "fhir-outside-stay"),
        (observation("8310-5", 38, ""), "fhir-unit"),
        (observation("8480-6", 120, "Cel"), "fhir-unit"),
        (observation("8310-5", 101.5, "Cel"), "fhir-implausible"),
    ],
)
def test_what_cannot_be_used_is_left_out_and_counted(daily_model, left_out, code):
    patients = read_bundle(daily_model, bundle(PERSON, STAY, observation("8867-4", 80, "/min"), left_out))
    assert values(patients) == [(24, "Heart rate (/min)", 80)]
    assert [check.code for check in patients.checks] == [code]


def test_periods_and_bare_dates_are_known_at_their_end(daily_model):
    period = observation("8867-4", 80, "/min", None, effectivePeriod={"start": DAY_1, "end": DAY_2})
    patients = read_bundle(daily_model, bundle(STAY, period, observation("1988-5", 5, "mg/dL", "2020-04-16")))
    assert values(patients) == [(38, "CRP (mg/L)", 50), (48, "Heart rate (/min)", 80)]


def test_subjects_stay_apart_and_a_guessed_admission_is_said(daily_model):
    other = observation("8867-4", 60, "/min", subject={"reference": "Patient/p8"})
    patients = read_bundle(daily_model, bundle(STAY, observation("8867-4", 80, "/min"), other))
    assert patients.ids.tolist() == ["p7", "p8"]
    assert patients.latest["hour"].tolist() == [24, 0]
    assert "“p8”" in patients.checks[0].message and "p7" not in patients.checks[0].message


def test_a_model_without_time_takes_each_first_value():
    model = load_model(BUNDLE / "models" / "admissions.covdash.json")
    later, earlier = observation("59408-5", 80, "%", DAY_2), observation("59408-5", 95, "%")
    static = read_bundle(model, bundle(PERSON, STAY, later, earlier)).patient(0).static
    assert static == {"Age (years)": 69, "Sex": "Male", "SpO2 (%)": 95}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (bundle(PERSON)[:-5], "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (json.dumps(PERSON).encode(), "not a FHIR Bundle"),
        (bundle(PERSON | {"birthDate": "16/04/1950"}), "entry 1, birthDate"),
        (bundle(PERSON, STAY | {"resourceType": "encounter"}), "entry 2, resourceType"),
        (bundle(PERSON), "no Observation that the model can use"),
        (bundle(observation("8867-4", "fast", "/min")), r"entry 1, valueQuantity.value"),
        (bundle(observation("8867-4", 80, "/min", "16/04/2020")), "“16/04/2020” is not a full date"),
        (
            bundle(observation("8867-4", 80, "/min"), link=[{"relation": "next"}]),
            "one page of a longer search",
        ),
        (bundle(*(observation("8867-4", 80, "/min", time) for time in ("2010-01-01", DAY_1))), "span years"),
    ],
    ids=range(10),
)
def test_a_bad_bundle_is_refused_with_the_cause(daily_model, data, message):
    with pytest.raises(InputError, match=message):
        read_bundle(daily_model, data)
