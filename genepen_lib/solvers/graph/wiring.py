"""A network in the forms that its searches read, made once for all folds."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...arrays import Floats
from ..compiled import entry_point

_KNOTS = 24


class Wiring:
    """A symmetric adjacency matrix with sorted rows, and what follows from it alone.

    ``edge_numbers`` gives both directions of an edge the same number. They count up through each
    gene's edges to its ``n_earlier`` neighbours.
    """

    def __init__(self, adjacency: sparse.csr_array) -> None:
        # Transposing a symmetric matrix is the quickest way to sort its rows.
        self.adjacency = adjacency if adjacency.has_sorted_indices else adjacency.T.tocsr()
        self.indptr = self.adjacency.indptr.astype(np.uint32)
        self.indices = self.adjacency.indices.astype(np.uint32)
        self.weights = self.adjacency.data.astype(np.float32)
        self.degrees = np.maximum(np.diff(self.adjacency.indptr), 1)
        self.log_degrees = np.log(self.degrees) - np.log(self.degrees).mean()
        self._knots = np.linspace(self.log_degrees.min(), self.log_degrees.max() + 1e-9, _KNOTS)
        self._linked = np.flatnonzero(np.diff(self.indptr))
        self._by_knot = np.zeros((len(self._linked), _KNOTS), np.float32)
        self.edge_numbers = np.empty_like(self.indices)
        places = (self.log_degrees - self._knots[0]) / (self._knots[1] - self._knots[0])
        edges = self.indptr, self.indices, self.weights
        self.n_earlier = _index(*edges, self._linked, places, self.edge_numbers, self._by_knot)

    def neighbour_sums(self, power: float) -> Floats:
        """Each gene's weighted sum of its neighbours' relative degrees to this power.

        It is interpolated between a few degrees, so that it needs no pass over the edges.
        """
        sums = np.zeros(len(self.degrees))
        sums[self._linked] = self._by_knot @ np.exp(power * self._knots, dtype=np.float32)
        return sums


@entry_point
def _index(
    indptr: NDArray,
    indices: NDArray,
    weights: NDArray,
    linked: NDArray,
    places: Floats,
    numbers: NDArray,
    by_knot: NDArray,
) -> NDArray:
    cursor, n_earlier, count = indptr.copy(), np.zeros(len(indptr) - 1, np.uint32), 0
    for row, gene in enumerate(linked):
        for edge in range(indptr[gene], indptr[gene + 1]):
            other = indices[edge]
            if other < gene:
                numbers[edge] = numbers[cursor[other] + n_earlier[other]] = count
                cursor[other] += 1
                n_earlier[gene] += 1
                count += 1
            knot = min(int(places[other]), _KNOTS - 2)
            by_knot[row, knot] += weights[edge] * (knot + 1 - places[other])
            by_knot[row, knot + 1] += weights[edge] * (places[other] - knot)
    return n_earlier
