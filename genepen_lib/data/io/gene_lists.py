"""Read a selection of genes: a plain list, a gene table or a file of modules."""

from pathlib import Path

import pandas as pd

from ...errors import InputError, suggestion
from ...parameter_types import InputFile
from ..genes.gene_sets import read_gmt
from ..literature.tables import GENE_COLUMNS, gene_column
from .files import file_type
from .matrix import names_genes
from .name_lists import listed_names
from .tables import match_column, read_table


def read_gene_list(source: InputFile, method: str | None = None) -> pd.DataFrame:
    """The column ``gene`` and, if the file has them, ``part`` (module or component) and ``method``.

    ``source`` is a plain list, a gene table or a GMT file. From a table of several methods' genes,
    ``method`` picks one: by default ``connected_genepen``.
    """
    if file_type(Path(source)) == ".gmt":
        pairs = [(gene, name) for name, genes in read_gmt(source).items() for gene in genes]
        return pd.DataFrame(pairs, columns=["gene", "part"])
    if (names := listed_names(source)) is not None:
        found = pd.DataFrame({"gene": names})
    else:
        found = _from_table(read_table(source, expect=GENE_COLUMNS), source, method)
    found = found[found["gene"] != ""]
    if found.empty:
        raise InputError(f"{source} lists no genes.")
    return found


def _from_table(table: pd.DataFrame, source: InputFile, method: str | None) -> pd.DataFrame:
    if not match_column(table.columns, *GENE_COLUMNS):
        table = table.rename(columns={next(filter(names_genes, table), None): "gene"})
    found = gene_column(table, source).rename("gene").to_frame()
    if column := match_column(table.columns, "module", "component"):
        numbered = table[column].str.isdigit()
        found["part"] = table[column].mask(numbered, f"{column.capitalize()} " + table[column])
    if (column := match_column(table.columns, "method")) and len(table):
        methods = list(table[column].unique())
        method = method or (methods[0] if len(methods) == 1 else "connected_genepen")
        if method not in methods:
            raise InputError(
                f"{source} has no genes of {method!r}: set `method`. {suggestion(method, methods)}"
            )
        found = found[table[column] == method].assign(method=method)
    if column := match_column(table.columns, "link"):  # A link is no gene of the model.
        found = found[table.loc[found.index, column].str.casefold() != "true"]
    return found
