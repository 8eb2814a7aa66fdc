"""How connected a selection of genes is."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..arrays import Indices
from ..solvers.graph.induced import induced_subgraph


def component_labels(adjacency: sparse.csr_array, selected: Indices) -> Indices:
    """Number each selected gene's component in the induced subgraph, from 0 for the largest."""
    _, labels = connected_components(induced_subgraph(adjacency, selected), directed=False)
    by_size = np.argsort(-np.bincount(labels), kind="stable")
    return np.argsort(by_size)[labels]


def largest_component_share(
    adjacency: sparse.csr_array, selected: Indices, links: Indices | tuple[()] = ()
) -> float:
    """The share of the selected genes in one component, joined also by ``links``; NaN for none."""
    if len(selected) == 0:
        return float("nan")
    labels = component_labels(adjacency, np.append(selected, np.array(links, np.intp)))
    return float(np.bincount(labels[: len(selected)]).max() / len(selected))
