"""A penalised model with α chosen by cross-validation."""

from collections.abc import Callable
from copy import copy
from dataclasses import KW_ONLY, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from ...checks import check_count
from ..base import Floats, TrainingData
from .base import LogisticModel, alpha_grid
from .path import Problem, RegularizationPath
from .stages import GrowingPath
from .tuning import STAGE, Search, TunedModel, training_weights

_FIRST_STAGE = 200  # Genes. With fewer samples than this, the whole grid costs little.
_SMALL = 2**27  # Bytes of X, up to which each fold keeps its solver's state between stages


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
        in_stages = self.alphas is None and np.count_nonzero(data.weights) > _FIRST_STAGE
        if is_kept := bool(in_stages) and data.X.nbytes < _SMALL:
            data = replace(data, X=np.asfortranarray(data.X))  # Each stage reads it gene by gene.
        pose = partial(Problem, data, standardize=self.standardize, make_penalty=make_penalty)
        whole, *folds = (
            GrowingPath(self, partial(pose, weights), is_kept)
            for weights in [data.weights, *training_weights(data, resampling)]
        )

        def path_to(n_genes: int | None, alphas: Floats) -> RegularizationPath:
            limits = n_genes, self.max_genes and self.max_genes + 1
            enough = min(filter(None, limits), default=None)
            problem, solution = whole.extend(alphas, enough_genes=enough)
            kept = self._capped(solution)
            self._stopped_early = kept is solution and len(kept.alphas) < len(grid)
            return problem.on_input_scale(kept, copy(self))

        grid = alpha_grid(whole.problem, self.alphas, self.n_alphas, self.alpha_min_ratio)
        path = path_to(max(_FIRST_STAGE, self.n_genes or 0) if in_stages else None, grid)
        last_look = STAGE * grid[-1]  # Past this α, an early end would save too little.
        if self._stopped_early and path.alphas[-1] < last_look:
            path = path_to(None, grid)
        while True:
            fits = [partial(fold.scores, path.alphas, data) for fold in folds]
            search = self._search(data, resampling, len(path.alphas), fits)
            if not self._stopped_early or self.n_genes:
                return path, search
            if (end := search.next_alpha(self.scoring, path.alphas)) is None:
                return path, search
            stage = grid[: 1 + np.count_nonzero(grid > end)]
            path = path_to(None, grid if stage[-1] < last_look else stage)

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
