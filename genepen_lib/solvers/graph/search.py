"""From gene z-scores to a connected set: inclusion probabilities, then the subgraph search."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...arrays import Floats, Indices
from .connected_subset import connected_subset
from .inclusion import inclusion_probabilities

# The prior has at least this many roots, which lets a module survive missing edges.
_LEAST_ROOTS = 5


@dataclass(frozen=True)
class Subnetwork:
    """The outcome of one search."""

    genes: Indices  # Sorted.
    probabilities: Floats  # Of every gene, chosen or not.


class SubnetworkSearch:
    """Searches on one network and one set of z-scores, which share their belief propagation."""

    def __init__(self, adjacency: sparse.csr_array, z: Floats) -> None:
        self._adjacency, self._strength = adjacency, np.abs(z)
        self._probabilities: dict[float, Floats] = {}

    def find(self, n_genes: int, n_components: int | None = 1) -> Subnetwork:
        """The ``n_genes`` genes, or fewer, with the most expected signal in so many components.

        With ``n_components=None`` the wiring is ignored, and the largest ``|z|`` are chosen.
        """
        n_roots = np.inf if n_components is None else max(n_components, _LEAST_ROOTS)
        if n_roots not in self._probabilities:
            self._probabilities[n_roots] = inclusion_probabilities(
                self._adjacency, self._strength, n_roots
            )
        probabilities = self._probabilities[n_roots]
        # The effect size orders genes that are all but certain. The offset keeps links positive.
        prizes = probabilities * (self._strength + 1)
        genes = connected_subset(self._adjacency, prizes, n_genes, n_components or n_genes)
        return Subnetwork(genes, probabilities)
