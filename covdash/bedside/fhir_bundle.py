"""The parts of a FHIR R4 Bundle that covdash reads. Everything else in it is ignored."""

import json
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from covdash.cohort.limits import require_bytes
from covdash.errors import InputError

LOINC = "http://loinc.org"


def instant(text: str, zone: tzinfo | None = UTC, *, day_end: bool = False) -> datetime:
    """A date alone is its day's start or, as for a value, its end. `zone` is for text that gives none."""
    moment = datetime.fromisoformat(text)
    if not 1900 <= moment.year <= 2250:
        raise ValueError("the year is not plausible")
    moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return moment + timedelta(days=day_end and len(text) <= len("2020-01-01"))


def _checked(text: str) -> str:
    try:
        instant(text)
    except ValueError as error:
        raise ValueError(f"“{text}” is not a full date or time, such as 2020-04-15T17:00:00Z") from error
    return text


Moment = Annotated[str, AfterValidator(_checked)]


class Part(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        frozen=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        defer_build=True,
    )


class Coding(Part):
    system: str = ""
    code: str = ""
    display: str = ""


class Code(Part):
    coding: tuple[Coding, ...] = ()
    text: str = ""


class Quantity(Part):
    value: float | None = None
    unit: str = ""
    code: str = ""


class Period(Part):
    start: Moment | None = None
    end: Moment | None = None


class Reference(Part):
    reference: str = ""


class Reading(Part):
    code: Code = Field(default_factory=Code)
    value_quantity: Quantity | None = None
    value_integer: int | None = Field(None, ge=-(2**31), lt=2**31)

    @property
    def quantity(self) -> Quantity:
        return self.value_quantity or Quantity(value=self.value_integer)


class Observation(Reading):
    status: str = ""
    subject: Reference = Field(default_factory=Reference)
    effective_date_time: Moment | None = None
    effective_instant: Moment | None = None
    effective_period: Period = Field(default_factory=Period)
    issued: Moment | None = None
    component: tuple[Reading, ...] = ()

    @property
    def time(self) -> str | None:
        """A value that stands for a period is known at the period's end."""
        period = self.effective_period
        return self.effective_date_time or self.effective_instant or period.end or period.start or self.issued


class Person(Part):
    id: str = ""
    gender: str = ""
    birth_date: str = Field("", pattern=r"^[0-9]{4}(-[0-9]{2}(-[0-9]{2}.*)?)?$")


class Encounter(Part):
    status: str = ""
    setting: Coding = Field(default_factory=Coding, alias="class")
    subject: Reference = Field(default_factory=Reference)
    period: Period = Field(default_factory=Period)


class Resource(Part):
    resource_type: str = Field(pattern="^[A-Z][a-z][A-Za-z]*$")


class Item(Part):
    full_url: str = ""
    resource: dict[str, Any] = Field(default_factory=dict)


class Link(Part):
    relation: str = ""


class Meta(Part):
    tag: tuple[Coding, ...] = ()


class Bundle(Part):
    meta: Meta = Field(default_factory=Meta)
    link: tuple[Link, ...] = ()
    entry: tuple[Item, ...] = ()


_READ: dict[str, type[Part]] = {"Observation": Observation, "Patient": Person, "Encounter": Encounter}


def parse_bundle(file: bytes | Path, name: str) -> tuple[Bundle, list[tuple[str, Any]]]:
    """The bundle, and each Observation, Patient and Encounter in it with its full address."""
    require_bytes(name, len(file) if isinstance(file, bytes) else file.stat().st_size)
    try:
        given = json.loads(file if isinstance(file, bytes) else file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON ({error}). Export it again.") from error
    if not isinstance(given, dict) or given.get("resourceType") != "Bundle":
        raise InputError(f"{name} is not a FHIR Bundle. Export the Observations as one Bundle, in JSON.")
    where, resources = "", []
    try:
        bundle = Bundle.model_validate(given)
        for number, item in enumerate(bundle.entry, 1):
            where = f"entry {number}, "
            if item.resource and (kind := _READ.get(Resource.model_validate(item.resource).resource_type)):
                resources.append((item.full_url, kind.model_validate(item.resource)))
    except ValidationError as error:
        first = error.errors()[0]
        place, fault = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise InputError(
            f"{name} is not valid FHIR R4 ({where}{place}: {fault}). Correct it there."
        ) from error
    return bundle, resources
