"""Accept a network in any usual form, and match it to the columns of a matrix."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ...errors import InputError, examples
from .edges import network_from_edges, network_from_positions
from .network import Network

# With less overlap than this, the two sides use different kinds of identifier.
MIN_SHARED_GENES = 0.05


def as_network(network: Any) -> Network:
    """A ``Network`` from ``network``: a NetworkX graph, edge DataFrame or adjacency matrix.

    An edge DataFrame has the two genes in its first two columns, and may have weights in the
    third. A DataFrame whose index equals its columns is an adjacency matrix. Edges are cleaned
    as ``read_network`` cleans them.
    """
    if isinstance(network, Network):
        return network
    if isinstance(network, pd.DataFrame):
        if network.index.equals(network.columns):
            return _from_matrix(network.to_numpy(), network.columns)
        if network.shape[1] not in (2, 3):
            raise InputError(
                "An edge table needs the columns gene, gene and optionally weight; "
                f"this one has {examples(network.columns)}."
            )
        return network_from_edges(*(column for _, column in network.items()))
    if sparse.issparse(network) or isinstance(network, np.ndarray):
        return _from_matrix(network, pd.RangeIndex(network.shape[0]))
    if hasattr(network, "is_multigraph"):  # NetworkX, which is slow to import.
        return _from_graph(network)
    raise InputError(
        "A network must be a Network, a NetworkX graph, an edge DataFrame or an adjacency "
        f"matrix, not {type(network).__name__}. For a file, use read_network."
    )


def aligned_adjacency(network: Any, names: pd.Index | None, n_genes: int) -> sparse.csr_array:
    """The adjacency matrix on the genes of X; a gene that the network lacks is isolated.

    ``names`` are a DataFrame's columns, or None for an array, whose columns are known by their
    numbers. Only a bare matrix, or a network that was put in order by ``restrict`` (as a
    study's is), is matched by position.
    """
    unnamed = sparse.issparse(network) or isinstance(network, np.ndarray)
    network = as_network(network)
    if unnamed or (names is None and network.in_column_order):
        if len(network.genes) != n_genes:
            raise InputError(
                f"The network has {len(network.genes):,} genes and X has {n_genes:,}, and "
                "there are no names to match them by."
            )
        adjacency = network.adjacency
    elif names is None and network.genes.inferred_type != "integer":
        raise InputError(
            "The network's genes have names, but the columns of X do not. Pass a DataFrame (in a "
            "Pipeline, call set_output(transform='pandas')), or network.restrict(column_names)."
        )
    else:
        columns = pd.RangeIndex(n_genes) if names is None else names
        adjacency = network.restrict(columns).adjacency
        _check_overlap(network, columns, adjacency)
    if adjacency.nnz == 0:
        raise InputError(f"The network has no edge between the {n_genes:,} feature(s) of X.")
    return adjacency


def _check_overlap(network: Network, columns: pd.Index, adjacency: sparse.csr_array) -> None:
    needed = MIN_SHARED_GENES * min(len(columns), len(network.genes))
    if np.count_nonzero(np.diff(adjacency.indptr)) >= needed:
        return
    shared = columns.isin(network.genes).sum()
    if shared < needed:
        raise InputError(
            f"Only {shared:,} of the columns of X are genes of the network. X has "
            f"{examples(columns[:3])}; the network has {examples(network.genes[:3])}."
        )


def _from_graph(graph: Any) -> Network:
    number = {gene: position for position, gene in enumerate(graph)}
    directed, multiple = graph.is_directed(), graph.is_multigraph()
    first, second, weights = [], [], []
    for gene, neighbours in graph.adjacency():  # ``graph.edges`` would cache a view on the graph.
        for other, details in neighbours.items():
            if directed or number[gene] <= number[other]:
                for edge in details.values() if multiple else [details]:
                    first.append(number[gene])
                    second.append(number[other])
                    weights.append(edge.get("weight", 1))
    genes = pd.Index(list(number), tupleize_cols=False)
    return network_from_positions(genes, np.array(first, int), np.array(second, int), weights)


def _from_matrix(matrix: Any, genes: pd.Index) -> Network:
    if matrix.shape != (len(genes), len(genes)):
        raise InputError(f"An adjacency matrix must be square, not {matrix.shape}.")
    adjacency = sparse.csr_array(matrix, dtype=np.float64)
    if _is_clean(adjacency):
        return Network(genes, adjacency)
    edges = adjacency.tocoo()
    return network_from_positions(genes, edges.row, edges.col, edges.data)


def _is_clean(adjacency: sparse.csr_array) -> bool:
    weights = adjacency.data
    if not (adjacency.has_canonical_format and ((weights > 0) & (weights <= 1)).all()):
        return False
    mirrored = adjacency.tocsc()
    return (
        np.array_equal(mirrored.indices, adjacency.indices)
        and np.array_equal(mirrored.indptr, adjacency.indptr)
        and np.array_equal(mirrored.data, weights)
        and not adjacency.diagonal().any()
    )
