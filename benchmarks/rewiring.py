"""Degree-preserving rewiring against NetworkX's ``double_edge_swap``.

NetworkX makes one successful swap per edge on a graph built beforehand (one run). Ours is the
default call, conversions from and to the adjacency matrix included (median of five). It makes
several times as many swaps, so the two are compared per successful swap.

Mixing is the share of the original edges that a rewired network holds, beside that share after a
run of ten times the length. It never falls to zero, because hubs meet again by chance.
"""

import networkx as nx
import numpy as np
from harness import DATA, median_seconds, print_table

from genepen_lib.data.io.network_files import read_network
from genepen_lib.solvers.rewiring import SWEEPS, rewire, swap_edges


def compare(name: str) -> list[str]:
    network = read_network(DATA / "networks" / f"{name}.tsv.gz")
    adjacency, n_edges, graph = network.adjacency, network.n_edges, network.to_networkx()
    graph = nx.convert_node_labels_to_integers(graph)
    theirs = median_seconds(
        lambda: nx.double_edge_swap(graph, n_edges, 100 * n_edges, seed=0), 1, warm_up=False
    )
    ours = median_seconds(lambda: rewire(adjacency, seed=0))
    n_swaps = swap_edges(adjacency, SWEEPS, np.random.default_rng(0))[1]
    long_run = rewire(adjacency, 1, 10 * SWEEPS).multiply(adjacency)
    return [
        name,
        f"{n_edges:,}",
        f"{1e6 * theirs / n_edges:.1f}",
        f"{1e6 * ours / n_swaps:.3f}",
        f"{(theirs / n_edges) / (ours / n_swaps):.0f}×",
        f"{ours:.2f}",
        f"{rewire(adjacency, 0).multiply(adjacency).nnz / adjacency.nnz:.2%}",
        f"{long_run.nnz / adjacency.nnz:.2%}",
    ]


if __name__ == "__main__":
    print_table(
        [
            "Network",
            "Edges",
            "NetworkX, µs per swap",
            "genepen, µs per swap",
            "Speed-up",
            "One network, s",
            "Edges left in place",
            "After 10× the swaps",
        ],
        map(compare, ["hprd", "menche2015", "string"]),
    )
