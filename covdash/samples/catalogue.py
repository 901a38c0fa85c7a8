"""The synthetic cohorts that come with covdash, and the column choices that suit each."""

from dataclasses import dataclass

from covdash.bundle import BUNDLE
from covdash.cohort.plan import Plan
from covdash.cohort.propose import Choices, propose
from covdash.cohort.reading import read_table
from covdash.cohort.source import Source

FOLDER = BUNDLE / "sample_data"


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    file: str
    choices: Choices
    stays_file: str | None = None

    def source(self) -> Source:
        stays = read_table(FOLDER / self.stays_file) if self.stays_file else None
        return Source(read_table(FOLDER / self.file), stays)

    def load(self) -> tuple[Source, Plan]:
        """The simulator draws each of the plan's predictors at baseline, so the plan is confirmed."""
        source = self.source()
        return source, propose(source, self.choices.but(confirm_predictors=True))


SAMPLES = {
    "registry": Sample(
        "Case registry",
        "8,000 community cases with age group, sex, site and dates. About 4 in 100 died.",
        "registry.csv",
        Choices(outcome="Outcome", positive=("Died",), id="Case ID", exclude=("Outcome date",)),
    ),
    "admissions": Sample(
        "Admissions by severity",
        "2,000 admissions with vitals and blood tests, graded mild, moderate, severe or critical.",
        "admissions.csv",
        Choices(
            outcome="Severity",
            levels=("Mild", "Moderate", "Severe", "Critical"),
            id="Patient ID",
            exclude=("Outcome",),
        ),
    ),
    "stays": Sample(
        "Hospital stays, day by day",
        "750 stays with vitals and blood tests over time, for the risk of death in the next 24 hours.",
        "stays_measurements.csv",
        Choices(
            outcome="Outcome",
            positive=("Died",),
            id="Stay ID",
            person="Person ID",
            time="Time",
            start="Admitted",
            end="Discharged",
        ),
        stays_file="stays.csv",
    ),
}


def templates() -> dict[str, bytes]:
    """Blank files with each sample's columns, by file name."""
    return {path.name: path.read_bytes() for path in sorted((FOLDER / "templates").glob("*.csv"))}
