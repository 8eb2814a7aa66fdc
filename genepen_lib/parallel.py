"""Independent tasks on joblib's active backend, with the same results on any of them."""

import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import ContextDecorator, ExitStack
from functools import lru_cache, partial
from itertools import chain
from typing import TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the thread limit reaches it)
from joblib import Parallel, delayed, parallel_config
from joblib.parallel import ThreadingBackend, get_active_backend
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from .running import progress_stream

Item = TypeVar("Item")
Result = TypeVar("Result")

LARGE_TASK = 200_000_000  # Bytes

_thread = threading.local()


class _OneThread(ContextDecorator):
    """Keeps BLAS and OpenMP on one thread, until the last of the process's users leaves.

    Our products are small, so more threads gain little on an idle machine and cost several times
    the work on a busy one. One thread also adds in a fixed order.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._limit.enter_context(_libraries(len(sys.modules)).limit(limits=1))
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limit.close()


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """The search is slow, and only an import can bring a new library."""
    return ThreadpoolController()


one_thread = _OneThread()


def jobs_for(n_bytes: int, n_jobs: int | None) -> int | None:
    """``n_jobs``, except that large tasks run in turn where a thread for each core would run."""
    backend, default = get_active_backend()
    is_open = n_jobs is None and default == -1 and isinstance(backend, ThreadingBackend)
    return 1 if is_open and n_bytes > LARGE_TASK else n_jobs


@one_thread
def run_tasks(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    description: str | None = None,
    n_jobs: int | None = None,
    prefer: str | None = None,
    per_task: int = 1,
) -> list[Result]:
    """``[function(item) for item in items]`` in parallel, with a progress bar if described.

    Each task takes ``per_task`` items and gets one thread, and parallel calls inside a task run in
    sequence. So cores are not oversubscribed, and sums are added in the same order for any number
    of workers.
    """
    if getattr(_thread, "in_task", False):
        return [function(item) for item in items]
    # Bound, not passed: Dask scatters large arguments, and loses them when a worker dies.
    items = list(items)
    batches = [items[at : at + per_task] for at in range(0, len(items), per_task)]
    tasks = [delayed(partial(_run_task, function, batch))() for batch in batches]
    results = chain.from_iterable(Parallel(n_jobs, return_as="generator", prefer=prefer)(tasks))
    if not description:
        return list(results)
    form = "  {desc} {bar:24} {n_fmt}/{total_fmt} [{elapsed}<{remaining}]"
    pace = {"delay": 0.5, "mininterval": 0.5, "miniters": 1}
    return [
        *tqdm(results, description, len(items), file=progress_stream(), bar_format=form, **pace)
    ]


def _run_task(function: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    _thread.in_task = True
    try:
        with one_thread, parallel_config(backend="sequential"):
            return [function(item) for item in items]
    finally:
        _thread.in_task = False
