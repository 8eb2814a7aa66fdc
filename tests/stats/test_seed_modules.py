import tracemalloc

import numpy as np
import pytest
from scipy import sparse, stats

from genepen_lib.stats import gene_similarity
from genepen_lib.stats.seed_modules import SeedSearch
from genepen_lib.stats.two_sample import class_moments


def coexpressed(n_genes=120):
    """Genes that follow one of six factors, with either sign and from not at all to closely."""
    random = np.random.default_rng(0)
    y = np.arange(50) % 2
    factors = random.normal(size=(50, 6)) + np.outer(y, random.normal(size=6))
    loadings = random.normal(0, 1.5, n_genes)
    return factors[:, np.arange(n_genes) % 6] * loadings + random.normal(size=(50, n_genes)), y


def dense_overlap(links):
    links = links - np.diag(links.diagonal())
    degrees = links.sum(axis=1)
    overlap = (links @ links + links) / (np.minimum.outer(degrees, degrees) + 1 - links)
    return overlap - np.diag(overlap.diagonal())


def random_network(n_genes=120):
    upper = sparse.triu(sparse.random_array((n_genes, n_genes), density=0.05, rng=0), k=1)
    return sparse.csr_array(upper + upper.T)


@pytest.mark.parametrize("similarity", ["correlation", "coexpression_overlap", "network_overlap"])
def test_modules_equal_a_search_of_the_whole_matrix(similarity):
    X, y = coexpressed()
    strength = np.abs(stats.ttest_ind(X[y == 1], X[y == 0]).statistic)
    matrix, network = np.abs(np.corrcoef(X.T)), None
    if similarity != "correlation":
        network = random_network() if similarity == "network_overlap" else None
        matrix = (
            dense_overlap(matrix**6) * (matrix >= 0.5)
            if network is None
            else dense_overlap(network.toarray())
        )
        matrix /= matrix.max(axis=1, keepdims=True) + 1e-300
    np.fill_diagonal(matrix, 1)

    modules = SeedSearch(X, y, similarity, network).modules("t", 120)
    assert [module.genes[0] for module in modules] == np.argsort(-strength).tolist()
    for module in modules:
        seed = module.genes[0]
        options = [(np.flatnonzero(matrix[seed] >= r / 100), r / 100) for r in range(50, 100, 5)]
        scored = [(strength[genes].mean(), r, set(genes)) for genes, r in options if len(genes) > 1]
        _, threshold, genes = max(scored, default=(0, np.nan, {seed}))
        assert set(module.genes) == genes
        np.testing.assert_equal(module.threshold, threshold)
    assert len({len(module.genes) for module in modules}) > 4


def test_coexpression_overlap_is_exact_for_the_nearest_genes(monkeypatch):
    monkeypatch.setattr(gene_similarity, "OVERLAP_CANDIDATES", 3)
    monkeypatch.setattr(gene_similarity, "BLOCK_ROWS", 7)
    X, y = coexpressed()
    correlations = np.abs(np.corrcoef(X.T))
    ranks = np.argsort(np.argsort(-correlations))
    expected = dense_overlap(correlations**6) * (ranks <= 3) * (correlations >= 0.5)
    squares = class_moments(X, y).total_squares
    found = gene_similarity.coexpression_overlap(X, squares, np.arange(120), 0.5)
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_correlations_survive_a_large_offset():
    X, y = coexpressed()
    squares = class_moments(X + 1e8, y).total_squares
    found = gene_similarity.absolute_correlations(X + 1e8, squares, np.arange(5))
    np.testing.assert_allclose(found, np.abs(np.corrcoef(X.T))[:5], atol=1e-6)


@pytest.mark.parametrize("similarity", ["correlation", "coexpression_overlap"])
def test_no_genes_by_genes_matrix_is_formed(similarity):
    search = SeedSearch(*coexpressed(12_000), similarity)
    tracemalloc.start()
    search.modules("t", 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000**2 / 2  # Half a byte for each pair.
