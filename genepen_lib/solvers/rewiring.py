"""Degree-preserving randomisation of a network by double edge swaps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .compiled import entry_point, kernel
from .graph.edge_lists import edge_list

SWEEPS = 10
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class _Graph(NamedTuple):
    """Rows of neighbours that are changed in place."""

    indptr: NDArray[np.uint32]
    indices: NDArray[np.uint32]
    ends: NDArray[np.uint32]  # By edge: its two nodes, and where each one's row holds the other
    counts: NDArray[np.uint8]  # Edges by hash. Most are 0, which spares the search of a row.


def rewire(
    adjacency: sparse.csr_array, seed: int | np.random.SeedSequence = 0, sweeps: int = SWEEPS
) -> sparse.csr_array:
    """A random simple graph in which every node keeps its degree.

    In one sweep each edge a–b in turn meets a random edge c–d, and they become a–d and c–b unless
    that makes a loop or a double edge. A refused swap counts as a step, so the chain tends to the
    uniform distribution over such graphs. Weights travel with the edges: the set of weights is
    kept, a node's total weight is not.
    """
    return swap_edges(adjacency, sweeps, np.random.default_rng(seed))[0]


def swap_edges(
    adjacency: sparse.csr_array, sweeps: int, rng: np.random.Generator
) -> tuple[sparse.csr_array, int]:
    """The rewired graph, and the number of swaps that were made."""
    first, second, weights = edge_list(adjacency)
    n_edges, indptr = len(weights), adjacency.indptr.astype(np.uint32)
    ends = np.column_stack([first, second, first, second]).astype(np.uint32)
    counts = np.zeros(1 << (8 * n_edges).bit_length(), np.uint8)
    graph = _Graph(indptr, np.empty(2 * n_edges, np.uint32), ends, counts)
    _fill(graph, indptr.copy())
    draws = (rng.integers(2 * n_edges, size=n_edges) for _ in range(sweeps * (n_edges > 1)))
    n_swaps = sum(_sweep(graph, partners) for partners in draws)
    data = np.empty(2 * n_edges)
    data[ends[:, 2]] = data[ends[:, 3]] = weights
    rows = data, graph.indices.view(np.int32), indptr.view(np.int32)
    return sparse.csc_array(rows, adjacency.shape).tocsr(), n_swaps  # This sorts the rows.


@entry_point
def _fill(graph: _Graph, cursor: NDArray) -> None:
    _, indices, ends, counts = graph
    for edge in range(len(ends)):
        for side in range(2):
            node = ends[edge, side]
            indices[cursor[node]], ends[edge, 2 + side] = ends[edge, 1 - side], cursor[node]
            cursor[node] += 1
        _count(counts, _hash(ends[edge, 0], ends[edge, 1], len(counts)), 1)


@entry_point
def _sweep(graph: _Graph, partners: NDArray) -> int:
    """``partners`` holds twice the other edge's number, plus the side that plays c."""
    indptr, indices, ends, counts = graph
    n_swaps, size = 0, len(counts)
    for edge in range(len(ends)):
        other, side = partners[edge] >> 1, partners[edge] & 1
        a, b, at_a, at_b = ends[edge, 0], ends[edge, 1], ends[edge, 2], ends[edge, 3]
        c, d = ends[other, side], ends[other, 1 - side]
        at_c, at_d = ends[other, 2 + side], ends[other, 3 - side]
        ad, cb = _hash(a, d, size), _hash(c, b, size)
        if a == d or c == b or (counts[ad] and _are_joined(indptr, indices, a, d)):
            continue
        if counts[cb] and _are_joined(indptr, indices, c, b):
            continue
        _count(counts, ad, 1)
        _count(counts, cb, 1)
        _count(counts, _hash(a, b, size), -1)
        _count(counts, _hash(c, d, size), -1)
        indices[at_a], indices[at_d], indices[at_c], indices[at_b] = d, a, b, c
        ends[edge, 1], ends[other, 1 - side] = d, b
        ends[edge, 3], ends[other, 3 - side] = at_d, at_b
        n_swaps += 1
    return n_swaps


@kernel
def _hash(a: int, b: int, size: int) -> np.uint64:
    key = np.uint64(np.int64(min(a, b)) << 32 | max(a, b))
    return (key ^ key >> np.uint64(15)) * _GOLDEN >> np.uint64(32) & np.uint64(size - 1)


@kernel
def _count(counts: NDArray, slot: np.uint64, change: int) -> None:
    counts[slot] += change * (counts[slot] < 255)  # A full count stays, and so is never 0 by error.


@kernel
def _are_joined(indptr: NDArray, indices: NDArray, a: int, b: int) -> bool:
    if indptr[a + 1] - indptr[a] > indptr[b + 1] - indptr[b]:
        a, b = b, a
    found = False
    for entry in range(indptr[a], indptr[a + 1]):
        found |= indices[entry] == b
    return found
