"""How like a seed gene the other genes are. Only the seeds' rows are ever formed."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# The co-expression graph has weights |r|^6, the usual power for an unsigned network.
SOFT_POWER = 6
# A gene's overlap costs a pass over all genes, so only a seed's nearest genes are candidates.
OVERLAP_CANDIDATES = 100
BLOCK_ROWS = 256


def absolute_correlations(X: NDArray, squares: NDArray, seeds: NDArray) -> NDArray:
    """Seeds × genes. ``squares`` is each gene's centred sum of squares, 0 if it is constant."""
    inverse_norms = _inverse_norms(squares)
    # With one factor centred the other need not be, which saves a copy of X.
    correlations = _unit_columns(X[:, seeds], inverse_norms[seeds]).T @ X
    correlations *= inverse_norms
    return np.abs(correlations, out=correlations)


def coexpression_overlap(
    X: NDArray, squares: NDArray, seeds: NDArray, least_correlation: float
) -> NDArray:
    """Seeds × genes: topological overlap on the weighted co-expression graph of all genes.

    It is exact for each seed's ``OVERLAP_CANDIDATES`` most correlated genes that reach
    ``least_correlation``, and left at zero for the rest.
    """
    correlations = absolute_correlations(X, squares, seeds)
    correlations[np.arange(len(seeds)), seeds] = 0
    is_candidate = correlations >= least_correlation
    for row, seed_correlations in zip(is_candidate, correlations, strict=True):
        near = np.flatnonzero(row)
        row[near[np.argsort(-seed_correlations[near], kind="stable")[OVERLAP_CANDIDATES:]]] = False

    seed_links = (correlations**SOFT_POWER).astype(np.float32)
    unit = _unit_columns(X, _inverse_norms(squares)).astype(np.float32)
    candidates = np.flatnonzero(is_candidate.any(axis=0))
    shared, degrees = np.zeros(correlations.shape), np.zeros(X.shape[1])
    for start in range(0, len(candidates), BLOCK_ROWS):
        block = candidates[start : start + BLOCK_ROWS]
        links = unit[:, block].T @ unit
        links *= links
        links *= links * links  # The sixth power, many times faster than **.
        links[np.arange(len(block)), block] = 0
        shared[:, block], degrees[block] = seed_links @ links.T, links.sum(axis=1)
    return _overlap(seed_links, shared, degrees) * is_candidate


def network_overlap(adjacency: sparse.csr_array, seeds: NDArray) -> NDArray:
    """Seeds × genes: topological overlap on a network with weights in (0, 1]."""
    seed_links = adjacency[seeds]
    shared = (seed_links @ adjacency).toarray()
    shared[np.arange(len(seeds)), seeds] = 0
    return _overlap(seed_links.toarray(), shared, adjacency.sum(axis=1))


def _overlap(seed_links: NDArray, shared: NDArray, degrees: NDArray) -> NDArray:
    """Zhang & Horvath's measure: the share of the smaller neighbourhood that two genes share."""
    smaller_degree = np.minimum(seed_links.sum(axis=1, keepdims=True), degrees)
    return (shared + seed_links) / np.maximum(smaller_degree + 1 - seed_links, 1)


def _inverse_norms(squares: NDArray) -> NDArray:
    return 1 / np.sqrt(np.where(squares > 0, squares, np.inf))


def _unit_columns(X: NDArray, inverse_norms: NDArray) -> NDArray:
    unit = (X - X.mean(axis=0)) * inverse_norms
    return unit - unit.mean(axis=0)  # Again, or rounding in a large mean leaks into the products.
