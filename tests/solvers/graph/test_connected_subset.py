from itertools import combinations

import networkx as nx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from genepen_lib.solvers.graph.connected_subset import connected_subset


def search(graph, prizes, n_genes, n_components=1):
    adjacency = nx.to_scipy_sparse_array(graph, dtype=float)
    return connected_subset(adjacency, np.asarray(prizes, float), n_genes, n_components).tolist()


def n_pieces(graph, genes):
    return nx.number_connected_components(graph.subgraph(genes))


@settings(max_examples=300)
@given(
    n=st.integers(1, 80),
    mean_degree=st.floats(0, 6),
    n_genes=st.integers(1, 40),
    n_components=st.integers(1, 5),
    spread=st.sampled_from([0, 1, 30]),
    seed=st.integers(0, 1000),
)
def test_limits_hold_on_any_graph(n, mean_degree, n_genes, n_components, spread, seed):
    graph = nx.gnm_random_graph(n, int(n * mean_degree / 2), seed)
    prizes = np.random.default_rng(seed).lognormal(0, spread, n)
    genes = search(graph, prizes, n_genes, n_components)
    assert genes == sorted(set(genes)) and 1 <= len(genes) <= n_genes
    assert n_pieces(graph, genes) <= n_components
    if len(genes) < n_genes:
        assert not nx.node_boundary(graph, genes)


def test_comes_close_to_exhaustive_search():
    shares = []
    for seed in range(30):
        graph, n_components = nx.gnm_random_graph(13, 15, seed), 1 + seed % 2
        prizes = np.random.default_rng(seed).exponential(size=13) ** 2
        ranked = sorted(combinations(graph, 5), key=lambda genes: -prizes[list(genes)].sum())
        best = next(list(genes) for genes in ranked if n_pieces(graph, genes) <= n_components)
        shares.append(prizes[search(graph, prizes, 5, n_components)].sum() / prizes[best].sum())
    assert np.median(shares) == 1 and np.mean(shares) > 0.97


def test_crosses_worthless_links_to_a_prize():
    prizes = [0.2, 0.2, 0.2, 0.2, 5, 1e-9, 1e-9, 1e-9, 4, 0.1]
    assert search(nx.path_graph(10), prizes, 5) == [4, 5, 6, 7, 8]


def test_leaves_the_best_gene_if_it_is_isolated():
    graph = nx.path_graph(5)
    graph.add_node(5)
    assert search(graph, [1, 1, 1, 0.5, 0.5, 2], 3) == [0, 1, 2]
    assert search(graph, [1, 1, 0.6, 0.5, 0.5, 2], 3, n_components=2) == [0, 1, 5]


def test_reaches_beyond_the_leading_genes_when_they_do_not_touch():
    prizes = np.tile([1.0, 0.001], 2000)
    genes = search(nx.path_graph(4000), prizes, 9)
    assert genes == list(range(genes[0], genes[0] + 9))
    assert prizes[genes].sum() > 5
