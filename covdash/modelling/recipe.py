"""Everything that is learned from data, as one frozen value."""

from typing import Any

from pydantic import Field

from covdash.modelling.family import family_named
from covdash.modelling.preparation import Preparation
from covdash.modelling.selection import Selection
from covdash.values import Value, settled


class Recipe(Value):
    family: str = "recommended"
    settings: dict[str, Any] = Field(default_factory=dict)
    """Those that differ from the family's defaults."""
    preparation: Preparation = Field(default_factory=Preparation)
    selection: Selection | None = None
    variables: tuple[str, ...] | None = None
    """Use only these. None is all of the cohort's."""
    name: str = ""

    @property
    def title(self) -> str:
        """What its results are listed under."""
        return self.name or self.family

    def checked(self) -> Value:
        """The family's settings in full, or an InputError."""
        return settled(family_named(self.family).settings, **self.settings)
