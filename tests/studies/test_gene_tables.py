import io
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import genepen_lib as gp
from genepen_lib.studies.gene_tables import gene_table, stability_selection, subnetwork_graph


@pytest.fixture(scope="module")
def study():
    study = gp.simulate_study(n_samples=80, n_genes=200, n_true_genes=6, effect=1.5)
    return replace(study, X=study.X * np.geomspace(0.5, 2, 200))


@pytest.fixture(scope="module")
def models(study):
    return {"genepen": gp.GenePEN(study.network, max_genes=20).fit(study.X, study.y)}


def test_planted_genes_recur_and_noise_does_not(study, models):
    frequency = stability_selection(study, models, subsamples=20)["genepen"]
    assert frequency[study.true_genes].mean() > 0.7
    assert frequency.drop(study.true_genes).max() < frequency[study.true_genes].mean()


def test_each_row_describes_its_own_gene(study, models):
    frequencies = stability_selection(study, models, subsamples=4)
    table = gene_table(study, models, frequencies).set_index("gene")
    X, graph = study.X[table.index], study.network.to_networkx()
    assert set(table.index) == set(models["genepen"].selected_genes_)
    assert table["standardised_weight"].abs().is_monotonic_decreasing
    scores = X @ table["weight"] + models["genepen"].intercept_[0]
    assert scores.to_numpy() == pytest.approx(models["genepen"].decision_function(study.X))
    change = X[study.y == 1].mean() - X[study.y == 0].mean()
    assert table["log_fold_change"].to_numpy() == pytest.approx(change.to_numpy())
    assert table["frequency"].tolist() == frequencies.loc[table.index, "genepen"].tolist()
    assert table["degree"].to_dict() == dict(graph.degree(table.index))
    largest = max(nx.connected_components(graph.subgraph(table.index)), key=len)
    assert set(table.index[table["component"] == 1]) == largest


def test_the_graph_survives_graphml(study, models):
    table, file = gene_table(study, models), io.BytesIO()
    table.loc[0, "fdr"] = np.nan
    nx.write_graphml(subnetwork_graph(table, study.network), file, named_key_ids=True)
    graph = nx.parse_graphml(file.getvalue().decode())
    expected = study.network.to_networkx().subgraph(table["gene"])
    assert nx.utils.edges_equal(graph.edges, expected.edges)
    first = graph.nodes[table.loc[0, "gene"]]
    assert first["coefficient"] == table.loc[0, "weight"]
    assert "fdr" not in first
