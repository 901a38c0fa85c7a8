import pytest

from covdash.analysis.loading import cohort_from
from covdash.samples.catalogue import SAMPLES, templates


@pytest.mark.parametrize(
    ("key", "rows", "levels", "never"),
    [
        ("registry", 8000, 2, "Outcome date"),
        ("admissions", 2000, 4, "Outcome"),
        ("stays", 5600, 2, "Discharged"),
    ],
)
def test_a_sample_loads_without_questions_and_is_marked_synthetic(key, rows, levels, never):
    cohort = cohort_from(*SAMPLES[key].load())
    assert cohort.synthetic
    assert (cohort.rows, len(cohort.outcome.levels)) == (rows, levels)
    assert not {never, "data_origin"} & set(cohort.frame)
    assert not [check.code for check in cohort.checks if check.status == "failed"]


def test_every_sample_file_has_a_template():
    files = {name for sample in SAMPLES.values() for name in (sample.file, sample.stays_file) if name}
    assert set(templates()) == files
