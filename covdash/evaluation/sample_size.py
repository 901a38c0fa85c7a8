"""Riley's minimum sample size for developing a model of a binary outcome."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from covdash.checks import Check
from covdash.cohort.cohort import Cohort, distinct
from covdash.evaluation.tables import Evaluation

CODE = "sample-size"
CRITERIA = (
    "Overfitting shrinks effects by no more than 10%",
    "Apparent and true R² differ by no more than 0.05",
    "The overall risk is known to within 5 points",
)
ASSUMED_SHARE = 0.15
"""Of the greatest possible R², where validation gives no useful estimate."""


@dataclass(frozen=True, eq=False)
class SampleSize:
    check: Check
    criteria: pd.DataFrame
    """criterion, needed, available, met. Empty where the check does not apply."""


def _entropy(prevalence: float) -> float:
    return -(prevalence * math.log(prevalence) + (1 - prevalence) * math.log(1 - prevalence))


def riley(*, parameters: int, prevalence: float, r_squared: float) -> tuple[int, int, int]:
    """The size that each of CRITERIA needs, given the Cox-Snell R²."""

    def size(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log(1 - r_squared / shrinkage)))

    greatest = 1 - math.exp(-2 * _entropy(prevalence))
    overall = math.ceil((1.96 / 0.05) ** 2 * prevalence * (1 - prevalence))
    return size(0.9), size(r_squared / (r_squared + 0.05 * greatest)), overall


def _r_squared(evaluation: Evaluation, model: str, prevalence: float) -> tuple[float, str]:
    """Nagelkerke's R² of the held-out rows, carried to the Cox-Snell scale of the whole cohort."""
    loss, share = evaluation.metric(model, "log_loss"), np.nan
    if 0 < loss.events < loss.rows:
        null = _entropy(loss.events / loss.rows)
        share = min(math.expm1(2 * (loss.estimate - null)) / math.expm1(-2 * null), 0.94)
    source = "from validation" if share >= 0.01 else "assumed, as validation gave no useful estimate"
    return -(share if share >= 0.01 else ASSUMED_SHARE) * math.expm1(-2 * _entropy(prevalence)), source


def sample_size(evaluation: Evaluation, model: str, cohort: Cohort) -> SampleSize:
    """Whether the cohort is large enough to develop this model on."""
    names = evaluation.candidates.get(model)
    if names == () or model in evaluation.points or evaluation.scheme == "external":
        return _not_applicable(
            "Riley's criteria are for developing a model, and this one was made elsewhere."
        )
    alone, events = cohort.rows == cohort.patients, cohort.events
    people_with = events if alone else distinct(cohort.person[cohort.event])
    # Rows that end at a person's one event count as independent; rows that repeat the event do not.
    available, unit = cohort.rows, "patient-days" if cohort.timeline else "rows"
    if alone or people_with < events:
        available, unit = cohort.patients, "patients"
    if not 0 < people_with < available:
        return _not_applicable("Riley's criteria need patients with and without the outcome.")
    variables = [variable for variable in cohort.variables if names is None or variable.name in names]
    parameters = sum(max(len(variable.levels) - 1, 1) for variable in variables)
    prevalence = people_with / available
    r_squared, source = _r_squared(evaluation, model, prevalence)
    needed = riley(parameters=parameters, prevalence=prevalence, r_squared=r_squared)
    enough = available >= max(needed)
    check = Check(
        code=CODE,
        status="passed" if enough else "warning",
        evidence=(
            f"The cohort {'meets' if enough else 'falls short of'} Riley's minimum: "
            f"{available:,} {unit} against "
            f"{max(needed):,} needed for a regression with {parameters:,} parameters "
            f"(Cox-Snell R² {r_squared:.3f}, {source}). Flexible models need more."
        ),
        remedy=""
        if enough
        else "Offer fewer variables, chosen without looking at the outcome, or add patients.",
    )
    table = pd.DataFrame({"criterion": CRITERIA, "needed": needed, "available": available})
    return SampleSize(check, table.assign(met=table["needed"] <= available))


def _not_applicable(why: str) -> SampleSize:
    check = Check(code=CODE, status="not_applicable", evidence=why)
    return SampleSize(check, pd.DataFrame(columns=["criterion", "needed", "available", "met"]))
