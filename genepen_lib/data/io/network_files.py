"""Read a network from a file."""

import io
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pandas as pd

from ...checks import check_choice
from ...errors import InputError, examples
from ...parameter_types import InputFile
from ..genes.identifiers import Change, GeneNames, damaged_names, read_hgnc, summarize_changes
from ..networks.edges import network_from_positions
from ..networks.network import Network
from .edge_tables import Edges, read_edge_table, read_numbered_edges
from .files import file_type, find_file, read_chunks
from .tables import match_column, open_text

NetworkFormat = Literal["auto", "table", "sif", "graphml", "genepen"]


def read_network(
    source: InputFile,
    *,
    format: NetworkFormat = "auto",
    min_score: float | None = None,
    weight: str | bool = True,
    columns: list[str] | None = None,
    info: InputFile | None = None,
    organism: int = 9606,
    hgnc: InputFile | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Network:
    """Read an edge table, STRING links, BioGRID TAB 3, SIF or GraphML, compressed or not.

    Parameters
    ----------
    source : a path, or a download such as ``string:9606``.
    format : by default, told from the extension. "table" covers STRING and BioGRID; "genepen" is
        the original program's ``i j weight`` list, with genes numbered from 1.
    min_score : the least weight to keep, on the file's scale. For STRING the default is 400.
    weight : the column of weights; True to find it, False to give every edge a weight of 1.
    columns : the two columns of genes, if their names do not show it.
    info : STRING's ``protein.info`` file, if it is not beside the links.
    organism : the NCBI taxonomy id whose interactions are kept from BioGRID.
    hgnc : HGNC's complete set, or ``hgnc`` to download it, to rename genes to approved symbols.
    decimal : the decimal mark, if the file leaves it in doubt.
    """
    check_choice("format", format, get_args(NetworkFormat))
    path = find_file(source)
    if format == "auto":
        format = _FORMATS.get(file_type(path), "table")
    if format == "table":
        edges = read_edge_table(path, min_score, weight, columns, info, organism, decimal)
    elif format == "genepen":
        edges = read_numbered_edges(path, decimal).at_least(min_score, path.name)
    elif format == "graphml":
        edges = _read_graphml(path, weight).at_least(min_score, path.name)
    else:
        edges = _read_sif(path).at_least(min_score, path.name)

    if damaged := damaged_names(edges.genes):
        edges = edges.renamed([None if gene in damaged else gene for gene in edges.genes]).noting(
            f"Dropped the edges of {examples(sorted(damaged))}: names damaged by a spreadsheet, "
            "which may each stand for several genes."
        )
    try:
        weights = None if weight is False else edges.weights
        network = network_from_positions(
            edges.genes, edges.first, edges.second, weights, edges.notes
        )
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    if network.n_edges == 0:
        raise InputError(f"{path.name} gives no edges. {' '.join(network.notes)}".strip())
    return network if hgnc is None else rename_genes(network, read_hgnc(hgnc))[0]


def rename_genes(network: Network, hgnc: GeneNames) -> tuple[Network, list[Change]]:
    """The network with approved symbols where they are certain, and the changes."""
    translation, changes = hgnc.translate(network.genes, "network")
    notes = (*network.notes, summarize_changes(changes, "the network's genes"))
    return replace(network, genes=network.genes.map(translation), notes=notes), changes


def _read_sif(path: Path) -> Edges:
    """Lines of a gene, a relation and any number of partners, or of a gene alone."""
    lines = open_text(path).readlines()
    separator = "\t" if any("\t" in line.strip() for line in lines) else None
    positions: dict[str, int] = {}
    pairs = []
    for number, line in enumerate(lines, start=1):
        cells = [cell.strip(' "\n') for cell in line.split(separator) if cell.strip()]
        if not cells or cells[0].startswith("#"):
            continue
        if len(cells) == 2 or (separator and len(cells) == 1 and cells[0].count(" ") > 1):
            raise InputError(
                f"{path.name}, line {number}: SIF needs a gene, a relation and a partner, "
                "separated by tabs throughout the file or by spaces throughout."
            )
        gene, *partners = (positions.setdefault(c, len(positions)) for c in cells[:1] + cells[2:])
        pairs += [(gene, partner) for partner in partners]
    return _edges_of(positions, pairs, None)


def _read_graphml(path: Path, weight: str | bool) -> Edges:
    from xml.etree.ElementTree import ParseError

    import networkx as nx

    try:
        graph = nx.read_graphml(
            io.BytesIO(b"".join(read_chunks(path, is_text=False))), force_multigraph=True
        )
    except (ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise InputError(f"{path.name} is not valid GraphML: {error}.") from None
    # Cytoscape and igraph number their nodes, and keep the gene in an attribute.
    numbered = all(node.lstrip("n").isdecimal() for node in graph)
    nodes = pd.DataFrame([about for _, about in graph.nodes(data=True)])
    key = match_column(nodes.columns, "symbol", "display name", "name", "shared name", "label")
    names = [str(about.get(key, node) if numbered else node) for node, about in graph.nodes.items()]
    codes, genes = pd.factorize(pd.Index(names, dtype=object))
    position = dict(zip(graph, codes, strict=True))

    attributes = pd.DataFrame([about for *_, about in graph.edges(data=True)])
    wanted = [weight] if isinstance(weight, str) else ["weight", "score", "stringdb::score"]
    column = match_column(attributes.columns, *wanted)
    if column is None and isinstance(weight, str):
        raise InputError(f"The edges of {path.name} have no attribute {weight!r}.")
    weights = None
    if column is not None:
        default = graph.graph.get("edge_default", {}).get(column, 1.0)
        weights = pd.to_numeric(attributes[column].fillna(default), errors="coerce").to_numpy(float)
    return _edges_of(genes, [(position[a], position[b]) for a, b in graph.edges()], weights)


def _edges_of(
    genes: Iterable[str], pairs: list[tuple[int, int]], weights: np.ndarray | None
) -> Edges:
    first, second = np.array(pairs, dtype=np.int32).reshape(-1, 2).T
    return Edges(pd.Index(list(genes), dtype=object), first, second, weights)


_FORMATS: dict[str, NetworkFormat] = {".sif": "sif", ".graphml": "graphml", ".xml": "graphml"}
