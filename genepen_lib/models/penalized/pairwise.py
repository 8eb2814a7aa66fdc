"""Pairwise Elastic Nets: penalties |w|ᵀP|w| from correlations, a graph or the user's own P."""

from dataclasses import KW_ONLY
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from ...errors import InputError, examples
from ...solvers.glm.penalties import (
    correlation_pen_penalty,
    graph_pen_penalty,
    pairwise_penalty,
)
from ..base import TrainingData
from .base import NetworkModel, PenalizedLogistic, PenalizedModel, PenaltyMaker, fixed, path_of
from .path import RegularizationPath
from .tuned import PenalizedLogisticCV


class _CorrelationPenalty(PenalizedModel):
    def _penalty_maker(self, data: TrainingData) -> PenaltyMaker:
        return correlation_pen_penalty


class _GraphPenalty(NetworkModel):
    def _penalty_maker(self, data: TrainingData) -> PenaltyMaker:
        return fixed(graph_pen_penalty(self._adjacency(data)))


class _OwnPenalty(PenalizedModel):
    """The user's own P.

    Parameters
    ----------
    matrix : a sparse or dense matrix in the order of the genes of X, a DataFrame that is matched
        by name, or a function from the genes' names to one of those.
    constant : added to every entry, so that ``matrix`` can stay sparse.
    """

    matrix: Any
    _: KW_ONLY
    constant: float = 0.0

    def _penalty_maker(self, data: TrainingData) -> PenaltyMaker:
        if not (isinstance(self.constant, Real) and 0 <= self.constant < np.inf):
            raise InputError(f"constant must be a number, 0 or more, not {self.constant!r}.")
        matrix = self.matrix(self.genes_) if callable(self.matrix) else self.matrix
        if isinstance(matrix, pd.DataFrame):
            absent = self.genes_.difference(matrix.index.intersection(matrix.columns))
            if len(absent):
                raise InputError(f"The penalty matrix lacks the genes {examples(absent)}.")
            matrix = matrix.loc[self.genes_, self.genes_].to_numpy()
        matrix = sparse.csr_array(matrix, dtype=np.float64)
        if matrix.shape != (len(self.genes_),) * 2:
            raise InputError(
                f"The penalty matrix has shape {matrix.shape}, and X has {len(self.genes_)} genes."
            )
        return fixed(pairwise_penalty(matrix, self.constant))


class CorrelationPEN(PenalizedLogistic, _CorrelationPenalty):
    """The Pairwise Elastic Net (Lorbert et al. 2010): P = θI + (1 − θ)(I + 11ᵀ − R).

    Our choices: R holds the squared correlations of the training data, and θ is the smallest
    value that makes the penalty convex.
    """


class CorrelationPENCV(PenalizedLogisticCV, _CorrelationPenalty):
    """``CorrelationPEN`` with α tuned by cross-validation.

    The default grid has one α for each power of ten: the selection changes slowly with α, and
    on real data each fit has thousands of genes.
    """

    _: KW_ONLY
    n_alphas: int = 6


class GraphPEN(PenalizedLogistic, _GraphPenalty):
    """A Pairwise Elastic Net on a network, after Lorbert & Ramadge (2013).

    Our choice of matrix is P = L + 11ᵀ, with L the network's Laplacian.
    """


class GraphPENCV(PenalizedLogisticCV, _GraphPenalty):
    """``GraphPEN`` with α tuned by cross-validation."""


class PairwiseElasticNet(PenalizedLogistic, _OwnPenalty):
    """Logistic regression with your own penalty α |w|ᵀP|w|, where P = matrix + constant · 11ᵀ.

    P is refused unless it is symmetric and positive semidefinite with no negative entry, which
    is when the penalty is convex.
    """


class PairwiseElasticNetCV(PenalizedLogisticCV, _OwnPenalty):
    """``PairwiseElasticNet`` with α tuned by cross-validation."""


def correlation_pen_path(X: Any, y: ArrayLike, **options: Any) -> RegularizationPath:
    """The path of ``CorrelationPEN``; ``options`` are as for ``genepen_path``."""
    return path_of(CorrelationPEN(), X, y, **options)


def graph_pen_path(X: Any, y: ArrayLike, network: Any, **options: Any) -> RegularizationPath:
    """The path of ``GraphPEN``; ``options`` are as for ``genepen_path``."""
    return path_of(GraphPEN(network), X, y, **options)
