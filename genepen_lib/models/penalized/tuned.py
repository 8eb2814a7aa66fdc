"""A penalised model with α chosen by cross-validation."""

from collections.abc import Callable
from copy import copy
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...checks import check_count
from ..base import Floats, TrainingData
from .base import LogisticModel, alpha_grid
from .path import Problem
from .tuning import TunedModel


class TunedPathModel(TunedModel):
    """The model at the α with the best cross-validated score.

    Parameters
    ----------
    standardize : whether the penalty acts on genes at unit variance. By default it does not: on a
        log scale, genes that vary more carry over better to other cohorts.
    alphas, n_alphas, alpha_min_ratio : the grid, as for ``path``.
    n_genes : hold the model to this many genes instead of tuning α. It is then the smallest of the
        path that has so many, cut to the weights that are largest as the penalty sees them.

    Attributes
    ----------
    alphas_, path_ : the grid, and the path on all of the training data.
    """

    _: KW_ONLY
    standardize: bool = False
    alphas: ArrayLike | None = None
    n_alphas: int = 100
    alpha_min_ratio: float | None = None
    n_genes: int | None = None

    def _fit(self, data: TrainingData) -> None:
        self.__dict__.pop("path_", None)  # Or each path would keep the one before it alive.
        make_penalty = self._penalty_maker(data)
        problem = Problem(data, data.weights, self.standardize, make_penalty)
        grid = alpha_grid(problem, self.alphas, self.n_alphas, self.alpha_min_ratio)
        path = problem.on_input_scale(self._solve_capped(problem, grid), copy(self))
        del problem  # Frees its copy of X before the folds make theirs.

        def fit_fold(weights: Floats) -> Floats:
            problem = Problem(data, weights, self.standardize, make_penalty)
            # A fold is only scored, so a gap relative to the variance of y is enough.
            fold_path = problem.on_input_scale(
                self._solve(problem, path.alphas, tol=self.tol), self
            )
            return fold_path.scores(data.X, data.covariates)

        search = self._search(data, len(path.alphas), fit_fold)
        first = int(np.argmax(path.n_genes > 0))  # A model without genes would call all alike.
        chosen = search.choose(self.scoring, self.rule, first)
        self.path_, self.alphas_ = path, path.alphas
        if self.n_genes is None:
            self._adopt(path, chosen)
        else:
            check_count("n_genes", self.n_genes)
            chosen = self._cut_to(self.n_genes)
        self._calibrate(data, search, chosen)
        self.cv_results_ = pd.DataFrame(
            {"alpha": path.alphas, "n_genes": path.n_genes, **search.summary}
        )

    def at_size(self, n_genes: int, refit: Callable[[Self], Self]) -> Self:
        """As with ``n_genes``, but not calibrated. ``is_cut_`` marks one that was far larger."""
        sized = copy(self)
        n_uncut = self.path_.n_genes[sized._cut_to(n_genes)]
        sized.is_cut_ = bool(n_uncut > max(1.5 * n_genes, n_genes + 3))  # A step adds a few.
        del sized.calibration_factor_
        return sized

    def _cut_to(self, n_genes: int) -> int:
        """Become the path's model of that size, or its largest; return the row that it is from."""
        sizes = self.path_.n_genes
        row = int(np.argmax(sizes == sizes[sizes >= min(n_genes, sizes.max())].min()))
        self._adopt(self.path_, row)
        self._keep_largest(n_genes)
        return row

    def _chosen(self) -> dict[str, Any]:
        return {"alphas": [self.alpha_]}


class PenalizedLogisticCV(TunedPathModel, LogisticModel):
    """Logistic regression at the α with the best cross-validated score."""
