"""Deaths with no end time, which cannot be placed on a day until the user says how."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.plan import Plan
from covdash.cohort.review import Override
from covdash.cohort.words import counted, quoted
from covdash.errors import AmbiguousInput
from covdash.trajectory.timing import Timing

_ANSWERS = {
    "last-measurement": "Date each death at the stay's last measurement",
    "censor": "Censor them, which makes next-day risks too low",
}


def settle_untimed_deaths(
    timing: Timing, died: NDArray[np.bool_], plan: Plan
) -> tuple[Timing, tuple[Override, ...]]:
    """`died` has one entry for each stay. Raises AmbiguousInput unless `plan.untimed_deaths` is set."""
    end_name = plan.named("end")
    is_untimed = died & np.isnan(timing.end)
    if end_name is None or plan.time is None or plan.time.windowing.target == "stay" or not is_untimed.any():
        return timing, ()
    if plan.untimed_deaths is None:
        raise AmbiguousInput(
            f"{counted(int(is_untimed.sum()), 'death')} cannot be placed on a day, as “{end_name}” is blank "
            f"for {quoted(timing.roster.ids[is_untimed])}. Fill in when these stays ended, or say how to "
            "treat them.",
            end_name,
            "untimed_deaths",
            _ANSWERS,
        )
    if plan.untimed_deaths == "censor":
        statement = f"Deaths with no “{end_name}” were censored by choice, so next-day risks are too low."
        return timing, (Override(code="death-without-time", column=end_name, statement=statement),)
    hours = pd.Series(timing.hour[timing.usable])
    last_hours = hours.groupby(timing.roster.stay[timing.usable]).max().reindex(range(len(died))).to_numpy()
    statement = f"Deaths with no “{end_name}” were dated by choice at the stay's last measurement."
    override = Override(code="death-without-time", column=end_name, statement=statement, risks_bias=False)
    return replace(timing, end=np.where(is_untimed, last_hours, timing.end)), (override,)
