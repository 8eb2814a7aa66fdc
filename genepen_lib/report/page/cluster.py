"""joblib's Dask backend, connected to a scheduler."""

from collections.abc import Callable
from concurrent.futures import Future
from importlib.metadata import version
from typing import Any

import dask
from distributed import Client
from joblib._dask import DaskDistributedBackend

from ...errors import InputError, examples

CONNECT_SECONDS = 15
QUEUE_SECONDS = 24 * 3600  # A batch system may keep the first worker waiting


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int | None) -> int:
        """Never 1, for which joblib would leave the cluster idle and work in this process."""
        return max(2, super().effective_n_jobs(n_jobs))

    def submit(self, func: Any, callback: Callable[[object], None]) -> Future:
        """Raise when Dask gives a task up, where joblib alone would wait for ever."""

        def pass_on_failure(done: Future) -> None:
            if error := done.exception():
                callback(error)

        future = super().submit(func, callback)
        future.add_done_callback(pass_on_failure)
        return future


def connect(scheduler: str) -> DaskDistributedBackend:
    """The backend for the cluster at this address, if its workers have this genepen."""
    # Tasks carry their data on purpose, so that they can be run again if a worker dies.
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"})
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler!r}: {error}") from error
    versions = client.run(version, "genepen", on_error="return")
    if others := [worker for worker, found in versions.items() if found != version("genepen")]:
        client.close()
        raise InputError(
            f"Install genepen {version('genepen')} for the workers {examples(others)}."
        )
    return _Backend(client=client, wait_for_workers_timeout=QUEUE_SECONDS)
