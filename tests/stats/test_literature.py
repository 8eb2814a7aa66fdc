import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepen_lib.data.literature.tables import count_table
from genepen_lib.stats.enrichment import over_representation
from genepen_lib.stats.literature import matched_test, text_scores
from genepen_lib.stats.matched_null import matched_draws, matched_strata


def test_pmi_and_the_reasons_for_none():
    n_gene = {"tied": 50, "rare": 200, "apart": 9, "unseen": 0, "unasked": None}
    n_both = {"tied": 40, "rare": 10, "apart": 0, "unseen": 0, "unasked": None}
    scores = text_scores(count_table(n_gene, n_both, 100, 1000))
    np.testing.assert_allclose(scores["pmi"], [3, -1, np.nan, np.nan, np.nan])
    assert scores["status"].tolist()[2:] == [
        "never with the disease",
        "never mentioned",
        "not counted",
    ]
    assert scores.loc["tied", "n_both"] == 40


@given(st.integers(0, 100), st.integers(1, 300))
def test_draws_keep_the_strata_and_repeat_no_gene(seed, n_genes):
    rng = np.random.default_rng(seed)
    strata = matched_strata(rng.zipf(2, (n_genes, 2)))
    assert np.bincount(strata).min() >= min(10, n_genes)
    selected = rng.choice(n_genes, rng.integers(1, n_genes + 1), replace=False)
    for draw in matched_draws(strata, selected, 5, seed):
        assert len(set(draw)) == len(selected)
        assert sorted(strata[draw]) == sorted(strata[selected])


def test_one_stratum_gives_fishers_p():
    positive, selected = pd.Series(np.arange(60) % 4 == 0), pd.Index([0, 4, 8, 12, 1, 2, 3, 5])
    test = matched_test(positive, selected, pd.DataFrame({"degree": np.ones(60)}), 40_000)
    exact = over_representation(positive, selected)["p_value"]
    assert test.p_value == pytest.approx(exact, abs=0.006)


def test_matching_removes_study_bias_and_keeps_real_signal():
    rng = np.random.default_rng(0)
    degree = np.ceil(rng.lognormal(1.5, 1.2, 3000))
    traits = pd.DataFrame({"degree": degree, "papers": np.ceil(degree * rng.lognormal(2, 1, 3000))})
    plain, matched = [], []
    for seed in range(100):
        positive = pd.Series(rng.random(3000) < 1 - np.exp(-traits["papers"] / 400))
        hubs = pd.Index(rng.choice(3000, 40, replace=False, p=degree / degree.sum()))
        plain.append(over_representation(positive, hubs)["p_value"] < 0.05)
        matched.append(matched_test(positive, hubs, traits, 200, seed).p_value < 0.05)
    assert np.mean(plain) > 0.7
    assert np.mean(matched) < 0.1

    positive[hubs[:25]] = True
    test = matched_test(positive, hubs, traits)
    assert test.p_value < 0.01
    np.testing.assert_allclose(test.balance["matched"], test.balance["selected"], rtol=0.1)
    assert (test.balance["all"] < test.balance["selected"] / 2).all()
