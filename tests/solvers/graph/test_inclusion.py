import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from genepen_lib.solvers.graph.inclusion import network_support
from genepen_lib.solvers.graph.wiring import Wiring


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
    support = network_support(Wiring(adjacency), z)
    assert support[15] > 4 and support[500] < 0


def test_faint_edges_lend_less(ring):
    graph, z = nx.cycle_graph(1000), ring[1].copy()
    graph.add_weighted_edges_from([(10, 1000, 1.0), (10, 1001, 0.1)])
    support = network_support(Wiring(adjacency_of(graph)), np.append(z, [1.0, 1.0]))
    assert support[1000] > support[1001] + 1


def test_the_order_within_rows_does_not_matter(ring):
    adjacency, z = ring
    flipped = adjacency.indices.reshape(-1, 2)[:, ::-1].ravel()
    unsorted = sparse.csr_array((adjacency.data, flipped, adjacency.indptr))
    np.testing.assert_array_equal(
        network_support(Wiring(unsorted), z), network_support(Wiring(adjacency), z)
    )


@given(
    graph=st.sampled_from(
        [nx.star_graph(3000), nx.complete_graph(150), nx.path_graph(2)]
        + [nx.gnm_random_graph(500, n_edges, seed=0) for n_edges in (1, 300, 5000)]
    ),
    scale=st.sampled_from([0, 1, 5, 100]),
    outliers=st.sampled_from([0, 1, 30]),
    seed=st.integers(0, 1000),
)
def test_the_support_stays_finite(graph, scale, outliers, seed):
    z = np.random.default_rng(seed).normal(0, scale, len(graph))
    z[:outliers] = 60
    assert np.isfinite(network_support(Wiring(adjacency_of(graph)), z)).all()


@pytest.mark.parametrize("power", [-3, -0.3, 0, 1])
def test_interpolated_neighbour_sums_are_near_the_exact_ones(power):
    graph = nx.barabasi_albert_graph(2000, 2, seed=0)
    graph.add_node(2000)
    wiring = Wiring(adjacency_of(graph))
    exact = wiring.adjacency @ np.exp(power * wiring.log_degrees)
    np.testing.assert_allclose(wiring.neighbour_sums(power), exact, rtol=1e-2 * power**2 + 1e-5)
