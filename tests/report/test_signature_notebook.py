import json

import pandas as pd
import pytest

import genepen_lib as gp
from genepen_lib.report.params.signature import signature_section

STUDY = """
data: {expression: X0.csv, samples: y0.csv, network: edges.csv}
validation: {cohort: {expression: X1.csv, samples: y1.csv}}
enrichment: {}
cross_validation: {methods: [lasso], repeats: 1, subsamples: 2, rewirings: 2, random_sets: 2}
signature: {method: auto, n_genes: 12}
"""


@pytest.fixture
def cohorts(workspace):
    for number in 0, 1:
        study = gp.simulate_study(
            n_samples=40, n_genes=200, n_true_genes=20, effect=1, cohort=number
        )
        X = study.X.drop(columns=study.true_genes[: 6 * number])
        X.to_csv(f"X{number}.csv")
        study.y.rename("label").to_csv(f"y{number}.csv")
    pd.DataFrame(study.network.to_networkx().edges, columns=["a", "b"]).to_csv(
        "edges.csv", index=False
    )
    return workspace, X.columns


def test_every_report_of_a_run_is_about_one_signature(cohorts):
    workspace, shared = cohorts
    assert workspace.run(STUDY).exit_code == 0
    out, record = workspace.out, workspace.record()
    table = pd.read_csv(out / "signature/genes.csv")
    genes = set(table.loc[~table["link"], "gene"])
    assert len(genes) == 12 and genes <= set(shared)
    assert next(iter(record["notebooks"])) == "signature"
    assert {"subnetwork.svg", "subnetwork.graphml"} <= record["notebooks"]["signature"][
        "files"
    ].keys()
    for copy in "validation/model.json", "cross_validation/models/connected_genepen.json":
        saved = json.loads((out / copy).read_text())["genes"]
        assert {gene["name"] for gene in saved} == genes
    assert set(pd.read_csv(out / "enrichment/tables/genes.csv")["gene"]) == genes
    summary = pd.read_csv(out / "cross_validation/tables/summary.csv")
    assert summary["method"].tolist() == ["connected_genepen", "lasso"]
    assert "Connected GenePEN at 12 genes" in (out / "cross_validation/report.html").read_text()
    assert "not about" not in json.dumps(record)

    stale = workspace.run(STUDY, "--only", "enrichment", "-p", "signature.n_genes=5")
    assert stale.exit_code == 1 and "about another signature" in stale.output
    assert (
        workspace.run(STUDY, "--only", "enrichment", "-p", "enrichment.method=lasso").exit_code == 0
    )
    opening = workspace.record()["notebooks"]["enrichment"]["findings"][0]
    assert opening == "This report is not about the study's signature, because it sets method."


def test_older_settings_choose_the_signature_where_no_section_does():
    older = {"cross_validation": {"methods": ["lasso", "genepen"], "max_genes": 8, "folds": 3}}
    assert signature_section(older) == {"method": "lasso", "max_genes": 8, "cohort": None}
    for methods, expected in (["1NN", "mlda"], "mlda"), (["Tree"], "auto"):
        assert signature_section({"cross_validation": {"methods": methods}})["method"] == expected
    newer = older | {"signature": {"method": "auto", "n_genes": 20}}
    assert signature_section(newer) == {"method": "auto", "n_genes": 20, "cohort": None}
    for own_model in {"model": "model.json"}, {"shared_genes_only": "false"}:
        assert "cohort" not in signature_section({"validation": {"cohort": {}, **own_model}})
