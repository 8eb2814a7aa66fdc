"""The cross-validation report's tables and subnetworks, as a reader sees them."""

import networkx as nx
import pandas as pd

from ...methods import method_label
from ...studies.comparison import Comparison
from ...studies.gene_tables import subnetwork_graph
from .cross_validation import featured_methods

MOST_GENES_DRAWN = 200


def featured_graphs(comparison: Comparison, genes: pd.DataFrame) -> dict[str, nx.Graph]:
    """The panels of the main figure by title. A very large model shows its largest weights."""
    graphs = {}
    for method in featured_methods(comparison):
        chosen, title = genes[genes["method"] == method], method_label(method)
        if len(chosen) > MOST_GENES_DRAWN:
            title += f": the {MOST_GENES_DRAWN} largest of {len(chosen):,} weights"
        graphs[title] = subnetwork_graph(chosen.head(MOST_GENES_DRAWN), comparison.study.network)
    return graphs


def readable_summary(comparison: Comparison) -> pd.DataFrame:
    """``summary``, with each method's paired difference from the first."""
    summary, reference = comparison.summary.set_index("method"), comparison.gene_methods[0]
    pairs = comparison.differences
    pairs = pairs[pairs["reference"] == reference].set_index("method")
    return _labelled(
        {
            "AUC (95% interval)": with_interval(summary[["auc", "auc_low", "auc_high"]], ".2f"),
            f"Against {method_label(reference)}": with_interval(
                pairs[["auc_difference", "low", "high"]], "+z.2f"
            ),
            "Genes": summary["n_genes"].round(),
            "Largest component": _percent(summary["lcc_share"]),
            "Final genes": summary["final_n_genes"],
        },
        summary.index,
    )


def readable_equal_size(comparison: Comparison) -> pd.DataFrame:
    """``equal_size``, with shares as percentages."""
    table = comparison.equal_size.set_index("method")
    return _labelled(
        {
            "Genes": table["n_genes"].astype(str) + table["cut"].map({True: " (cut)", False: ""}),
            "AUC": table["auc"].map("{:.2f}".format),
            "Largest component": _percent(table["lcc_share"]),
            "Median degree": table["median_degree"].astype(float).round(),
            "Stability": table["stability"].map("{:z.2f}".format),
        },
        table.index,
    )


def readable_genes(genes: pd.DataFrame) -> pd.DataFrame:
    """One method's rows of the gene table, without the columns that say nothing about them."""
    headings = {
        "gene": "Gene",
        "standardised_weight": "Weight per SD",
        "log_fold_change": "log₂ fold change",
        "fdr": "FDR",
        "frequency": "Selection frequency",
        "component": "Component",
        "degree": "Degree",
        "link": "Link only",
        "planted": "Planted",
    }
    table = genes.filter(headings)
    if "frequency" in table:
        table = table.assign(frequency=_percent(table["frequency"]))
    if "degree" not in table:
        table = table.drop(columns="component")
    else:  # An isolated gene's number would say nothing.
        table = table.assign(
            component=table["component"].where(table["component"].duplicated(False))
        )
    if not table["link"].any():
        table = table.drop(columns="link")
    return table.rename(columns=headings)


def _labelled(columns: dict[str, pd.Series], methods: pd.Index) -> pd.DataFrame:
    table = pd.DataFrame(columns, index=methods).dropna(axis="columns", how="all")
    return table.rename(index=method_label).rename_axis("Method").reset_index()


def with_interval(values: pd.DataFrame, form: str) -> pd.Series:
    """Columns of estimates, lower and upper bounds as ``0.90 (0.80 to 0.95)``."""
    texts = [f"{mean:{form}} ({low:{form}} to {high:{form}})" for mean, low, high in values.values]
    return pd.Series(texts, index=values.index, dtype=object)


def _percent(shares: pd.Series) -> pd.Series:
    return shares.map("{:.0%}".format, na_action="ignore")
