"""The public cohorts that the benchmarks use. They are not part of the project: see docs/results.md."""

from pathlib import Path
from typing import Any

from covdash.analysis.opening import load_cohort
from covdash.cohort.cohort import Cohort

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data"
HOSPITAL_USE = ("ever_hospitalized", "ever_in_icu", "ever_intubated")
TORONTO = {"file": "toronto/cases.csv", "outcome": "died", "id": "case_id"}
TONGJI = {
    "file": "tongji/time_series_375_prerpocess_en.xlsx",
    "outcome": "outcome",
    "id": "PATIENT_ID",
    "time": "RE_DATE",
    "start": "Admission time",
    "end": "Discharge time",
}
ICTCF = {
    "file": "ictcf/clinical_features.csv",
    "outcome": "Morbidity outcome",
    "levels": ("Mild", "Regular", "Severe", "Critically ill"),
}
COHORTS: dict[str, dict[str, Any]] = {
    "toronto": TORONTO,
    "toronto-with-hospital-use": {**TORONTO, "include": HOSPITAL_USE},
    "montefiore": {"file": "montefiore/admissions.csv", "outcome": "died"},
    # A negative CT is what defines "Mild" here, so it would give that level away.
    "ictcf": {**ICTCF, "exclude": ("Computed tomography (CT)",)},
    "ictcf-with-ct": {**ICTCF, "include": ("Computed tomography (CT)",)},
    "tongji": TONGJI,
    "eicu": {
        "file": "eicu/measurements.parquet",
        "stays": "eicu/stays.csv",
        "outcome": "status",
        "id": "stay_id",
        "person": "person_id",
        "time": "hour",
        "end": "end_hour",
    },
    "tongji-death-in-stay": {**TONGJI, "target": "stay", "measured_days_only": True},
}


def public_cohort(name: str, **more: Any) -> Cohort:
    if not FOLDER.is_dir():
        raise SystemExit(f"This benchmark needs the public cohorts in {FOLDER}.")
    options = COHORTS[name] | more
    return load_cohort(**{k: FOLDER / v if k in ("file", "stays") else v for k, v in options.items()})
