"""Where a notebook's parallel tasks run: on this machine or on a Dask cluster."""

from joblib import parallel_config

from ..errors import InputError
from ..studies.parallel import use_one_blas_thread

CONNECT_SECONDS = 15
QUEUE_SECONDS = 3600  # A batch system may keep the first worker waiting


def use_workers(workers: int = -1, scheduler: str | None = None) -> None:
    """Make ``workers`` local workers, or the cluster at ``scheduler``, joblib's default."""
    use_one_blas_thread()
    if scheduler is None:
        parallel_config(backend="threading", n_jobs=workers)
        return
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install 'genepen[dask]'") from error
    # Tasks carry their data on purpose, so that they can be run again if a worker dies.
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"})
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler!r}: {error}") from error
    parallel_config("dask", n_jobs=-1, client=client, wait_for_workers_timeout=QUEUE_SECONDS)
