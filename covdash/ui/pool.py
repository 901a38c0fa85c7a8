"""The queue of background jobs, and the worker processes that run them."""

import os
import pickle
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from covdash.machine import CORES
from covdash.ui.failures import explained
from covdash.ui.worker import rehearse, warm_up

State = Literal["waiting", "running", "done", "failed", "cancelled"]
SERVER = ""
"""The owner of the jobs that no visitor asked for."""
KILLED = (
    "The worker process stopped before it finished, most often because the machine ran out of memory. "
    "Your data and earlier results are kept. Try again, with fewer models or variables if it recurs."
)


@dataclass(eq=False)
class Job:
    owner: str
    key: object
    label: str
    function: Callable[..., Any]
    args: tuple[Any, ...] = ()
    state: State = "waiting"
    done: float = 0
    doing: str = ""
    result: Any = None
    error: str = ""
    ended: threading.Event = field(default_factory=threading.Event)


class Worker:
    """A fresh interpreter, since forking a threaded server is unsafe."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "covdash.ui.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )

    def run(self, job: Job) -> tuple[State, Any]:
        assert self.process.stdin and self.process.stdout
        request = pickle.dumps((job.function, job.args), pickle.HIGHEST_PROTOCOL)
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            while (reply := pickle.load(self.process.stdout))[0] == "progress":
                job.done, job.doing = reply[1]
        except OSError, EOFError, pickle.UnpicklingError:
            self.stop()
            return "failed", KILLED
        return reply

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self.process.__exit__(None, None, None)


class Pool:
    """Runs at most `size` jobs at once. The next to start belongs to whoever has the fewest running."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._lock = threading.RLock()
        self._waiting: list[Job] = []
        self._running: dict[Job, Worker] = {}
        self._idle: list[Worker] = []
        self._keep_warm = self._rehearsed = False

    def submit(self, job: Job) -> Job:
        with self._lock:
            self._rehearsed = True
            self._waiting.append(job)
            self._dispatch()
        return job

    def keep_warm(self) -> None:
        """From now on, have a worker ready whenever nothing is running."""
        with self._lock:
            self._keep_warm = True
            self._dispatch()

    @property
    def busy(self) -> bool:
        with self._lock:
            return bool(self._running or self._waiting)

    def ahead_of(self, job: Job) -> int:
        """How many jobs are running or queued before this one, if it is waiting for a core."""
        with self._lock:
            if job not in self._waiting or len(self._running) < self.size:
                return 0
            return len(self._running) + self._waiting.index(job)

    def cancel(self, job: Job) -> None:
        with self._lock:
            if job.ended.is_set():
                return
            if job in self._running:
                self._running[job].process.kill()
            else:
                self._waiting.remove(job)
            job.state = "cancelled"
            job.ended.set()

    def close(self) -> None:
        with self._lock:
            self._keep_warm = False
            for job in [*self._waiting, *self._running]:
                self.cancel(job)
            while self._idle:
                self._idle.pop().stop()

    def _dispatch(self) -> None:
        self._idle = [worker for worker in self._idle if worker.alive]
        quiet = self._keep_warm and not (self._running or self._waiting)
        if quiet and not (self._idle and self._rehearsed):
            self._rehearsed |= bool(self._idle)
            self._waiting.append(Job(SERVER, None, "Warming up", rehearse if self._idle else warm_up))
        # A worker that is warming up will be ready sooner than a new one.
        warming = any(job.owner == SERVER for job in self._running)
        while self._waiting and len(self._running) < self.size and not warming:
            busy = Counter(job.owner for job in self._running)
            job = min(self._waiting, key=lambda waiting: busy[waiting.owner])
            self._waiting.remove(job)
            self._running[job] = self._idle.pop() if self._idle else Worker()
            job.state = "running"
            threading.Thread(target=self._attend, args=(job, self._running[job]), daemon=True).start()

    def _attend(self, job: Job, worker: Worker) -> None:
        try:
            state, content = worker.run(job)
        except Exception as error:
            worker.stop()
            state, content = "failed", explained(error)
        with self._lock:
            del self._running[job]
            if job.state == "cancelled":
                worker.stop()
            else:
                job.result, job.error = (content, "") if state == "done" else (None, content)
                job.state, job.args = state, () if state == "done" else job.args
                self._idle.append(worker)
                self._keep_warm &= state == "done" or job.owner != SERVER
                job.ended.set()
            self._dispatch()


POOL = Pool(int(os.environ.get("COVDASH_JOBS", min(CORES, 4))))
