"""Reading large files: genepen's finished objects against pandas.read_csv alone.

The files are generated: STRING-style links (13.7 million rows among 19,600 proteins, each pair in
both directions, a seventh of the scores at 400 or more) and a matrix of 55,000 probes × 500
samples on a linear scale, with a probe table. genepen's time includes naming, merging, the log
and collapsing probes. Each reader runs once in a fresh process, after its imports, on a file that
the system has cached; memory is that process's peak. genepen parses on all cores (one, if
OMP_NUM_THREADS is 1) and pandas on one, so CPU time is given too.

--gzip compresses the files first, and --share 0.1 makes them a tenth of the size.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from harness import print_table
from pyarrow import csv

from genepen_lib import load_study, read_network


def write(path: Path, columns: dict[str, Any], separator: str = "\t") -> None:
    with pa.output_stream(str(path)) as file:
        file.write(f"{separator.join(columns)}\n".encode())
        options = csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
        csv.write_csv(pa.table(columns), file, options)


def write_links(path: Path, share: float) -> None:
    random, n_proteins, n_pairs = np.random.default_rng(0), 19_600, int(6_850_000 * share)
    numbers = np.sort(random.choice(500_000, n_proteins, replace=False))
    ids = pa.array([f"9606.ENSP{number:011d}" for number in numbers])
    first, second = random.integers(n_proteins, size=(2, n_pairs))
    scores = np.minimum(150 + random.exponential(128, n_pairs), 999).astype(int)
    first, second = np.append(first, second), np.append(second, first)
    order = np.argsort(first.astype(np.int16), kind="stable")
    links = {"protein1": ids.take(first[order]), "protein2": ids.take(second[order])}
    write(path, links | {"combined_score": np.tile(scores, 2)[order]}, " ")
    info = {"#string_protein_id": ids, "preferred_name": [f"G{n}" for n in range(n_proteins)]}
    write(path.with_name("9606.protein.info.v12.0.txt"), info)


def write_study(path: Path, share: float) -> None:
    random, n_probes = np.random.default_rng(1), int(55_000 * share)
    probes, samples = [f"{n}_at" for n in range(n_probes)], [f"S{n}" for n in range(500)]
    values = {name: np.round(2 ** random.normal(8, 2, n_probes), 3) for name in samples}
    write(path, {"probe": probes, **values})
    write(path.with_name("samples.tsv"), {"sample": samples, "label": ["case", "control"] * 250})
    genes = [f"G{n}" for n in random.integers(n_probes * 0.4, size=n_probes)]
    write(path.with_name("probes.tsv"), {"probe": probes, "symbol": genes})


def measure(work: Callable[[], object]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak gigabytes."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return time.perf_counter() - wall, time.process_time() - cpu, gigabytes


def in_fresh_process(work: Callable[[], object]) -> tuple[float, float, float]:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(measure, work).result()


def compare(name: str, readers: dict[str, Callable[[], object]]) -> Iterator[list[str]]:
    """A row for each reader. The first is the one to beat."""
    baseline = 0.0
    for reader, work in readers.items():
        wall, cpu, gigabytes = in_fresh_process(work)
        baseline = baseline or wall
        figures = f"{wall:.2f}", f"{cpu:.2f}", f"{gigabytes:.2f}", f"{baseline / wall:.1f}×"
        yield [name, reader, *figures]


def rows(folder: Path, share: float, suffix: str) -> Iterator[list[str]]:
    links = folder / f"9606.protein.links.v12.0.txt{suffix}"
    in_fresh_process(partial(write_links, links, share))
    yield from compare(
        f"{13_700_000 * share:,.0f} links",
        {
            "pandas.read_csv": partial(pd.read_csv, links, sep=" "),
            "read_network": partial(read_network, links),
            "read_network, no score cut": partial(read_network, links, min_score=0),
        },
    )
    matrix = folder / f"expression.tsv{suffix}"
    in_fresh_process(partial(write_study, matrix, share))
    yield from compare(
        f"{55_000 * share:,.0f} × 500 matrix",
        {
            "pandas.read_csv": partial(pd.read_csv, matrix, sep="\t", index_col=0),
            "load_study": partial(
                load_study, matrix, folder / "samples.tsv", probes=folder / "probes.tsv"
            ),
        },
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gzip", action="store_true")
    parser.add_argument("--share", type=float, default=1.0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ["File", "Reader", "Seconds", "CPU seconds", "Peak GB", "Speed-up"],
            rows(Path(scratch), arguments.share, ".gz" * arguments.gzip),
        )
