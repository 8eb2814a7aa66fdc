"""Over-representation of gene sets in a selection of genes."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from ..data.genes.annotation_names import as_text, locate_genes
from ..data.genes.gene_sets import GeneSets
from ..data.genes.identifiers import GeneNames, read_hgnc
from ..errors import InputError, examples
from ..parameter_types import InputFile
from .significance import false_discovery_rates, overlap_p_values


def enrich(
    genes: Iterable[object],
    gene_sets: Mapping[str, Iterable[object]],
    background: Iterable[object],
    *,
    min_size: int = 1,
    max_size: int | None = None,
    hgnc: InputFile | GeneNames | None = None,
) -> pd.DataFrame:
    """Test each gene set for more of ``genes`` than chance, by Fisher's one-sided test.

    The test takes the genes as independent draws. Co-expressed or connected genes pass it even if
    they were chosen from noise: ``gene_set_test`` tells whether a set differs between the classes.

    Parameters
    ----------
    genes : the selection. Genes outside the background are left out, and listed in
        ``attrs["outside_background"]``.
    gene_sets : from ``read_gmt``, or any mapping from a name to genes.
    background : the genes that could have been selected. The sets are cut to it.
    min_size, max_size : only sets with this many genes in the background are tested.
    hgnc : HGNC's table, or ``"hgnc"`` to download it. It maps the sets' identifiers, such as
        Entrez ids or old symbols, onto the background's.

    Returns
    -------
    One row per tested set, the smallest p first: ``gene_set``, ``overlap``, ``set_size``,
    ``expected``, ``fold_enrichment``, ``p_value``, ``fdr`` (over all rows, those without overlap
    included), ``genes`` (separated by ``;``) and ``description``.
    """
    sets = as_gene_sets(gene_sets)
    query, universe = _names(genes, "genes").sort_values(), _names(background, "background")
    columns = universe.get_indexer(query)
    if len(universe) == 0 or (len(query) and columns.max() < 0):
        raise InputError(
            f"None of the genes ({examples(query, 3)}) is in the background "
            f"({examples(universe, 3)})."
        )
    outside, query, columns = query[columns < 0], query[columns >= 0], columns[columns >= 0]

    membership = set_membership(sets, universe, hgnc)
    sizes = np.diff(membership.indptr)
    rows = sets_of_size(membership, min_size, max_size)
    hits = membership[:, columns].sorted_indices()
    overlaps = np.diff(hits.indptr)
    p_values = overlap_p_values(overlaps[rows], sizes[rows], len(query), len(universe))
    order = np.argsort(p_values, kind="stable")
    rows, p_values = rows[order], p_values[order]
    overlaps, sizes = overlaps[rows], sizes[rows]
    expected = sizes * (len(query) / len(universe))
    hit_names = pa.ListArray.from_arrays(
        hits.indptr, pa.array(query, pa.string()).take(hits.indices)
    )
    table = pd.DataFrame(
        {
            "gene_set": sets.names[rows],
            "overlap": overlaps,
            "set_size": sizes,
            "expected": expected,
            "fold_enrichment": overlaps / np.where(overlaps, expected, 1),
            "p_value": p_values,
            "fdr": false_discovery_rates(p_values),
            "genes": pc.binary_join(hit_names, ";").to_numpy(zero_copy_only=False)[rows],
            "description": sets.descriptions.to_numpy()[rows],
        },
        copy=False,
    )
    table.attrs["outside_background"] = tuple(outside)
    return table


def over_representation(flagged: pd.Series, selected: pd.Index) -> dict[str, float]:
    """``enrich``'s test for one set, given as a flag for each gene of the background."""
    chosen = flagged[flagged.index.isin(selected)]
    overlap, n_flagged = int(chosen.sum()), int(flagged.sum())
    return {
        "n_selected": len(chosen),
        "overlap": overlap,
        "expected": len(chosen) * n_flagged / max(len(flagged), 1),
        "set_size": n_flagged,
        "n_background": len(flagged),
        "p_value": overlap_p_values([overlap], [n_flagged], len(chosen), len(flagged))[0],
    }


def group_terms(table: pd.DataFrame, similarity: float = 0.5) -> pd.DataFrame:
    """Add ``group`` to ``enrich``'s table: the leading term that a set repeats, or its own name.

    In order of p, a set joins the first leading term whose overlapping genes it shares at a
    Jaccard index of ``similarity`` or more. A set without overlap has no group.
    """
    leaders: list[tuple[str, set[str]]] = []
    leaders_with: dict[str, set[int]] = {}
    groups = []
    for name, listed in zip(table["gene_set"], table["genes"], strict=True):
        genes = set(filter(None, listed.split(";")))
        touching = sorted(set().union(*(leaders_with.get(gene, ()) for gene in genes)))
        for leader, shared in (leaders[number] for number in touching):
            if len(genes & shared) >= similarity * len(genes | shared):
                groups.append(leader)
                break
        else:
            groups.append(name if genes else "")
            for gene in genes:
                leaders_with.setdefault(gene, set()).add(len(leaders))
            leaders.append((name, genes))
    return table.assign(group=groups)


def leading_terms(grouped: pd.DataFrame) -> pd.DataFrame:
    """One row for each group of ``group_terms``, with the number of ``similar_terms`` behind it."""
    leading = grouped[grouped["gene_set"] == grouped["group"]]
    return leading.assign(similar_terms=leading["group"].map(grouped["group"].value_counts()) - 1)


def _names(genes: Iterable[object], argument: str) -> pd.Index:
    if isinstance(genes, str) or genes is None:
        raise InputError(f"{argument} must be a list of genes, not {genes!r}.")
    names = as_text(genes if isinstance(genes, pd.Index) else pd.Index(list(genes), dtype=object))
    return names.unique()


def as_gene_sets(gene_sets: Mapping[str, Iterable[object]]) -> GeneSets:
    if not isinstance(gene_sets, Mapping):
        raise InputError("gene_sets must map names to genes. Read a file with read_gmt.")
    return gene_sets if isinstance(gene_sets, GeneSets) else GeneSets.from_mapping(gene_sets)


def sets_of_size(
    membership: sparse.csr_array, min_size: int, max_size: int | None
) -> NDArray[np.intp]:
    """The rows of the sets to test."""
    sizes, n_genes = np.diff(membership.indptr), membership.shape[1]
    rows = np.flatnonzero((sizes >= max(min_size, 1)) & (sizes <= (max_size or n_genes)))
    if len(rows) == 0:
        raise InputError(
            f"No gene set has between {min_size} and {max_size or n_genes} genes in the "
            f"background, which holds {n_genes:,}. The largest has {sizes.max(initial=0)}."
        )
    return rows


def set_membership(
    sets: GeneSets, universe: pd.Index, hgnc: InputFile | GeneNames | None
) -> sparse.csr_array:
    """Sets × background genes, with an entry for each member."""
    if hgnc is not None and not isinstance(hgnc, GeneNames):
        hgnc = read_hgnc(hgnc)
    return sets.renumbered(locate_genes(sets.genes, universe, "the gene sets", hgnc), len(universe))
