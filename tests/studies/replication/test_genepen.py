import pandas as pd

from genepen_lib.studies.replication import genepen as paper


def verdicts(genepen, graph_pen, others, gap, seconds, obstacle=""):
    values = dict.fromkeys(paper.RIVALS, others) | {"genepen": genepen, "graph_pen": graph_pen}
    table = pd.DataFrame({"method": values.keys(), "data_set": "a", "scenario": "b", "n_genes": 50})
    table = table.assign(**dict.fromkeys(["lcc_share", "auc", "f1"], list(values.values())))
    claims = [
        *paper.connectivity_claims(table.dropna(), obstacle),
        paper.prediction_claim(table, obstacle),
        paper.recovery_claim(table, 20),
        *paper.solver_claims([1e-9, gap], seconds),
    ]
    return [claim.verdict for claim in claims]


def test_the_rules_accept_the_papers_own_figures():
    assert set(verdicts(34 / 51, 0.3, 0.1, 1e-9, 3)) == {"reproduced"}


def test_every_rule_can_fail():
    assert set(verdicts(0.1, 0.05, 0.4, 1e-3, 60)) == {"not reproduced"}


def test_simulated_data_and_unreached_sizes_test_nothing():
    assert verdicts(34 / 51, 0.3, 0.1, 0, 1, "Simulated.")[:5] == ["not testable"] * 5
    assert verdicts(34 / 51, None, 0.1, 0, 1)[:2] == ["reproduced", "not testable"]
