"""Tasks run on a Dask cluster."""

import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

import dask.config
from distributed import Client, Future, KilledWorker, Security

from covdash.modelling.scheduler import SchedulerError, certificates, checked_address
from covdash.modelling.sealing import Seal, call, installed

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 60.0
"""How long a cluster may have no worker, at the start or later."""
POLL_SECONDS = 1.0


def on_cluster(address: str, function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
    """Results in the order of the tasks. Leaving early withdraws the rest, and the data."""
    seal = Seal()
    with _connect(address) as client:
        try:
            _await_workers(client)
            waiting = _submit(client, seal, [(function, *task) for task in tasks])
        except OSError as error:
            raise _lost(address) from error
        while waiting:
            result, failure = seal.open(_collect(client, address, waiting.popleft()))
            if failure is not None:
                raise failure
            yield result


def _connect(address: str) -> Client:
    files = certificates(address)
    try:
        return Client(
            address,
            security=Security(require_encryption=address.startswith("tls://"), **files),
            name="covdash",
            timeout=CONNECT_SECONDS,
            set_as_default=False,
            direct_to_workers=False,
        )
    except OSError as error:
        raise SchedulerError(
            f"No Dask scheduler answered at {address}, and nothing was sent. Check that it is running and, "
            "with TLS, that one authority signed its certificate and this machine's."
        ) from error


def _await_workers(client: Client) -> None:
    """A scheduler that is reached on loopback may still listen, and have workers, beyond it."""
    deadline = time.monotonic() + WORKER_SECONDS
    while not (found := client.sync(client.scheduler.identity, n_workers=-1))["workers"]:
        if time.monotonic() > deadline:
            raise SchedulerError(
                f"The Dask scheduler has had no worker for {WORKER_SECONDS:g} seconds. "
                f"Start one with: dask worker {found['address']}"
            )
        time.sleep(POLL_SECONDS / 5)
    checked_address(found["address"])
    for worker in found["workers"]:
        checked_address(worker, "A worker")


def _submit(client: Client, seal: Seal, calls: Sequence[tuple[Any, ...]]) -> deque[Future]:
    """What several tasks share is sent once, as a task of its own.

    The scheduler keeps a task and can run it again, where scattered data would be lost with its worker.
    """
    uses = Counter(id(part) for parts in calls for part in parts)
    distinct = {id(part): part for parts in calls for part in parts}
    run = uuid.uuid4().hex
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        shared = {
            identity: client.submit(bytes, seal.close(part), key=f"covdash-data-{run}-{number}")
            for number, (identity, part) in enumerate(distinct.items())
            if uses[identity] > 1
        }
        return deque(
            client.submit(
                call,
                seal,
                installed(),
                *(shared[id(part)] if id(part) in shared else seal.close(part) for part in parts),
                key=f"covdash-fit-{run}-{number}",
                priority=-number,
            )
            for number, parts in enumerate(calls)
        )


def _collect(client: Client, address: str, future: Future) -> bytes:
    try:
        while True:
            try:
                future.exception(timeout=POLL_SECONDS)  # only waits: a large result may take longer to fetch
            except TimeoutError:
                _await_workers(client)
            else:
                return future.result()
    except SchedulerError:
        raise
    except KilledWorker as error:
        raise SchedulerError(
            "One fit stopped every worker that tried it, most likely for lack of memory. "
            "Give each worker more memory or fewer threads."
        ) from error
    except (OSError, CancelledError) as error:
        raise _lost(address) from error
    except Exception as error:
        raise SchedulerError(
            f"The cluster could not start a fit ({type(error).__name__}). Check that the scheduler and every "
            "worker have this version of covdash with its cluster extra."
        ) from error


def _lost(address: str) -> SchedulerError:
    return SchedulerError(f"The Dask scheduler at {address} stopped answering. Start it, and run again.")
