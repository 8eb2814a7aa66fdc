"""The time of a GenePEN path as X grows, with the path stopped at 100 genes.

Each size runs in a process of its own, on one thread.

    python benchmarks/scaling.py
"""

from concurrent.futures import ProcessPoolExecutor

from harness import median_seconds, print_table
from threadpoolctl import threadpool_limits

import genepen_lib as gp

SIZES = [(250, 12_500), (500, 25_000), (250, 50_000), (1000, 12_500), (1000, 50_000)]


def measure(n: int, p: int) -> list[str]:
    small = gp.simulate_study(n_samples=30, n_genes=200)
    gp.GenePENCV(small.network).fit(small.X, small.y)  # Loads the compiled code.
    study = gp.simulate_study(n_samples=n, n_genes=p)
    X, y, network = study.X, study.y, study.network

    with threadpool_limits(1):
        seconds = median_seconds(lambda: gp.genepen_path(X, y, network, max_genes=100), 3)
    return [f"{n:,} × {p:,}", f"{1000 * seconds:.0f}", f"{1e9 * seconds / (n * p):.1f}"]


if __name__ == "__main__":
    header = ["X", "Path, ms", "ns per value"]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        print_table(header, pool.map(measure, *zip(*SIZES, strict=True)))
