"""The registry of model families. Each module in `families` is one entry, named after the module."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from covdash.errors import InputError
from covdash.modelling import families
from covdash.modelling.training import Fitted, Training
from covdash.values import Value


@dataclass(frozen=True)
class Family:
    title: str
    description: str
    settings: type[Value]
    """Its fields' defaults, limits and descriptions are what the page shows."""
    fit: Callable[[Training, Any], Fitted]
    position: int
    """In lists: regressions, then trees, then the rest."""
    cost: float
    """About how many seconds one fit takes per million cells, for the estimate shown before a run."""
    streams: bool = False
    """Whether it learns from `Training.everything`, and so from all rows of a very large cohort."""
    effort: Callable[[Any], float] = lambda settings: 1
    """A number that the time of a fit is proportional to, for given settings."""
    paper: Mapping[str, Any] = field(default_factory=dict)
    """The settings of the study that used it."""
    variants: tuple[Mapping[str, Any], ...] = ()
    """Two more settings that vote beside its defaults. A family that has them can join an ensemble."""


@cache
def registry() -> dict[str, Family]:
    found = {
        module.name.replace("_", "-"): importlib.import_module(f"{families.__name__}.{module.name}").FAMILY
        for module in pkgutil.iter_modules(families.__path__)
    }
    return dict(sorted(found.items(), key=lambda entry: entry[1].position))


def family_named(name: str) -> Family:
    if name not in registry():
        raise InputError(f'There is no model family "{name}". Choose from: {", ".join(registry())}.')
    return registry()[name]
