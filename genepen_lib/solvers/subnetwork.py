"""From gene z-scores to a connected set: inclusion probabilities, then the subgraph search."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .inclusion import inclusion_probabilities
from .subgraph import connected_subset

Floats = NDArray[np.float64]

# Roots in the prior beyond the components asked for. They let it bridge missing edges.
_SPARE_ROOTS = 4


@dataclass(frozen=True)
class Subnetwork:
    """The outcome of one search."""

    genes: NDArray[np.intp]  # Sorted.
    probabilities: Floats  # Of every gene, chosen or not.
    evidence: float  # The chosen genes' sum of z². Compare it between networks, at one size.


class SubnetworkSearch:
    """Searches of any size that share one run of belief propagation.

    With ``n_components=None`` the wiring is ignored, and the genes of largest ``|z|`` are chosen.
    """

    def __init__(self, adjacency: sparse.csr_array, z: Floats, n_components: int | None = 1):
        self._adjacency, self._z = adjacency, z
        self._n_components = len(z) if n_components is None else n_components
        n_roots = np.inf if n_components is None else n_components + _SPARE_ROOTS
        self._probabilities = inclusion_probabilities(adjacency, z, n_roots)

    def find(self, n_genes: int) -> Subnetwork:
        """The ``n_genes`` connected genes, or fewer, with the most expected signal."""
        # The effect size orders genes that are all but certain. The offset keeps links positive.
        prizes = self._probabilities * (np.abs(self._z) + 1)
        genes = connected_subset(self._adjacency, prizes, n_genes, self._n_components)
        return Subnetwork(genes, self._probabilities, float(np.square(self._z[genes]).sum()))
