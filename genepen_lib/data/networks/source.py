"""A study's network: read as ``load_study`` was asked to, and matched to the matrix's genes."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Literal

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from ...parameter_types import InputFile
from ..io.network_files import NetworkFormat, read_network
from .alignment import MIN_SHARED_GENES, as_network
from .network import Network


@dataclass(frozen=True, eq=False)
class NetworkSource:
    """The arguments of ``load_study`` that concern the network."""

    network: InputFile | Network | pd.DataFrame | None
    network_format: NetworkFormat
    network_columns: list[str] | None
    network_weight: str | bool
    network_info: InputFile | None
    min_score: float | None
    organism: int
    network_genes_only: bool
    format: str
    decimal: Literal[".", ","] | None

    @cached_property
    def whole(self) -> Network | None:
        """The network, if there is one, with names as text like those of the matrix."""
        if self.network is None:
            return None
        if isinstance(self.network, str | PathLike):
            return read_network(
                self.network,
                format="genepen" if self.format == "genepen" else self.network_format,
                min_score=self.min_score,
                weight=self.network_weight,
                columns=self.network_columns,
                info=self.network_info,
                organism=self.organism,
                decimal=self.decimal,
            )
        if (self.min_score, self.network_columns, self.network_weight) != (None, None, True):
            raise InputError(
                "`min_score`, `network_columns` and `network_weight` apply to a network file. "
                "Choose the edges and weights of a network in memory before passing it."
            )
        network = as_network(self.network)
        if isinstance(network.genes, pd.RangeIndex):
            raise InputError("The network's genes have no names to match the matrix's by.")
        return replace(network, genes=network.genes.map(str))

    def match(
        self,
        network: Network,
        genes: pd.Index,
        counts: dict[str, int],
        notes: list[str],
        has_hgnc: bool,
    ) -> Network:
        """The network on the genes to keep, unless so little is left that identifiers differ."""
        shared = int(np.count_nonzero(network.genes.get_indexer(genes) >= 0))
        matched = network.restrict(genes)
        if shared < MIN_SHARED_GENES * min(len(genes), len(network.genes)) or matched.n_edges == 0:
            if str(network.genes[0]).partition(".")[2].startswith("ENSP"):
                advice = "Give STRING's protein.info file as `network_info`."
            elif genes.str.upper().isin(network.genes.str.upper()).sum() > 2 * shared:
                advice = "They differ in letter case: are they of the same organism?"
            elif has_hgnc:
                advice = "HGNC does not know these names. If they are probes, give `probes`."
            else:
                advice = (
                    "If the matrix has probes, give `probes`. To translate between symbols, "
                    "Entrez, Ensembl and RefSeq ids of human genes, set `hgnc` to 'hgnc'."
                )
            raise InputError(
                f"The matrix and the network share {shared:,} gene(s) and {matched.n_edges:,} "
                f"edge(s). The matrix has {examples(genes, 3)}; the network has "
                f"{examples(network.genes, 3)}. {advice}"
            )
        counts |= {
            "network_genes": len(network.genes),
            "network_edges": network.n_edges,
            "shared_genes": shared,
        }
        notes += network.notes
        notes.append(
            f"{shared:,} of the {len(genes):,} genes are in the network, joined by "
            f"{matched.n_edges:,} of its {network.n_edges:,} edges."
        )
        if not self.network_genes_only:
            return matched
        notes.append("The genes without an edge were left out (`network_genes_only`).")
        return matched.restrict(genes[matched.degrees > 0])
