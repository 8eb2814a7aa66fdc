"""Penalised logistic regression with α chosen by cross-validation."""

from copy import copy
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from ..solvers.threads import one_blas_thread
from .base import Floats, TrainingData, parameters
from .folds import Seed, Split
from .path import Problem
from .penalized import PenalizedModel, PenaltyMaker, alpha_grid
from .tuning import choose, fold_scores, inner_splits, summarize_folds, training_weights


@parameters
class PenalizedLogisticCV(PenalizedModel):
    """The model at the α with the best cross-validated score.

    That best score is optimistic. For an estimate of performance, cross-validate this estimator.

    Parameters
    ----------
    alphas, n_alphas, alpha_min_ratio : the grid, as for ``path``.
    cv : a number of stratified folds, a scikit-learn splitter, or (train, test) pairs.
    scoring : ``"auc"``, with ties broken by deviance, or ``"deviance"``.
    rule : ``"best"``, or ``"1se"`` for the largest α within one standard error of the best.
    random_state : the seed of the folds.
    n_jobs : the number of folds that are fitted at once. It does not change the result.

    Attributes
    ----------
    alphas_, path_ : the grid, and the path on all of the training data.
    cv_results_ : a table of the number of genes, AUC and deviance at each α.
    """

    _: KW_ONLY
    alphas: ArrayLike | None = None
    n_alphas: int = 100
    alpha_min_ratio: float | None = None
    cv: Any = 5
    scoring: str = "auc"
    rule: str = "best"
    random_state: Seed = 0
    n_jobs: int | None = None

    @one_blas_thread
    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Tune α and fit. Samples that share a value of ``groups`` stay in one fold."""
        self.__dict__.pop("path_", None)  # Or each path would keep the one before it alive.
        data, make_penalty, problem = self._prepare(X, y, sample_weight)
        splits = inner_splits(self.cv, data, groups, self.random_state)
        grid = alpha_grid(problem, self.alphas, self.n_alphas, self.alpha_min_ratio)
        path = problem.on_input_scale(self._solve_capped(problem, grid), copy(self))
        del problem  # Frees its copy of X before the folds make theirs.
        scores = Parallel(self.n_jobs, prefer="threads")(
            delayed(self._score_fold)(data, make_penalty, path.alphas, split) for split in splits
        )
        summary = summarize_folds(np.array(scores))
        self._adopt(path, choose(summary, self.scoring, self.rule))
        self.path_, self.alphas_ = path, path.alphas
        self.cv_results_ = pd.DataFrame({"alpha": path.alphas, "n_genes": path.n_genes, **summary})
        return self

    def _score_fold(
        self, data: TrainingData, make_penalty: PenaltyMaker, alphas: Floats, split: Split
    ) -> Floats:
        train, test = split
        weights = training_weights(data, train)
        problem = Problem(data, weights, self.standardize, make_penalty)
        path = problem.on_input_scale(self._solve(problem, alphas), self)
        log_odds = path.log_odds(data.X, data.covariates)[test]
        return fold_scores(data.y[test], log_odds, data.weights[test])
