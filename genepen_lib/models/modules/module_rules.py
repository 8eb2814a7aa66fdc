"""MLDA and MPCLR on the modules of one training set. Both are linear in the genes."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ...checks import check_choice
from ...stats.seed_modules import Module, SeedSearch
from .seed_rules import LinearRule, midpoint_rule

Covariance = Literal["full", "shared_correlation"]

RANK_TOLERANCE = 1e-6  # Singular values below this share of the largest count as zero.
# The stopping rule of R's glm, which is also what keeps a separated fit finite.
NEWTON_STEPS, DEVIANCE_TOLERANCE = 25, 1e-8


class ModuleRules:
    """Each distinct module is decomposed once, however many rules use it."""

    def __init__(self, training: SeedSearch, covariance: Covariance = "full") -> None:
        check_choice("covariance", covariance, get_args(Covariance))
        self.training, self.covariance = training, covariance
        self._blocks: dict[bytes, NDArray] = {}
        self._components: dict[bytes, tuple[NDArray, NDArray]] = {}

    def lda(self, modules: Sequence[Module]) -> LinearRule:
        """The sum of the modules' linear discriminants, plus the log odds of the class sizes."""
        weights = np.concatenate([self.discriminant(module.genes) for module in modules])
        genes = np.hstack([module.genes for module in modules])
        cases = self.training.y.sum()
        prior_log_odds = np.log(cases / (len(self.training.y) - cases))
        return midpoint_rule(self.training, genes, weights, prior_log_odds)

    def pc_logistic(self, modules: Sequence[Module]) -> tuple[LinearRule, bool]:
        """Logistic regression on first components, and whether they separate the classes."""
        loadings, scores = zip(*(self.component(m.genes) for m in modules), strict=True)
        slopes, intercept, separated = fit_logistic(np.array(scores).T, self.training.y)
        weights = np.concatenate(loadings) * np.repeat(slopes, [len(m.genes) for m in modules])
        genes = np.hstack([module.genes for module in modules])
        centre = self.training.X[:, genes].mean(axis=0)
        return LinearRule(genes, weights, intercept - centre @ weights), separated

    def component(self, genes: NDArray) -> tuple[NDArray, NDArray]:
        """The first principal component: unit loadings, the seed's positive, and its scores."""
        if (key := genes.tobytes()) not in self._components:
            X = self.training.X[:, genes]
            centred = (X - X.mean(axis=0)) * (self.training.moments.total_squares[genes] > 0)
            loadings = np.linalg.svd(centred, full_matrices=False)[2][0]
            loadings = np.copysign(1, loadings[0]) * loadings
            self._components[key] = loadings, centred @ loadings
        return self._components[key]

    def discriminant(self, genes: NDArray) -> NDArray:
        """Σ⁺ (μ_case − μ_control), from the residuals: Σ itself is never formed."""
        if (key := genes.tobytes()) in self._blocks:
            return self._blocks[key]
        moments, y = self.training.moments, self.training.y
        difference, variance = moments.difference[genes], moments.pooled_variance[genes]
        weights = difference / variance  # Stays for a gene that is constant within the classes.
        varies = moments.squares[:, genes].any(axis=0) & (moments.total_squares[genes] > 0)
        if varies.sum() > 1:
            genes = genes[varies]
            residuals = self.training.X[:, genes] - moments.means[:, genes][y]
            solve = _solve_full if self.covariance == "full" else _solve_shared_correlation
            weights[varies] = solve(residuals, difference[varies]) * (len(y) - 2)
        self._blocks[key] = weights
        return weights


def fit_logistic(features: NDArray, y: NDArray) -> tuple[NDArray, float, bool]:
    """Unpenalised slopes and intercept for centred features, and whether the classes separate.

    Newton's method runs in an orthonormal basis, so repeated features share their slope and
    there may be more features than samples.
    """
    norms = np.linalg.norm(features, axis=0)
    norms[norms == 0] = 1
    left, values, right = _truncated_svd(features / norms)
    signed = np.column_stack([np.ones(len(y)), left]) * (2 * y - 1)[:, None]
    ridge = np.eye(signed.shape[1])
    coef, margins, deviance = np.zeros(len(ridge)), np.zeros(len(y)), 2 * len(y) * np.log(2)
    for _ in range(NEWTON_STEPS):
        wrong = expit(-margins)
        hessian = (signed.T * (wrong * (1 - wrong))) @ signed
        step = np.linalg.solve(hessian + 1e-14 * hessian[0, 0] * ridge, wrong @ signed)
        previous, shift = deviance, signed @ step
        while (deviance := 2 * np.logaddexp(0, -(margins + shift)).sum()) > previous + 1e-12:
            step, shift = step / 2, shift / 2
        coef, margins = coef + step, margins + shift
        if previous - deviance < DEVIANCE_TOLERANCE * (deviance + 0.1):
            break
    # At a finite optimum the last step vanishes. Along a separating direction it never does.
    separated = bool(margins.min() > 0 or shift.max() > 0.5)
    return right.T @ (coef[1:] / values) / norms, float(coef[0]), separated


def _truncated_svd(matrix: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    rank = np.count_nonzero(values > RANK_TOLERANCE * values[0])
    return left[:, :rank], values[:rank], right[:rank]


def _solve_full(residuals: NDArray, difference: NDArray) -> NDArray:
    _, values, right = _truncated_svd(residuals)
    return right.T @ (right @ difference / values**2)


def _solve_shared_correlation(residuals: NDArray, difference: NDArray) -> NDArray:
    """With one correlation ρ for all pairs, the eigenvalues are 1 + (k − 1)ρ and 1 − ρ."""
    size, norms = len(difference), np.linalg.norm(residuals, axis=0)
    along_mean = ((residuals @ (1 / norms)) ** 2).sum() / size
    eigenvalues = np.array([along_mean, (size - along_mean) / (size - 1)])
    eigenvalues[eigenvalues <= RANK_TOLERANCE**2 * size] = np.inf
    scaled = difference / norms
    return (scaled.mean() / eigenvalues[0] + (scaled - scaled.mean()) / eigenvalues[1]) / norms
