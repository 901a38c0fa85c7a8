import pytest

from covdash.cohort.catalogue import CONCEPTS, by_loinc, convert, propose_measure, recognise
from covdash.errors import InputError


@pytest.mark.parametrize(
    ("name", "median", "concept", "unit"),
    [
        ("Heart rate (/min)", 80, "heart_rate", "/min"),
        ("Heart rate (HR)", 80, "heart_rate", "/min"),
        ("LAB//220045//bpm", 80, "heart_rate", "/min"),
        ("LOINC//8867-4", 80, "heart_rate", "/min"),
        ("SpO2 (%)", 95, "spo2", "%"),
        ("spo2", 0.95, "spo2", "fraction"),
        ("On oxygen", 0, "on_oxygen", "yes/no"),
        ("Systolic BP (mmHg)", 120, "systolic", "mmHg"),
        ("temp", 98.6, "temperature", "°F"),
        ("temp_c", 37, "temperature", "°C"),
        ("Glasgow coma scale", 15, "gcs", "points"),
        ("Serum creatinine", 1.0, "creatinine", "mg/dL"),
        ("Creatinine (umol/l)", 80, "creatinine", "µmol/L"),
        ("crp_mg_dl", 8, "crp", "mg/dL"),
        ("White cell count (10^9/L)", 8, "wbc", "10⁹/L"),
        ("Lymphocytes (10^9/L)", 1, "lymphocytes", "10⁹/L"),
        ("(%)lymphocyte", 11, "lymphocyte_share", "%"),
        ("Sodium [mEq/L]", 140, "sodium", "mmol/L"),
        ("bun", 21, "bun", "mg/dL"),
    ],
)
def test_names_and_units_are_recognised(name, median, concept, unit):
    measure = propose_measure(name, [median])
    assert (measure.concept, measure.unit) == (concept, unit)


@pytest.mark.parametrize(
    ("name", "median"),
    [("crp", 8), ("Temperature (°C)", 98.6), ("Creatinine (urine)", 90), ("pH", 6.5), ("Lactate (g/L)", 1)],
)
def test_no_range_is_applied_where_the_unit_is_in_doubt(name, median):
    measure = propose_measure(name, [median])
    assert (measure.unit, measure.plausible, measure.normal) == ("", None, None)


@pytest.mark.parametrize(
    "name", ["Corrected calcium", "Mean platelet volume", "indirect bilirubin", "age", ""]
)
def test_near_names_are_not_recognised(name):
    assert recognise(name) is None


def test_ranges_are_wide_enough_for_the_dying():
    assert propose_measure("SpO2", [95]).plausible[0] < 45
    assert propose_measure("Pulse", [80]).plausible[0] == 0


def test_a_name_may_state_the_daily_rule():
    assert propose_measure("max_spo2", [97]).rule == "highest"
    assert propose_measure("spo2", [97]).rule == "lowest"


def test_conversions():
    assert convert(100.4, "temperature", "[degF]", "Cel") == 38
    assert convert(37, "temperature", "C", "°F") == 98.6
    assert convert(1, "creatinine", "mg/dL", "umol/L") == pytest.approx(88.4, abs=0.03)
    assert convert(28, "bun", "mg/dL", "mmol/L") == pytest.approx(10, abs=0.01)
    assert convert(60.06, "urea", "mg/dL", "mmol/L") == pytest.approx(10, abs=0.01)
    assert convert(120, "systolic", "mm[Hg]", "mmHg") == 120
    assert convert(7.5, "wbc", "10*3/uL", "10*9/L") == 7.5
    with pytest.raises(InputError, match="known units are mg/L, mg/dL"):
        convert(1, "crp", "nmol/L", "mg/L")


def test_loinc_codes_have_valid_check_digits_and_one_meaning():
    for concept in CONCEPTS.values():
        for code in concept.loinc:
            digits = [int(digit) for digit in reversed(code.replace("-", ""))]
            assert sum(sum(divmod(d * (1 + at % 2), 10)) for at, d in enumerate(digits)) % 10 == 0, code
            assert by_loinc(code) is concept


def test_each_entry_is_found_by_its_label_and_its_ranges_nest():
    for concept in CONCEPTS.values():
        assert recognise(concept.label) is concept
        for inner in (concept.typical, concept.normal):
            if inner and concept.plausible:
                assert concept.plausible[0] <= inner[0] <= inner[1] <= concept.plausible[1], concept.key
