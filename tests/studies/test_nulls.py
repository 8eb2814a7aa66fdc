from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

from genepen_lib import (
    ConnectedGenePEN,
    InputError,
    Network,
    Outcome,
    find_signature,
    simulate_study,
)
from genepen_lib.models.resampling import Resampling
from genepen_lib.studies.nulls import did_network_help
from genepen_lib.studies.refits import Refits

QUICK = {"n_genes": 20, "rewirings": 19, "random_sets": 0, "folds": 3}


def small_study(signal="away_from_hubs", **settings):
    settings = {"n_samples": 200, "n_genes": 600, "n_true_genes": 20, **settings}
    return simulate_study(signal=signal, **settings)


def test_refits_equal_the_cross_validated_estimator():
    study = small_study(n_samples=60, neighbour_noise=0.5)
    rng = np.random.default_rng(0)
    covariates = pd.DataFrame(
        {"age": rng.normal(60, 9, 60), "sex": rng.choice(["f", "m"], 60)}, study.X.index
    )
    covariates.iloc[3, 0] = np.nan
    study = replace(study, X=study.X.mask(rng.random(study.X.shape) < 0.02), covariates=covariates)
    resampling = Resampling.of(study.outcome, 3)
    splits = resampling.splits
    model = ConnectedGenePEN(study.network, 20, covariates=["age", "sex"])
    X = study.X.join(covariates)
    refits = Refits(study, 20, resampling)
    scores = refits.on_network(refits.adjacency)
    for train, test in splits:
        expected = model.fit(X.iloc[train], study.y.iloc[train]).decision_function(X)
        expected = (expected - expected[train].mean()) / expected[train].std()
        assert np.allclose(scores[test], expected[test], atol=1e-4)


def test_a_planted_module_helps():
    nulls = did_network_help(small_study(), **{**QUICK, "random_sets": 19, "permutations": 3})
    summary = nulls.summary
    assert nulls.helped
    assert summary["n_fits"].tolist() == [1, 1, 19, 19, 3]
    assert summary.loc["rewired", "p_value"] == 0.05
    assert 0 < summary.loc["rewired", "gain_low"] < summary.loc["rewired", "gain"]
    assert summary.loc["random_genes", "auc"] < 0.7 < summary.loc["real", "auc"]
    assert summary.loc["permuted_labels", "auc"] == pytest.approx(0.5, abs=0.1)
    for rival, verdict in {"rewired": "as_rewired", "no_network": "as_no_network"}.items():
        doubtful = summary.copy()
        doubtful.loc[rival, "p_value"] = 0.06
        assert replace(nulls, summary=doubtful).verdict == verdict


def test_it_says_no_to_scattered_genes_and_to_co_expressed_noise():
    scattered = did_network_help(small_study("scattered"), **QUICK)
    assert scattered.verdict == "as_rewired"
    assert did_network_help(small_study("none", coexpression=0.5), **QUICK).verdict == "no_signal"


def test_a_network_that_cannot_be_rewired_never_helps():
    study = small_study("scattered", n_genes=60, n_samples=60, effect=1)
    star = Network(study.X.columns, nx.to_scipy_sparse_array(nx.star_graph(59), dtype=float))
    nulls = did_network_help(replace(study, network=star), **QUICK)
    assert nulls.summary.loc["rewired", "p_value"] == 1


def test_results_do_not_depend_on_the_workers():
    options = {**QUICK, "rewirings": 12, "random_sets": 2, "permutations": 2}
    alone = did_network_help(small_study(), **options)
    with parallel_config("threading", n_jobs=2):
        shared = did_network_help(small_study(), **options)
    pd.testing.assert_frame_equal(alone.fits, shared.fits, check_exact=True)
    assert alone.verdict == "too_few_rewirings"


def test_permutations_respect_patients():
    patients = pd.Series(list("aabbccddeeff"))
    y = pd.Series([0, 1, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0])
    rng = np.random.default_rng(0)
    drawn = np.array([Outcome.of(y, patients).permuted(rng).values for _ in range(50)])
    cases = drawn.reshape(50, 6, 2).sum(axis=2)
    assert (cases[:, :2] == 1).all()
    assert (np.sort(cases[:, 2:]) == [0, 0, 2, 2]).all()
    assert drawn.std(axis=0).all()


def test_bad_input_is_named():
    study = small_study(n_samples=20)
    with pytest.raises(InputError, match="no network"):
        did_network_help(replace(study, network=None))
    with pytest.raises(InputError, match="0 or more"):
        did_network_help(study, rewirings=-1)


def test_useless_covariates_do_not_drown_strongly_shrunk_genes():
    study = small_study(n_samples=80, effect=0.8)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), study.X.index, [*"abc"])
    aucs = []
    for each in study, replace(study, covariates=noise):
        signature = find_signature(each, alphas=10.0)
        nulls = did_network_help(each, signature=signature, rewirings=0, random_sets=0)
        aucs.append(nulls.summary.loc["real", "auc"])
    assert aucs[1] > aucs[0] - 0.05 > 0.8
