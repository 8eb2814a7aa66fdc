"""Where a notebook's parallel tasks run: on this machine or on a Dask cluster."""

from joblib import parallel_config
from threadpoolctl import threadpool_limits

from ...errors import InputError


def use_workers(workers: int = -1, scheduler: str | None = None) -> parallel_config:
    """Make ``workers`` local workers, or the cluster at ``scheduler``, joblib's default.

    Used in a ``with`` statement, the choice ends with the block.
    """
    threadpool_limits(1)  # For the rest of the process
    if scheduler is None:
        return parallel_config("threading", n_jobs=workers)
    try:
        from .cluster import connect
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install distributed") from error
    return parallel_config(connect(scheduler), n_jobs=-1)
