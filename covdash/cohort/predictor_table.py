"""The candidate predictors as the user reviews them: suspects first, then by univariate strength."""

import numpy as np
import pandas as pd

from covdash.cohort.inference.column_review import Proposal
from covdash.cohort.inference.leakage import Screening
from covdash.cohort.inference.predictors import BY_CHOICE, NOT_LISTED
from covdash.cohort.plan import ColumnPlan

QUESTION, OVERRIDE, LEAK, PREDICTOR, EXCLUDED = STATUSES = (
    "Open question",
    "Kept by choice",
    "Excluded as a leak",
    "Predictor",
    "Excluded",
)
_LEAK_CATEGORIES = ("outcome", "later", "usually-later", "suspect")


def build_predictor_table(proposal: Proposal, descriptions: pd.DataFrame) -> pd.DataFrame:
    """`descriptions` is the result of `column_table`. `AUROC` is NaN where none was estimated."""
    asked_names = {question.column for question in proposal.questions}
    overridden_names = {override.column for override in proposal.plan.overrides}
    described = descriptions.set_index("Column")
    rows = []
    for column in proposal.plan.columns:
        if column.role not in ("predictor", "left_out"):
            continue
        screening = proposal.screenings.get(column.name, Screening(None))
        status = _choose_status(
            column, screening, column.name in asked_names, column.name in overridden_names
        )
        evidence = described.at[column.name, "Notes"]
        if screening.finding and (column.role == "predictor" or column.reason in (BY_CHOICE, NOT_LISTED)):
            evidence = screening.finding.evidence
        rows.append(
            {
                "Use": column.role == "predictor",
                "Column": column.name,
                "Status": status,
                "AUROC": screening.strength.auroc if screening.strength else np.nan,
                "Evidence or values": evidence,
                "Missing": described.at[column.name, "Missing"],
                "Type": described.at[column.name, "Type"],
            }
        )
    table = pd.DataFrame(
        rows, columns=["Use", "Column", "Status", "AUROC", "Evidence or values", "Missing", "Type"]
    )
    table = table.sort_values("AUROC", ascending=False, kind="stable")
    return table.sort_values(
        "Status", key=lambda statuses: statuses.map(STATUSES.index), kind="stable", ignore_index=True
    )


def _choose_status(column: ColumnPlan, screening: Screening, is_asked: bool, is_overridden: bool) -> str:
    if is_asked:
        return QUESTION
    if column.role == "predictor":
        return OVERRIDE if is_overridden else PREDICTOR
    return LEAK if screening.finding and screening.finding.category in _LEAK_CATEGORIES else EXCLUDED
