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
        ("scattered", "as_rewired", "did not clearly beat random wiring"),
        ("none", "no_signal", "too weak or too uncertain"),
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
    signature = gp.find_signature(study)
    assert "rewirings" in story.why_untested(signature, None, 0)
    bare = replace(signature, study=replace(study, network=None))
    assert "no network" in story.why_untested(bare, None, 99)
    assert "uses none" in story.why_untested(gp.find_signature(study, "lasso"), None, 99)
    assert "null_genes" in story.why_untested(signature, 100, 99)
    assert not story.why_untested(signature, None, 99)


def test_a_network_that_clearly_lost_is_said_to_hurt():
    study = gp.simulate_study(signal="scattered", n_samples=200, n_genes=600, n_true_genes=20)
    nulls = gp.did_network_help(study, **QUICK)
    summary = nulls.summary.copy()
    summary.loc["no_network", ["gain", "gain_low", "gain_high"]] = -1.67, -2.70, -0.64
    lost = replace(nulls, summary=summary)
    assert story.findings(study, lost).startswith("The network hurt")
    assert "-2.70 to -0.64" in story.findings(study, lost)
    assert replace(lost, no_network_auc_interval=(0.45, 0.7)).verdict != "hurt"


def test_the_verdict_says_that_covariates_share_in_its_figures():
    study = gp.simulate_study(n_samples=40, n_genes=60, n_true_genes=10)
    study = replace(study, covariates=pd.DataFrame({"age": range(40)}, study.X.index) % 7)
    nulls = gp.did_network_help(study, **QUICK | {"rewirings": 2})
    assert "include the covariates" in story.findings(study, nulls)
