"""Put the gene identifiers of gene sets, lists and literature tables into a study's own names."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError, examples
from .identifiers import GeneNames

# Fewer shared names than this are chance, as between human and mouse symbols (C3, F2).
LEAST_SHARED = 0.02


def locate_genes(
    identifiers: pd.Index, genes: pd.Index, what: str, hgnc: GeneNames | None = None
) -> NDArray[np.intp]:
    """Each identifier's position in ``genes``, directly or through HGNC; -1 if it has none.

    Identifiers of another kind or organism are refused. ``what`` names them in that message.
    """
    identifiers, genes = as_text(identifiers), as_text(genes)
    positions = genes.get_indexer(identifiers)
    if hgnc is not None:
        translation, _ = hgnc.translate(genes)
        by_symbol = {symbol: position for position, symbol in enumerate(translation.values())}
        unmatched = np.flatnonzero(positions < 0)
        for row, name in zip(unmatched, identifiers[unmatched], strict=True):
            if len(symbols := hgnc.lookup(name)[1]) == 1:
                positions[row] = by_symbol.get(symbols[0], -1)
    if (n_found := np.sum(positions >= 0)) < LEAST_SHARED * min(len(identifiers), len(genes)):
        advice = "Are both of one organism?" if hgnc else "Give `hgnc` to map human identifiers."
        raise InputError(
            f"Only {n_found} of the genes in {what} ({examples(identifiers, 3)}) are among the "
            f"study's genes ({examples(genes, 3)}). {advice}"
        )
    return positions


def as_text(names: pd.Index) -> pd.Index:
    """The names as text, so that 7157 and "7157" are one gene."""
    return names if names.inferred_type == "string" else names.astype(str)


def in_study_names(
    table: pd.DataFrame, genes: pd.Index, what: str, hgnc: GeneNames | None = None
) -> pd.DataFrame:
    """A table indexed by identifier, as one row for each of ``genes``; NaN where it has none.

    Where several identifiers mean one gene, the study's own spelling comes first.
    """
    positions = locate_genes(table.index, genes, what, hgnc)
    order = np.argsort(~as_text(table.index).isin(as_text(genes)), kind="stable")
    found, first = np.unique(positions[order], return_index=True)
    rows = table.iloc[order[first[found >= 0]]]
    return rows.set_axis(genes[found[found >= 0]]).reindex(genes.rename("gene"))
