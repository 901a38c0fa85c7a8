"""What is clustered: a cohort's rows, or each stay's first day."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_people import people_of
from covdash.trajectory.patient_days import strip_horizon


@dataclass(frozen=True, eq=False)
class Subjects:
    cohort: Cohort
    """One row for each subject."""
    of_row: NDArray[np.int64]
    """The subject that each row of the original cohort belongs to, or -1."""
    first_day: bool
    noun: str
    """What is counted: patients, stays or records."""
    note: str


def subjects_of(cohort: Cohort) -> Subjects:
    if cohort.days is None:
        if cohort.patients == cohort.rows:
            return Subjects(cohort, np.arange(cohort.rows), False, "patients", "")
        note = (
            f"The {cohort.rows:,} records belong to {cohort.patients:,} people; the intervals allow for that."
        )
        return Subjects(cohort, np.arange(cohort.rows), False, "records", note)

    stay = pd.factorize(cohort.ids)[0]
    died = cohort.days["died_in_stay"].to_numpy(np.float64, na_value=np.nan)
    order = np.lexsort((cohort.days["day"].to_numpy(), stay))
    first = order[np.unique(stay[order], return_index=True)[1]]
    known = ~np.isnan(died[first])
    rows, variables = cohort.take(first[known]), people_of(cohort).variables
    stays = replace(
        rows,
        frame=rows.frame[[variable.name for variable in variables]],
        variables=variables,
        y=died[first[known]].astype(np.int8),
        outcome=cohort.outcome.model_copy(update={"label": strip_horizon(cohort.outcome.label)}),
        days=None,
        timeline=None,
    )
    note = (
        "Each stay is clustered once, on what was known at the end of its first day, and mortality is over "
        "the whole stay. Stays that ended within the first day are not included."
    )
    if cohort.timeline and cohort.timeline.windowing.daily:
        note += " Each measure is that day's one value by its daily rule, such as the lowest SpO2."
    if not known.all():
        note += f" Left out because the stay's outcome is not known: {(~known).sum():,}."
    of_row = np.where(known, np.cumsum(known) - 1, -1)[stay]
    return Subjects(stays, of_row, True, "patients" if stays.patients == stays.rows else "stays", note)
