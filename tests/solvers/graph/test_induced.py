import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from genepen_lib.solvers.graph.induced import induced_subgraph


@given(st.integers(0, 10**6), st.integers(0, 15))
def test_equals_dense_indexing(seed, size):
    rng = np.random.default_rng(seed)
    dense = np.pad(rng.random((12, 12)) * (rng.random((12, 12)) < 0.3), (0, 1))
    nodes = rng.permutation([*range(12), -1, -1, -1])[:size]
    found = induced_subgraph(sparse.csr_array(dense[:12, :12]), nodes)
    np.testing.assert_array_equal(found.toarray(), dense[np.ix_(nodes, nodes)])
