from collections import Counter

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from genepen_lib.data.simulate.studies import simulate_study
from genepen_lib.solvers.rewiring import rewire


@given(st.integers(1, 40), st.floats(0, 1), st.integers(0, 1000))
def test_degrees_and_weights_survive_in_a_simple_graph(n_nodes, density, seed):
    rng = np.random.default_rng(seed)
    shape = n_nodes, n_nodes
    upper = np.triu(rng.uniform(0.1, 1, shape) * (rng.random(shape) < density), 1)
    before = upper + upper.T
    adjacency = sparse.csr_array(before)
    after = rewire(adjacency, seed).toarray()
    assert np.array_equal(adjacency.toarray(), before)
    assert np.array_equal(after, after.T)
    assert not after.diagonal().any()
    assert np.array_equal((after > 0).sum(axis=0), (before > 0).sum(axis=0))
    assert np.array_equal(np.sort(after, axis=None), np.sort(before, axis=None))


def test_all_graphs_of_the_same_degrees_are_equally_likely():
    # Six nodes of degree 2 form 60 hexagons and 10 pairs of triangles.
    triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    adjacency = nx.to_scipy_sparse_array(triangles, dtype=float)
    counts = Counter(rewire(adjacency, seed).indices.tobytes() for seed in range(1400))
    assert len(counts) == 70
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_the_default_forgets_the_original_and_follows_the_seed():
    original = simulate_study("modular", n_samples=2).network.adjacency
    one, other = rewire(original, 1), rewire(original, 2)
    assert one.multiply(original).nnz < 1.5 * one.multiply(other).nnz < 0.05 * original.nnz
    assert (one != rewire(original, 1)).nnz == 0
