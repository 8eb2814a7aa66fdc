"""How connected a selection of genes is."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..solvers.graph.induced import induced_subgraph


def component_labels(adjacency: sparse.csr_array, selected: NDArray[np.intp]) -> NDArray[np.intp]:
    """Number each selected gene's component in the induced subgraph, from 0 for the largest."""
    _, labels = connected_components(induced_subgraph(adjacency, selected), directed=False)
    by_size = np.argsort(-np.bincount(labels), kind="stable")
    return np.argsort(by_size)[labels]


def largest_component_share(adjacency: sparse.csr_array, selected: NDArray[np.intp]) -> float:
    """The share of the selected genes in their largest component; NaN if there are none."""
    if len(selected) == 0:
        return float("nan")
    return float(np.mean(component_labels(adjacency, selected) == 0))
