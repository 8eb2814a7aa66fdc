"""Cox's and the squared loss, against their definitions written out with dense matrices."""

from dataclasses import dataclass

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax, xlogy

import genepen_lib as gp
from tests.solvers.problems import (
    DATA,
    GRAPHS,
    METHODS,
    Penalty,
    cvxpy_minimize,
    dual_terms,
    method,
    random_data,
    random_graph,
    standardized,
)

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
PENALTIES = [name for name in METHODS if name != "own"]


@dataclass
class Squared:
    y: np.ndarray
    weights: np.ndarray
    estimator = gp.PenalizedRegressor

    def __call__(self, margins):
        return self.weights @ (self.y - margins) ** 2 / 2

    def gradient(self, margins):
        return self.weights * (margins - self.y)

    def dual(self, margins, shrink):
        errors = shrink * (self.y - margins)
        return self.weights @ (errors * self.y - errors**2 / 2)

    def expression(self, margins):
        return cp.sum(cp.multiply(self.weights, cp.square(self.y - margins))) / 2


@dataclass
class Cox:
    y: np.ndarray
    weights: np.ndarray
    estimator = gp.PenalizedCox

    def __post_init__(self):
        times, events = self.y.T
        died = events * (times == np.unique(times[events == 1])[:, None]) * self.weights
        self.at_risk = times >= np.unique(times[events == 1])[:, None]
        self.deaths, self.observed = died.sum(axis=1), died / died.sum(axis=1, keepdims=True)

    def logits(self, margins):
        return np.where(self.at_risk, margins + np.log(self.weights), -np.inf)

    def __call__(self, margins):
        return self.deaths @ (logsumexp(self.logits(margins), axis=1) - self.observed @ margins)

    def gradient(self, margins):
        return self.deaths @ (softmax(self.logits(margins), axis=1) - self.observed)

    def dual(self, margins, shrink):
        mixed = shrink * softmax(self.logits(margins), axis=1) + (1 - shrink) * self.observed
        return -self.deaths @ xlogy(mixed, mixed / self.weights).sum(axis=1)

    def expression(self, margins):
        logits = margins + np.log(self.weights)
        sums = cp.hstack([cp.log_sum_exp(logits[np.flatnonzero(it)]) for it in self.at_risk])
        return self.deaths @ (sums - self.observed @ margins)


def solutions(kind, name, data, graph, n, p, seed, **options):
    """For each α of a path: the objective, its independent lower bound, the gap and the problem."""
    rng = np.random.default_rng(seed)
    X, labels = random_data(rng, n, p, data)
    weighted = seed % 2 and name != "correlation_pen"  # Its matrix would depend on the weights.
    weights = rng.uniform(0.1, 3, n) if weighted else np.ones(n)
    y = labels + rng.normal(0, 0.5, n)
    if kind is Cox:
        events = np.append([1, 1], rng.random(n - 2) < 0.6)
        times = np.round(3 * np.exp(-y)) if seed % 3 else np.exp(-y)
        y = np.c_[np.append(times[:-1], times.max() + 1), events]
    else:
        y = 10.0 ** (seed % 3 - 1) * y + 30
    loss, adjacency = kind(y, weights / weights.sum()), random_graph(rng, p, graph)
    classifier, penalty = method(name, X, adjacency)
    if kind is Squared and penalty.l1:
        penalty = Penalty(penalty.l1, penalty.matrix / np.cov(y, aweights=weights, ddof=0) ** 0.5)
    l1_ratio = getattr(classifier, "l1_ratio", 1)
    model = loss.estimator(name, network=adjacency, l1_ratio=l1_ratio, standardize=False)
    path, Z = model.path(X, y, weights, **options), standardized(X, scale=False)[0]
    intercepts = path.intercepts + path.coefs @ X.mean(axis=0)
    for alpha, w, b, gap in zip(path.alphas, path.coefs, intercepts, path.dual_gaps, strict=True):
        margins = Z @ w + b
        shrink, cost = dual_terms(Z.T @ loss.gradient(margins), w, alpha, penalty)
        bound = loss.dual(margins, shrink) - cost
        yield loss(margins) + alpha * penalty(w), bound, gap, (loss, Z, alpha, penalty)


@pytest.mark.parametrize("kind", [Cox, Squared])
@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.parametrize("seed", range(len(DATA)))
def test_the_objective_equals_cvxpy(kind, name, seed):
    found = solutions(
        kind, name, DATA[seed], GRAPHS[seed % 4], 24, 12, seed, alphas=[9, 0.1, 0.005]
    )
    for value, _, _, (loss, Z, alpha, penalty) in found:
        w, b = cvxpy_minimize(loss.expression, Z, alpha, penalty, intercept=kind is Squared)
        assert value == pytest.approx(loss(Z @ w + b) + alpha * penalty(w), abs=2e-7)


@settings(max_examples=300)
@given(
    kind=st.sampled_from([Cox, Squared]),
    name=st.sampled_from(PENALTIES),
    data=st.sampled_from(DATA),
    graph=st.sampled_from(GRAPHS),
    n=st.sampled_from([6, 15, 40]),
    p=st.sampled_from([6, 40, 150]),
    alphas=st.none() | st.floats(-6, 8).map(lambda exponent: [10**exponent]),
    seed=st.integers(0, 10**6),
)
def test_the_certificate_holds(kind, name, data, graph, n, p, alphas, seed):
    found = solutions(kind, name, data, graph, n, p, seed, alphas=alphas, n_alphas=12)
    for value, bound, gap, _ in found:
        assert gap <= 1e-8
        assert -1e-9 <= value - bound <= gap + 1e-9
