import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

import genepen_lib as gp
from genepen_lib.solvers.glm.design import make_design
from genepen_lib.solvers.glm.penalties import correlation_pen_penalty
from tests.solvers.problems import (
    DATA,
    GRAPHS,
    METHODS,
    certified_gap,
    cvxpy_objective,
    method,
    objective,
    random_data,
    random_graph,
    standardized,
)

# cvxpy may call its own answer inaccurate; the comparison then decides.
pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")


def solutions(name, X, y, adjacency, standardize=True, **options):
    """For each α of a path: the arguments of ``objective``, and the reported gap."""
    model, penalty = method(name, X, adjacency)
    path = model.set_params(standardize=standardize, max_iter=options.pop("max_iter", 2000)).path(
        X, y, **options
    )
    Z, scales = standardized(X, standardize)
    intercepts = path.intercepts + path.coefs @ X.mean(axis=0)
    for alpha, coef, b, gap in zip(
        path.alphas, path.coefs, intercepts, path.dual_gaps, strict=True
    ):
        yield (Z, y, coef * scales, b, alpha, penalty), gap


def assert_matches_cvxpy(name, data, graph, seed, alphas):
    rng = np.random.default_rng(seed)
    X, y = random_data(rng, 24, 16, data)
    for point, _ in solutions(
        name, X, y, random_graph(rng, 16, graph), seed % 3 > 0, alphas=alphas
    ):
        Z, _, _, _, alpha, penalty = point
        assert objective(*point) == pytest.approx(cvxpy_objective(Z, y, alpha, penalty), abs=1e-7)


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("data", DATA)
def test_genepen_objective_equals_cvxpy(data, graph):
    seed = len(DATA) * GRAPHS.index(graph) + DATA.index(data)
    assert_matches_cvxpy("genepen", data, graph, seed, [1e4, 1e-1, 1e-3, 1e-5, 1e-8])


@pytest.mark.parametrize("name", METHODS[1:])
@pytest.mark.parametrize("seed", range(len(DATA)))
def test_other_objectives_equal_cvxpy(name, seed):
    assert_matches_cvxpy(name, DATA[seed], GRAPHS[seed % 4], seed, [1e3, 1e-1, 1e-3, 1e-6])


@settings(max_examples=200)
@given(
    name=st.sampled_from(METHODS),
    data=st.sampled_from(DATA),
    graph=st.sampled_from(GRAPHS),
    n=st.sampled_from([6, 15, 40]),
    p=st.sampled_from([6, 40, 150]),
    standardize=st.booleans(),
    alphas=st.none() | st.floats(-9, 8).map(lambda exponent: [10**exponent]),
    seed=st.integers(0, 10**6),
)
def test_certificate_holds(name, data, graph, n, p, standardize, alphas, seed):
    rng = np.random.default_rng(seed)
    X, y = random_data(rng, n, p, data)
    adjacency = random_graph(rng, p, graph)
    for point, gap in solutions(name, X, y, adjacency, standardize, alphas=alphas, n_alphas=12):
        assert gap <= 1e-8
        assert -1e-10 <= certified_gap(*point) <= gap + 1e-10


@pytest.mark.parametrize("name", METHODS)
def test_certificate_holds_where_most_genes_are_screened_out_or_many_selected(name):
    rng = np.random.default_rng(1)
    X, y = random_data(rng, 20, 1200, "correlated")
    for point, gap in solutions(name, X, y, random_graph(rng, 1200, "hubs"), n_alphas=25):
        assert certified_gap(*point) <= gap + 1e-10 <= 1.01e-8


@pytest.mark.parametrize("name", ["genepen", "lasso"])
def test_certificate_holds_with_many_samples_and_genes_that_one_outlier_dominates(name):
    rng = np.random.default_rng(7)
    X, y = random_data(rng, 2500, 300, "plain")
    X[:, 100:200] = np.sign(X[:, 100:200])  # The largest sums of rounded values
    X[:, 199] = 2 * y - 1 + 0.01 * rng.normal(size=len(y))
    X[rng.integers(len(y), size=100), np.arange(100)] = 1e4
    for point, gap in solutions(name, X, y, random_graph(rng, 300, "hubs"), n_alphas=30):
        assert certified_gap(*point) <= gap + 1e-10 <= 1.01e-8


@pytest.mark.parametrize("name", METHODS)
def test_stopping_short_warns_with_a_gap_that_is_still_a_bound(name):
    rng = np.random.default_rng(2)
    X, y = random_data(rng, 30, 80, "plain")
    adjacency = random_graph(rng, 80, "weighted")
    [(best, _)] = solutions(name, X, y, adjacency, alphas=[1e-3])
    with pytest.warns(ConvergenceWarning, match="stopped short"):
        [(early, gap)] = solutions(name, X, y, adjacency, alphas=[1e-3], max_iter=4)
    assert 1e-8 < objective(*early) - objective(*best) <= gap


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("p", [6, 60, 600])
def test_the_correlation_penalty_is_convex_and_only_just(data, p):
    X, y = random_data(np.random.default_rng(p), 20, p, data)
    design = make_design(X, y, np.ones(20), np.empty((20, 0)), True)
    Z = standardized(X, True)[0]
    largest = np.linalg.eigvalsh((Z.T @ Z / 20) ** 2 - 1)[-1]
    assert 0.997 < correlation_pen_penalty(design).correlation * max(largest, 1) <= 1


def test_the_penalty_of_a_three_gene_chain_is_the_documented_matrix():
    X, y = random_data(np.random.default_rng(3), 30, 3, "plain")
    own = gp.PairwiseElasticNet(np.array([[6, 1, 5], [1, 10, 1], [5, 1, 6]]), 0.01).fit(X, y)
    np.testing.assert_allclose(gp.GenePEN(nx.path_graph(3), 0.01).fit(X, y).coef_, own.coef_, 1e-6)


def test_at_large_alpha_the_selection_settles_and_weights_shrink_in_proportion():
    rng = np.random.default_rng(4)
    X, y = random_data(rng, 40, 200, "plain")
    far, near = gp.genepen_path(X, y, random_graph(rng, 200, "hubs"), [1e9, 1e5]).coefs
    assert 0 < np.count_nonzero(far) < 20
    np.testing.assert_allclose(far * 1e9, near * 1e5, rtol=1e-3)


def test_the_default_grid_spans_from_hardly_any_fit_to_a_nearly_perfect_one():
    rng = np.random.default_rng(5)
    X, y = random_data(rng, 40, 500, "plain")
    adjacency = random_graph(rng, 500, "hubs")
    for values in (X, 1000 * X):
        path = gp.genepen_path(values, y, adjacency, standardize=False)
        log_odds = path.decision_function(values)
        assert path.coefs.shape == (100, 500)
        assert (np.diff(path.alphas) < 0).all()
        assert log_odds[:, 0].std() < 0.05
        assert ((2 * y - 1) * log_odds[:, -1]).min() > 2


@pytest.mark.parametrize("name", ["GenePEN", "GraphPEN", "NetworkLasso", "CorrelationPEN"])
def test_no_genes_by_genes_matrix_is_formed(name):
    p = 20_000
    X, y = random_data(np.random.default_rng(6), 20, p, "plain")
    star = sparse.csr_array(nx.to_scipy_sparse_array(nx.star_graph(p - 1)))  # Its L² is dense.
    model = getattr(gp, name)(*([] if name == "CorrelationPEN" else [star]))
    model.path(X, y, n_alphas=2)  # Loads the compiled code.
    tracemalloc.start()
    model.path(X, y, n_alphas=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < p * p / 10
