"""Threads against processes for a report's parallel work, which decides the default backend.

Nested cross-validation of every method (5 folds) and the module study (10 × 10 folds) run on a
simulated study of 100 × 10,000, once on each backend, with one worker per core. Compiled code is
loaded first in this process. Worker processes start afresh each time, as they would in each
report, so their imports are counted.

    python benchmarks/parallel_backends.py
"""

from harness import median_seconds, print_table
from joblib import cpu_count, parallel_config
from joblib.externals.loky import get_reusable_executor

import genepen_lib as gp
from genepen_lib.studies.modules import compare_module_classifiers

WORKS = {
    "Nested cross-validation": gp.nested_cross_validation,
    "Module study": compare_module_classifiers,
}


def seconds(work, study, backend, workers):
    with parallel_config(backend, n_jobs=workers):
        took = median_seconds(lambda: work(study), repeats=1, warm_up=False)
    if backend == "loky":
        get_reusable_executor().shutdown()
    return f"{took:.1f} s"


def rows():
    study = gp.simulate_study(n_samples=100, n_genes=10_000, seed=11)
    backends = [("threading", 1), ("threading", -1), ("loky", -1)]
    for name, work in WORKS.items():
        work(gp.simulate_study(n_samples=40, n_genes=300, seed=0))
        yield [name, *(seconds(work, study, *backend) for backend in backends)]


if __name__ == "__main__":
    cores = cpu_count()
    print_table(["Work", "1 worker", f"{cores} threads", f"{cores} processes"], rows())
