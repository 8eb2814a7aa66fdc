import networkx as nx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from genepen_lib.solvers.graph.linking import Candidates, link_genes


def link(graph, merits, chosen, strong=(), n_components=1, signs=None):
    n = len(merits)
    signs = np.ones(n, np.int8) if signs is None else signs
    candidates = Candidates(np.array(merits, float), signs, np.isin(range(n), strong))
    adjacency = nx.to_scipy_sparse_array(graph, range(n), dtype=float)
    return [*map(list, link_genes(adjacency, candidates, np.array(chosen), n_components))]


def joined(graph, genes, links, n_components):
    pieces = nx.connected_components(graph.subgraph([*genes, *links]))
    return sum(sorted(len(piece & set(genes)) for piece in pieces)[-n_components:])


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(1, 25), st.integers(1, 3), st.integers(10, 200))
def test_the_rules_hold_on_random_networks(seed, size, n_components, n_edges):
    rng, graph = np.random.default_rng(seed), nx.gnm_random_graph(60, n_edges, seed)
    merits, signs = rng.uniform(1, 2, 60), rng.choice(np.array([-1, 1], np.int8), 60)
    chosen, strong = np.argsort(-merits)[:size], np.flatnonzero(rng.random(60) < 0.2)
    genes, links = link(graph, merits, chosen, strong, n_components, signs)
    assert len(genes) == size and len(links) <= size // 2 and set(genes).isdisjoint(links)
    assert set(chosen[: size // 3]) <= set(genes)
    assert signs[genes].sum() == signs[chosen].sum()
    assert np.isin(genes, strong).sum() >= np.isin(chosen, strong).sum()
    count = joined(graph, genes, links, n_components)
    assert count >= joined(graph, chosen, [], n_components)
    assert all(joined(graph, genes, set(links) - {it}, n_components) < count for it in links)


def test_one_hub_is_preferred_to_several_links():
    graph = nx.path_graph(7)
    graph.add_edges_from((7, gene) for gene in (0, 2, 4, 6))
    assert link(graph, [5, 2, 5, 2, 5, 2, 5, 1], [0, 2, 4, 6]) == [[0, 2, 4, 6], [7]]


def test_a_path_of_two_links_reaches_a_gene():
    assert link(nx.path_graph(6), [5, 5, 5, 1, 1, 5], [0, 1, 2, 5]) == [[0, 1, 2, 5], [3, 4]]


def test_a_gene_without_edges_gives_way_only_to_its_like():
    graph = nx.path_graph(4)
    graph.add_node(4)
    assert link(graph, [5, 5, 5, 3, 4], [0, 1, 2, 4])[0] == [0, 1, 2, 3]
    assert link(graph, [5, 5, 5, 1, 4], [0, 1, 2, 4])[0] == [0, 1, 2, 4]
    assert link(graph, [5, 5, 5, 3, 4], [0, 1, 2, 4], strong=[4])[0] == [0, 1, 2, 4]


def test_an_island_of_the_network_does_not_hold_the_core():
    graph = nx.Graph([(0, 1), (6, 2), (2, 7), (7, 3), (3, 8), (8, 4), (4, 9), (9, 5)])
    genes, links = link(graph, [5] * 6 + [1] * 4, range(6))
    assert genes == [*range(6)] and links == [7, 8, 9]
