"""A penalised model with α chosen by cross-validation."""

from collections.abc import Callable
from copy import copy
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from ...checks import check_count
from ...solvers.glm.path import PathSolution
from ..base import Floats, TrainingData
from .base import LogisticModel, alpha_grid
from .path import Problem, RegularizationPath
from .tuning import STAGE, Search, TunedModel

_FIRST_STAGE = 200  # Genes. With fewer samples than this, the whole grid costs little.
_SMALL = 2**25  # Bytes of X, up to which each fold keeps its copy between stages


class TunedPathModel(TunedModel):
    """The model at the α with the best cross-validated score.

    Parameters
    ----------
    standardize : whether the penalty acts on genes at unit variance. By default it does not: on a
        log scale, genes that vary more carry over better to other cohorts.
    alphas, n_alphas, alpha_min_ratio : the grid, as for ``path``. With over 200 samples, the
        model's own grid ends once the held-out score has clearly turned.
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
        if self.n_genes is not None:
            check_count("n_genes", self.n_genes)
        path, search = self._follow_path(data)
        first = int(np.argmax(path.n_genes > 0))  # A model without genes would call all alike.
        chosen = search.choose(self.scoring, self.rule, first)
        self.path_, self.alphas_ = path, path.alphas
        if self.n_genes is None:
            self._adopt(path, chosen)
        else:
            chosen = self._cut_to(self.n_genes)
        self._calibrate(data, search, chosen)
        self.cv_results_ = pd.DataFrame(
            {"alpha": path.alphas, "n_genes": path.n_genes, **search.summary}
        )

    def _follow_path(self, data: TrainingData) -> tuple[RegularizationPath, Search]:
        """Take all samples and the folds along the grid together, stage by stage."""
        make_penalty, resampling = self._penalty_maker(data), self._resampling(data)
        problems: dict[bytes, Problem] = {}
        solved: dict[bytes, PathSolution] = {}
        scored: dict[bytes, Floats] = {}

        def pose(weights: Floats) -> Problem:
            key = weights.tobytes()
            problems[key] = problems.get(key) or Problem(
                data, weights, self.standardize, make_penalty
            )
            return problems[key]

        def go_on(weights: Floats, alphas: Floats, **options: Any) -> tuple[Problem, PathSolution]:
            key, problem = weights.tobytes(), pose(weights)
            if not (in_stages and data.X.nbytes < _SMALL):
                problems.pop(key, None)
            if (before := solved.get(key)) is None:
                solved[key] = self._solve(problem, alphas, **options)
            elif len(rest := alphas[len(before.alphas) :]):
                more = self._solve(problem, rest, start=before.last_point(), **options)
                solved[key] = before + more
            return problem, solved[key]

        def path_to(n_genes: int | None, alphas: Floats) -> RegularizationPath:
            limits = n_genes, self.max_genes and self.max_genes + 1
            enough = min(filter(None, limits), default=None)
            problem, solution = go_on(data.weights, alphas, enough_genes=enough)
            kept = self._capped(solution)
            self._stopped_early = kept is solution and len(kept.alphas) < len(grid)
            return problem.on_input_scale(kept, copy(self))

        def fit_fold(weights: Floats) -> Floats:
            # A fold is only scored, so a gap relative to the variance of y is enough.
            problem, solution = go_on(weights, path.alphas, tol=self.tol)
            before = scored.get(weights.tobytes(), np.empty((len(weights), 0)))
            more = problem.on_input_scale(solution[before.shape[1] : len(path.alphas)], self)
            scores = np.hstack([before, more.scores(data.X, data.covariates)])
            scored[weights.tobytes()] = scores
            return scores

        grid = alpha_grid(pose(data.weights), self.alphas, self.n_alphas, self.alpha_min_ratio)
        in_stages = self.alphas is None and np.count_nonzero(data.weights) > _FIRST_STAGE
        path = path_to(max(_FIRST_STAGE, self.n_genes or 0) if in_stages else None, grid)
        if self._stopped_early and path.alphas[-1] < STAGE * grid[-1]:  # Too near the end to look
            path = path_to(None, grid)
        while True:
            search = self._search(data, resampling, len(path.alphas), fit_fold)
            if not self._stopped_early or self.n_genes:
                return path, search
            if (end := search.next_alpha(self.scoring, path.alphas)) is None:
                return path, search
            path = path_to(None, grid[: 1 + np.count_nonzero(grid > end)])

    def at_size(self, n_genes: int, refit: Callable[[Self], Self]) -> Self:
        """As with ``n_genes``, but not calibrated. ``is_cut_`` marks one that was far larger."""
        sized = copy(self)
        if self._stopped_early and n_genes > self.path_.n_genes.max():
            sized = refit(clone(self).set_params(n_genes=n_genes))
        n_uncut = sized.path_.n_genes[sized._cut_to(n_genes)]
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
