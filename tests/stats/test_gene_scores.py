import networkx as nx
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from genepen_lib.data.outcome import Outcome
from genepen_lib.solvers.glm.design import make_design
from genepen_lib.solvers.graph.wiring import Wiring
from genepen_lib.stats.gene_scores import effective_sample_size, score_genes

Y = np.arange(80) % 2
CLIQUES = nx.to_scipy_sparse_array(nx.caveman_graph(200, 10), dtype=float)


def scores(X, adjacency=None, covariates=None):
    covariates = np.empty((len(Y), 0)) if covariates is None else covariates
    return score_genes(
        make_design(X, Y, np.ones(len(Y)), covariates, True), Outcome.of(Y)
    ).cleared_z(None if adjacency is None else Wiring(adjacency))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_independent_genes_get_the_normal_deviate_of_their_regression(rng):
    age = rng.normal(size=(80, 1)) + Y[:, None]
    X = rng.normal(size=(80, 20)) + age + np.outer(Y, np.linspace(-1, 1, 20))
    fits = [sm.OLS(gene, np.c_[Y, age, np.ones(80)]).fit() for gene in X.T]
    expected = [np.sign(fit.params[0]) * stats.norm.isf(fit.pvalues[0] / 2) for fit in fits]
    np.testing.assert_allclose(scores(X, covariates=age), expected, atol=0.01)


def test_null_scores_are_standard_normal(rng):
    z = scores(rng.normal(size=(80, 2000)), CLIQUES)
    assert abs(z.mean()) < 0.07 and 0.95 < z.std() < 1.07


@pytest.mark.parametrize("eigh_limit", [400, 0])
def test_a_chance_imbalance_in_a_factor_is_removed(rng, monkeypatch, eigh_limit):
    monkeypatch.setattr("genepen_lib.stats.gene_scores._MOST_SAMPLES_FOR_EIGH", eigh_limit)
    factor = rng.normal(size=80)
    factor += Y * (0.3 - factor[Y == 1].mean() + factor[Y == 0].mean())
    loadings = rng.normal(0, 2, 2000)
    X = rng.normal(size=(80, 2000)) + np.outer(factor, loadings)
    plain = stats.ttest_ind(X[Y == 1], X[Y == 0]).statistic
    assert np.corrcoef(plain, loadings)[0, 1] > 0.6
    assert abs(np.corrcoef(scores(X), loadings)[0, 1]) < 0.2


def test_neighbours_no_longer_drift_together(rng):
    X = rng.normal(size=(80, 2000)) + np.repeat(rng.normal(size=(80, 200)), 10, axis=1)
    drift = [scores(X, network).reshape(200, 10).mean(axis=1).std() for network in (None, CLIQUES)]
    assert drift[1] < 0.5 * drift[0]


@pytest.mark.parametrize("n_shifted", [10, 1000])
def test_a_shared_shift_beyond_chance_stays(rng, n_shifted):
    X = rng.normal(size=(80, 2000))
    X[:, :n_shifted] += (rng.normal(size=80) + 2 * Y)[:, None]
    assert scores(X, CLIQUES)[:n_shifted].mean() > 4.5


@pytest.mark.parametrize(
    ("weights", "expected"),
    [([5, 5, 5, 5], 4), ([1, 2, 3, 1], 7), ([0.5, 0, 0.5, 0.5], 3), ([1, 1, 3, 3], 3.2)],
)
def test_only_repeats_add_to_the_sample_size(weights, expected):
    size = effective_sample_size(np.array(weights, float), np.array([0, 0, 1, 1]))
    assert size == pytest.approx(expected)


def test_degenerate_genes_have_finite_scores(rng):
    X = rng.normal(size=(80, 2000))
    X[:, 0], X[:, 1], X[:, 2], X[:, 10:20] = 7, np.nan, Y, X[:, [10]]
    z = scores(X, CLIQUES)
    assert z[0] == z[1] == 0
    assert np.isfinite(z).all() and z.argmax() == 2
    assert np.abs(z[10:20]).max() < 4
