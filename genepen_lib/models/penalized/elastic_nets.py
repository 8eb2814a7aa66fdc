"""Comparison methods with a lasso term: lasso, elastic net and the network-constrained lasso."""

from dataclasses import KW_ONLY
from typing import Any

from numpy.typing import ArrayLike

from ...checks import check_positive
from ...solvers.glm.penalties import elastic_net_penalty, network_lasso_penalty
from ...solvers.glm.quadratic import Penalty
from ..base import TrainingData
from .base import (
    NetworkModel,
    PenalizedLogistic,
    PenalizedModel,
    PenaltyMaker,
    fixed,
    path_of,
)
from .path import RegularizationPath
from .tuned import PenalizedLogisticCV


class _LassoPenalty(PenalizedModel):
    def _penalty_maker(self, data: TrainingData) -> PenaltyMaker:
        return fixed(elastic_net_penalty(data.X.shape[1], l1_ratio=1))


class _MixedPenalty(PenalizedModel):
    """A lasso term and a quadratic one.

    Parameters
    ----------
    l1_ratio : the lasso term's share, in (0, 1].
    """

    _: KW_ONLY
    l1_ratio: float = 0.5

    def _penalty_maker(self, data: TrainingData) -> PenaltyMaker:
        check_positive("l1_ratio", self.l1_ratio, at_most=1)
        return fixed(self._penalty(data))

    def _penalty(self, data: TrainingData) -> Penalty:
        return elastic_net_penalty(data.X.shape[1], self.l1_ratio)


class _NetworkLassoPenalty(_MixedPenalty, NetworkModel):
    def _penalty(self, data: TrainingData) -> Penalty:
        return network_lasso_penalty(self._adjacency(data), self.l1_ratio)


class LogisticLasso(PenalizedLogistic, _LassoPenalty):
    """Logistic regression with the penalty α ‖w‖₁. α is glmnet's ``lambda``."""


class LogisticLassoCV(PenalizedLogisticCV, _LassoPenalty):
    """``LogisticLasso`` with α tuned by cross-validation."""


class LogisticElasticNet(PenalizedLogistic, _MixedPenalty):
    """Logistic regression with the penalty α (l1_ratio ‖w‖₁ + (1 − l1_ratio)/2 ‖w‖²).

    α is glmnet's ``lambda``, and ``l1_ratio``, in (0, 1], its ``alpha``.
    """


class LogisticElasticNetCV(PenalizedLogisticCV, _MixedPenalty):
    """``LogisticElasticNet`` with α tuned by cross-validation."""


class NetworkLasso(PenalizedLogistic, _NetworkLassoPenalty):
    """Li & Li's (2008) penalty, α (l1_ratio ‖w‖₁ + (1 − l1_ratio)/2 wᵀL̃w), for two classes.

    L̃ is the normalised Laplacian of ``network``. It draws neighbours' signed weights together.
    """


class NetworkLassoCV(PenalizedLogisticCV, _NetworkLassoPenalty):
    """``NetworkLasso`` with α tuned by cross-validation."""


def lasso_path(X: Any, y: ArrayLike, **options: Any) -> RegularizationPath:
    """The path of ``LogisticLasso``; ``options`` are as for ``genepen_path``."""
    return path_of(LogisticLasso(), X, y, **options)


def elastic_net_path(X: Any, y: ArrayLike, **options: Any) -> RegularizationPath:
    """The path of ``LogisticElasticNet``; ``options`` are as for ``genepen_path``."""
    return path_of(LogisticElasticNet(), X, y, **options)


def network_lasso_path(X: Any, y: ArrayLike, network: Any, **options: Any) -> RegularizationPath:
    """The path of ``NetworkLasso``; ``options`` are as for ``genepen_path``."""
    return path_of(NetworkLasso(network), X, y, **options)
