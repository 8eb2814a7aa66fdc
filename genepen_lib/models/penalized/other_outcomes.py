"""Cox and least-squares models, each with any of the penalties."""

from dataclasses import KW_ONLY
from typing import Any

from ...checks import check_choice
from ...errors import InputError
from ..base import TrainingData
from ..linear import LinearGeneRegressor, LinearGeneRisk
from .base import OneAlphaModel, PenalizedModel, PenaltyMaker
from .connected import TunedConnectedModel
from .elastic_nets import LogisticElasticNet, LogisticLasso, NetworkLasso
from .genepen import GenePEN
from .pairwise import CorrelationPEN, GraphPEN
from .tuned import TunedPathModel

# Each penalty is defined by its classifier.
_PENALTIES: dict[str, Any] = {
    "genepen": GenePEN,
    "lasso": LogisticLasso,
    "elastic_net": LogisticElasticNet,
    "network_lasso": NetworkLasso,
    "correlation_pen": CorrelationPEN,
    "graph_pen": GraphPEN,
}


class _NamedPenalty(PenalizedModel):
    """A penalty by its name.

    Parameters
    ----------
    penalty : "lasso", "elastic_net", "genepen", "network_lasso", "graph_pen" or "correlation_pen".
    network : for the three penalties that read one, as for ``GenePEN``.
    l1_ratio : the lasso term's share in the elastic net and the network lasso.
    """

    penalty: str = "lasso"
    _: KW_ONLY
    network: Any = None
    l1_ratio: float = 0.5

    def _penalty_maker(self, data: TrainingData) -> PenaltyMaker:
        check_choice("penalty", self.penalty, _PENALTIES)
        owner = _PENALTIES[self.penalty]
        given = {it: getattr(self, it) for it in ("network", "l1_ratio")}
        given = {name: it for name, it in given.items() if name in owner.__dataclass_fields__}
        if given.get("network", ...) is None:
            raise InputError(f"The penalty {self.penalty!r} needs a `network`.")
        return owner(**given)._penalty_maker(data)


class PenalizedCox(LinearGeneRisk, OneAlphaModel, _NamedPenalty):
    """Cox's proportional hazards with a penalty, and Breslow's rule for ties, as in glmnet.

    ``y`` has the columns ``time`` and ``event``. Each ``batch`` has its own baseline hazard.
    """


class PenalizedCoxCV(LinearGeneRisk, TunedPathModel, _NamedPenalty):
    """``PenalizedCox`` with α tuned by cross-validation."""


class PenalizedRegressor(LinearGeneRegressor, OneAlphaModel, _NamedPenalty):
    """Half the mean squared error, with a penalty.

    As in glmnet, the quadratic term beside a lasso term is divided by the SD of ``y``, so that the
    units of ``y`` do not change the genes.
    """


class PenalizedRegressorCV(LinearGeneRegressor, TunedPathModel, _NamedPenalty):
    """``PenalizedRegressor`` with α tuned by cross-validation."""


class ConnectedCoxCV(LinearGeneRisk, TunedConnectedModel):
    """``ConnectedGenePENCV`` for survival: the default signature of such a study."""


class ConnectedRegressorCV(LinearGeneRegressor, TunedConnectedModel):
    """``ConnectedGenePENCV`` for a continuous outcome: the default signature of such a study."""
