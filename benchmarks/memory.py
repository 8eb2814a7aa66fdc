"""The peak memory of each analysis, X included, as a multiple of X in double precision.

Each runs once in a process of its own, on all cores as the reports do, after a small study has
loaded its code. Repeats and draws are few, since they cost time and no memory. Linux only.

    python benchmarks/memory.py [SAMPLESxGENES] [ANALYSIS ...]
"""

import ctypes
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from harness import print_table, reset_peak, resident_bytes
from joblib import parallel_config

import genepen_lib as gp
from genepen_lib.data.simulate.annotations import simulate_gene_sets

SHAPES = [(2000, 20_000), (100, 450_000)]


def enrichment(study: gp.Study) -> object:
    chosen = gp.choose_genes(study, list(study.X.columns[:50]))
    return gp.interpret_genes(study, chosen, simulate_gene_sets(study, 1000))


def validation(study: gp.Study) -> object:
    """X is the validation cohort, and the model comes from 30 other samples."""
    training = gp.simulate_study(study.network, n_samples=30, cohort=1)
    return gp.validate(gp.find_signature(training).model, study)


ANALYSES = {
    "differential_expression": lambda it: gp.differential_expression(it.X, it.y),
    "Overview": lambda it: gp.plot.overview_figure(gp.Overview(it)),
    "GenePENCV": lambda it: gp.GenePENCV(it.network).fit(it.X, it.y),
    "find_signature": lambda it: gp.find_signature(it).table,
    "nested_cross_validation": lambda it: gp.nested_cross_validation(
        it, ["connected_genepen", "lasso"]
    ),
    "stability_selection": lambda it: gp.stability_selection(
        it, gp.ConnectedGenePEN(it.network).fit(it.X, it.y), 4
    ),
    "did_network_help": lambda it: gp.did_network_help(it, rewirings=12, random_sets=20),
    "compare_module_classifiers": lambda it: gp.compare_module_classifiers(it, repeats=1),
    "interpret_genes": enrichment,
    "validate": validation,
}


def measure(name: str, n: int, p: int) -> str:
    with parallel_config("threading", n_jobs=-1):
        ANALYSES[name](gp.simulate_study(n_samples=60, n_genes=2000))
        study = gp.simulate_study(n_samples=n, n_genes=p)
        ctypes.CDLL(None).malloc_trim(0)  # Or the work would reuse the simulator's memory unseen
        before, start = reset_peak(), time.perf_counter()
        ANALYSES[name](study)
    multiple = 1 + (resident_bytes("VmHWM") - before) / (8 * n * p)
    return f"{multiple:.1f}× ({time.perf_counter() - start:.0f} s)"


if __name__ == "__main__":
    names = [it for it in sys.argv[1:] if it in ANALYSES] or ANALYSES
    shapes = [tuple(map(int, it.split("x"))) for it in sys.argv[1:] if it[0].isdigit()] or SHAPES
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = (
            [f"`{name}`", *(pool.submit(measure, name, *it).result() for it in shapes)]
            for name in names
        )
        print_table(["Analysis", *(f"{n:,} × {p:,}" for n, p in shapes)], rows)
