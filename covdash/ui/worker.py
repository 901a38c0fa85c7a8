"""A worker process: reads jobs from its parent on standard input, and reports on standard output.

Both ends of the pipe are this program, so pickle never meets bytes from outside.
"""

import importlib
import os
import pickle
import signal
import sys
import threading
from typing import Any, BinaryIO

from covdash.ui.failures import explained

WARM_MODULES = ("covdash.analysis.run", "sklearn.covariance", "xgboost")


def warm_up(*, progress: object = None) -> None:
    """Pay for the slow imports before anyone is waiting."""
    for module in WARM_MODULES:
        importlib.import_module(module)
    # Numba imports most of itself at the first call of a compiled loop.
    import numpy as np

    from covdash.forms.kernels import summed

    summed(np.empty((0, 0), np.uint32), np.empty(0))


def rehearse(*, progress: object) -> None:
    """A tiny analysis, so that the loops which are compiled on first use are ready for the first real one."""
    import numpy as np

    from covdash.analysis.loading import cohort_from
    from covdash.analysis.run import Protocol, run_analysis
    from covdash.evaluation.splits import Splits
    from covdash.samples.catalogue import SAMPLES

    cohort = cohort_from(*SAMPLES["registry"].load())
    rows = np.concatenate([np.flatnonzero(cohort.event)[:60], np.flatnonzero(~cohort.event)[:140]])
    run_analysis(cohort.take(rows), Protocol(splits=Splits(folds=2)), cores=1)


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    sending = threading.Lock()

    def send(kind: str, content: Any) -> None:
        message = pickle.dumps((kind, content), pickle.HIGHEST_PROTOCOL)
        try:
            with sending:
                replies.write(message)
                replies.flush()
        except OSError:
            os._exit(0)  # the server has gone

    def run(request: bytes) -> None:
        try:
            function, args = pickle.loads(request)
            send("done", function(*args, progress=lambda *report: send("progress", report)))
        except Exception as error:
            send("failed", explained(error))

    while requests.peek(1):  # type: ignore[attr-defined]
        run(pickle.load(requests))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # pages come before training
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which then stops its workers
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's print must not reach the pipe
    serve(sys.stdin.buffer, channel)
