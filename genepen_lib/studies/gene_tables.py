"""The genes of final models: their weights, evidence and stability, as a table and a graph."""

from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.missing import imputed
from ..data.networks.alignment import aligned_adjacency
from ..data.networks.network import Network
from ..data.samples.batches import without_batches
from ..data.study import Study
from ..errors import InputError
from ..models.resampling import Resampling, Rows
from ..parallel import jobs_for
from ..stats.connectivity import component_labels
from ..stats.differential import differential_expression, fit_genes
from ..stats.stability import selection_frequency
from ..wording import EFFECTS
from .fitting import fit_on, frozen
from .selections import by_name, selected_columns, selection_of

MOST_GENES_DRAWN = 200


def stability_selection(
    study: Study,
    models: Any,
    subsamples: int = 50,
    seed: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """How often each gene (rows) is selected when each fitted model is refitted on half the study.

    The models keep their tuned settings. Halves are stratified, keep patients whole and come in
    complementary pairs (Shah & Samworth 2013), so an odd ``subsamples`` is rounded up.
    """
    models = by_name(models)
    halves = Resampling.of(study.outcome, 2, -(-subsamples // 2), seed)
    refits = [partial(_select, study, model) for model in models.values()]
    n_jobs = jobs_for(8 * study.X.size, n_jobs)
    selections = halves.run_each(refits, description="Stability", n_jobs=n_jobs)
    frequencies = {
        method: selection_frequency(chosen, study.X.shape[1])
        for method, chosen in zip(models, selections, strict=True)
    }
    return pd.DataFrame(frequencies, index=study.X.columns.rename("gene"))


def _select(study: Study, model: Any, half: Rows, _: Rows) -> Rows:
    return selected_columns(fit_on(frozen(model), study, half), study.X.columns)


def gene_table(study: Study, models: Any, frequencies: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row per model and selected gene, the most influential first.

    ``models`` is a fitted or saved model or a signature, or several by name.
    ``weight`` is the score per unit of expression, and ``standardised_weight`` per standard
    deviation; with several classes, for the ``class`` that the gene marks most.
    ``component`` counts from 1 for the largest. ``link`` marks a gene without a weight
    that joins others. The gene's effect and ``fdr`` come from ``differential_expression``.
    A model that is not linear has no weights, and is left out unless it has ``selected_genes_``.
    """
    evidence = gene_tests(study)
    parts = []
    for method, model in by_name(models).items():
        if (selection := selection_of(model, study.X)) is None:
            continue
        table = gene_rows(study, *selection, evidence)
        if frequencies is not None:
            shares = table["gene"].map(frequencies.get(method, {})).mask(table["link"])
            table.insert(table.columns.get_loc("fdr") + 1, "frequency", shares)
        table.insert(0, "method", method)
        parts.append(table)
    if not parts:
        raise InputError("A gene table needs a model that is linear, or that selects genes.")
    return pd.concat(parts, ignore_index=True)


def gene_rows(
    study: Study, genes: Rows, weights: Floats, links: Rows, evidence: pd.DataFrame | None = None
) -> pd.DataFrame:
    """One model's rows of ``gene_table``, from the columns of its genes and links."""
    if evidence is None:
        evidence = gene_tests(study)
    by_part = np.pad(weights if weights.ndim > 1 else weights[:, None], ((0, len(links)), (0, 0)))
    columns, marked = np.append(genes, links), np.nan_to_num(np.abs(by_part)).argmax(axis=1)
    weights = by_part[np.arange(len(columns)), marked]
    X = without_batches(study.X.iloc[:, columns], study.batch)
    table = pd.DataFrame({"gene": X.columns, "weight": weights})
    table["standardised_weight"] = weights * imputed(X.to_numpy(float)).std(axis=0)
    effect = EFFECTS[study.outcome.kind]
    table[[effect, "fdr"]] = evidence[[effect, "fdr"]].to_numpy()[columns]
    if by_part.shape[1] > 1:
        names = study.outcome.names
        table.insert(1, "class", pd.Series(np.array(names)[marked]).where(by_part.any(axis=1)))
        for k, part in enumerate(study.outcome.parts.values()):
            table[f"weight_{names[k]}"] = by_part[:, k]
            if (own := marked == k).any() and part.is_informative:
                traits = part, study.factors, study.groups
                changes = fit_genes(study.X.iloc[:, columns[own]], *traits)[0][0]
                table.loc[own, effect] = changes * study.unit
    table = table.sort_values("standardised_weight", key=lambda w: -w.abs(), kind="stable")
    ranked = columns[table.index]
    if study.network is None:
        table["component"] = np.arange(len(table)) + 1
    else:
        table["component"] = component_labels(study.network.adjacency, ranked) + 1
        table["degree"] = study.network.degrees.to_numpy()[ranked]
    table["link"] = np.isin(ranked, links)
    if study.true_genes is not None:
        table["planted"] = table["gene"].isin(study.true_genes)
    return table.reset_index(drop=True)


def gene_tests(study: Study) -> pd.DataFrame:
    """The study's ``differential_expression``, with changes on the log scale."""
    trend = study.preprocessing.get("scale") == "counts"
    table = differential_expression(
        study.X, study.outcome, study.factors, study.groups, trend=trend
    )
    table[table.columns.intersection(["log_fold_change", "slope"])] *= study.unit
    return table


def subnetwork_graph(genes: pd.DataFrame, network: Network | None) -> nx.Graph:
    """One method's rows of ``gene_table`` as nodes with attributes, and the edges among them."""
    graph = nx.Graph() if network is None else network.restrict(genes["gene"]).to_networkx()
    # In GraphML, "weight" already names the edges' attribute.
    nodes = genes.drop(columns="method", errors="ignore").rename(columns={"weight": "coefficient"})
    for row in nodes.to_dict("records"):
        # Cytoscape cannot read "nan", so an unknown value is left out.
        graph.add_node(row.pop("gene"), **{k: v for k, v in row.items() if pd.notna(v)})
    return graph


def as_graph(drawn: Any) -> nx.Graph:
    """A graph as it is; a signature's; or a fitted model's largest weights on its own network."""
    if isinstance(drawn, nx.Graph):
        return drawn
    if hasattr(drawn, "study"):
        return subnetwork_graph(drawn.table.head(MOST_GENES_DRAWN), drawn.study.network)
    if not hasattr(drawn, "selected_genes_"):
        raise InputError(
            f"A subnetwork needs a graph, a signature or a fitted model, not {drawn!r}."
        )
    weights = getattr(drawn, "weights_", pd.Series(0.0, drawn.selected_genes_))
    largest = weights.sort_values(key=abs, ascending=False, kind="stable")
    largest = largest.groupby(level=-1, sort=False).first().head(MOST_GENES_DRAWN)
    links = getattr(drawn, "link_genes_", largest.index[:0])
    genes = pd.DataFrame({"gene": largest.index.append(links), "link": False})
    genes["link"], genes["model_weight"] = genes["gene"].isin(links), genes["gene"].map(largest)
    network = getattr(getattr(drawn, "estimator", drawn), "network", None)
    if network is not None:  # As the model matched it: by name, or else by position
        names = drawn.genes_ if drawn._columns is not None else None
        adjacency = aligned_adjacency(network, names, len(drawn.genes_))
        network = Network(drawn.genes_, adjacency)
    return subnetwork_graph(genes, network)
