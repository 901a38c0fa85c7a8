"""The command that repeats an analysis, and the facts that show whether it did."""

import shlex
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import pandas as pd

from covdash.analysis.command import protocol_arguments
from covdash.clusters.settings import ClusterSettings
from covdash.cohort import plan_file
from covdash.cohort.inference.predictors import BY_CHOICE
from covdash.cohort.plan import Plan
from covdash.cohort.propose import Choices, propose
from covdash.cohort.review import PREDICTOR_OVERRIDE_CODES
from covdash.cohort.source import Source
from covdash.cohort.structure import ROLES
from covdash.errors import CovdashError
from covdash.modelling.fitting import versions
from covdash.report.pooling import SMALLEST, without
from covdash.report.story import Story

PLAN_FILE = f"columns{plan_file.SUFFIX}"


@dataclass(frozen=True)
class Repeat:
    arguments: tuple[str, ...]
    plan: bytes | None
    """The file that the command names, where options alone would not give the same cohort."""
    note: str

    @property
    def command(self) -> str:
        return shlex.join(["covdash", "report", *self.arguments])


def repeat(story: Story, out: str = "report.html") -> Repeat:
    source, plan, cohort = story.source, story.plan, story.cohort
    files = [_file(source.name if source else cohort.name)]
    if source:
        files += ["--stays", _file(source.stays.name)] if source.stays else []
        files += [word for table in source.joined for word in ("--join", _file(table.name))]
    columns, stored = _plain_options(source, plan) if source and plan else None, None
    notes = ["Run it in the folder that holds the data. The same cohort has the same fingerprint."]
    if plan is None:
        columns = ["--outcome", cohort.outcome.column]
        notes.append("The column choices were not given to this report: add their options.")
    elif columns is None:
        reasons = [without(column.reason, range(1, story.smallest)) for column in plan.columns]
        told = (c.model_copy(update={"reason": why}) for c, why in zip(plan.columns, reasons, strict=True))
        columns = ["--plan", PLAN_FILE]
        stored = plan_file.dumps(plan.model_copy(update={"columns": tuple(told)}))
        notes.append(f"{PLAN_FILE} holds the column choices. The HTML report and the Data page both give it.")
        if source is None:
            notes.append("Add --stays or --join for any further file.")
    if any(check.code.startswith("meds-") for check in cohort.checks):
        notes.append("For a MEDS file, add its --admission-code and --discharge-code.")
    if story.clusters and story.clusters.settings != ClusterSettings(k=story.clusters.settings.k):
        notes.append("These clusters had settings of their own, which the command cluster takes.")
    own = _words(
        {
            "focus": None if story.model == story.evaluation.models[0] else story.model,
            "subgroup": story.subgroups,
            "smallest": None if story.smallest == SMALLEST else story.smallest,
            "title": story.title,
            "no_clusters": story.clusters is None,
            "k": story.clusters.settings.k if story.clusters else None,
            "out": out,
        }
    )
    arguments = (*files, *columns, *protocol_arguments(story.analysis.protocol), *own)
    return Repeat(arguments, stored, " ".join(notes))


def _file(name: str) -> str:
    """Without its folder, which may name a person, and never so that it reads as an option."""
    name = PurePath(name).name
    return f"./{name}" if name.startswith("-") else name


def _words(options: dict[str, Any]) -> list[str]:
    words = []
    for name, given in options.items():
        for value in given if isinstance(given, tuple) else (given,):
            if value not in (None, "") and value is not False:
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return words


def _plain_options(source: Source, plan: Plan) -> list[str] | None:
    """The usual options, if trying them gives this very plan."""
    if plan.outcome is None or (plan.time and plan.time.measures):
        return None
    levels = plan.outcome.levels
    options: dict[str, Any] = {
        "outcome": plan.outcome.column,
        **({"positive": levels[1]} if len(levels) == 2 else {"levels": tuple(level[0] for level in levels)}),
        "outcome_label": plan.outcome.label,
        **{role: plan.named(role) for role in ROLES},
        "exclude": tuple(column.name for column in plan.columns if column.reason == BY_CHOICE),
        "include": tuple(o.column for o in plan.overrides if o.code in PREDICTOR_OVERRIDE_CODES),
        "prediction_time": plan.prediction_time,
        "keep_recent": plan.keep_recent,
        "untimed_deaths": plan.untimed_deaths,
        "confirm_predictors": plan.confirmed,
    }
    try:
        tried = propose(source, Choices(**options))
    except CovdashError:  # the file raises a question that only the plan answers
        return None
    if plan.time and tried.time:
        windowing = plan.time.windowing.model_dump(exclude_defaults=True)
        options |= windowing | {"all_values": windowing.get("daily") is False}
        options["time_unit"] = None if plan.time.unit == tried.time.unit else plan.time.unit
        tried = tried.model_copy(update={"time": plan.time})
    return _words(options | {"sheet": plan.sheet}) if tried.digest() == plan.digest() else None


def provenance(story: Story) -> pd.DataFrame:
    fitted = next(iter(story.analysis.models.values()), None)
    used = fitted.card.versions if fitted else versions()
    facts = {
        "Data": story.cohort.name + " (synthetic)" * story.cohort.synthetic,
        "Data fingerprint": story.cohort.fingerprint,
        "Validation": story.analysis.validation,
        "Seed": str(story.analysis.protocol.seed),
        "Versions": ", ".join(f"{name} {version}" for name, version in used.items()),
        "Written": f"{datetime.now(UTC):%Y-%m-%d}",
    }
    return pd.DataFrame(list(facts.items()), columns=["Item", "Value"])
