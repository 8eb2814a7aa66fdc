"""The subgraph on some of a graph's nodes."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..compiled import entry_point


def induced_subgraph(adjacency: sparse.csr_array, nodes: NDArray[np.integer]) -> sparse.csr_array:
    """``adjacency[nodes][:, nodes]`` in one pass, for distinct nodes. -1 is an isolated node."""
    nodes = np.array(nodes, dtype=np.int64)
    known = np.flatnonzero(nodes >= 0)
    renumbered = np.full(adjacency.shape[0], -1, np.int32)
    renumbered[nodes[known]] = known
    room = np.diff(adjacency.indptr)[nodes[known]].sum() + 1
    data, indices = np.empty(room, adjacency.dtype), np.empty(room, np.int32)
    indptr = _keep(
        adjacency.indptr, adjacency.indices, adjacency.data, nodes, renumbered, indices, data
    )
    return sparse.csr_array((data[: indptr[-1]], indices[: indptr[-1]], indptr), (len(nodes),) * 2)


@entry_point
def _keep(
    indptr: NDArray,
    indices: NDArray,
    data: NDArray,
    nodes: NDArray,
    renumbered: NDArray,
    kept_indices: NDArray,
    kept_data: NDArray,
) -> NDArray[np.int32]:
    ends, count = np.zeros(len(nodes) + 1, np.int32), np.uint64(0)
    for row, node in enumerate(nodes):
        if node >= 0:
            for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                # Written always and counted if kept, which leaves no branch to mispredict.
                other = renumbered[np.uint64(indices[entry])]
                kept_indices[count], kept_data[count] = other, data[entry]
                count += np.uint64(other >= 0)
        ends[row + 1] = count
    return ends
