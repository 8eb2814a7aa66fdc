from dataclasses import replace

import pandas as pd
import pytest

import genepen_lib as gp

story = gp.report.nulls
QUICK = {"n_genes": 20, "rewirings": 19, "random_sets": 5, "permutations": 1, "folds": 3}


@pytest.mark.parametrize(
    ("signal", "verdict", "headline"),
    [
        ("away_from_hubs", "helped", "The network helped."),
        ("scattered", "hurt", "The network hurt"),
        ("none", "no_signal", "not shown to predict"),
    ],
)
def test_the_verdict_agrees_with_the_table(signal, verdict, headline):
    study = gp.simulate_study(signal=signal, n_samples=200, n_genes=600, n_true_genes=20)
    nulls = gp.did_network_help(study, **QUICK)
    quoted = story.tables(nulls)[0].loc["No network", "auc" if signal == "none" else "separation"]
    assert nulls.verdict == verdict
    assert headline in story.findings(study, nulls)
    assert f"{quoted:.2f} with no network" in story.findings(study, nulls)
    assert "19 networks rewired" in story.methods(nulls)
    assert "With permuted labels" in story.context(nulls)


def test_a_senseless_test_is_skipped_with_its_reason():
    study = gp.simulate_study(n_samples=10, n_genes=100)
    assert "rewirings" in story.why_untested(study, 50, 0)
    assert "no network" in story.why_untested(replace(study, network=None), 50, 99)
    assert "null_genes" in story.why_untested(study, 100, 99)
    assert not story.why_untested(study, 50, 99)


def test_the_verdict_says_that_covariates_share_in_its_figures():
    study = gp.simulate_study(n_samples=40, n_genes=60, n_true_genes=10)
    study = replace(study, covariates=pd.DataFrame({"age": range(40)}, study.X.index) % 7)
    nulls = gp.did_network_help(study, **QUICK | {"rewirings": 2})
    assert "include the covariates" in story.findings(study, nulls)
