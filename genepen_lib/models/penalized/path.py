"""A model's solutions along a grid of α, and the problem that gives them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg, sparse

import genepen_lib as gp

from ...arrays import Indices, take_columns
from ...data.missing import imputed
from ...errors import SeparationWarning, examples
from ...solvers.glm.design import Design, make_design
from ...solvers.glm.loss import COX, LOGISTIC, SQUARED
from ...solvers.glm.path import PathSolution, Start, largest_alpha, null_residuals
from ...solvers.glm.penalties import elastic_net_penalty
from ...solvers.glm.quadratic import Penalty
from ...summary import SHOWN_ROWS, Summarized, Summary
from ..base import Floats, GeneEstimator, TrainingData

_LOSSES = {"binary": LOGISTIC, "continuous": SQUARED, "survival": COX}


@dataclass(frozen=True, eq=False, repr=False)
class RegularizationPath(Summarized):
    """One model per α, from the largest α down, on the input's scale.

    Attributes
    ----------
    alphas, intercepts : one value per α.
    dual_gaps, n_iter : each solution's certificate, and its Newton steps.
    sparse_coefs, coefs : α × genes, in CSR form and as an array.
    covariate_coefs : α × encoded covariates.
    genes, gene_means, gene_scales : the genes, and what each was centred on and divided by.
    """

    alphas: Floats
    sparse_coefs: sparse.csr_array
    intercepts: Floats
    covariate_coefs: Floats
    dual_gaps: Floats
    n_iter: NDArray[np.int64]
    gene_means: Floats
    gene_scales: Floats
    _reader: GeneEstimator  # Knows the training columns.

    def __repr__(self) -> str:
        return f"RegularizationPath({len(self.alphas)} alphas, up to {self.n_genes.max():,} genes)"

    def _summary(self) -> Summary:
        steps = np.unique(np.linspace(0, len(self.alphas) - 1, SHOWN_ROWS // 2).round().astype(int))
        table = pd.DataFrame(
            {"step": steps, "alpha": self.alphas[steps], "genes": self.n_genes[steps]}
        )
        facts: dict[str, object] = {
            "Penalties": f"{len(self.alphas)} values of α",
            "First genes to enter": examples(self.genes[pd.unique(self.sparse_coefs.indices)]),
            "Proved within": f"{self.dual_gaps.max():.0e} of each optimum",
        }
        return Summary(f"Path of {type(self._reader).__name__}", facts, table)

    def plot(self) -> Any:
        """The figure of each gene's weight along the path."""
        return gp.plot.weight_paths(self).figure

    @cached_property
    def coefs(self) -> Floats:
        return self.sparse_coefs.toarray()

    @property
    def genes(self) -> pd.Index:
        return self._reader.genes_

    @property
    def n_genes(self) -> Indices:
        """The number of selected genes at each α."""
        return np.diff(self.sparse_coefs.indptr)

    def decision_function(self, X: Any) -> Floats:
        """Log odds, log hazard ratios or predicted values, samples × α."""
        return self.scores(*self._reader._new_data(X, self.genes[self.sparse_coefs.indices]))

    def scores(self, values: Floats, covariates: Floats) -> Floats:
        """``decision_function`` for checked arrays of genes and encoded covariates."""
        coefs = self.sparse_coefs
        used, columns = np.unique(coefs.indices, return_inverse=True)
        narrow = sparse.csr_array((coefs.data, columns, coefs.indptr), (coefs.shape[0], len(used)))
        from_genes = imputed(take_columns(values, used), self.gene_means[used]) @ narrow.toarray().T
        return from_genes + covariates @ self.covariate_coefs.T + self.intercepts


class Problem:
    """Training data and a penalty on the solver's scale, and the way back from that scale.

    A continuous outcome is divided by its SD, the ``unit``. ``start`` is a guess at the first
    solution on the ``grid``.
    """

    start: Start | None = None

    def __init__(
        self,
        data: TrainingData,
        weights: Floats,
        standardize: bool,
        make_penalty: Callable[[Design], Penalty],
    ) -> None:
        shares = weights / weights.sum()
        self._covariate_means = shares @ data.covariates
        centred = data.covariates - self._covariate_means
        deviations = np.sqrt(shares @ centred**2)
        self._varies = deviations > 1e-12 * np.abs(self._covariate_means)
        self._covariate_scales = deviations[self._varies]
        covariates = centred[:, self._varies] / self._covariate_scales
        kind, y = _LOSSES[data.outcome.kind], data.y
        self.unit = np.sqrt(shares @ (y - shares @ y) ** 2) or 1.0 if kind == SQUARED else 1.0
        if data.batches.size and kind != COX:  # Cox's batches are strata.
            covariates = np.hstack([covariates, _batch_terms(data, weights, covariates)])
        self._level = shares @ y if kind == SQUARED else 0.0
        y, strata = (y - self._level) / self.unit, data.outcome.strata
        self.design = make_design(data.X, y, weights, covariates, standardize, kind, strata)
        self.penalty = make_penalty(self.design)
        if self.penalty.l1 and self.unit != 1:
            terms = ("l1", "diagonal", "link")
            scaled = {name: getattr(self.penalty, name) / self.unit for name in terms}
            self.penalty = self.penalty._replace(**scaled)
        if covariates.size and np.abs(null_residuals(self.design)).sum() < 1e-9:
            warnings.warn(
                "The covariates or batches alone separate the classes, or fit y exactly, so no "
                "gene is selected.",
                SeparationWarning,
                stacklevel=2,
            )
            self.penalty = elastic_net_penalty(data.X.shape[1], l1_ratio=1)

    def grid(self, n_alphas: int, min_ratio: float | None) -> Floats:
        """Values of α, evenly spaced on a log scale, from where the first genes matter."""
        if min_ratio is None:
            n_genes, n_samples = self.design.codes.shape
            # With a lasso term this is glmnet's rule.
            min_ratio = 1e-5 if self.penalty.l1 == 0 else 1e-2 if n_samples < n_genes else 1e-4
        largest, self.start = largest_alpha(self.design, self.penalty)
        return largest * min_ratio ** np.linspace(0, 1, n_alphas)

    def on_input_scale(self, solution: PathSolution, reader: GeneEstimator) -> RegularizationPath:
        coefs = solution.weights.copy()
        coefs.data /= self.design.scales[coefs.indices] / self.unit
        covariate_coefs = np.zeros((len(solution.alphas), len(self._varies)))
        kept = solution.unpenalized[:, 1 : 1 + self._varies.sum()]  # The batches' terms are not.
        covariate_coefs[:, self._varies] = kept * self.unit / self._covariate_scales
        offsets = coefs @ self.design.means + covariate_coefs @ self._covariate_means
        return RegularizationPath(
            alphas=solution.alphas,
            sparse_coefs=coefs,
            intercepts=solution.unpenalized[:, 0] * self.unit + self._level - offsets,
            covariate_coefs=covariate_coefs,
            dual_gaps=solution.gaps * self.unit**2,
            n_iter=solution.n_steps,
            gene_means=self.design.means,
            gene_scales=self.design.scales,
            _reader=reader,
        )


def _batch_terms(data: TrainingData, weights: Floats, covariates: Floats) -> Floats:
    """Columns that give each batch its own intercept. Without them, a model is the average batch's.

    A batch of one class has no finite intercept, so it stays out of that average.
    """
    members = data.batches / np.maximum(weights @ data.batches, 1e-300)
    deviations = data.y - data.batches @ ((weights * data.y) @ members)
    variances = (weights * deviations**2) @ members / (data.y.var() or 1)
    root = np.sqrt(weights * (data.batches @ variances + 1e-9))[:, None]
    known = np.column_stack([np.ones(len(weights)), covariates])
    terms = data.batches - known @ np.linalg.lstsq(known * root, data.batches * root)[0]
    vectors, sizes, _ = linalg.svd(terms * (weights > 0)[:, None], full_matrices=False)
    return vectors[:, sizes > 1e-6] * np.sqrt(np.count_nonzero(weights))
