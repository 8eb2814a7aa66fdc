"""Independent tasks on joblib's active backend, with the same results on any of them."""

import threading
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import TypeVar
from uuid import UUID, uuid4

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the thread limit reaches it)
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

_THIS_PROCESS = uuid4()
_thread = threading.local()


def run_tasks(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    description: str | None = None,
    n_jobs: int | None = None,
) -> list[Result]:
    """``[function(item) for item in items]`` in parallel, with a progress bar if described.

    Each task gets one BLAS thread, and parallel calls inside a task run in sequence. So cores
    are not oversubscribed, and sums are added in the same order for any number of workers.
    """
    if getattr(_thread, "in_task", False):
        return [function(item) for item in items]
    # Bound, not passed: Dask scatters large arguments, and loses them when a worker dies.
    tasks = [delayed(partial(_run_task, function, item, _THIS_PROCESS))() for item in items]
    with threadpool_limits(1):
        results = Parallel(n_jobs=n_jobs, return_as="generator")(tasks)
        return list(
            tqdm(
                results,
                desc=description,
                total=len(tasks),
                disable=description is None,
                delay=0.5,
                mininterval=0.5,
                bar_format="  {desc} {bar:24} {n_fmt}/{total_fmt} [{elapsed}<{remaining}]",
            )
        )


def _run_task(function: Callable[[Item], Result], item: Item, caller: UUID) -> Result:
    if caller != _THIS_PROCESS:
        use_one_blas_thread()
    _thread.in_task = True
    try:
        with parallel_config(backend="sequential"):
            return function(item)
    finally:
        _thread.in_task = False


@cache
def use_one_blas_thread() -> None:
    """Limit BLAS and OpenMP to one thread for the rest of this process."""
    threadpool_limits(1)
