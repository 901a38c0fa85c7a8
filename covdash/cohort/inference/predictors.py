"""Which columns are predictors: the user's choices first, then a saved plan's, then the screening's."""

from collections.abc import Mapping
from dataclasses import dataclass

from covdash.cohort.inference.leakage import Finding
from covdash.cohort.plan import ColumnPlan
from covdash.cohort.questions import Answer, Question, make_inclusion_question
from covdash.cohort.review import Override

BY_CHOICE = "It was left out by choice."
NOT_LISTED = "It is not among the chosen predictors."
NOT_SAVED = "It is not among the saved column choices."


@dataclass(frozen=True)
class PredictorChoices:
    include: frozenset[str]
    exclude: frozenset[str]
    is_exhaustive: bool
    """Whether `include` lists every predictor."""
    saved_columns: Mapping[str, ColumnPlan]
    has_saved_outcome: bool
    """Whether `saved_columns` were chosen for the present outcome."""
    unsaved_names: frozenset[str]
    """The columns that are new since the plan was saved."""

    def find_exclusion(self, name: str) -> str | None:
        """Returns the reason to exclude a column, "" to keep it, or None where nothing was chosen."""
        if name in self.exclude:
            return BY_CHOICE
        if name in self.include:
            return ""
        if self.is_exhaustive:
            return NOT_LISTED
        if saved := self.saved_columns.get(name):
            if saved.role == "left_out" and (self.has_saved_outcome or saved.reason == BY_CHOICE):
                return saved.reason or BY_CHOICE
            if saved.role == "predictor" and self.has_saved_outcome:
                return ""
        return NOT_SAVED if name in self.unsaved_names else None


def make_override(name: str, finding: Finding, has_own_prediction_time: bool) -> Override:
    """An event that usually follows admission may precede a prediction time that the user has stated."""
    is_harmless = finding.category == "unusable" or (
        finding.category == "usually-later" and has_own_prediction_time
    )
    statement = f"“{name}” was kept as a predictor by choice. {finding.evidence}"
    if finding.category == "usually-later" and not is_harmless:
        statement += " If it is known in time, state the prediction time."
    return Override(
        code="known-later" if finding.category in ("later", "usually-later") else "doubtful-predictors",
        column=name,
        statement=statement,
        risks_bias=not is_harmless,
    )


def make_suspect_question(name: str, finding: Finding, prediction_time: str) -> Question:
    message = f"Is “{name}” known {prediction_time}? {finding.evidence}"
    return make_inclusion_question(name, message, "Keep it")


def make_mixed_units_finding(units: tuple[str, ...]) -> Finding:
    return Finding("mixed-units", f"Its values seem to mix {' and '.join(units)}.")


def make_mixed_units_question(name: str, finding: Finding) -> Question:
    message = f"Is “{name}” in one unit? {finding.evidence} To use it, convert it to one unit in the file."
    return make_inclusion_question(name, message, "Keep it as recorded")


def make_category_question(name: str) -> Question:
    return Question(
        name,
        f"Are the numbers in “{name}” codes for categories? The risk rises and falls from one to the next.",
        (
            Answer(
                "They are categories", ("--kind", f"{name}=categorical"), {"kinds": {name: "categorical"}}
            ),
            Answer("They are quantities", ("--kind", f"{name}=numeric"), {"kinds": {name: "numeric"}}),
        ),
    )
