"""New simulated patients like those of a sample, to try external validation on."""

from covdash.cohort.choices import Choices
from covdash.cohort.source import Source, Table
from covdash.modelling.model import RiskModel
from covdash.samples.catalogue import SAMPLES

SEED = 1
"""The samples themselves use 0."""


def sample_of(model: RiskModel) -> str | None:
    """The key of the sample that a model learned from."""
    return next(
        (k for k, sample in SAMPLES.items() if model.synthetic and sample.file == model.card.cohort), None
    )


def second_sample(key: str) -> tuple[Source, Choices]:
    from covdash.samples.simulate import simulate_admissions, simulate_registry, simulate_stays

    if key == "stays":
        measurements, stays = simulate_stays(seed=SEED)
        source = Source(Table.of(measurements, "second simulated cohort"), Table.of(stays, "its stays"))
    else:
        simulate = simulate_registry if key == "registry" else simulate_admissions
        source = Source(Table.of(simulate(seed=SEED), "second simulated cohort"))
    return source, SAMPLES[key].choices
