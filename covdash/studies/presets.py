"""Each study's protocol and published figures. They are data, in presets.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from pydantic import Field

from covdash.cohort.schema import FeatureSet
from covdash.errors import InputError
from covdash.evaluation.splits import Splits
from covdash.modelling.preparation import Preparation
from covdash.modelling.selection import Selection
from covdash.values import Value


class Entrant(Value):
    family: str
    name: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    published: tuple[float, ...] = ()


class Part(Value):
    title: str
    models: tuple[Entrant, ...]
    splits: Splits = Field(default_factory=Splits)
    preparation: Preparation = Field(default_factory=Preparation)
    selection: Selection | None = None
    without_known_later: bool = False
    levels: Literal["two", "several"] = "two"
    features: FeatureSet | None = None
    """Set where the part needs measurements over time."""


class Study(Value):
    title: str
    paper: str
    data: str
    """Whom the published figures are of."""
    sample: str
    """The synthetic sample that is most like them."""
    includes_hospital_use: bool = False
    """Whether admission to hospital or intensive care is a predictor, though it is known only later."""
    metrics: tuple[str, ...]
    differences: tuple[str, ...]
    parts: tuple[Part, ...]


@cache
def studies() -> dict[str, Study]:
    stored = tomllib.loads(files("covdash.studies").joinpath("presets.toml").read_text("utf-8"))
    return {name: Study(**study) for name, study in stored.items()}


def study_named(name: str) -> Study:
    if name not in studies():
        raise InputError(f'There is no study "{name}". Choose from: {", ".join(studies())}.')
    return studies()[name]
