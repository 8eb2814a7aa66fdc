"""GenePEN (Vlassis & Glaab 2015), solved exactly as the paper prints it."""

from typing import Any

from numpy.typing import ArrayLike

from ...solvers.glm.penalties import genepen_penalty
from ..base import TrainingData
from .base import NetworkModel, PenalizedLogistic, PenaltyMaker, fixed, path_of
from .path import RegularizationPath
from .tuned import PenalizedLogisticCV


class _GenePENPenalty(NetworkModel):
    def _penalty_maker(self, data: TrainingData) -> PenaltyMaker:
        return fixed(genepen_penalty(self._adjacency(data)))


class GenePEN(PenalizedLogistic, _GenePENPenalty):
    """Logistic regression with the penalty α (‖L|w|‖² + 2Δ ‖w‖₁²).

    L is the Laplacian of ``network`` on the genes of X, and Δ its largest degree. No α selects
    nothing: as α grows the weights shrink, and the selection settles on a few genes.
    α is the paper's λ.
    """


class GenePENCV(PenalizedLogisticCV, _GenePENPenalty):
    """``GenePEN`` with α tuned as ``PenalizedLogisticCV`` describes."""


def genepen_path(
    X: Any,
    y: ArrayLike,
    network: Any,
    alphas: ArrayLike | None = None,
    n_alphas: int = 100,
    standardize: bool = True,
    **options: Any,
) -> RegularizationPath:
    """GenePEN's solutions at ``alphas``, or on a grid chosen from the data, largest α first.

    ``options`` are ``sample_weight``, ``alpha_min_ratio`` and the parameters of ``GenePEN``.
    """
    model = GenePEN(network, standardize=standardize)
    return path_of(model, X, y, alphas=alphas, n_alphas=n_alphas, **options)
