from dataclasses import replace

import pandas as pd

import genepen_lib as gp
from genepen_lib.studies.replication import genepen as paper


def verdicts(genepen, graph_pen, others, gap, seconds, studies=()):
    values = dict.fromkeys(paper.RIVALS, others) | {"genepen": genepen, "graph_pen": graph_pen}
    table = pd.DataFrame({"method": values.keys(), "data_set": "a", "scenario": "b", "n_genes": 50})
    table = table.assign(**{key: list(values.values()) for key in ["lcc_share", "auc", "f1"]})
    claims = [
        *paper.connectivity_claims(table),
        paper.prediction_claim(table),
        paper.recovery_claim(table, 20),
        *paper.solver_claims([1e-9, gap], seconds),
    ]
    return [claim.verdict for claim in paper.about_real_data(claims, dict(studies))]


def test_the_rules_accept_the_papers_own_figures():
    assert set(verdicts(34 / 51, 0.3, 0.1, 1e-9, 3)) == {"reproduced"}


def test_every_rule_can_fail():
    assert set(verdicts(0.1, 0.05, 0.4, 1e-3, 60)) == {"not reproduced"}


def test_simulated_data_test_no_claim_about_real_data():
    assert set(verdicts(34 / 51, 0.3, 0.1, 0, 1, {"a": gp.demo_study()})) == {"not testable"}


def test_a_method_is_taken_at_the_size_nearest_the_papers():
    sizes = {method: [5, 50, 100] for method in paper.RIVALS} | {"genepen": [20, 5]}
    rows = [("a", method, size, 2 / size) for method in sizes for size in sizes[method]]
    table = pd.DataFrame(rows, columns=["data_set", "method", "n_genes", "lcc_share"])
    measured = [claim.measured for claim in paper.connectivity_claims(table)]
    assert measured[:2] == ["a 10% of 20", "a 4% of 50"]


def test_the_parkinsons_claims_follow_the_evidence(tmp_path):
    study = replace(gp.simulate_study(n_genes=300, effect=1), true_genes=None)
    comparison = gp.nested_cross_validation(study, ["genepen"], folds=2, inner_folds=2, n_jobs=1)
    selected = study.X.columns.isin(comparison.models["genepen"].selected_genes_)
    found = {}
    for name, positive in {"selected": selected, "others": ~selected}.items():
        counts = {"n_gene": 100, "n_both": 50 * positive, "n_disease": 1000, "n_documents": 10**6}
        pd.DataFrame(counts, study.X.columns).to_csv(tmp_path / "counts.csv")
        found[name] = paper.example_claims(comparison, tmp_path / "counts.csv")
    assert [claim.verdict for claim in found["selected"]] == ["reproduced"] * 2
    assert found["others"][1].verdict == "not reproduced"
    assert paper.example_claims(comparison)[1].verdict == "not testable"
