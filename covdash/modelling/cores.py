"""Whole fits run side by side, each on one thread, so that results do not depend on the number of cores."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache
from importlib.util import find_spec
from typing import Any

from threadpoolctl import ThreadpoolController

from covdash.modelling.scheduler import LOCAL, SchedulerError, chosen_scheduler, using_scheduler


@cache
def _pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which must be loaded to be limited)

    return ThreadpoolController()


def one_thread_each() -> AbstractContextManager[Any]:
    return _pools().limit(limits=1)


def side_by_side[Result](
    function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], cores: int = -1
) -> Iterator[Result]:
    """Results in the order of the tasks.

    They run on the operator's Dask cluster if there is one, unless a number of this machine's cores is given.
    """
    address = chosen_scheduler() if cores == -1 else None
    return on_threads(function, tasks, cores) if address is None else _on_cluster(function, tasks, address)


def on_threads[Result](
    function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], cores: int
) -> Iterator[Result]:
    """Always on this machine. The libraries release the interpreter, so threads can share the data."""
    from joblib import Parallel, delayed

    with one_thread_each():
        parallel = Parallel(n_jobs=cores, require="sharedmem", return_as="generator", batch_size=1)
        yield from parallel(delayed(function)(*task) for task in tasks)


def _on_cluster[Result](
    function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], address: str
) -> Iterator[Result]:
    if find_spec("distributed") is None:
        raise SchedulerError(
            'A scheduler needs Dask. In the folder of covdash, run: pip install ".[cluster]"'
        )
    from covdash.modelling.remote import on_cluster

    return on_cluster(address, _in_worker, [(function, *task) for task in tasks])


def _in_worker[Result](function: Callable[..., Result], *task: Any) -> Result:
    one_thread_each()  # never lifted, since another of the worker's threads may be in the middle of a fit
    with using_scheduler(LOCAL):
        return function(*task)
