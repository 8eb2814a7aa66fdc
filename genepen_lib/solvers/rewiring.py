"""Degree-preserving randomisation of a network by double edge swaps."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .compiled import entry_point, kernel
from .graph.edge_lists import edge_list, symmetric_adjacency

SWEEPS = 10
_EMPTY = -1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def rewire(
    adjacency: sparse.csr_array, seed: int | np.random.SeedSequence = 0, sweeps: int = SWEEPS
) -> sparse.csr_array:
    """A random simple graph in which every node keeps its degree.

    In one sweep each edge a–b in turn meets a random edge c–d, and they become a–d and c–b unless
    that makes a loop or a double edge. A refused swap counts as a step, so the chain tends to the
    uniform distribution over such graphs. Weights travel with the edges: the set of weights is
    kept, a node's total weight is not.
    """
    first, second, weights = edge_list(adjacency)
    ends = np.column_stack([first, second]).astype(np.int32)
    swap_edges(ends, sweeps, np.random.default_rng(seed))
    return symmetric_adjacency(ends[:, 0], ends[:, 1], weights, adjacency.shape[0])


def swap_edges(ends: NDArray[np.int32], sweeps: int, rng: np.random.Generator) -> int:
    """Rewire the (edges × 2) array in place, and count the swaps that were made."""
    n_edges = len(ends)
    if n_edges < 2:
        return 0
    # A hash set of the edges, at most a quarter full so that probes are short.
    table = np.full(1 << (4 * n_edges).bit_length(), _EMPTY, dtype=np.int64)
    _fill(table, ends)
    return sum(_sweep(table, ends, rng.integers(2 * n_edges, size=n_edges)) for _ in range(sweeps))


@entry_point
def _fill(table: NDArray, ends: NDArray) -> None:
    for edge in range(len(ends)):
        key = _key(ends[edge, 0], ends[edge, 1])
        table[_find(table, key)] = key


@entry_point
def _sweep(table: NDArray, ends: NDArray, partners: NDArray) -> int:
    """``partners`` holds twice the other edge's number, plus the side that plays c."""
    n_swaps = 0
    for edge in range(len(ends)):
        other, side = partners[edge] >> 1, partners[edge] & 1
        a, b = ends[edge, 0], ends[edge, 1]
        c, d = ends[other, side], ends[other, 1 - side]
        if a == d or c == b:
            continue
        ad, cb = _key(a, d), _key(c, b)
        if table[_find(table, ad)] == ad or table[_find(table, cb)] == cb:
            continue
        table[_find(table, ad)] = ad
        table[_find(table, cb)] = cb
        _remove(table, _key(a, b))
        _remove(table, _key(c, d))
        ends[edge, 1], ends[other, 1 - side] = d, b
        n_swaps += 1
    return n_swaps


@kernel
def _key(a: int, b: int) -> np.int64:
    return np.int64(min(a, b)) << 32 | max(a, b)


@kernel
def _home(key: np.int64, mask: int) -> np.int64:
    mixed = np.uint64(key ^ key >> 15) * _GOLDEN
    return np.int64(mixed >> np.uint64(32)) & mask


@kernel
def _find(table: NDArray, key: np.int64) -> np.int64:
    """The slot that holds ``key``, or the empty one where it belongs."""
    mask = len(table) - 1
    slot = _home(key, mask)
    while table[slot] != key and table[slot] != _EMPTY:
        slot = slot + 1 & mask
    return slot


@kernel
def _remove(table: NDArray, key: np.int64) -> None:
    """Empty the key's slot, and move back the later keys that had probed past it."""
    mask = len(table) - 1
    hole = _find(table, key)
    slot = hole + 1 & mask
    while table[slot] != _EMPTY:
        if slot - _home(table[slot], mask) & mask >= slot - hole & mask:
            table[hole], hole = table[slot], slot
        slot = slot + 1 & mask
    table[hole] = _EMPTY
