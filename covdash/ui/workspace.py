"""This visitor's work, which outlives page changes and reloads."""

from typing import TYPE_CHECKING

from covdash.ui.access import visitor
from covdash.ui.memory import WORKSPACES, Workspace

if TYPE_CHECKING:
    from covdash.cohort.cohort import Cohort
    from covdash.cohort.plan import Plan
    from covdash.cohort.source import Source

__all__ = ["Workspace", "get_or_build_cohort", "load", "workspace"]


def workspace() -> Workspace:
    return WORKSPACES.of(visitor())


def get_or_build_cohort(source: Source, plan: Plan) -> Cohort:
    """Confirming the predictors does not build the cohort again."""
    from covdash.analysis.loading import cohort_from

    work = workspace()
    key = source.digest, source.table.name, plan.model_copy(update={"confirmed": False}).digest()
    cohort = work.memo("loaded cohort", key, lambda: cohort_from(source, plan))
    review = cohort.review.model_copy(update={"confirmed": plan.confirmed})
    return work.memo("reviewed cohort", (cohort, review), lambda: cohort.replace_review(review))


def load(source: Source, plan: Plan) -> Cohort:
    """Make this the present cohort. If it cannot be built, the error is raised and nothing changes."""
    work = workspace()
    cohort = get_or_build_cohort(source, plan)
    work.source, work.plan, work.cohort = source, plan, cohort
    return cohort
