"""The cross-validation report's tables and panels, as a reader sees them."""

import networkx as nx
import pandas as pd

from ...methods import method_label
from ...studies.comparison import Comparison
from ...studies.gene_tables import MOST_GENES_DRAWN, subnetwork_graph
from ...wording import EFFECT_LABELS, with_interval


def featured_graphs(comparison: Comparison, genes: pd.DataFrame) -> dict[str, nx.Graph]:
    """The panels of the main figure by title. A very large model shows its largest weights."""
    graphs: dict[str, nx.Graph] = {}
    for method in comparison.featured_methods:
        chosen, title = genes[genes["method"] == method], method_label(method)
        if comparison.has_signature:
            title += " (for comparison)" if graphs else " (the signature)"
        if len(chosen) > MOST_GENES_DRAWN:
            title += f": the {MOST_GENES_DRAWN} largest of {len(chosen):,} weights"
        graphs[title] = subnetwork_graph(chosen.head(MOST_GENES_DRAWN), comparison.study.network)
    return graphs


def readable_summary(comparison: Comparison) -> pd.DataFrame:
    """``summary``, with each method's paired difference from the first."""
    summary, reference = comparison.summary.set_index("method"), comparison.gene_methods[0]
    pairs, metric = comparison.differences, comparison.metric
    pairs = pairs[pairs["reference"] == reference].set_index("method")
    gaps = with_interval(pairs[[f"{metric.name}_difference", "low", "high"]], "+z.2f")
    columns = {
        f"{metric.label} (95% interval)": with_interval(summary[metric.columns], "z.2f"),
        f"Against {method_label(reference)}": gaps,
        "Genes": summary["n_genes"].round(),
        "Largest component": _percent(summary["lcc_share"]),
        "Final genes": summary["final_n_genes"],
    }
    return _labelled(columns, summary.index)


def readable_equal_size(comparison: Comparison) -> pd.DataFrame:
    """``equal_size``, with shares as percentages."""
    table = comparison.equal_size.set_index("method")
    columns = {
        "Genes": table["n_genes"].astype(str) + table["cut"].map({True: " (cut)", False: ""}),
        comparison.metric.label: table[comparison.metric.name].map("{:z.2f}".format),
        "Largest component": _percent(table["lcc_share"]),
        "Median degree": table["median_degree"].astype(float).round(),
        "Stability": table["stability"].map("{:z.2f}".format),
    }
    return _labelled(columns, table.index)


def readable_genes(genes: pd.DataFrame) -> pd.DataFrame:
    """One method's rows of the gene table, without the columns that say nothing about them."""
    headings = {
        "gene": "Gene",
        "class": "Class",
        "standardised_weight": "Weight per SD",
        **EFFECT_LABELS,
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
    # An isolated gene's number would say nothing.
    table = table.assign(component=table["component"].where(table["component"].duplicated(False)))
    unused = {
        "component": "degree" not in table,
        "link": not table["link"].any(),
        "standardised_weight": table["standardised_weight"].isna().all(),
    }
    return table.drop(columns=[name for name in unused if unused[name]]).rename(columns=headings)


def _labelled(columns: dict[str, pd.Series], methods: pd.Index) -> pd.DataFrame:
    table = pd.DataFrame(columns, index=methods).dropna(axis="columns", how="all")
    return table.rename(index=method_label).rename_axis("Method").reset_index()


def _percent(shares: pd.Series) -> pd.Series:
    return shares.map("{:.0%}".format, na_action="ignore")
