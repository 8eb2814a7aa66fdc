"""Penalised logistic regression with α chosen by cross-validation."""

from collections.abc import Callable
from copy import copy
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..base import Floats, TrainingData
from .base import alpha_grid
from .path import Problem
from .tuning import TunedModel, choose


class PenalizedLogisticCV(TunedModel):
    """The model at the α with the best cross-validated score.

    Parameters
    ----------
    alphas, n_alphas, alpha_min_ratio : the grid, as for ``path``.

    Attributes
    ----------
    alphas_, path_ : the grid, and the path on all of the training data.
    """

    _: KW_ONLY
    alphas: ArrayLike | None = None
    n_alphas: int = 100
    alpha_min_ratio: float | None = None

    def _fit(self, data: TrainingData) -> None:
        self.__dict__.pop("path_", None)  # Or each path would keep the one before it alive.
        make_penalty = self._penalty_maker(data)
        problem = Problem(data, data.weights, self.standardize, make_penalty)
        grid = alpha_grid(problem, self.alphas, self.n_alphas, self.alpha_min_ratio)
        path = problem.on_input_scale(self._solve_capped(problem, grid), copy(self))
        del problem  # Frees its copy of X before the folds make theirs.

        def fit_fold(weights: Floats) -> Floats:
            problem = Problem(data, weights, self.standardize, make_penalty)
            fold_path = problem.on_input_scale(self._solve(problem, path.alphas), self)
            return fold_path.log_odds(data.X, data.covariates)

        search = self._search(data, len(path.alphas), fit_fold)
        first = int(np.argmax(path.n_genes > 0))  # A model without genes would call all alike.
        chosen = choose(search.summary, self.scoring, self.rule, first)
        self._adopt(path, chosen)
        self._calibrate(data, search, chosen)
        self.path_, self.alphas_ = path, path.alphas
        self.cv_results_ = pd.DataFrame(
            {"alpha": path.alphas, "n_genes": path.n_genes, **search.summary}
        )

    def at_size(self, n_genes: int, refit: Callable[[Self], Self]) -> Self:
        """The path's smallest model of that size or more, cut to its largest standardised weights.

        ``is_cut_`` marks one that was much larger. If the path has none, it gives its largest.
        """
        sizes = self.path_.n_genes
        row = int(np.argmax(sizes == sizes[sizes >= min(n_genes, sizes.max())].min()))
        sized = copy(self)
        sized._adopt(self.path_, row)
        coef = sized.coef_[0]
        used = np.flatnonzero(coef)
        dropped = used[
            np.argsort(-np.abs(coef[used] * self.gene_scales_[used]), kind="stable")[n_genes:]
        ]
        sized.intercept_ += coef[dropped] @ self.gene_means_[dropped]
        coef[dropped] = 0
        sized.selected_genes_ = self.genes_[coef != 0]
        sized.is_cut_ = bool(sizes[row] > max(1.5 * n_genes, n_genes + 3))  # A step adds a few.
        del sized.calibration_factor_
        return sized

    def _chosen(self) -> dict[str, Any]:
        return {"alphas": [self.alpha_]}
