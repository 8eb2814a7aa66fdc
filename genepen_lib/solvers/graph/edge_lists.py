"""Between a symmetric adjacency matrix and its list of edges."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def edge_list(adjacency: sparse.csr_array) -> tuple[NDArray, NDArray, NDArray]:
    """Each edge once: its lower end, its higher end and its weight."""
    rows = np.repeat(np.arange(adjacency.shape[0]), np.diff(adjacency.indptr))
    upper = rows < adjacency.indices
    return rows[upper], adjacency.indices[upper].astype(rows.dtype), adjacency.data[upper]


def symmetric_adjacency(
    first: NDArray, second: NDArray, weights: NDArray, n_nodes: int
) -> sparse.csr_array:
    """The adjacency matrix of edges that are each listed once, with no loops."""
    ends = np.array([np.r_[first, second], np.r_[second, first]], dtype=np.int32)
    return sparse.csr_array((np.r_[weights, weights], tuple(ends)), shape=(n_nodes, n_nodes))
