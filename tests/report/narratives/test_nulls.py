from dataclasses import replace

import pandas as pd
import pytest

from genepen_lib import simulate_study
from genepen_lib.report.narratives.nulls import show_network_nulls
from genepen_lib.report.page.report import Report

QUICK = {"n_genes": 20, "rewirings": 19, "random_sets": 5, "permutations": 1, "folds": 3}


@pytest.mark.parametrize(
    ("signal", "headline"),
    [
        ("away_from_hubs", "The network helped."),
        ("scattered", "The network hurt"),
        ("none", "not shown to predict"),
    ],
)
def test_the_verdict_agrees_with_the_table(tmp_path, signal, headline):
    study = simulate_study(signal=signal, n_samples=200, n_genes=600, n_true_genes=20)
    section = show_network_nulls(Report(tmp_path, workers=1), study, **QUICK)
    table = pd.read_csv(tmp_path / "tables" / "network_nulls.csv", index_col="kind")
    quoted = table.loc["No network", "auc" if signal == "none" else "separation"]
    assert headline in section.findings[0]
    assert f"{quoted:.2f} with no network" in section.findings[1]
    assert "19 networks rewired" in section.methods
    assert "Rewired networks (19)" in (tmp_path / "figures" / "network_nulls.svg").read_text()


def test_a_skipped_test_claims_nothing(tmp_path):
    report, study = Report(tmp_path, workers=1), simulate_study(n_samples=10, n_genes=100)
    assert show_network_nulls(report, study, rewirings=0) == ((), "")
    assert show_network_nulls(report, replace(study, network=None)) == ((), "")
    assert show_network_nulls(report, study, n_genes=100) == ((), "")
    assert not (tmp_path / "tables").exists()


def test_the_verdict_says_that_covariates_share_in_its_figures(tmp_path):
    study = simulate_study(n_samples=40, n_genes=60, n_true_genes=10)
    study = replace(study, covariates=pd.DataFrame({"age": range(40)}, study.X.index) % 7)
    section = show_network_nulls(Report(tmp_path, workers=1), study, **QUICK | {"rewirings": 2})
    assert "include the covariates" in section.findings[-1]
