import errno
import gc

import numpy as np
import pytest
from numba import njit
from numba.core import caching

from genepen_lib.solvers.compiled import entry_point, kernel


@kernel
def _squares(values):
    return np.dot(values, values) + np.zeros(3, np.int16).sum()


def _twice(values):
    return 2 * _squares(values)


def _refuse(code):
    def refuse(*_):
        raise OSError(code, "Refused")

    return refuse


@pytest.mark.parametrize(
    ("owner", "method", "code"),
    [
        (caching._CacheLocator, "ensure_cache_path", errno.EROFS),
        (caching.IndexDataCacheFile, "save", errno.ENOSPC),
    ],
)
def test_code_runs_where_no_cache_can_be_written(monkeypatch, owner, method, code):
    monkeypatch.setattr(owner, method, _refuse(code))
    assert entry_point(_twice)(np.arange(3.0)) == 10
    assert gc.isenabled()


def test_other_numba_code_can_use_what_ours_compiled_first(monkeypatch):
    monkeypatch.setattr(caching.IndexDataCacheFile, "save", _refuse(errno.ENOSPC))
    entry_point(_twice)(np.arange(3.0))
    theirs = njit(lambda values: np.dot(values, values) + np.zeros(3, np.int16).sum())
    assert theirs(np.arange(3.0)) == 5
