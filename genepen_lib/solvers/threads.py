"""Keep BLAS on one thread while a model is fitted.

The products are small, so more threads gain little on an idle machine and cost several times
the work on a busy one. One thread also adds in a fixed order.
"""

import threading
from contextlib import ContextDecorator, ExitStack
from functools import cached_property

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the limit reaches it)
from threadpoolctl import ThreadpoolController


class _OneThread(ContextDecorator):
    """The limit is the whole process's, so it is lifted when the last thread leaves."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._limit.enter_context(self._libraries.limit(limits=1))
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limit.close()


one_blas_thread = _OneThread()
