"""Time and peak memory of a GenePEN path as X grows, with the path stopped at 100 genes.

Each size runs in a process of its own, on one thread. Memory is the size of X plus the growth of
the resident set's peak during the work, over the size of X (Linux only).

    python benchmarks/scaling.py
"""

import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import median_seconds, print_table
from threadpoolctl import threadpool_limits

import genepen_lib as gp

SIZES = [(250, 12_500), (500, 25_000), (250, 50_000), (1000, 12_500), (1000, 50_000)]


def resident_bytes(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", status)[1])


def measure(n: int, p: int) -> list[str]:
    small = gp.simulate_study(n_samples=30, n_genes=200)
    gp.GenePENCV(small.network).fit(small.X, small.y)  # Loads the compiled code.
    study = gp.simulate_study(n_samples=n, n_genes=p)
    X, y, network = study.X, study.y, study.network

    def memory(work) -> str:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before = resident_bytes("VmRSS")
        work()
        return f"{1 + (resident_bytes('VmHWM') - before) / (8 * n * p):.2f}×"

    with threadpool_limits(1):
        peaks = [
            memory(lambda: gp.genepen_path(X, y, network)),
            memory(lambda: gp.GenePENCV(network).fit(X, y)),
        ]
        seconds = median_seconds(lambda: gp.genepen_path(X, y, network, max_genes=100), 3)
    return [f"{n:,} × {p:,}", f"{1000 * seconds:.0f}", f"{1e9 * seconds / (n * p):.1f}", *peaks]


if __name__ == "__main__":
    header = ["X", "Path, ms", "ns per value", "Memory, whole path", "Memory, GenePENCV"]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        print_table(header, pool.map(measure, *zip(*SIZES, strict=True)))
