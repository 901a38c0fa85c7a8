"""Every visitor's work, held in the server's memory for a stated time and within a stated size."""

import os
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, is_dataclass
from typing import TYPE_CHECKING, Any

from covdash.ui.pool import POOL, Job

if TYPE_CHECKING:  # the home page opens without pandas
    from covdash.analysis.library import Library
    from covdash.analysis.run import Analysis, Protocol
    from covdash.cohort.cohort import Cohort
    from covdash.cohort.plan import Plan
    from covdash.cohort.source import Source
    from covdash.evaluation.tables import Evaluation

KEEP_HOURS = float(os.environ.get("COVDASH_KEEP_HOURS", 12))
MEMORY_BYTES = int(os.environ.get("COVDASH_MEMORY_MB", 4096)) * 2**20
TOMBSTONE_HOURS = 24 * 7


@dataclass(eq=False)
class Workspace:
    owner: str
    source: Source | None = None
    plan: Plan | None = None
    cohort: Cohort | None = None
    protocol: Protocol | None = None
    kept: dict[str, Any] = field(default_factory=dict)
    """Whatever a page wants back after a reload. All of a visitor's tabs share it."""
    jobs: dict[str, Job] = field(default_factory=dict)
    notice: str = ""
    """Why earlier work is gone, until the visitor has been told."""
    seen: float = field(default_factory=time.time)
    _latest: Analysis | None = None
    _memos: dict[str, tuple[object, Any]] = field(default_factory=dict)

    @property
    def latest_analysis(self) -> Analysis | None:
        """The last one to finish, whether or not it is of the present cohort and settings."""
        job = self.jobs.get("analysis")
        return job.result if job and job.state == "done" else self._latest

    @property
    def analysis(self) -> Analysis | None:
        """The results of exactly this cohort and protocol, if there are any."""
        if self.cohort is None or self.protocol is None:
            return None
        wanted = self.cohort.fingerprint, self.protocol.digest()
        finished = filter(None, (self.latest_analysis, self._latest))
        found = next(
            (one for one in finished if (one.cohort.fingerprint, one.protocol.digest()) == wanted), None
        )
        review = self.cohort.review
        if found is None or found.cohort.review == review:
            return found
        from covdash.analysis.reviewing import apply_review

        return self.memo("reviewed analysis", (found, review), lambda: apply_review(found, review))

    @property
    def library(self) -> Library:
        from covdash.analysis.library import Library, data_folder

        return Library(data_folder(), self.owner)

    def adopt(self, analysis: Analysis) -> None:
        """Make a finished analysis the present one, with its cohort and protocol."""
        self.drop_job("analysis")
        if self.cohort is None or self.cohort.fingerprint != analysis.cohort.fingerprint:
            self.source, self.plan, self.cohort = None, None, analysis.cohort
        self.protocol, self._latest = analysis.protocol, analysis

    def drop_job(self, slot: str) -> None:
        if slot == "analysis":  # a run that is cancelled or fails costs no finished result
            self._latest = self.latest_analysis
        if job := self.jobs.pop(slot, None):
            POOL.cancel(job)

    def memo[T](self, slot: str, key: object, compute: Callable[[], T]) -> T:
        """`compute()`, unless the value last computed for this slot had the same key."""
        held = self._memos.get(slot)
        if held is None or held[0] != key:
            held = self._memos[slot] = key, compute()
        return held[1]

    def recalled[T](self, evaluation: Evaluation, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, once for each key for as long as these results are the ones shown."""
        known: dict[Hashable, Any] = self.memo("recalled", evaluation, dict)
        if key not in known:
            known[key] = compute()
        return known[key]


def weight(value: object, counted: set[int]) -> int:
    """The bytes of the tables, arrays and files that a value holds, each counted once."""
    if id(value) in counted:
        return 0
    counted.add(id(value))
    if isinstance(value, bytes | str):
        return len(value)
    if hasattr(type(value), "nbytes"):
        return int(value.nbytes)  # type: ignore[attr-defined]
    if hasattr(type(value), "memory_usage"):
        return int(value.memory_usage().sum())  # type: ignore[attr-defined]
    if not isinstance(value, type) and (is_dataclass(value) or hasattr(type(value), "model_fields")):
        value = getattr(value, "__dict__", {})
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return sum(weight(part, counted) for part in list(parts))


class Workspaces:
    def __init__(self, hours: float = KEEP_HOURS, limit: int = MEMORY_BYTES) -> None:
        self.hours, self.limit = hours, limit
        self._all: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def of(self, owner: str) -> Workspace:
        with self._lock:
            found = self._all.get(owner) or self._all.setdefault(owner, Workspace(owner))
            found.seen = time.time()
            return found

    def clear(self, owner: str, notice: str = "") -> None:
        with self._lock:
            old = self._all.pop(owner, None)
            if old and notice:
                self._all[owner] = Workspace(owner, notice=notice, seen=old.seen)
        for job in list(old.jobs.values()) if old else ():
            POOL.cancel(job)

    def sweep(self, now: float) -> None:
        """Clear what has been idle too long, then the longest idle until the rest fits. The newest stays."""
        with self._lock:
            newest_first = sorted(self._all.values(), key=lambda held: -held.seen)
        used = 0
        for held in newest_first:
            idle_hours = (now - held.seen) / 3600
            if held.notice:
                if idle_hours > self.hours + TOMBSTONE_HOURS:
                    self.clear(held.owner)
                continue
            size = weight(held, set())
            worked = held.source is not None or held.cohort is not None
            if idle_hours > self.hours:
                notice = f"Your unsaved work was cleared after {self.hours:g} hours without a visit."
                self.clear(held.owner, notice if worked else "")
            elif used and used + size > self.limit:
                notice = "Your unsaved work was cleared, because the server needed its memory for others."
                self.clear(held.owner, notice if worked else "")
            else:
                used += size


WORKSPACES = Workspaces()
