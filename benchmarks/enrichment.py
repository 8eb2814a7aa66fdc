"""Enrichment against gseapy's offline ``enrich``, and the cost of scoring abstracts.

Both test 50 and 500 random genes against GO Biological Process, with the genes of the Menche
network as background, on one thread. Times are medians after a warm-up, with the sets already in
memory (each tool's own form) and from the GMT file. The script stops if their p-values differ.
The matched null is the whole test: strata on degree and publications, and 10,000 draws of 50 genes.

Abstracts are BioRED's, repeated under new PMIDs in a MEDLINE file. Each size runs in a process of
its own, whose peak resident memory is reported.

Needs gseapy: pip install gseapy
"""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from harness import DATA, median_seconds, print_table
from threadpoolctl import threadpool_limits

import genepen_lib as gp
from genepen_lib.data.genes.identifiers import read_hgnc
from genepen_lib.data.literature.abstract_counts import count_abstracts
from genepen_lib.data.literature.abstracts import read_abstracts
from genepen_lib.data.literature.tables import read_publication_counts

GMT = DATA / "genesets" / "GO_Biological_Process_2025.gmt"


def against_gseapy() -> Iterator[list[str]]:
    import gseapy

    from genepen_lib.stats.literature import matched_test

    network = gp.read_network(DATA / "networks" / "menche2015.tsv.gz")
    background, sets = list(network.genes), gp.read_gmt(GMT)
    their_sets = gseapy.read_gmt(str(GMT))
    rng = np.random.default_rng(0)
    queries = {size: rng.choice(background, size, replace=False).tolist() for size in (50, 500)}

    def theirs(genes: list[str], source: object) -> object:
        return gseapy.enrich(
            genes, source, background=background, outdir=None, no_plot=True
        ).results

    def from_file(genes: list[str]) -> object:
        return gp.enrich(genes, gp.read_gmt(GMT), background)

    def row(work: str, our_call: partial, their_call: partial) -> list[str]:
        ours, peer = median_seconds(our_call), median_seconds(their_call, repeats=3)
        return [work, f"{ours * 1e3:.1f} ms", f"{peer * 1e3:.0f} ms", f"{peer / ours:.1f}×"]

    for size, genes in queries.items():
        ours, peer = partial(gp.enrich, genes, sets, background), partial(theirs, genes, their_sets)
        expected = peer().set_index("Term")["P-value"]
        np.testing.assert_allclose(
            ours().set_index("gene_set")["p_value"][expected.index], expected, 1e-6
        )
        yield row(f"{size} genes, {len(sets):,} sets in memory", ours, peer)
        yield row(
            f"{size} genes, from the file",
            partial(from_file, genes),
            partial(theirs, genes, str(GMT)),
        )

    publications = read_publication_counts(DATA / "literature" / "gene2pubmed_counts.tsv.gz")
    traits = network.degrees.to_frame().join(publications).fillna(0)
    positive = traits["publications"] > traits["publications"].median()
    null = partial(matched_test, positive, queries[50], traits, 10_000)
    yield row(
        "10,000 matched draws, against one call", null, partial(theirs, queries[50], their_sets)
    )


def score_abstracts(path: Path) -> tuple[float, float]:
    hgnc = read_hgnc(DATA / "genes" / "hgnc_complete_set.tsv.gz")
    start = time.perf_counter()
    count_abstracts(read_abstracts(path), hgnc.full_names, ["Parkinson's disease"], hgnc)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def abstract_scaling() -> Iterator[list[str]]:
    texts = [text for _, text in read_abstracts(DATA / "literature" / "Train.PubTator")]
    context = multiprocessing.get_context("spawn")
    for size in (5_000, 15_000, 50_000):
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, context) as process:
            path = Path(folder) / "abstracts.txt"
            with path.open("w", encoding="utf-8") as file:
                for pmid, text in enumerate(islice(cycle(texts), size), start=1):
                    file.write(f"PMID- {pmid}\nAB  - {text}\n\n")
            seconds, peak = process.submit(score_abstracts, path).result()
        yield [f"{size:,}", f"{seconds:.1f} s", f"{seconds / size * 1e3:.2f} ms", f"{peak:.0f} MB"]


if __name__ == "__main__":
    # First, because a child's peak memory starts from its parent's.
    print_table(["Abstracts", "Time", "Per abstract", "Peak memory"], abstract_scaling())
    print()
    with threadpool_limits(1):
        print_table(["Work", "genepen", "gseapy", "Speed-up"], against_gseapy())
