"""An undirected gene network with weights in (0, 1]."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from ...errors import InputError, examples

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Named genes and their symmetric, loop-free adjacency matrix. Treat it as read-only.

    Make one with ``read_network`` or ``as_network``, which clean the edges.

    Attributes
    ----------
    genes : the names, in the order of the matrix.
    adjacency : genes × genes, with each edge's weight in (0, 1].
    notes : what the cleaning did, in sentences.
    in_column_order : whether the genes were put in the order of an expression matrix's columns, so
        that the network also fits that matrix without its names.
    """

    genes: pd.Index
    adjacency: sparse.csr_array
    notes: tuple[str, ...] = ()
    in_column_order: bool = False

    @property
    def n_edges(self) -> int:
        """The number of joined pairs."""
        return self.adjacency.nnz // 2

    @property
    def degrees(self) -> pd.Series:
        """Each gene's number of neighbours."""
        return pd.Series(np.diff(self.adjacency.indptr), index=self.genes, name="degree")

    def restrict(self, genes: Iterable[object]) -> Network:
        """The network on exactly these genes, in this order. An unknown gene is isolated."""
        wanted = genes if isinstance(genes, pd.Index) else pd.Index(list(genes))
        if wanted.equals(self.genes):
            return replace(self, in_column_order=True)
        if not wanted.is_unique:
            raise InputError(f"These genes are repeated: {examples(wanted[wanted.duplicated()])}.")
        from ...solvers.graph.induced import induced_subgraph  # numba is slow to import.

        adjacency = induced_subgraph(self.adjacency, self.genes.get_indexer(wanted))
        return Network(wanted, adjacency, self.notes, in_column_order=True)

    def to_networkx(self) -> nx.Graph:
        """A NetworkX graph with a ``weight`` on each edge."""
        import networkx as nx

        graph = nx.from_scipy_sparse_array(self.adjacency)
        return nx.relabel_nodes(graph, dict(enumerate(self.genes)))

    def __repr__(self) -> str:
        return f"Network({len(self.genes):,} genes, {self.n_edges:,} edges)"

    def __sklearn_clone__(self) -> Network:
        """Clones of an estimator share its network instead of copying it."""
        return self
