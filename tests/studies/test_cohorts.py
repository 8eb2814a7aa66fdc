from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genepen_lib as gp


def cohorts(shares=(0.5, 0.25, 0.75), signal="away_from_hubs", seed=0):
    """On platforms of their own."""
    rng, found = np.random.default_rng(seed), {}
    for number, share in enumerate(shares):
        sizes = {"n_samples": 48, "n_genes": 200, "n_true_genes": 12, "effect": 0.9}
        study = gp.simulate_study(
            **sizes, signal=signal, case_share=share, seed=seed, cohort=number
        )
        found["abcd"[number]] = replace(study, X=study.X * (1 + number) + rng.normal(8, 2, 200))
    return found


@pytest.fixture(scope="module")
def study():
    return gp.combine(cohorts())


@pytest.fixture(scope="module")
def result(study):
    return gp.leave_cohorts_out(study)


def test_a_real_signal_holds_in_every_cohort(result):
    assert result.verdict == "confirmed" and (result.summary["verdict"] == "confirmed").all()
    assert result.pairs.isna().to_numpy().tolist() == np.eye(3, dtype=bool).tolist()
    assert result.pairs.min().min() > 0.7 and len(result.predictions) == 144


@pytest.mark.parametrize("method", ["auto", "genepen", "MLDA"])
def test_nothing_of_a_left_out_cohort_reaches_the_fit(method):
    def left_out(parts):
        study = gp.combine(parts)
        return gp.leave_cohorts_out(study, gp.find_signature(study, method))

    parts = cohorts()
    before, last = left_out(parts), parts["c"]
    relabelled = left_out(parts | {"c": replace(last, y=1 - last.y)})
    np.testing.assert_array_equal(relabelled.accuracy.tests["c"][1], before.accuracy.tests["c"][1])
    assert relabelled.summary.loc["c", "verdict"] == "reversed"

    other = gp.simulate_study(n_samples=20, n_genes=260, effect=3, seed=9, cohort=9)
    replaced = left_out(parts | {"c": gp.Study(other.X.iloc[:, 40:], other.y)})
    alone = gp.find_signature(gp.combine({"a": parts["a"], "b": parts["b"]}), method)
    assert set(replaced.genes["c"]) == set(before.genes["c"]) == set(alone.genes)


@pytest.mark.filterwarnings("ignore::genepen_lib.SeparationWarning")
def test_cohorts_that_differ_only_in_level_and_share_of_cases_predict_nothing():
    within, left_out = [], []
    for seed in range(4):
        study = gp.combine(cohorts((0.15, 0.5, 0.85), "none", seed))
        comparison = gp.nested_cross_validation(study, list(gp.METHODS), folds=3, inner_folds=2)
        within.append(comparison.aucs.mean())
        left_out.append(gp.leave_cohorts_out(study))
        assert gp.meta_analysis(study).table["fdr"].min() > 0.05
    assert pd.DataFrame(within).mean().between(0.38, 0.62).all()
    assert np.mean([it.accuracy.overall.value for it in left_out]) == pytest.approx(0.5, abs=0.06)
    assert all(it.verdict == "inconclusive" for it in left_out)


def test_no_score_tells_the_cohort(study):
    signature = gp.find_signature(study)
    scores = signature.predict(study.X).table["score"]
    assert np.ptp(scores.groupby(study.cohorts).mean()) < 1e-9


def test_labels_are_shuffled_within_cohorts(study):
    shuffled = pd.Series(study.outcome.permuted(np.random.default_rng(0)).values, study.X.index)
    assert shuffled.groupby(study.cohorts).sum().tolist() == [24, 12, 36]
    assert (shuffled != study.y).any()


def test_a_gene_of_one_cohort_gives_way_to_those_of_all():
    parts = cohorts()
    first, noise = parts["a"], parts["a"].X.columns.difference(parts["a"].true_genes)[:40]
    for k, (name, part) in enumerate(parts.items()):
        X = part.X.copy()
        X[noise[k::3]] += 2.5 * (1 + k) * part.y.to_numpy()[:, None]
        parts[name] = replace(part, X=X)
    genes = gp.find_signature(gp.combine(parts), n_genes=12).genes
    assert genes.isin(first.true_genes).sum() >= 8


def test_a_covariate_earns_the_genes_nothing():
    rng = np.random.default_rng(0)
    parts = {
        name: replace(it, covariates=(it.y + rng.normal(0, 0.7, 48)).to_frame("age"))
        for name, it in cohorts(signal="none").items()
    }
    assert gp.leave_cohorts_out(gp.combine(parts)).verdict == "inconclusive"


def test_a_cohort_too_small_for_a_model_is_still_tested():
    parts = cohorts()
    y = parts["c"].y.to_numpy()
    parts["c"] = parts["c"].subset([*np.flatnonzero(y)[:6], np.argmin(y)])
    result = gp.leave_cohorts_out(gp.combine(parts))
    assert list(result.unfitted) == ["c"] and result.pairs.loc["c"].isna().all()
    assert result.pairs["c"].count() == 2


def test_the_network_is_tested_on_left_out_cohorts(study, result):
    options = {"signature": result.signature, "rewirings": 2, "random_sets": 0, "permutations": 1}
    nulls = gp.did_network_help(study, folds="cohorts", **options)
    assert nulls.by_cohort and nulls.n_folds == 3 and nulls.auc_interval[0] > 0.7


def test_one_cohort_is_refused():
    with pytest.raises(gp.InputError, match="has one cohort"):
        gp.leave_cohorts_out(cohorts()["a"])
