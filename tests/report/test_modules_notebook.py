import networkx as nx
import pandas as pd

from genepen_lib.data.genes.gene_sets import read_gmt
from genepen_lib.models.saved.saving import load_model

PARAMETERS = """\
data: simulated
workers: 1
modules: {folds: 3, repeats: 1, n_seeds: [2, 4], n_modules: 5, similarity: network_overlap}
"""


def test_the_report_writes_the_same_modules_in_every_format(workspace):
    result = workspace.run(PARAMETERS)
    assert result.exit_code == 0, result.output
    folder = workspace.out / "modules"
    rates = pd.read_csv(folder / "tables" / "error_rates.csv")
    assert len(rates.groupby(["method", "statistic", "n_seeds"])["error"]) == 7 * 2 * 2

    members = pd.read_csv(folder / "tables" / "modules.csv")
    modules = members.groupby("module")["gene"].agg(set).to_dict()
    assert len(modules) == 5
    assert {name: set(genes) for name, genes in read_gmt(folder / "modules.gmt").items()} == modules
    assert set(nx.read_graphml(folder / "networks" / "modules.graphml")) == set(members["gene"])
    assert set(load_model(folder / "models" / "mlda.json").genes.index) == set(members["gene"])
    assert "misclassified" in (workspace.out / "index.html").read_text(encoding="utf-8")
