"""What the benchmark scripts share: timing, the public data folder and Markdown tables."""

import os
import re
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median

DATA = Path(os.environ.get("GENEPEN_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


def median_seconds(work: Callable[[], object], repeats: int = 5, warm_up: bool = True) -> float:
    """The median wall time of ``work``, after one call that loads the compiled code."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def in_turns(*timers: Callable[[], float], rounds: int = 3) -> list[float]:
    """Each timer's lowest result. They take turns, since a shared machine's speed varies."""
    results = [[timer() for timer in timers] for _ in range(rounds)]
    return [min(own) for own in zip(*results, strict=True)]


def resident_bytes(field: str) -> int:
    """This process's memory now (``VmRSS``) or at its peak (``VmHWM``), on Linux."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", status)[1])


def reset_peak() -> int:
    """Start a new peak, and return the memory in use."""
    Path("/proc/self/clear_refs").write_text("5")
    return resident_bytes("VmRSS")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
