"""Random networks for simulated studies, and errors in a given one."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...errors import InputError
from ...solvers.graph.edge_lists import edge_list, symmetric_adjacency

COMMUNITY_SIZE = 50


def scale_free_adjacency(n_genes: int, rng: np.random.Generator) -> sparse.csr_array:
    """Preferential attachment with four edges for each new gene."""
    return _in_random_order(_attach_preferentially(n_genes, 4, rng), n_genes, rng)


def modular_adjacency(n_genes: int, rng: np.random.Generator) -> sparse.csr_array:
    """Scale-free communities of about 50 genes; a quarter of all edges join random genes."""
    communities = np.array_split(np.arange(n_genes), max(1, n_genes // COMMUNITY_SIZE))
    inside = np.vstack([genes[_attach_preferentially(len(genes), 3, rng)] for genes in communities])
    between = rng.integers(n_genes, size=(len(inside) // 3, 2))
    return _in_random_order(np.vstack([inside, between]), n_genes, rng)


def with_wrong_edges(
    adjacency: sparse.csr_array, missing: float, false: float, rng: np.random.Generator
) -> sparse.csr_array:
    """Drop and invent edges, each as a share of the true number.

    A false edge picks both ends in proportion to their degrees, as well-studied proteins collect
    the most false reports, and takes the weight of a random true edge.
    """
    if missing == false == 0:
        return adjacency
    n_genes = adjacency.shape[0]
    first, second, weights = edge_list(adjacency)
    true_keys, ends = first * n_genes + second, np.r_[first, second]
    n_false = round(false * len(weights))
    false_keys = true_keys[:0]
    for _ in range(100):
        if len(false_keys) >= n_false:
            break
        drawn = _distinct_keys(rng.choice(ends, size=(2 * n_false, 2)), n_genes)
        false_keys = np.union1d(false_keys, drawn[~np.isin(drawn, true_keys)])
    else:
        raise InputError(f"The network is too dense to take {n_false:,} false edges.")
    kept = rng.permutation(len(weights))[round(missing * len(weights)) :]
    keys = np.r_[true_keys[kept], rng.choice(false_keys, n_false, replace=False)]
    new_weights = np.r_[weights[kept], rng.choice(weights, n_false)]
    return symmetric_adjacency(keys // n_genes, keys % n_genes, new_weights, n_genes)


def _attach_preferentially(n_genes: int, n_links: int, rng: np.random.Generator) -> NDArray:
    """Pairs of genes. Copying the end of an earlier edge picks a gene by its degree."""
    ends = [0, 0]
    for gene, draws in enumerate(rng.random((n_genes - 1, n_links)).tolist(), start=1):
        n_ends = len(ends)
        for draw in draws:
            ends += gene, ends[int(draw * n_ends)]
    return np.reshape(ends, (-1, 2))


def _distinct_keys(pairs: NDArray, n_genes: int) -> NDArray:
    """One number for each unordered pair, without loops or repeats."""
    low, high = pairs.min(axis=1), pairs.max(axis=1)
    return np.unique((low * n_genes + high)[low != high])


def _in_random_order(pairs: NDArray, n_genes: int, rng: np.random.Generator) -> sparse.csr_array:
    """Shuffle the genes, so that a column's position says nothing of its degree."""
    keys = _distinct_keys(rng.permutation(n_genes)[pairs], n_genes)
    return symmetric_adjacency(keys // n_genes, keys % n_genes, np.ones(len(keys)), n_genes)
