import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from genepen_lib.solvers.graph.inclusion import MODULE_SIZE, inclusion_probabilities
from genepen_lib.solvers.graph.search import SubnetworkSearch


def adjacency_of(graph):
    return nx.to_scipy_sparse_array(graph, dtype=float)


@pytest.fixture(scope="module")
def ring():
    """A ring of 1,000 genes, of which the first 30 differ."""
    z = np.random.default_rng(0).normal(size=1000)
    z[:30] = np.tile([3.0, -3.0], 15)
    return adjacency_of(nx.cycle_graph(1000)), z


def test_neighbours_lend_support(ring):
    adjacency, z = ring[0], ring[1].copy()
    z[[15, 500]] = 2.0
    probabilities = inclusion_probabilities(adjacency, z, 5)
    assert probabilities[15] > 0.9 and probabilities[500] < 0.2


def test_faint_edges_lend_less(ring):
    graph, z = nx.cycle_graph(1000), ring[1].copy()
    graph.add_weighted_edges_from([(10, 1000, 1.0), (10, 1001, 0.1)])
    probabilities = inclusion_probabilities(adjacency_of(graph), np.append(z, [1.0, 1.0]), 5)
    assert probabilities[1000] > 3 * probabilities[1001]


def test_enough_roots_leave_the_order_of_the_scores(ring):
    adjacency, z = ring
    probabilities = inclusion_probabilities(adjacency, z, MODULE_SIZE)
    assert (np.diff(probabilities[np.argsort(np.abs(z))]) >= 0).all()


def test_the_order_within_rows_does_not_matter(ring):
    adjacency, z = ring
    flipped = adjacency.indices.reshape(-1, 2)[:, ::-1].ravel()
    unsorted = sparse.csr_array((adjacency.data, flipped, adjacency.indptr))
    np.testing.assert_array_equal(
        inclusion_probabilities(unsorted, z, 5), inclusion_probabilities(adjacency, z, 5)
    )


@given(
    graph=st.sampled_from(
        [nx.star_graph(3000), nx.complete_graph(150), nx.path_graph(2), nx.empty_graph(5)]
        + [nx.gnm_random_graph(500, n_edges, seed=0) for n_edges in (1, 300, 5000)]
    ),
    scale=st.sampled_from([0, 1, 5, 100]),
    outliers=st.sampled_from([0, 1, 30]),
    seed=st.integers(0, 1000),
)
def test_probabilities_stay_positive_and_finite(graph, scale, outliers, seed):
    z = np.random.default_rng(seed).normal(0, scale, len(graph))
    z[:outliers] = 60
    probabilities = inclusion_probabilities(adjacency_of(graph), z, 5)
    assert ((probabilities > 0) & (probabilities <= 1 + 1e-12)).all()


def test_evidence_falls_when_the_wiring_is_lost(ring):
    adjacency, z = ring
    shuffled = np.random.default_rng(0).permutation(z)
    real, lost = (SubnetworkSearch(adjacency, scores).find(30) for scores in (z, shuffled))
    assert real.genes.tolist() == list(range(30))
    assert np.square(z[real.genes]).sum() == pytest.approx(270)
    assert np.square(shuffled[lost.genes]).sum() < 135
