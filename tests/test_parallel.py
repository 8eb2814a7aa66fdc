import threading

import numpy as np
import pytest
from joblib import parallel_config
from threadpoolctl import threadpool_info, threadpool_limits

from genepen_lib.parallel import one_thread, run_tasks


def blas_work(seed):
    matrix = np.random.default_rng(seed).normal(size=(60, 400))
    return float(np.linalg.svd(matrix @ matrix.T, compute_uv=False).sum())


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_results_are_in_order_and_equal_for_any_number_of_workers(workers):
    with threadpool_limits(1):
        expected = [blas_work(seed) for seed in range(12)]
    with parallel_config(backend="threading", n_jobs=workers):
        assert run_tasks(blas_work, iter(range(12))) == expected


def test_tasks_get_one_blas_thread_and_the_caller_keeps_its_own():
    def blas_threads(_=None):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        before = blas_threads()
        assert run_tasks(blas_threads, [0]) == [{1}]
        assert blas_threads() == before


def test_tasks_inside_a_task_stay_on_its_thread():
    def outer(_):
        inner = run_tasks(lambda _: threading.get_ident(), range(4), n_jobs=2)
        return set(inner) == {threading.get_ident()}

    with parallel_config(backend="threading", n_jobs=2):
        assert run_tasks(outer, range(3)) == [True] * 3


def test_an_error_in_a_task_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_tasks(lambda number: 1 / number, [1, 0])
    assert run_tasks(abs, []) == []


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_lasts_until_the_last_user_leaves_even_by_an_error():
    with threadpool_limits(2):
        before = blas_threads()
        with pytest.raises(KeyError), one_thread:
            with one_thread:
                pass
            inside = blas_threads()
            raise KeyError
        assert blas_threads() == before
    assert 1 in inside
