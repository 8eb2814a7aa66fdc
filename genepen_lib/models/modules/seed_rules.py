"""The five classifiers on seed genes, as functions of a training set and some of its columns.

The estimators and the module study both call these. A rule's ``scores`` takes all columns and
is positive for a case.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.neighbors import KDTree
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ...stats.seed_modules import SeedSearch

E1071_TOLERANCE = 0.001
RPART_COMPLEXITY = 0.01
RPART_SMALLEST_SPLIT = 20
PURE_LEAF = 1e-9  # Keeps the log odds of a leaf with one class finite.


class Rule(Protocol):
    def scores(self, X: NDArray) -> NDArray: ...


@dataclass(frozen=True, eq=False)
class LinearRule:
    """A gene may be listed more than once; its weights then add up."""

    genes: NDArray
    weights: NDArray
    intercept: float

    def scores(self, X: NDArray) -> NDArray:
        return X[:, self.genes] @ self.weights + self.intercept


def midpoint_rule(
    training: SeedSearch, genes: NDArray, weights: NDArray, prior_log_odds: float = 0.0
) -> LinearRule:
    """The discriminant that scores ``prior_log_odds`` halfway between the class means."""
    midpoint = training.moments.means[:, genes].mean(axis=0)
    return LinearRule(genes, weights, prior_log_odds - midpoint @ weights)


def diagonal_lda(training: SeedSearch, genes: NDArray) -> LinearRule:
    moments = training.moments
    weights = moments.difference[genes] / moments.pooled_variance[genes]
    return midpoint_rule(training, genes, weights)


def linear_svm(training: SeedSearch, genes: NDArray) -> LinearRule:
    """As e1071's ``svm``: cost 1, on genes standardised with n − 1."""
    X, squares = training.X[:, genes], training.moments.total_squares[genes]
    centre, scale = X.mean(axis=0), np.sqrt(np.where(squares > 0, squares, np.inf) / (len(X) - 1))
    svm = SVC(kernel="linear", C=1.0, tol=E1071_TOLERANCE).fit((X - centre) / scale, training.y)
    weights = svm.coef_[0] / scale
    return LinearRule(genes, weights, svm.intercept_[0] - centre @ weights)


class QuadraticRule:
    """The log likelihood ratio of two Gaussians with independent genes."""

    def __init__(self, training: SeedSearch, genes: NDArray) -> None:
        moments = training.moments
        self.genes = genes[moments.total_squares[genes] > 0]
        self.means = moments.means[:, self.genes]
        self.variances = moments.class_variances[:, self.genes]

    def scores(self, X: NDArray) -> NDArray:
        control, case = (
            ((X[:, self.genes] - means) ** 2 / variances + np.log(variances)).sum(axis=1)
            for means, variances in zip(self.means, self.variances, strict=True)
        )
        return (control - case) / 2


class NearestRule:
    """1NN on unscaled genes: how much nearer the nearest case is than the nearest control."""

    def __init__(self, training: SeedSearch, genes: NDArray) -> None:
        self.genes = genes
        self.classes = [KDTree(training.X[:, genes][training.y == label]) for label in (0, 1)]

    def scores(self, X: NDArray) -> NDArray:
        control, case = (samples.query(X[:, self.genes])[0][:, 0] for samples in self.classes)
        return control - case


class TreeRule:
    """A Gini tree with rpart's defaults. The score is the log odds in a sample's leaf."""

    def __init__(self, training: SeedSearch, genes: NDArray) -> None:
        self.genes = genes
        self.tree = DecisionTreeClassifier(
            min_samples_split=RPART_SMALLEST_SPLIT, min_samples_leaf=7, max_depth=30, random_state=0
        ).fit(self._columns(training.X), training.y, check_input=False)
        self.log_odds = logit(np.clip(self._pruned_case_shares(), PURE_LEAF, 1 - PURE_LEAF))

    def scores(self, X: NDArray) -> NDArray:
        return self.log_odds[self.tree.apply(self._columns(X), check_input=False)]

    def _columns(self, X: NDArray) -> NDArray:
        return np.ascontiguousarray(X[:, self.genes], dtype=np.float32)

    def _pruned_case_shares(self) -> NDArray:
        """Prune by misclassified samples, as rpart does; ``ccp_alpha`` would go by impurity."""
        nodes = self.tree.tree_
        shares = nodes.value[:, 0, 1].copy()
        cost = np.rint(np.minimum(shares, 1 - shares) * nodes.n_node_samples)
        price_of_split = RPART_COMPLEXITY * cost[0]
        last_descendant = np.arange(nodes.node_count)  # Nodes are numbered depth first.
        for node in np.flatnonzero(nodes.children_left >= 0)[::-1]:
            left, right = nodes.children_left[node], nodes.children_right[node]
            last_descendant[node] = last_descendant[right]
            split_cost = cost[left] + cost[right] + price_of_split
            if split_cost < cost[node]:
                cost[node] = split_cost
            else:
                shares[node : last_descendant[node] + 1] = shares[node]
        return shares
