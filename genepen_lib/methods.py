"""The registry of methods. It imports no estimator, so that the command can read it quickly."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from .errors import InputError, suggestion

# Okabe and Ito's colours, which stay apart under colour blindness, with a darker yellow.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#6B5B95", "#8C7A1E")
CONNECTED = "connected_genepen"  # The default signature
_FOR_ANY_OUTCOME = (
    CONNECTED,
    "genepen",
    "lasso",
    "elastic_net",
    "network_lasso",
    "graph_pen",
    "correlation_pen",
)
COVARIATES_ONLY = "covariates_only"  # The baseline of a study with covariates, and no method


@dataclass(frozen=True)
class Method:
    """A way to fit a study.

    Attributes
    ----------
    key : its name in calls, parameter files and tables. Letter case does not matter.
    label : its name in reports.
    factory : its estimator's class, or that class's name in ``genepen_lib``. It is given the
        study's ``network`` if it reads one, and ``covariates`` and ``cv`` if it takes them.
    needs_network : whether it is refused on a study without a network.
    size : the parameter that sets how many genes or seeds it takes, if it does not choose itself.
        Such a method is compared only when it is named.
    colour : its colour in figures.
    without_network : for a method that reads the network, the key of its nearest match that does
        not. The test of the network compares the two.
    any_outcome : whether it is one of our penalties, or the connected model, which suit every
        outcome. Any other method is for two classes.
    """

    key: str
    label: str
    factory: Callable[..., Any] | str
    needs_network: bool = False
    size: str | None = None
    colour: str = PALETTE[-1]
    without_network: str | None = None

    @property
    def any_outcome(self) -> bool:
        return self.key in _FOR_ANY_OUTCOME and isinstance(self.factory, str)

    @property
    def estimator_class(self) -> Callable[..., Any]:
        """What ``factory`` names."""
        factory = self.factory
        return resolve_name(f"genepen_lib:{factory}") if isinstance(factory, str) else factory


METHODS: dict[str, Method] = {}


def register_method(method: Method) -> None:
    """Make a method known by its key to every study in this process."""
    METHODS[_known_key(method.key) or method.key] = method


def find_method(key: str) -> Method:
    if (known := _known_key(key)) is None:
        raise InputError(f"Unknown method {key!r}. {suggestion(key, METHODS)}")
    return METHODS[known]


def method_label(key: str) -> str:
    """The name to print. A user's own classifier keeps the name it was given."""
    if known := _known_key(key):
        return METHODS[known].label
    return "Covariates only" if key == COVARIATES_ONLY else key


def _known_key(key: str) -> str | None:
    return next((known for known in METHODS if known.lower() == str(key).lower()), None)


for _method in (
    Method("genepen", "GenePEN", "GenePENCV", True, None, PALETTE[0], "lasso"),
    Method(
        CONNECTED, "Connected GenePEN", "ConnectedGenePENCV", False, None, PALETTE[1], CONNECTED
    ),
    Method("elastic_net", "Elastic net", "LogisticElasticNetCV", colour=PALETTE[3]),
    Method("lasso", "Lasso", "LogisticLassoCV", colour=PALETTE[2]),
    Method("correlation_pen", "Correlation PEN", "CorrelationPENCV", colour=PALETTE[4]),
    Method("graph_pen", "Graph PEN", "GraphPENCV", True, None, PALETTE[5], "lasso"),
    Method(
        "network_lasso", "Network lasso", "NetworkLassoCV", True, None, PALETTE[6], "elastic_net"
    ),
    Method("MLDA", "MLDA", "ModuleLDA", size="n_seeds", colour="#332288"),
    Method("MPCLR", "MPCLR", "ModulePCLogistic", size="n_seeds", colour="#AA3377"),
    Method("DLDA", "DLDA", "DiagonalLDA", size="n_genes", colour="#117733"),
    Method("DQDA", "DQDA", "DiagonalQDA", size="n_genes", colour="#CC6677"),
    Method("SVM", "SVM", "LinearSVM", size="n_genes", colour="#44AA99"),
    Method("1NN", "1NN", "NearestNeighbor", size="n_genes", colour="#999933"),
    Method("Tree", "Tree", "ClassificationTree", size="n_genes", colour="#774411"),
):
    register_method(_method)
