"""Real data to try: the Tongji Hospital workbook, fetched from its authors only when someone asks."""

import hashlib
from http.client import HTTPException
from urllib.request import urlopen

from covdash.cohort.plan import Plan
from covdash.cohort.propose import Choices, propose
from covdash.cohort.reading import read_table
from covdash.cohort.source import Source
from covdash.errors import InputError

URL = (
    "https://raw.githubusercontent.com/HAIRLAB/Pre_Surv_COVID_19/"
    "c5befb16fd9a7e5fc9d92a9afba83c3c3148600f/data/time_series_375_prerpocess_en.xlsx"
)
SHA256 = "a9b4f468ca2d9d99fa5d943512d932b722797aba6ee1025cc1811c5b749c6cdf"
MAX_BYTES = 2_000_000
CREDIT = (
    "375 patients with COVID-19 at Tongji Hospital, Wuhan, with 74 blood tests over time. "
    "From Yan and others, Nature Machine Intelligence 2:283 (2020), "
    "github.com/HAIRLAB/Pre_Surv_COVID_19, under the MIT licence."
)
CHOICES = Choices(
    outcome="outcome",
    positive=("1",),
    id="PATIENT_ID",
    time="RE_DATE",
    start="Admission time",
    end="Discharge time",
    confirm_predictors=True,
)


def download_tongji(url: str = URL, sha256: str = SHA256) -> tuple[Source, Plan]:
    """The workbook with its columns mapped. Nothing is sent but the request, and nothing is stored."""
    try:
        with urlopen(url, timeout=30) as response:
            data = response.read(MAX_BYTES)
    except (OSError, HTTPException) as error:
        raise InputError(
            f"The workbook could not be downloaded ({error}). Fetch it from {url} elsewhere, and upload it."
        ) from error
    if hashlib.sha256(data).hexdigest() != sha256:
        raise InputError(
            "The download is not the published workbook: its checksum differs. Nothing was loaded."
        )
    source = Source(read_table(data, "Tongji Hospital.xlsx"))
    return source, propose(source, CHOICES)
