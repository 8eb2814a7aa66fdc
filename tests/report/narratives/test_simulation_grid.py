import pandas as pd
from click.testing import CliRunner

import genepen_lib as gp
from genepen_lib.cli.main import main

PARAMETERS = """
simulation:
  network_file: edges.csv
  signals: [away_from_hubs, none]
  effects: [1.5]
  sample_sizes: [40]
  replicates: 2
  n_true_genes: 8
  false_edges: 0.1
  methods: [genepen, mlda, dlda]
"""


def test_the_notebook_runs_on_a_network_file(tmp_path):
    graph = gp.simulate_study(n_genes=120, n_samples=2).network.to_networkx()
    pd.DataFrame(graph.edges, columns=["gene1", "gene2"]).to_csv(
        tmp_path / "edges.csv", index=False
    )
    (tmp_path / "study.yaml").write_text(PARAMETERS)
    result = CliRunner().invoke(main, ["run", str(tmp_path / "study.yaml"), "-o", tmp_path / "out"])
    assert result.exit_code == 0, result.output
    folder = tmp_path / "out" / "simulation"
    summary = pd.read_csv(folder / "tables" / "summary.csv", index_col=["signal", "method"])
    page = (folder / "report.html").read_text()
    assert len(summary) == 6
    assert "your network of 120 genes" in page
    assert f"t-test hold {summary.loc[('away_from_hubs', 'dlda'), 'recall']:.0%}" in page
    assert "A gene list alone is no evidence." in page


def test_findings_claim_a_gain_only_with_an_interval():
    settings = {"n_genes": 100, "n_true_genes": 8, "n_samples": 30}
    runs = gp.simulate.run_simulation_grid(
        {"signal": ["scattered"]}, ["genepen", "DLDA"], replicates=3, **settings
    )
    runs["recall_at_size"] = [0.6, 0.3, 0.62, 0.3, 0.64, 0.3]
    for part, verdicts, words in (
        (runs, ["more"], "GenePEN's 8 hold 62% (clearly more)"),
        (runs[:2], ["unclear"], "no clear gap"),
        (runs[runs["method"] == "genepen"], [], "F1 score"),
    ):
        summary = gp.simulate.summarize_runs(part, ["signal"])
        gains = gp.simulate.gains_over_t_test(part, ["signal"])
        assert gains["verdict"].tolist()[:1] == verdicts
        assert words in gp.report.simulation_grid.findings(summary, gains, 8)[0]
