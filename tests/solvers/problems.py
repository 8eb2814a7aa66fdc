"""Awkward random problems, and the objectives written out with dense matrices."""

from dataclasses import dataclass

import cvxpy as cp
import networkx as nx
import numpy as np
from scipy import sparse
from scipy.special import expit, xlogy

import genepen_lib as gp
from genepen_lib.solvers.glm.design import make_design
from genepen_lib.solvers.glm.penalties import correlation_pen_penalty

GRAPHS = ("random", "weighted", "disconnected", "hubs")
DATA = ("plain", "duplicates", "constants", "separable", "correlated")


def random_graph(rng, p, kind):
    if kind == "hubs":
        dense = nx.to_numpy_array(nx.barabasi_albert_graph(p, 1, seed=int(rng.integers(1e6))))
        dense[0, 1 : 2 * p // 3] = 1
    else:
        dense = (rng.random((p, p)) < min(0.5, 4 / p)).astype(float)
        dense[0, 1] = 1
    if kind == "weighted":
        dense *= rng.uniform(0.05, 1, (p, p))
    if kind == "disconnected":
        dense[: p // 2, p // 2 :] = dense[:, -p // 4 :] = 0
    upper = np.triu(dense, 1)
    return sparse.csr_array(upper + upper.T)


def random_data(rng, n, p, kind):
    y = (np.arange(n) < rng.integers(max(2, n // 4), n // 2 + 1)).astype(int)
    X = rng.standard_normal((n, p))
    X[:, :3] += (8 if kind == "separable" else 0.8) * y[:, None] * [1, -1, 1]
    if kind == "correlated":
        X += 3 * rng.standard_normal((n, 2)) @ rng.standard_normal((2, p))
    X = X * rng.uniform(0.5, 2, p) + rng.normal(0, 3, p)
    if kind == "duplicates":
        X[:, -1], X[:, -2], X[:, 3] = X[:, 0], -X[:, 0], X[:, 1]
    if kind == "constants":
        X[:, 1], X[:, -1] = 0.1, 0
    return X, y


def standardized(X, scale=True):
    varies = np.ptp(X, axis=0) > 0
    scales = np.where(varies & scale, X.std(axis=0), 1)
    return (X - X.mean(axis=0)) / scales * varies, scales


@dataclass
class Penalty:
    """``l1 · Σ|w| + wᵀMw``, or ``|w|ᵀM|w|`` if l1 = 0."""

    l1: float
    matrix: np.ndarray

    def __call__(self, w):
        v = w if self.l1 else np.abs(w)
        return self.l1 * np.abs(w).sum() + v @ self.matrix @ v


def method(name, X, adjacency):
    """The estimator and, from its definition alone, its penalty."""
    p = X.shape[1]
    A, identity, ones = adjacency.toarray(), np.eye(p), np.ones((p, p))
    degrees = A.sum(axis=1)
    L = np.diag(degrees) - A
    if name == "genepen":
        return gp.GenePEN(adjacency), Penalty(0, L @ L + 2 * degrees.max() * ones)
    if name == "graph_pen":
        return gp.GraphPEN(adjacency), Penalty(0, L + ones)
    if name == "lasso":
        return gp.LogisticLasso(), Penalty(1, 0 * identity)
    if name == "elastic_net":
        return gp.LogisticElasticNet(l1_ratio=0.1), Penalty(0.1, 0.45 * identity)
    if name == "network_lasso":
        roots = np.where(degrees > 0, degrees, np.inf) ** -0.5
        return gp.NetworkLasso(adjacency), Penalty(0.5, 0.25 * L * np.outer(roots, roots))
    if name == "own":
        signless = np.diag(degrees + 0.1) + A
        return gp.PairwiseElasticNet(signless), Penalty(0, signless)
    assert name == "correlation_pen"
    Z = standardized(X)[0]
    R = (Z.T @ Z / len(Z)) ** 2
    tau = max(0, -np.linalg.eigvalsh(identity + ones - R)[0])
    # The library rounds τ up by about 0.1%; take its value once that is checked.
    share = correlation_share(X)
    assert 1 / (1 + tau) >= share >= 1 / (1 + tau) / 1.002
    return gp.CorrelationPEN(), Penalty(0, identity + share * (ones - R))


def correlation_share(X):
    n = len(X)
    design = make_design(X, np.arange(n) % 2, np.ones(n), np.empty((n, 0)), True)
    return correlation_pen_penalty(design).correlation


METHODS = (
    "genepen",
    "graph_pen",
    "correlation_pen",
    "own",
    "lasso",
    "elastic_net",
    "network_lasso",
)


def objective(X, y, w, b, alpha, penalty):
    return np.logaddexp(0, -(2 * y - 1) * (X @ w + b)).mean() + alpha * penalty(w)


def dual_terms(gradient, w, alpha, penalty):
    """What the residuals must shrink by to be feasible, and the penalty's part of the dual."""
    if penalty.l1:
        steepest = np.abs(gradient + 2 * alpha * penalty.matrix @ w).max()
        shrink = alpha * penalty.l1 / max(steepest, alpha * penalty.l1)
        return shrink, alpha * shrink**2 * w @ penalty.matrix @ w
    prices = 2 * alpha * penalty.matrix @ np.abs(w)
    return 1, alpha * np.max(np.abs(gradient) / np.maximum(prices, 1e-300)) ** 2 * penalty(w)


def certified_gap(X, y, w, b, alpha, penalty):
    """Objective minus the dual bound."""
    signs = 2 * y - 1
    q = expit(-signs * (X @ w + b))
    assert abs(np.mean(signs * q)) < 1e-10  # The intercept is at its optimum.
    gradient = -X.T @ (signs * q) / len(y)
    shrink, cost = dual_terms(gradient, w, alpha, penalty)
    q = shrink * q
    bound = -np.mean(xlogy(q, q) + xlogy(1 - q, 1 - q)) - cost
    return objective(X, y, w, b, alpha, penalty) - bound


def cvxpy_objective(X, y, alpha, penalty):
    """The objective at the point that an independent solver finds."""

    def loss(margins):
        return cp.sum(cp.logistic(-cp.multiply(2 * y - 1, margins))) / len(y)

    return objective(X, y, *cvxpy_minimize(loss, X, alpha, penalty), alpha, penalty)


def cvxpy_minimize(loss, X, alpha, penalty, intercept=True):
    w, b = cp.Variable(X.shape[1]), cp.Variable() if intercept else cp.Constant(0)
    values, vectors = np.linalg.eigh(alpha * penalty.matrix)
    root = (vectors * np.sqrt(values.clip(0))).T
    total = loss(X @ w + b)
    if penalty.l1:
        total, bounds = total + alpha * penalty.l1 * cp.norm1(w) + cp.sum_squares(root @ w), []
    else:
        u = cp.Variable(X.shape[1])
        total, bounds = total + cp.sum_squares(root @ u), [u >= w, u >= -w]
    cp.Problem(cp.Minimize(total), bounds).solve(
        cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10, max_step_fraction=0.9
    )
    return w.value, b.value
