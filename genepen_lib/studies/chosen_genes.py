"""The genes that an enrichment report is about, their parts and their background."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..data.genes.annotation_names import locate_genes
from ..data.genes.identifiers import GeneNames
from ..data.io.gene_lists import read_gene_list
from ..data.study import Study
from ..errors import InputError
from ..methods import CONNECTED, method_label
from ..parameter_types import InputFile
from ..stats.connectivity import component_labels
from .fitting import fit_method
from .gene_tables import gene_table
from .selections import at_size, selected_columns
from .signature import Signature

Background = Literal["auto", "measured", "network"]
SMALLEST_PART = 3


@dataclass(frozen=True)
class ChosenGenes:
    """A selection in the study's own names.

    Attributes
    ----------
    genes : the selection.
    parts : its components or modules of at least three genes, unless one is the whole.
    background : the genes that could have been selected.
    origin : where it comes from, as in "50 genes <origin>".
    left_out : the listed genes that are not in the background.
    model : the fitted model that selected them; None for a given list.
    """

    genes: pd.Index
    parts: dict[str, pd.Index]
    background: pd.Index
    origin: str
    left_out: tuple[str, ...] = ()
    model: Any = None


def choose_genes(
    study: Study,
    genes: Signature | InputFile | Sequence[object] | None = None,
    method: str | None = None,
    n_genes: int | None = None,
    background: Background = "auto",
    hgnc: GeneNames | None = None,
    seed: int = 0,
) -> ChosenGenes:
    """Take ``genes`` from a signature, a list or a file or, without them, fit ``method``.

    Links are left out. The ``"auto"`` background is all of the study's genes.
    """
    model = None
    if isinstance(genes, Signature):
        listed, origin = _by_component(genes.table), "of the signature"
    elif genes is None:
        method = method or CONNECTED
        model = fit_method(study, method, seed=seed, size=n_genes)
        model = (n_genes and at_size(model, n_genes, study)) or model
        if not len(selected_columns(model, study.X.columns)):
            raise InputError(
                f"There is nothing to interpret: {method_label(method)} selects no gene."
            )
        listed = _by_component(gene_table(study, {method: model}))
        origin = f"selected by {method_label(method)}"
    elif isinstance(genes, str | PathLike):
        listed, origin = read_gene_list(genes, method), f"from {Path(genes).name}"
        if method := listed["method"].iloc[0] if "method" in listed else None:
            origin = f"of {method_label(method)} {origin}"
    else:
        listed, origin = pd.DataFrame({"gene": list(genes)}), "from the given list"

    if listed.empty:
        raise InputError(f"There is nothing to interpret: there is no gene {origin}.")
    names = listed["gene"].astype(str).str.strip()
    positions = locate_genes(pd.Index(names), study.X.columns, "the selection", hgnc)
    listed["gene"], is_measured = study.X.columns[positions], positions >= 0
    universe = _background(study, background)
    is_inside = is_measured & listed["gene"].isin(universe)
    if not is_inside.any():
        raise InputError(f"There is nothing to interpret: no gene {origin} is in the background.")
    listed = listed[is_inside]
    chosen = pd.Index(listed["gene"].unique(), name="gene")
    left_out = tuple(names[~is_inside].unique())
    return ChosenGenes(chosen, _parts(study, listed, chosen), universe, origin, left_out, model)


def _by_component(table: pd.DataFrame) -> pd.DataFrame:
    rows = table[~table["link"]]
    return pd.DataFrame(
        {"gene": rows["gene"], "part": "Component " + rows["component"].astype(str)}
    )


def _background(study: Study, kind: Background) -> pd.Index:
    if kind != "network":
        return study.X.columns
    if study.network is None:
        raise InputError("background is 'network', but the study has no network.")
    return study.X.columns[study.network.degrees.to_numpy() > 0]


def _parts(study: Study, listed: pd.DataFrame, chosen: pd.Index) -> dict[str, pd.Index]:
    if "part" in listed:
        by_part = listed.groupby("part", sort=False)["gene"]
        parts = {str(name): pd.Index(genes.unique()) for name, genes in by_part if name}
    elif study.network is not None:
        labels = component_labels(study.network.adjacency, study.X.columns.get_indexer(chosen))
        parts = {f"Component {i + 1}": chosen[labels == i] for i in np.unique(labels)}
    else:
        parts = {}
    return {
        name: genes for name, genes in parts.items() if SMALLEST_PART <= len(genes) < len(chosen)
    }
