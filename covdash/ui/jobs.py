"""Long work, as pages see it: start it, show its progress, and collect its result."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import streamlit as st

from covdash.errors import InputError
from covdash.ui.markup import text
from covdash.ui.pool import POOL, Job
from covdash.ui.workspace import Workspace, workspace

if TYPE_CHECKING:
    from covdash.analysis.run import Analysis, Protocol

POLL_SECONDS = 0.25


def _job(slot: str, key: object) -> Job | None:
    job = workspace().jobs.get(slot)
    return job if job and job.key == key else None


def start(slot: str, key: object, label: str, function: Callable[..., Any], *args: Any) -> None:
    """Run `function(*args, progress=...)` in a worker, in place of whatever else this slot held.

    `key` stands for everything that the result depends on. Work that is under way or done is not repeated.
    """
    job = _job(slot, key)
    if job is None or job.state in ("failed", "cancelled"):
        work = workspace()
        work.drop_job(slot)
        work.jobs[slot] = POOL.submit(Job(work.owner, key, label, function, args))


def ensure[T](slot: str, key: object, label: str, function: Callable[..., T], *args: Any) -> T | None:
    """For work that begins when a page is opened. Once cancelled or failed, it waits to be asked again."""
    if _job(slot, key) is None:
        start(slot, key, label, function, *args)
    return outcome(slot, key)


def running(slot: str) -> bool:
    job = workspace().jobs.get(slot)
    return job is not None and not job.ended.is_set()


def outcome(slot: str, key: object) -> Any:
    """The result for this key. Until there is one, draws the progress or the failure and gives None."""
    job = _job(slot, key)
    if job is None:
        return None
    state = job.state
    if state == "done":
        return job.result
    if state in ("waiting", "running"):
        _progress(slot)
        return None
    if state == "failed":
        st.error(text(job.error), icon=":material/error:")
    else:
        st.info(f"{text(job.label)}: cancelled. Nothing else has changed.", icon=":material/cancel:")
    again = (slot, key, job.label, job.function, *job.args)
    st.button("Try again", key=f"again {slot}", icon=":material/replay:", on_click=start, args=again)
    return None


@st.fragment(run_every=POLL_SECONDS)
def _progress(slot: str) -> None:
    job = workspace().jobs.get(slot)
    if job is None or job.ended.is_set():
        st.rerun()
    doing = job.doing or "Starting"
    if ahead := POOL.ahead_of(job):
        doing = f"Waiting for a free core, with {ahead} {'job' if ahead == 1 else 'jobs'} ahead"
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            st.progress(min(max(float(job.done), 0), 1), f"**{text(job.label)}** · {text(doing)}")
            st.button("Cancel", key=f"cancel {slot}", on_click=POOL.cancel, args=(job,))
        st.caption("This goes on if you change page or reload.")


def analysis_key(work: Workspace) -> tuple[str, str] | None:
    return (work.cohort.fingerprint, work.protocol.digest()) if work.cohort and work.protocol else None


def start_analysis(protocol: Protocol) -> None:
    """Validate the present cohort by this protocol, unless that has been done."""
    from covdash.analysis.run import run_analysis

    work = workspace()
    if work.cohort is None:
        raise InputError("There is no cohort to validate. Load one on the Data page.")
    work.protocol = protocol
    if work.analysis is None:
        start("analysis", analysis_key(work), "Training and validating", run_analysis, work.cohort, protocol)


def analysis_started() -> bool:
    """Whether a run was begun for the present cohort and protocol, however it has gone."""
    return _job("analysis", analysis_key(workspace())) is not None


def analysis_outcome() -> Analysis | None:
    """The present analysis. Until there is one, draws the progress or failure of its run."""
    return workspace().analysis or outcome("analysis", analysis_key(workspace()))
