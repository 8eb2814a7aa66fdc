import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from genepen_lib.solvers.threads import one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_lasts_until_the_last_user_leaves_even_by_an_error():
    with threadpool_limits(2):
        before = blas_threads()
        with pytest.raises(KeyError), one_blas_thread:
            with one_blas_thread:
                pass
            inside = blas_threads()
            raise KeyError
        assert blas_threads() == before
    assert 1 in inside
