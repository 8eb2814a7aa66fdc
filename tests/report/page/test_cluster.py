import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from genepen_lib.data.simulate.studies import demo_study
from genepen_lib.errors import InputError
from genepen_lib.parallel import run_tasks
from genepen_lib.report.page.backend import use_workers
from genepen_lib.studies.cross_validation import nested_cross_validation

distributed = pytest.importorskip("distributed")
LOOPBACK = "127.0.0.1"


@pytest.fixture
def cluster():
    """A scheduler and two worker processes, by name."""
    with distributed.LocalCluster(
        n_workers=0,
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
    ) as local:
        command = [sys.executable, "-m", "dask", "worker", local.scheduler_address]
        command += ["--host", LOOPBACK, "--dashboard-address", f"{LOOPBACK}:0"]
        command += ["--no-nanny", "--no-dashboard", "--nthreads", "1"]
        workers = {
            name: subprocess.Popen([*command, "--name", name], stderr=subprocess.DEVNULL)
            for name in ("one", "two")
        }
        try:
            local.wait_for_workers(2, timeout=120)
            yield local.scheduler, workers
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()


class KillMidway(distributed.SchedulerPlugin):
    """Kills a worker that has finished a task, while it has another."""

    def __init__(self, scheduler, workers):
        self.scheduler, self.workers = scheduler, workers
        self.experienced, self.interrupted_task, self.finished = set(), None, set()

    def transition(self, key, start, finish, *args, **details):
        if finish == "memory":
            self.experienced.add(details["worker"])
            self.finished.add(key)
        elif finish == "processing" and not self.interrupted_task:
            worker = self.scheduler.tasks[key].processing_on
            if worker.address in self.experienced:
                self.workers[worker.name].kill()
                self.interrupted_task = key


def test_results_equal_the_local_ones_though_a_worker_is_killed(cluster):
    def results():
        comparison = nested_cross_validation(demo_study(), ["genepen", "lasso"], inner_folds=3)
        folds = [fold for folds in comparison.results.values() for fold in folds]
        return np.concatenate([it.scores for it in folds]), [it.genes.tolist() for it in folds]

    scheduler, workers = cluster
    with use_workers(1):
        local_scores, local_genes = results()
    killer = KillMidway(scheduler, workers)
    scheduler.add_plugin(killer)
    with use_workers(scheduler=scheduler.address) as config, config["backend"].client:
        scores, genes = results()
        # Freshly compiled and cached kernels may add in different orders.
        np.testing.assert_allclose(scores, local_scores, rtol=1e-6, atol=1e-12)
        assert genes == local_genes
        assert killer.interrupted_task in killer.finished
        assert sum(worker.poll() is None for worker in workers.values()) == 1

        scheduler.allowed_failures = 0
        with pytest.raises(distributed.KilledWorker):
            run_tasks(os._exit, [1])


def test_an_address_without_a_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("genepen_lib.report.page.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind((LOOPBACK, 0))
        with pytest.raises(InputError, match="No Dask scheduler answers at"):
            use_workers(scheduler=f"tcp://{LOOPBACK}:{unused.getsockname()[1]}")
